"""What preflight predicts, held against what a real API server and its controllers then do."""

import copy
import json
import secrets
import subprocess
import sys
from pathlib import Path

import pytest

from graph.release.tool_orders import tool_order
from streamer.sources.manifests.fixed_fields import FIXED_FIELDS
from tests.cluster.harness.admin import ApiError
from tests.cluster.harness.waiting import wait_for
from tests.support.manifests import as_yaml, document, manifests, predicted, workload, write_release

RBAC = "rbac.authorization.k8s.io"
CLAIM = {"accessModes": ["ReadWriteOnce"], "storageClassName": "a", "resources": {"requests": {"storage": "1Gi"}}}
VERSIONS = [{"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": {"type": "object"}}}]
RESELECT = {"spec.selector.matchLabels": {"app": "b"}, "spec.template.metadata.labels": {"app": "b"}}
CLAIMS = "spec.volumeClaimTemplates"

# The kind, the field that must be named (None: the update is allowed), and the edits.
UPDATES = [
    ("RoleBinding", "roleRef.name", {"roleRef.name": "edit"}),
    ("RoleBinding", "roleRef.kind", {"roleRef.kind": "Role"}),
    ("RoleBinding", "roleRef.apiGroup", {"roleRef.apiGroup": "example.com"}),
    ("RoleBinding", None, {"roleRef.apiGroup": RBAC, "subjects": [{"kind": "User", "name": "b"}]}),
    ("ClusterRoleBinding", "roleRef.name", {"roleRef.name": "edit"}),
    ("ClusterRoleBinding", "roleRef.kind", {"roleRef.kind": "Role"}),
    ("ClusterRoleBinding", "roleRef.apiGroup", {"roleRef.apiGroup": "example.com"}),
    *((kind, "spec.selector", RESELECT) for kind in ("Deployment", "DaemonSet", "ReplicaSet", "StatefulSet")),
    ("Deployment", None, {"spec.selector.matchExpressions": [], "spec.template.spec.containers.0.image": "b"}),
    ("StatefulSet", "spec.serviceName", {"spec.serviceName": "b"}),
    ("StatefulSet", "spec.podManagementPolicy", {"spec.podManagementPolicy": "Parallel"}),
    ("StatefulSet", f"{CLAIMS}.metadata.name", {f"{CLAIMS}.0.metadata.name": "b"}),
    ("StatefulSet", f"{CLAIMS}.spec.storageClassName", {f"{CLAIMS}.0.spec.storageClassName": "b"}),
    (
        "StatefulSet",
        f"{CLAIMS}.spec.resources.requests.storage",
        {f"{CLAIMS}.0.spec.resources.requests.storage": "2Gi"},
    ),
    ("StatefulSet", None, {"spec.podManagementPolicy": "OrderedReady", "spec.replicas": 3}),
    ("StatefulSet", None, {f"{CLAIMS}.0.spec.resources.requests.storage": "1024Mi"}),
    ("Job", "spec.template.spec.containers.image", {"spec.template.spec.containers.0.image": "b"}),
    ("Job", "spec.template", {"spec.template.spec.containers.0.args": ["b"]}),
    ("ConfigMap", "data", {"data.a": "c"}),
    ("ConfigMap", None, {"metadata.labels": {"a": "c"}}),
    ("Job", None, {"spec.parallelism": 2}),
    ("Service", "spec.clusterIP", {"spec.clusterIP": "None"}),
    ("Service", None, {"spec.clusterIP": ""}),
    ("Secret", "type", {"type": "example.com/b"}),
    ("Secret", None, {"type": "Opaque"}),
    ("PersistentVolumeClaim", "spec.storageClassName", {"spec.storageClassName": "b"}),
    ("PersistentVolumeClaim", "spec.accessModes", {"spec.accessModes": ["ReadWriteMany"]}),
    ("PersistentVolumeClaim", "spec.volumeMode", {"spec.volumeMode": "Block"}),
    ("PersistentVolumeClaim", None, {"spec.volumeMode": "Filesystem"}),
    ("CustomResourceDefinition", "spec.scope", {"spec.scope": "Cluster"}),
    ("CustomResourceDefinition", "spec.names.kind", {"spec.names.kind": "Region"}),
    ("PriorityClass", "value", {"value": 2}),
    ("PriorityClass", "preemptionPolicy", {"preemptionPolicy": "Never"}),
    ("PriorityClass", None, {"preemptionPolicy": "PreemptLowerPriority"}),
    ("StorageClass", "provisioner", {"provisioner": "example.com/b"}),
    ("StorageClass", "parameters.type", {"parameters": {"type": "b"}}),
    ("StorageClass", "reclaimPolicy", {"reclaimPolicy": "Retain"}),
    ("StorageClass", "volumeBindingMode", {"volumeBindingMode": "WaitForFirstConsumer"}),
    ("StorageClass", None, {"reclaimPolicy": "Delete", "volumeBindingMode": "Immediate"}),
    ("CSIDriver.storage.k8s.io", "spec.attachRequired", {"spec.attachRequired": False}),
    ("CSIDriver.storage.k8s.io", None, {"spec.attachRequired": True}),
    ("IngressClass.networking.k8s.io", "spec.controller", {"spec.controller": "example.com/b"}),
    ("RuntimeClass", "handler", {"handler": "b"}),
]


