import http.client
import socket
import ssl
import subprocess
import sys
from datetime import UTC, datetime

import pytest
import urllib3

from tests.rig import eventually
from tests.rig.client import ApiError
from tests.rig.logs import Logs
from tests.scenarios import SCENARIOS, aks_managed, aso_managed, find, scenario, self_managed, standalone_aso
from tests.scenarios.pods import DOWN_STATES


def refusal(plane):
    return plane.refusal(find(self_managed(stage="fresh"), "AzureCluster"))


def test_the_guard_refuses_all_but_loopback():
    sys.audit("socket.connect", None, ("127.0.0.1", 443))
    with pytest.raises(PermissionError):
        sys.audit("socket.connect", None, ("192.0.2.9", 443))
    ask = "import sys; sys.audit('socket.getaddrinfo', 'example.com', 443, 0, 0, 0)"
    assert "loopback only" in subprocess.run([sys.executable, "-c", ask], capture_output=True, text=True).stderr


def test_builders_are_deterministic():
    now = datetime(2026, 1, 1, tzinfo=UTC)
    assert all(scenario(name, now=now).objects == scenario(name, now=now).objects for name in SCENARIOS)


def test_every_scenario_passes_strict_validation(plane):
    batches = [scenario(name, api=plane.api, namespace=name).objects for name in SCENARIOS]
    batches.append(scenario("endless-provisioning", api=plane.api, namespace="later", second_stage=True).objects)
    batches += [build(api=plane.api, stage="progressing") for build in (self_managed, aks_managed, standalone_aso)]
    objects = [each for batch in batches for each in batch]

    created = plane.stage(objects)

    uids = {each["metadata"]["uid"] for each in created}
    assert len(uids) == len(objects)
    assert {owner["uid"] for each in created for owner in each["metadata"].get("ownerReferences", [])} <= uids
    built = find(batches[0], "Cluster")
    stored = plane.admin.get("Cluster", "web", "healthy")
    assert stored["status"]["conditions"] == built["status"]["conditions"]
    assert stored["metadata"]["creationTimestamp"] == built["metadata"]["creationTimestamp"]


def test_dead_webhooks_half_reject_the_manifest_until_the_pods_are_up(plane):
    story = plane.play("dead-webhooks", lean=True)

    assert {kind for kind, _ in story.rejected} == {
        "AzureCluster",
        "AzureClusterIdentity",
        "AzureMachineTemplate",
        "KubeadmControlPlane",
    }
    assert all("no endpoints available for service" in message for message in story.rejected.values())
    assert plane.admin.find("MachineDeployment", "web-md-0")
    plane.providers["capz"].ready()
    eventually(lambda: not refusal(plane))


def test_a_provider_goes_down_in_every_way_and_comes_back(plane):
    capz = plane.install_providers(only=["capz"], namespaces={"capz": "azure"})["capz"]
    for state in DOWN_STATES:
        capz.down(state)
        eventually(lambda: "no endpoints available" in (refusal(plane) or ""))

    plane.kubelet.start_new_pods()
    plane.admin.patch("Deployment", capz.deployment, {"spec": {"replicas": 1}}, "azure")
    eventually(lambda: not refusal(plane))


@pytest.mark.parametrize(("state", "said"), [("expired", "has expired"), ("mismatched", "unknown authority")])
def test_the_server_rejects_a_bad_webhook_certificate(plane, state, said):
    plane.install_providers(only=["capz"], certificates={"capz": state})
    eventually(lambda: said in (refusal(plane) or ""))


def test_logs(plane):
    capz = plane.install_providers(only=["capz"])["capz"]
    capz.log("one", "two")
    capz.log("panic", previous=True, at=datetime(2026, 1, 1, tzinfo=UTC))
    path = plane.admin.path("Pod", capz.pods()[0]["metadata"]["name"], capz.namespace) + "/log"

    assert plane.admin.request("GET", path, tailLines=1) == "two\n"
    assert (
        plane.admin.request("GET", path, previous="true", timestamps="true") == "2026-01-01T00:00:00.000000000Z panic\n"
    )


@pytest.mark.filterwarnings("ignore:Unverified")
def test_a_closed_server_does_not_answer_on_a_connection_that_was_still_opening():
    server = Logs()
    with socket.create_connection(server.server_address) as opening:
        urllib3.HTTPSConnectionPool(*server.server_address, cert_reqs="NONE").request("GET", "/containerLogs/a/b/c")
        server.close()
        with pytest.raises(OSError), ssl._create_unverified_context().wrap_socket(opening) as connection:
            connection.sendall(b"GET /containerLogs/a/b/c HTTP/1.1\r\n\r\n")
            http.client.HTTPResponse(connection).begin()


def test_users_and_the_audit_log(plane):
    user = plane.user([{"apiGroups": [""], "resources": ["configmaps"], "verbs": ["list", "create"]}], "default")
    client = plane.client(user)
    client.create({"kind": "ConfigMap", "metadata": {"name": "rehearsed"}}, dryRun="All")
    with pytest.raises(ApiError, match="forbidden"):
        client.list("ConfigMap")
    assert plane.writes_by(user) == []

    client.create({"kind": "ConfigMap", "metadata": {"name": "written"}})
    assert [(each.verb, each.resource) for each in plane.writes_by(user)] == [("create", "configmaps")]
    assert len(plane.requests_by(user)) == 3


def test_reset_removes_objects_and_restores_crds(plane):
    plane.stage(aso_managed(namespace="team"))
    plane.kill_conversion("ResourceGroup")
    plane.install_crd("Fleet")
    plane.remove_crd("ManagedCluster")
    served = "/apis/resources.azure.com/v1api20200601/resourcegroups"
    assert plane.admin.list("ResourceGroup")
    assert not plane.admin.answers(served)

    plane.reset()

    assert plane.admin.list("Cluster") == plane.admin.list("ManagedCluster") == []
    assert not plane.admin.find("Namespace", "team")
    assert not plane.admin.find("CustomResourceDefinition", "fleets.containerservice.azure.com")
    plane.stage(aso_managed(namespace="team"))
    assert plane.admin.request("GET", served)["items"]


def test_webhooks_are_in_force_once_installed_and_gone_once_reset(plane):
    capz = plane.install_providers(only=["capz"])["capz"]
    capz.webhook.deny("not today")
    assert "not today" in refusal(plane)

    plane.reset()

    assert (refusal(plane), plane.admin.list("Pod")) == (None, [])


def test_the_fault_proxy(plane):
    proxy = plane.fault_proxy()
    client = plane.client(url=proxy.url)
    proxy.throttle(times=1)
    with pytest.raises(ApiError, match="429"):
        client.list("Namespace")
    proxy.expire_watches()
    assert client.request("GET", "/api/v1/namespaces", watch="true")["object"]["code"] == 410
    proxy.reject_token(plane.token())
    with pytest.raises(ApiError, match="401"):
        client.list("Namespace")
    proxy.heal()
    assert client.list("Namespace")

    pool = urllib3.connection_from_url(proxy.url, ssl_context=client.tls, retries=False)
    watch = pool.request(
        "GET",
        "/api/v1/namespaces?watch=true&resourceVersion=0",
        headers={"Authorization": f"Bearer {plane.token()}"},
        preload_content=False,
    )
    assert b"ADDED" in watch.read1(100)
    proxy.cut()
    with pytest.raises(urllib3.exceptions.HTTPError):
        watch.read()
    proxy.silence()
    with pytest.raises(urllib3.exceptions.ReadTimeoutError):
        pool.request("GET", "/version", timeout=urllib3.Timeout(connect=10, read=0.2))
