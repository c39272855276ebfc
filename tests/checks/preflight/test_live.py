import pytest

from azprov.options import Options
from tests.checks.preflight.samples import AKS, DEAD_WEBHOOKS, as_file, at, edited, line_of, located, preflight
from tests.scenarios import aks_managed, aso_crd, aso_managed, find, find_all, self_managed, without


def cluster_only(plane, user="operator", **more):
    return Options(kubeconfig=str(plane.kubeconfig(user)), no_azure=True, **more)


def with_azure(plane, arm):
    return arm.options(kubeconfig=str(plane.kubeconfig()), no_kube=False)


def test_sound_manifests_beside_a_broken_cluster_raise_nothing(plane, arm, tmp_path):
    plane.play("fleet-crd", lean=True)
    objects = self_managed(stage="fresh") + aks_managed(stage="fresh") + aso_managed("other", stage="fresh")
    plane.clear_audit()
    report = preflight(tmp_path, as_file(objects), with_azure(plane, arm))
    assert (report.findings, report.gaps) == ((), ())
    assert not plane.writes_by() and not arm.writes


def test_webhooks_that_are_down_count_only_for_their_kinds(plane, tmp_path):
    plane.install_providers(down={"capz": "starting", "control-plane": "scaled-to-zero"})
    report = preflight(tmp_path, AKS, cluster_only(plane))
    (webhook,) = [each for each in report.findings if each.code == "webhook-no-endpoints"]
    assert (webhook.facts["service"], webhook.severity) == ("capz-webhook-service", "error")
    assert {each.place.line for each in report.findings} == {line_of(AKS, "kind: AzureManagedControlPlane\nmetadata")}
    assert {each.facts["deployment"] for each in report.findings} == {"capz-controller-manager"}


def change_capz(plane, **container):
    deployment = plane.admin.get("Deployment", "capz-controller-manager", "capz-system")
    containers = deployment["spec"]["template"]["spec"]["containers"]
    patch = {"spec": {"template": {"spec": {"containers": [containers[0] | container]}}}}
    plane.admin.patch("Deployment", "capz-controller-manager", patch, "capz-system")


def test_a_closed_feature_gate_counts_only_for_its_kinds(plane, tmp_path):
    plane.install_providers(only=["capz"])
    change_capz(plane, args=["--feature-gates=MachinePool=false"])
    (gate,) = preflight(tmp_path, AKS, cluster_only(plane)).findings
    assert (gate.code, gate.severity) == ("feature-gate-disabled", "error")
    assert AKS.splitlines()[gate.place.line - 1].startswith("kind: AzureManaged")
    assert gate.corrected.endswith("--feature-gates=MachinePool=true")
    assert not preflight(tmp_path, as_file(self_managed(stage="fresh")), cluster_only(plane)).findings


def test_an_old_capz_needs_no_identity_reference(plane, tmp_path):
    plane.install_providers(only=["capz"])
    text = edited(AKS, "  identityRef:\n    kind: AzureClusterIdentity\n    name: lab-identity\n", "")
    (missing,) = preflight(tmp_path, text, cluster_only(plane)).findings
    assert missing.facts["field"] == "spec.identityRef"
    change_capz(plane, image="registry.example/cluster-api-azure-controller:v1.10.8")
    assert not preflight(tmp_path, text, cluster_only(plane)).findings


def test_a_template_that_nothing_names_yet_is_read_and_not_taken_for_missing(plane, arm, tmp_path):
    objects = self_managed(stage="fresh")
    control_plane, workers = find_all(objects, "AzureMachineTemplate")
    control_plane["spec"]["template"]["spec"]["vmSize"] = "Standard_X1"
    plane.stage([control_plane])
    text = as_file([each for each in objects if each not in (control_plane, workers)])
    findings = preflight(tmp_path, text, with_azure(plane, arm)).findings
    assert [(each.code, each.subject.name, each.severity) for each in findings] == [
        ("vm-size-unavailable", control_plane["metadata"]["name"], "error"),
        ("referenced-object-missing", workers["metadata"]["name"], "error"),
    ]


