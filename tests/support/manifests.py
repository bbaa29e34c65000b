"""Manifests and releases for tests, written as briefly as their point allows."""

from datetime import UTC, datetime

import yaml

from graph.release.cvo_order import ReleaseOrder
from graph.release.preflight.plan import Plan
from graph.release.preflight.report import preflight_report
from models.facts import ChangeType, Listed, Seen
from models.refs import Ref
from models.release import Release
from models.report import Report
from models.settings import Settings
from models.state.store import ObjectStore
from streamer.sources.manifests.plain import manifest_of

API_VERSIONS = {
    "Deployment": "apps/v1",
    "DaemonSet": "apps/v1",
    "StatefulSet": "apps/v1",
    "ReplicaSet": "apps/v1",
    "Job": "batch/v1",
    "ClusterOperator": "config.openshift.io/v1",
    "ClusterVersion": "config.openshift.io/v1",
    "FeatureGate": "config.openshift.io/v1",
    "CredentialsRequest": "cloudcredential.openshift.io/v1",
    "MachineConfigPool": "machineconfiguration.openshift.io/v1",
    "CustomResourceDefinition": "apiextensions.k8s.io/v1",
    "PriorityClass": "scheduling.k8s.io/v1",
    "PodDisruptionBudget": "policy/v1",
    "Role": "rbac.authorization.k8s.io/v1",
    "StorageClass": "storage.k8s.io/v1",
    "RuntimeClass": "node.k8s.io/v1",
    "RoleBinding": "rbac.authorization.k8s.io/v1",
    "ClusterRoleBinding": "rbac.authorization.k8s.io/v1",
}
TOMBSTONE = {"release.openshift.io/delete": "true"}
CREATE_ONLY = {"release.openshift.io/create-only": "true"}


def ref(name):
    kind, *rest = name.split("/")
    return Ref(kind, rest[0] if len(rest) == 2 else "", rest[-1])


def document(name, annotations=None, labels=None, **fields):
    kind, namespace, own_name = ref(name)
    kind, _, group = kind.partition(".")
    metadata = {"name": own_name, "namespace": namespace, "annotations": annotations, "labels": labels}
    return {
        "apiVersion": f"{group}/v1" if group else API_VERSIONS.get(kind, "v1"),
        "kind": kind,
        "metadata": {key: value for key, value in metadata.items() if value},
        **fields,
    }


def workload(name, annotations=None, selector=None, image="shop:1", **pod):
    labels = selector or {"app": ref(name).name}
    template = {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "main", "image": image}], **pod}}
    if ref(name).kind == "Job":
        template["spec"]["restartPolicy"] = "Never"
        return document(name, annotations, spec={"template": template})
    return document(name, annotations, spec={"selector": {"matchLabels": labels}, "template": template})


def manifests(*documents, file="app.yaml"):
    return [manifest_of(file, document(each) if isinstance(each, str) else each) for each in documents]


def release(files, version="4.15.0"):
    """`files` maps each file's name to its documents. A string stands for a bare object of that name."""
    return Release(version, tuple(each for file in sorted(files) for each in manifests(*files[file], file=file)))


def order(files, version="4.15.0"):
    return ReleaseOrder(release(files, version))


def as_yaml(*documents):
    return yaml.safe_dump_all(document(each) if isinstance(each, str) else each for each in documents)


def write_release(directory, files, version="4.15.0"):
    directory.mkdir(parents=True, exist_ok=True)
    (directory / "release-metadata").write_text(f'{{"kind": "cincinnati-metadata-v0", "version": "{version}"}}')
    for file, documents in files.items():
        (directory / file).write_text(as_yaml(*documents))
    return directory


def predicted(*plan, rules, **parts):
    """The findings of these rules for a Plan."""
    report = preflight_report(Plan(*plan, **parts), Settings(), None, Report())
    return [each for each in report.findings if each.rule in rules]


def cluster(*documents, complete=()):
    """A cluster that has these objects. Of the `complete` kinds, it is known to have no others."""
    store, at = ObjectStore(), datetime(2025, 3, 1, tzinfo=UTC)
    for each in manifests(*documents):
        store.see(Seen(at, each.ref, each.object, ChangeType.LISTED))
    for kind in complete:
        store.coverage.note(Listed(at, kind))
    return store
