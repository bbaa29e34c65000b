import asyncio
import time

import pytest

from models.facts import LogFound, Notice
from streamer.recording import read_recording
from streamer.sources.cluster.connection import Connection, Limits
from streamer.sources.cluster.source import snapshot
from tests.cluster.harness.kubelet import condition
from tests.cluster.harness.log_server import LogServer
from tests.cluster.harness.objects import deployment, named
from tests.cluster.harness.tail import Tail
from tests.support.canaries import CANARY

CAUSE = "ConnectionRefusedError: cannot reach postgres://db:5432/shop"
LOG = f"""starting with {CANARY}
Traceback (most recent call last):
  File "app.py", line 3, in <module>
ConnectionRefusedError: cannot reach postgres://shop:{CANARY}@db:5432/shop
"""
LONG_AGO = "2024-01-01T00:00:00Z"


@pytest.fixture
def kubelet(cluster):
    with LogServer(cluster, "node-1") as server:
        server.log = LOG
        yield server


def crash(admin, namespace, pods=1):
    """A Deployment whose pods are in CrashLoopBackOff."""

    def child(kind, name, parent, **fields):
        owner = {key: parent[key] for key in ("apiVersion", "kind")} | {"controller": True}
        owner |= {key: parent["metadata"][key] for key in ("name", "uid")}
        metadata = {"ownerReferences": [owner], "labels": {"app": "api"}}
        return admin.create(named(kind, name, namespace, metadata=metadata, **fields))

    workload = admin.apply(deployment("api", namespace))
    spec = {key: workload["spec"][key] for key in ("selector", "template")}
    replica_set = child("ReplicaSet", "api-1", workload, spec=spec)
    admin.status("Deployment", "api", {"observedGeneration": 1, "replicas": 1, "updatedReplicas": 1}, namespace)
    container = {"name": "api", "image": "a", "imageID": "", "ready": False, "restartCount": 9}
    container["state"] = {"waiting": {"reason": "CrashLoopBackOff"}}
    container["lastState"] = {"terminated": {"reason": "Error", "exitCode": 1, "finishedAt": LONG_AGO}}
    unready = condition("Ready", "False") | {"lastTransitionTime": LONG_AGO}
    for number in range(pods):
        child("Pod", f"api-1-{number}", replica_set, spec=spec["template"]["spec"] | {"nodeName": "node-1"})
        status = {"phase": "Running", "conditions": [unready], "containerStatuses": [container]}
        admin.status("Pod", f"api-1-{number}", status, namespace)


def causes(records):
    return [each.cause for each in records if isinstance(each, LogFound)]


def test_only_with_the_flag_is_the_cause_fetched_and_only_it_is_recorded(watch, admin, namespace, kubelet, recording):
    without, watcher = watch(), watch("--logs", "--record", recording)
    crash(admin, namespace)
    watcher.wait_for_output(CAUSE)
    without.wait_for_output("--logs")
    assert (watcher.stop(), without.stop()) == (0, 0)

    ((_, query),) = kubelet.requests
    assert query["previous"] == "true"
    (log,) = (each for each in read_recording(recording) if isinstance(each, LogFound))
    assert (log.cause, log.tail) == (CAUSE, ())
    assert CANARY not in watcher.out + watcher.err


def test_why_quotes_the_cause_though_few_of_the_pods_are_read(rolltrace, cluster, admin, namespace, kubelet):
    crash(admin, namespace, pods=6)
    run = rolltrace("why", "deploy/api", "-n", namespace, "--live", "--logs", "--kubeconfig", cluster.kubeconfig)
    assert CAUSE in " ".join(run.out.split())
    assert "--logs would" not in run.out
    assert CANARY not in run.out + run.err


def test_a_workload_gets_few_requests_and_a_long_log_keeps_its_end(cluster, admin, namespace, kubelet):
    kubelet.log = f"{'x' * 200}\n" * 900 + LOG
    connection = Connection(kubeconfig=cluster.kubeconfig, namespaces=(namespace,), logs=True)
    with Tail(connection, Limits(late=20, log_bytes=20_000, log_pause=0.01)) as tail:
        crash(admin, namespace, pods=8)
        tail.wait(lambda: len(causes(tail.records)) >= 3, "three logs")
        time.sleep(1)

    assert causes(tail.records) == [CAUSE] * 3
    assert len({pod for pod, _ in kubelet.requests}) == 3
    assert causes(asyncio.run(snapshot(connection))) == [CAUSE] * 3


def test_a_user_who_may_not_read_logs_is_told_once(cluster, admin, namespace, kubelet):
    rule = {"apiGroups": [""], "resources": ["pods"], "verbs": ["list"]}
    role = {"apiGroup": "rbac.authorization.k8s.io", "kind": "Role", "name": "reader"}
    subject = {"kind": "ServiceAccount", "name": "default", "namespace": namespace}
    admin.create(named("Role", "reader", namespace, rules=[rule]))
    admin.create(named("RoleBinding", "reader", namespace, subjects=[subject], roleRef=role))
    crash(admin, namespace, pods=2)

    kubeconfig = cluster.kubeconfig_of("default", namespace)
    records = asyncio.run(snapshot(Connection(kubeconfig=kubeconfig, namespaces=(namespace,), logs=True)))

    notices = [each.text for each in records if isinstance(each, Notice)]
    assert notices == ["Some logs could not be read: this user may not get pods/log."]
