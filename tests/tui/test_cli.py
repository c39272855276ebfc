"""What the subcommands share: completion, the place of options, and the commands that a report prints."""

import hashlib
import json
import shlex
import tarfile

import pytest
import yaml

from azprov.model.findings import finding_id
from tests.scenarios import aso_managed, find
from tui.render.width import text_width


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("wait --ti", ["--timeout"]),
        ("check --context mg", ["mgmt-eu", "mgmt-us"]),
        ("check --demo fleet-", ["fleet-crd"]),
        ("explain --code quota", ["quota-exceeded"]),
    ],
)
def test_completion(run_cli, tmp_path, typed, offered):
    contexts = [{"name": name, "context": {}} for name in ("mgmt-us", "other", "mgmt-eu")]
    (tmp_path / "config").write_text(yaml.safe_dump({"contexts": contexts}))
    shell = {"COMP_WORDS": f"azprov-tui {typed}", "COMP_CWORD": len(typed.split()), "KUBECONFIG": tmp_path / "config"}
    result = run_cli(env={"_AZPROV_TUI_COMPLETE": "bash_complete", **shell})
    assert [line.removeprefix("plain,") for line in result.stdout.split()] == offered


def test_a_subcommand_is_not_taken_for_the_name_of_a_demo(run_cli):
    result = run_cli("--demo", "check")
    assert result.returncode == 2
    assert "azprov-tui check --demo" in result.stderr


def test_the_printed_fix_is_for_the_cluster_that_was_checked(plane, run_cli, tmp_path):
    objects = aso_managed()
    find(objects, "Cluster")["spec"]["paused"] = True
    plane.stage(objects)
    source = ["--kubeconfig", plane.kubeconfig(context="it's prod"), "--no-azure"]

    printed = next(line for line in run_cli("check", *source).stdout.splitlines() if "azprov-tui fix" in line)
    assert shlex.join(["--context", "it's prod"]) in printed
    assert "spec.paused" in run_cli(*shlex.split(printed)[1:], "--dry-run").stdout

    [paused] = json.loads(run_cli("check", *source, "-o", "json").stdout)["findings"]
    assert shlex.split(paused["fixes"][0]["command"])[:3] == ["kubectl", "--kubeconfig", str(source[1])]

    run_cli("bundle", tmp_path / "b.tar.gz", "--anonymize", *source)
    recorded = run_cli("check", "--from", tmp_path / "b.tar.gz").stdout
    assert "azprov-tui fix" not in recorded
    assert " patch cluster." in recorded
    with tarfile.open(tmp_path / "b.tar.gz") as bundle:
        assert not [member for member in bundle if bytes(source[1]) in bundle.extractfile(member).read()]


@pytest.mark.parametrize(("columns", "width"), [("70", 70), ("20", 60), ("wide", 120)])
def test_text_is_wrapped_to_the_terminal_within_limits(monkeypatch, capfd, columns, width):
    monkeypatch.setenv("COLUMNS", columns)
    assert text_width() == width


def test_a_finding_keeps_the_id_that_scripts_know():
    assert finding_id("stalled", "Team/Shop") == f"stalled:{hashlib.sha256(b'team/shop').hexdigest()[:8]}"
