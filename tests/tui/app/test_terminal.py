"""The installed command in a pseudo-terminal."""

import os
import sys
from pathlib import Path

import psutil
import pytest

from tests.bench.terminal import Terminal
from tests.scenarios import CLIENT_SECRET, aso_managed, fail_with
from tui.app import themes

COMMAND = Path(sys.executable).with_name("azprov-tui")
CRASHING = """
from widgets.row_list import RowList
def crash(self, step):
    password = {secret!r}
    raise ValueError("on purpose")
RowList.action_move = crash
from tui.cli import main
main()
"""


def _wait_for_exit(terminal):
    try:
        return psutil.Process(terminal.process.pid).wait(10)
    except psutil.NoSuchProcess:
        return None


def test_hostile_text_is_shown_and_quitting_does_not_wait_for_the_watches(plane):
    hostile = "[/subscriptions/x] [bold]plain \x1b]0;stolen\x07\x1b[2J end"
    plane.stage(fail_with(aso_managed(stage="progressing"), "ManagedCluster", "Odd", hostile))
    with Terminal([COMMAND, "--no-azure"], {**os.environ, "KUBECONFIG": str(plane.kubeconfig())}) as terminal:
        terminal.wait_for(r"\[/subscriptions/x\] \[bold\]plain")
        assert terminal.screen.title != "stolen"
        terminal.press("q")
        assert _wait_for_exit(terminal) == 0


def test_ctrl_c_quits_from_a_dialog():
    with Terminal([COMMAND, "--demo", "fleet-crd"]) as terminal:
        terminal.wait_for("◀ cause")
        terminal.press("b")
        terminal.wait_for("Anonymize")
        terminal.press("\x03")
        assert _wait_for_exit(terminal) == 0


@pytest.mark.parametrize(("named", "theme"), [("azprov-light", themes.LIGHT), ("no-such-theme", themes.DARK)])
def test_the_theme_named_in_the_environment_is_drawn(named, theme):
    with Terminal([COMMAND, "--demo", "fleet-crd"], {**os.environ, "TEXTUAL_THEME": named}) as terminal:
        terminal.wait_for("◀ cause")
        assert f"#{terminal.screen.buffer[0][0].bg}" == theme.panel


def test_a_crash_is_reported_without_local_variables():
    with Terminal([sys.executable, "-c", CRASHING.format(secret=CLIENT_SECRET), "--demo"]) as terminal:
        terminal.wait_for("◀ cause")
        terminal.press("j")
        terminal.wait_for("has a bug.*ValueError: on purpose")
        assert _wait_for_exit(terminal) == 2
        assert "password" not in terminal.text
        assert "Traceback" not in terminal.text