def original(kind, namespace):
    local, shared = f"{kind}/{namespace}/a", f"{kind}/{namespace}"
    role = {"kind": "ClusterRole", "name": "view"}
    stateful = workload(local)
    stateful["spec"] |= {"serviceName": "a", "volumeClaimTemplates": [{"metadata": {"name": "a"}, "spec": CLAIM}]}
    group, names = f"{namespace}.example.com", {"kind": "Zone", "plural": "zones"}
    definition = {"group": group, "scope": "Namespaced", "names": names, "versions": VERSIONS}
    return {
        "RoleBinding": document(local, roleRef=role),
        "ClusterRoleBinding": document(shared, roleRef=role),
        "StatefulSet": stateful,
        "Service": document(local, spec={"ports": [{"port": 80}]}),
        "Secret": document(local),
        "ConfigMap": document(local, immutable=True, data={"a": "b"}),
        "PersistentVolumeClaim": document(local, spec=CLAIM),
        "CustomResourceDefinition": document(f"{kind}/zones.{group}", spec=definition),
        "PriorityClass": document(shared, value=1),
        "StorageClass": document(shared, provisioner="example.com/a"),
        "CSIDriver.storage.k8s.io": document(shared, spec={}),
        "IngressClass.networking.k8s.io": document(shared, spec={"controller": "example.com/a"}),
        "RuntimeClass": document(shared, handler="a"),
    }.get(kind) or workload(local)


def edited(before, edits):
    after = json.loads(json.dumps(before))
    for path, value in edits.items():
        *steps, last = path.split(".")
        part = after
        for step in steps:
            part = part[int(step) if step.isdigit() else step]
        part[last] = copy.deepcopy(value)
    return after


def refused(admin, update):
    try:
        admin.apply(update)
    except ApiError as error:
        assert error.status == 422, error
        return True
    return False


def preflight(*arguments, stdin=None):
    command = [Path(sys.executable).with_name("rolltrace"), "preflight", *arguments, "-o", "json"]
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, check=True, timeout=120)
    return [each for each in json.loads(done.stdout)["findings"] if each["severity"] != "info"]


def test_every_fixed_field_is_tried():
    listed = {(kind, path) for kind, paths in FIXED_FIELDS.items() for path in paths}
    assert listed | {("Job", "spec.template"), ("ConfigMap", "data")} == {
        (kind, path) for kind, path, _ in UPDATES if path
    }


@pytest.mark.parametrize(("kind", "field", "edits"), UPDATES)
def test_the_server_refuses_exactly_what_is_predicted(admin, namespace, kind, field, edits):
    before = original(kind, namespace)
    after = edited(before, edits)
    name = before["metadata"]["name"]
    admin.apply(before)
    if kind == "CustomResourceDefinition":
        wait_for(lambda: admin.get(kind, name)["status"]["acceptedNames"]["kind"], "its names to be accepted")
        wait_for(lambda: {each["status"] for each in admin.get(kind, name)["status"]["conditions"]} == {"True"}, name)
    predictions = predicted(tool_order(manifests(after)), tool_order(manifests(before)), rules=["immutable-change"])
    assert [field in each.summary for each in predictions] == ([True] if field else [])
    assert refused(admin, after) == bool(field)


def test_a_predicted_race_happens_and_heals_and_is_then_not_predicted(managed_plane):
    admin, namespace = managed_plane.admin, managed_plane.admin.namespace(f"shop-{secrets.token_hex(3)}")
    deployment = workload(f"Deployment/{namespace}/api", serviceAccountName="api")
    account = document(f"ServiceAccount/{namespace}/api")
    arguments = ["--manifests", "-", "--live", "--kubeconfig", managed_plane.kubeconfig]

    [race] = preflight(*arguments, stdin=as_yaml(deployment, account))
    assert (race["rule"], race["cause"]) == ("late-prerequisite", f"ServiceAccount/{namespace}/api")
    assert "the cluster does not have it" in [each["fact"] for each in race["evidence"]]

    def status():
        return admin.get("Deployment", "api", namespace)["status"]

    admin.apply(deployment)
    wait_for(lambda: 'serviceaccount "api" not found' in str(status()), "its pods to be refused")
    admin.apply(account)
    wait_for(lambda: status().get("readyReplicas"), "it to heal")
    assert preflight(*arguments, stdin=as_yaml(deployment, account)) == []


def test_a_release_is_held_against_the_live_cluster(managed_plane, tmp_path):
    admin, namespace = managed_plane.admin, managed_plane.admin.namespace(f"dns-{secrets.token_hex(3)}")
    before = workload(f"Deployment/{namespace}/dns")
    unchanged = workload(f"Deployment/{namespace}/web")
    for each in (before, unchanged, document("MachineConfigPool/worker", spec={"paused": True})):
        admin.apply(each)
    admin.status("MachineConfigPool", "worker", {"machineCount": 3})
    release = write_release(tmp_path, {"0000_70_dns_all.yaml": [edited(before, RESELECT), unchanged]})
    found = preflight("--release", release, "--live", "--kubeconfig", managed_plane.kubeconfig)
    assert [(each["rule"], each["subject"]) for each in found] == [
        ("immutable-change", f"Deployment/{namespace}/dns"),
        ("update-blocked", "MachineConfigPool/worker"),
    ]
