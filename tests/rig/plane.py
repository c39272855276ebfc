"""A management cluster to test against.

api, crd_set, url         "v1beta1" or "v1beta2"; the name of its CRD set; the API server
admin                     the rig's client (client.py)
stage(objects)            creates what the builders of tests.scenarios made
play(name, **options)     stages a named scenario and the providers; with lean=True, only CAPZ, ASO and those down
install_providers(...)    then providers["capz"] and kubelet (kubelet.py)
kubeconfig(user, ...)     a file; "operator" is a cluster-admin. Also token(user, number) and user(rules, namespace)
requests_by, writes_by    from the audit log (audit.py), since the reset or clear_audit()
install_crd, remove_crd, use_conversion_webhook, kill_conversion
caches                    waits until a write is in force (caches.py); stage, kubeconfig and reset do so themselves
server                    stop(), start(), restart()
fault_proxy()             see proxy.py
"""

import copy
import itertools
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

import orjson
import yaml

from tests.rig import crd_sets, crd_store, eventually
from tests.rig.audit import AuditLog
from tests.rig.caches import Caches
from tests.rig.client import ApiError, Client
from tests.rig.etcd import key_of, prefix_of
from tests.rig.kubelet import Kubelet
from tests.rig.proxy import FaultProxy
from tests.rig.reset import CRDS, Baseline
from tests.rig.server import SPARE_USERS, ControlPlane
from tests.rig.tunnel import Tunnel
from tests.scenarios import find, scenario
from tests.scenarios.crds import own_crd
from tests.scenarios.providers import PROVIDERS, installs
from tests.scenarios.site import manifest

_CRD = "CustomResourceDefinition"
_RBAC = "rbac.authorization.k8s.io"