def test_what_the_cluster_lacks(plane, tmp_path):
    member = ("FleetsMember", "shop", {"owner": {"name": "hub"}})
    objects = aso_managed(stage="fresh", extra=[member], namespace="nowhere")
    find(objects, "Cluster")["apiVersion"] = "cluster.x-k8s.io/v1alpha4"
    find(objects, "MachinePool")["spec"]["template"]["spec"]["infrastructureRef"]["namespace"] = "default"
    text = as_file(objects)
    report = preflight(tmp_path, text, cluster_only(plane))
    assert located(report) == {
        ("provider-version-skew", line_of(text, "v1alpha4")),
        ("referenced-object-missing", line_of(text, "v1alpha4") + 4),
        ("aso-crd-missing", line_of(text, "owner:\n        name: hub")),
        ("spec-invalid", line_of(text, "namespace: default")),
    }
    assert {each.severity for each in report.findings} == {"error"}


def test_an_update_is_judged_as_a_change(plane, arm, tmp_path):
    plane.install_providers(only=["capz", "aso"])
    plane.stage(aks_managed())
    arm.subscription.add_cluster("aks")
    arm.subscription.usages["standardDSv5Family"] = (12, 12)
    text = as_file(without(aks_managed(stage="fresh"), "Secret"))
    assert not preflight(tmp_path, text, with_azure(plane, arm)).findings
    changed = edited(text, "replicas: 2", "replicas: 9", "resourceGroupName: aks", "resourceGroupName: moved")
    findings = preflight(tmp_path, changed, with_azure(plane, arm)).findings
    assert sorted(each.code for each in findings) == ["immutable-field-changed", "quota-exceeded"]


def test_embedded_entries_meet_their_crd(plane, tmp_path):
    either = {"x-kubernetes-int-or-string": True, "anyOf": [{"type": "integer"}, {"type": "string"}]}
    fields = {
        "location": {"type": "string", "pattern": r"^\p{Ll}+$"},
        "tier": {"type": "string", "default": "Free"},
        "owner": {"type": "object", "properties": {"name": {"type": "string"}}},
        "surge": {"type": "array", "items": either},
        "tags": {"type": "object", "additionalProperties": {"type": "string"}},
        "free": {"type": "object", "x-kubernetes-preserve-unknown-fields": True},
    }
    spec = {"type": "object", "required": ["location", "tier"], "properties": fields}
    plane.install_crd(aso_crd("Fleet", schema={"type": "object", "properties": {"spec": spec}}))
    sound = {"location": "westeurope", "owner": {"name": "shop"}, "surge": [1, "5%"], "free": {"a": 1}, "tags": None}
    wrong = {"locaton": "westeurope", "surge": [True], "tags": {"cost": 7}, "colour": "red"}
    extra = [("Fleet", "sound", sound), ("Fleet", "wrong", wrong), ("Fleet", "loud", {"location": "WEST"})]
    findings = preflight(tmp_path, as_file(aso_managed(stage="fresh", extra=extra)), cluster_only(plane)).findings
    assert [each.title for each in findings] == [
        "spec.locaton of Fleet wrong is unknown: it should be spec.location",
        "spec.surge[0] of Fleet wrong must be a whole number or text",
        "spec.tags.cost of Fleet wrong must be text",
        "spec.colour of Fleet wrong is unknown",
        r"spec.location of Fleet loud must be text that matches ^\p{Ll}+$",
    ]


def test_what_may_not_be_read_is_a_gap_and_not_missing(plane, tmp_path):
    user = plane.user([{"apiGroups": ["cluster.x-k8s.io"], "resources": ["*"], "verbs": ["get", "list"]}])
    report = preflight(tmp_path, AKS.rpartition("---")[0], cluster_only(plane, user))
    assert not report.findings
    assert any("AzureClusterIdentity" in gap.source for gap in report.gaps)


@pytest.mark.parametrize("any_plane", ["legacy"], indirect=True)
def test_dead_webhooks_against_the_upstream_crds(any_plane, arm, tmp_path):
    plane = any_plane
    plane.install_providers(down={"capz": "scaled-to-zero"})
    text = edited(
        DEAD_WEBHOOKS, "sshPublicKey", "sshPublickey", "  replicas: 2\n", "  replicas: 2\n  version: v1.21.2\n"
    )
    report = preflight(tmp_path, text, with_azure(plane, arm))
    assert at(report, text, "sshPublickey").title.endswith("it should be spec.sshPublicKey")
    assert at(report, text, "  version: v1.21.2\n  template").title.endswith("spec.template.spec.version")
    assert at(report, text, "version: v1.21.2").corrected == "spec:\n  version: v1.32.6"
    assert at(report, text, "providerID").code == "spec-invalid"
    assert at(report, text, "  identityRef:").code == "credential-object-missing"
    assert {"webhook-no-endpoints", "controller-not-running"} <= {each.code for each in report.findings}