class Plane:
    def __init__(self, crd_set="own", frugal=False):
        self.crd_set, self.api = crd_set, crd_sets.CRD_SETS[crd_set]
        self.folder = Path(tempfile.mkdtemp(prefix="azprov-rig-"))
        self.tunnel = Tunnel(self.folder / "egress.sock")
        self.server = ControlPlane(self.folder, self.folder / "egress.sock", frugal)
        self.url, self.admin, self.token = self.server.url, self.server.admin, self.server.token
        self.caches = Caches(self.admin)
        self.kubelet = Kubelet(self)
        self._audit = AuditLog(self.folder / "audit.log")
        self._users = itertools.cycle(SPARE_USERS)
        self._files = itertools.count()
        self._proxies = []
        self._uids = {}

    def __enter__(self):
        try:
            with ThreadPoolExecutor(1) as pool:
                loading = pool.submit(crd_sets.load, self.crd_set)
                self.server.start()
            self._crds = {crd["metadata"]["name"]: crd for crd in loading.result()}
            self.install_crd(*self._crds.values())
            self._bind("operator", "cluster-admin")
            eventually(lambda: self.admin.find("Service", "kubernetes"), 30)
            self.caches.create_markers()
            self._kinds = dict(self.admin.kinds)
            self._baseline = Baseline(self.server.etcd)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self._close_helpers()
        self.server.close()
        self.tunnel.close()
        shutil.rmtree(self.folder)

    def _close_helpers(self):
        self.kubelet.close()
        while self._proxies:
            self._proxies.pop().close()

    def reset(self):
        """Back to just the CRDs."""
        self._close_helpers()
        self.kubelet = Kubelet(self)
        self._uids.clear()
        touched = self._baseline.restore(self.caches if self.server.running else None)
        self.server.start()
        for kind in self.admin.kinds.keys() - self._kinds.keys():
            eventually(lambda kind=kind: not self._discovered(kind), 30)
        self.admin.kinds = dict(self._kinds)
        for name, crd in self._crds.items():
            if CRDS + name in touched:
                self._await_served(crd)
        self.admin.written |= {
            kind for kind in self._kinds if any(key.startswith(prefix_of(self.admin, kind)) for key in touched)
        }
        self.clear_audit()

    @staticmethod
    def in_parallel(function, items):
        with ThreadPoolExecutor(8) as pool:
            return list(pool.map(function, items))

    def stage(self, objects):
        """Creates the objects and their namespaces, owners first, and returns them as created.

        The builders' uids become real ones, and an object staged before is skipped. Custom resources keep their
        creationTimestamp, deletionTimestamp and generation. Webhooks are called: stage before taking one down.
        """
        pending = {each["metadata"].get("uid", id(each)): copy.deepcopy(each) for each in objects}
        namespaces = {
            each["metadata"]["name"] if each["kind"] == "Namespace" else each["metadata"].get("namespace")
            for each in pending.values()
        }
        described = {each["metadata"]["name"]: each for each in pending.values() if each["kind"] == "Namespace"}
        self.in_parallel(
            lambda name: self._create_namespace(described.get(name) or manifest("v1", "Namespace", None, name)),
            namespaces - {None},
        )
        pending = {uid: each for uid, each in pending.items() if each["kind"] != "Namespace"}
        created = []
        while pending:
            # Objects that own each other go last, together.
            wave = [
                uid for uid, each in pending.items() if not any(link.get("uid") in pending for link in _links(each))
            ] or list(pending)
            created += self.in_parallel(self._stage_one, [pending.pop(uid) for uid in wave])
        created = [each for each in created if each]
        if any(each["kind"].endswith("WebhookConfiguration") for each in created):
            self.caches.await_admission()
        self.caches.await_lists()
        return created

    def _create_namespace(self, namespace):
        name, labels = namespace["metadata"]["name"], namespace["metadata"].get("labels")
        try:
            self.admin.create(namespace)
        except ApiError as error:
            if error.code != 409:
                raise
            if labels:
                self.admin.patch("Namespace", name, {"metadata": {"labels": labels}})

    def _stage_one(self, obj):
        metadata = obj["metadata"]
        for link in _links(obj):
            if link.get("uid") in self._uids:
                link["uid"] = self._uids[link["uid"]]
        try:
            created = self.admin.create(obj)
        except ApiError as error:
            if error.code == 409 and metadata.get("uid") in self._uids:
                return None
            error.add_note(f"while staging {obj['kind']} {metadata['name']}")
            raise
        if "uid" in metadata:
            self._uids[metadata["uid"]] = created["metadata"]["uid"]
        kept = {
            key: metadata[key] for key in ("creationTimestamp", "deletionTimestamp", "generation") if key in metadata
        }
        if not kept or obj["kind"] not in self.admin.custom:
            return created
        key = key_of(self.admin, created)
        stored = orjson.loads(self.server.etcd.get(key))
        stored["metadata"] |= kept
        self.server.etcd.write({key: orjson.dumps(stored)})
        return stored

    def play(self, name, lean=False, **options):
        """Stages a scenario of tests.scenarios.named and returns it, with `manifest_file` and `rejected` filled in."""
        story = scenario(name, api=self.api, **options)
        if not story.manifest:
            self.stage(story.objects)
        needed = [each for each in PROVIDERS if not lean or each in ("capz", "aso", *story.down, *story.logs)]
        self.install_providers(down=story.down, only=needed)
        for provider, lines in story.logs.items():
            self.providers[provider].log(*lines)
        if story.manifest:
            story.manifest_file = self._write("manifest", yaml.safe_dump_all(story.manifest))
            self._apply(story)
        return story

    def _apply(self, story):
        """Tries every object of the manifest, as kubectl does."""
        stored = {(each["kind"], each["metadata"]["name"]): each for each in story.objects}
        for each in story.manifest:
            key = (each["kind"], each["metadata"]["name"])
            try:
                self.stage([stored.get(key, each)])
            except ApiError as error:
                story.rejected[key] = error.message

    def refusal(self, obj):
        """What the server says against a dry run of creating the object, or None if it would be admitted."""
        try:
            self.admin.create(obj, dryRun="All")
        except ApiError as error:
            return error.message
        return None

    def install_providers(self, **options):
        """Takes down, namespaces, certificates, only and age, as tests.scenarios.provider_installs does."""
        return self.kubelet.install(**options)

    @property
    def providers(self):
        return self.kubelet.providers

    def kubeconfig(self, user="operator", **options):
        """The path of a new file. Options: namespace, context, server, credentials."""
        self.caches.await_lists()
        return self._write("kubeconfig", yaml.safe_dump(self.server.config(user, **options)))

    def _write(self, stem, text):
        path = self.folder / f"{stem}-{next(self._files)}.yaml"
        path.write_text(text)
        return path

    def user(self, rules=(), namespace=None):
        """The name of a fresh user with these RBAC rules, or this ClusterRole, everywhere or in one namespace."""
        name = next(self._users)
        self.grant(name, rules, namespace)
        return name

    def grant(self, user, rules, namespace=None):
        """Adds rules, or those of a ClusterRole manifest, and waits until they are in force."""
        rules = rules["rules"] if isinstance(rules, dict) else list(rules)
        role = f"{user}-{next(self._files)}"
        # A rule that means nothing to the product shows when the server has seen the role and its binding.
        marker = {"apiGroups": ["rig.test"], "resources": [role], "verbs": ["get"]}
        self.admin.create(manifest(f"{_RBAC}/v1", "ClusterRole", None, role, rules=[*rules, marker]))
        self._bind(user, role, namespace)
        attributes = {"group": "rig.test", "resource": role, "verb": "get", "namespace": namespace or ""}
        review = {"spec": {"user": user, "resourceAttributes": attributes}}
        eventually(
            lambda: self.admin.request("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", review)["status"][
                "allowed"
            ]
        )

    def _bind(self, user, role, namespace=None):
        subjects = [{"apiGroup": _RBAC, "kind": "User", "name": user}]
        kind = "RoleBinding" if namespace else "ClusterRoleBinding"
        self.stage(
            [
                manifest(
                    f"{_RBAC}/v1",
                    kind,
                    namespace,
                    f"{user}-{role}",
                    subjects=subjects,
                    roleRef={"apiGroup": _RBAC, "kind": "ClusterRole", "name": role},
                )
            ]
        )

    def client(self, user="operator", url=None):
        """A client like `admin` for another user, or through a proxy."""
        client = Client(url or self.url, self.server.certificate.authority, self.token(user))
        client.kinds = self.admin.kinds
        return client

    def requests_by(self, user="operator"):
        return self._audit.requests_by(user)

    def writes_by(self, user="operator"):
        """Attempts count. Dry runs and access reviews do not."""
        return [request for request in self.requests_by(user) if request.writes]

    def clear_audit(self):
        self._audit.clear()

    def fault_proxy(self):
        self._proxies.append(FaultProxy(self))
        return self._proxies[-1]

    def install_crd(self, *crds):
        """Takes manifests, or kinds that the suite knows, such as "Fleet". Returns once they are served."""
        crds = [own_crd(crd, self.api) if isinstance(crd, str) else crd for crd in crds]
        crd_store.store(self.server.etcd, crds)
        for crd in crds:
            self.admin.learn(crd)
        self.in_parallel(self._await_served, crds)

    def _await_served(self, crd):
        kind = crd["spec"]["names"]["kind"]
        eventually(
            lambda: self._discovered(kind) and self.admin.answers(self.admin.path(kind), resourceVersion=0), 120, 0.05
        )

    def _discovered(self, kind):
        version, resource, _ = self.admin.kinds[kind]
        try:
            return any(each["name"] == resource for each in self.admin.request("GET", f"/apis/{version}")["resources"])
        except ApiError:
            return False

    def crd_name(self, kind):
        version, resource, _ = self.admin.kinds[kind]
        return f"{resource}.{version.split('/')[0]}"

    def remove_crd(self, kind):
        """Its objects go too, whatever their finalizers."""
        self.server.etcd.write(delete=[key_of(self.admin, each) for each in self.admin.list(kind)])
        self.admin.delete(_CRD, self.crd_name(kind))
        eventually(lambda: not self.admin.find(_CRD, self.crd_name(kind)) and not self._discovered(kind), 30)

    def use_conversion_webhook(self, kind, provider="aso"):
        """Sends the kind's conversions to a provider's Service, which is made if the provider is not installed."""
        if provider in self.providers:
            install = self.providers[provider].install
        else:
            [install] = installs(self.api, datetime.now(UTC), only=[provider])
            self.stage([find(install.applied(), "Service")])
        webhook = {"conversionReviewVersions": ["v1"], "clientConfig": install.client_config("/convert")}
        self.admin.patch(
            _CRD, self.crd_name(kind), {"spec": {"conversion": {"strategy": "Webhook", "webhook": webhook}}}
        )

    def kill_conversion(self, kind, provider="aso", state="CrashLoopBackOff"):
        """Afterwards only the storage version can be read. The provider goes down if it is installed."""
        if provider in self.providers:
            self.providers[provider].down(state)
        self.use_conversion_webhook(kind, provider)
        versions = self.admin.get(_CRD, self.crd_name(kind))["spec"]["versions"]
        storage = next(each["name"] for each in versions if each["storage"])
        other = next(each["name"] for each in versions if each["served"] and not each["storage"])
        path = self.admin.path(kind)
        if eventually(lambda: self.admin.answers(path), 30) and self.admin.list(kind):
            eventually(lambda: not self.admin.answers(path.replace(f"/{storage}/", f"/{other}/")), 30)
        eventually(lambda: self.admin.answers(path, resourceVersion=0), 30)


def _links(obj):
    return [*obj["metadata"].get("ownerReferences", []), *([obj["involvedObject"]] if "involvedObject" in obj else [])]
