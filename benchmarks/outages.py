"""One cause with many victims. Four times the victims may cost at most five times the CPU."""

import re
import time
from datetime import UTC, datetime, timedelta
from itertools import count

import msgspec

from benchmarks.measure import Row
from models.facts import CHANGED, CREATED, DELETED, LISTED, Listed, Opened, SourceType
from models.kinds import KINDS
from streamer.engine import Engine
from streamer.sources.decode import fact_of
from streamer.sources.observation import Observation

_START = datetime(2026, 3, 2, 9, tzinfo=UTC)
_AFTERMATH = timedelta(minutes=10)  # so that at each size every victim passes the same thresholds
_MOUNT = 'MountVolume.SetUp failed for volume "tls" : secret "tls" not found'
_BACK_OFF = "Back-off restarting failed container app"
_CALL = (
    'Error creating: Internal error occurred: failed calling webhook "gate.example.com": failed to call webhook: '
    'Post "https://gate.shop.svc:443/check": no endpoints available for service "gate"'
)
_SPEC = {
    "serviceAccountName": "default",
    "containers": [{"name": "app", "image": "app:1", "volumeMounts": [{"name": "tls", "mountPath": "/tls"}]}],
    "volumes": [{"name": "tls", "secret": {"secretName": "tls"}}],
}


def outages(options):
    victims = max(8, round(2000 * options.size))
    for work, shape in (
        ("a deleted Secret, victims one a second", deleted_secret),
        ("a webhook that is down, victims one a second", webhook_down),
        ("crashing pods of one Deployment, one a second", crashing_pods),
        ("a missing Secret, Events repeating for 10 min", repeating_events),
    ):
        few, many = (_cpu_seconds(shape, each) for each in (victims // 4, victims))
        figures = f"{many:.2f} s; {few:.2f} s"
        sizes = f"{victims:,} beside {victims // 4:,}"
        yield Row(f"{work}: {sizes}", figures, f"{many / few:.1f}×", "at most 5×", many <= 5 * few)


def deleted_secret(victims):
    """Each shape gives steps: the second, the type of change, and the object."""
    secret = _object("Secret", "tls")
    yield from _workloads(victims, secret)
    yield 0, DELETED, secret
    for number in range(victims):
        yield from _stuck_pod(number + 1, number)


def webhook_down(victims):
    service = _object("Service", "gate", spec={"selector": {"app": "gate"}})
    hook = {"name": "gate.example.com", "clientConfig": {"service": {"namespace": "shop", "name": "gate"}}}
    endpoints = _object("EndpointSlice", "gate-x", service, endpoints=[{"conditions": {"ready": True}}])
    endpoints["metadata"]["labels"] = {"kubernetes.io/service-name": "gate"}
    configuration = _object("ValidatingWebhookConfiguration", "gate", webhooks=[hook])
    yield from _workloads(victims, _object("Secret", "tls"), service, endpoints, configuration)
    yield 0, CHANGED, endpoints | {"endpoints": []}
    for number in range(victims):
        replica_set = _replica_set(number)
        refusal = {"type": "ReplicaFailure", "status": "True", "reason": "FailedCreate", "message": _CALL}
        refusal["lastTransitionTime"] = _stamp(number + 1)
        yield number + 1, CHANGED, replica_set | {"status": {"conditions": [refusal]}}
        yield number + 1, CREATED, _event(number + 1, number + 1, replica_set, "FailedCreate", _CALL, 1)


def crashing_pods(victims):
    """Each pod is created, crashes, and is in CrashLoopBackOff 5 s later. Its Deployment's status follows."""
    deployment, replica_set = _deployment(0), _replica_set(0)
    deployment["spec"]["replicas"] = victims
    yield from _workloads(0, _object("Secret", "tls"), deployment, replica_set)
    for number in range(1, victims + 1):
        pod, status = _pod(0), {"replicas": number, "updatedReplicas": number}
        pod["metadata"] |= {"name": f"app0-5d7f-{number}", "uid": f"pod-{number}"}
        yield number, CREATED, pod
        yield number, CHANGED, deployment | {"status": status}
        run = {"exitCode": 1, "reason": "Error", "startedAt": _stamp(number + 3), "finishedAt": _stamp(number + 4)}
        waiting = {"reason": "CrashLoopBackOff", "message": "back-off 40s restarting failed container=app"}
        container = {"name": "app", "restartCount": 3, "state": {"waiting": waiting}, "lastState": {"terminated": run}}
        yield number + 5, CHANGED, pod | {"status": {"phase": "Running", "containerStatuses": [container]}}
        yield number + 5, CREATED, _event(number + 5, number + 5, pod, "BackOff", _BACK_OFF, 1)


def repeating_events(victims):
    yield from _workloads(victims)
    for number in range(victims):
        yield from _stuck_pod(1, number)
    for times in range(2, 12):
        for number in range(victims):
            at = 60 * (times - 2) + 2 + 60 * number / victims
            yield at, CHANGED, _event(1, at, _pod(number), "FailedMount", _MOUNT, times)


def _cpu_seconds(shape, victims):
    """Of the engine alone, as a watch runs it. The least of three runs."""
    facts, costs = _facts(list(shape(victims))), []
    for _ in range(3):
        began, engine = time.process_time(), Engine()
        for fact in facts:
            engine.feed(fact)
        engine.finish(facts[-1].at + _AFTERMATH)
        roots = [_victims(each) for each in engine.report().findings if not each.caused_by]
        costs.append(time.process_time() - began)
        if roots != [victims]:
            raise SystemExit(f"{shape.__name__}: expected one root with {victims} victims, not {roots[:5]}")
    return min(costs)


def _victims(finding):
    """A finding about one workload counts its pods in the summary."""
    pods = re.match(r"([\d,]+) pods of ", finding.summary)
    return int(pods[1].replace(",", "")) if pods and finding.victims == 1 else finding.victims


def _facts(steps):
    began, revisions = _START - timedelta(seconds=10), count(1)
    facts = [Opened(began, "outage", "generated", SourceType.STREAM, announces_kinds=True)]
    for at, how, body in steps:
        body["metadata"]["resourceVersion"] = str(next(revisions))
        facts.append(fact_of(Observation(_START + timedelta(seconds=at), how, msgspec.json.encode(body))))
    return sorted([*facts, *(Listed(began, kind) for kind in KINDS)], key=lambda fact: fact.at)


def _workloads(victims, *others):
    workloads = (each for number in range(victims) for each in (_deployment(number), _replica_set(number)))
    return ((-10, LISTED, each) for each in (_object("ServiceAccount", "default"), *others, *workloads))


def _stuck_pod(at, number):
    yield at, CREATED, _pod(number)
    yield at, CREATED, _event(at, at, _pod(number), "FailedMount", _MOUNT, 1)


def _deployment(number):
    status = {"replicas": 1, "updatedReplicas": 1, "readyReplicas": 1}
    return _object("Deployment", f"app{number}", spec={"template": {"spec": _SPEC}}, status=status)


def _replica_set(number):
    return _object("ReplicaSet", f"app{number}-5d7f", _deployment(number), status={"readyReplicas": 1})


def _pod(number):
    containers = [{"name": "app", "state": {"waiting": {"reason": "ContainerCreating"}}}]
    status = {"phase": "Pending", "containerStatuses": containers}
    return _object("Pod", f"app{number}-5d7f-x", _replica_set(number), spec=_SPEC | {"nodeName": "n"}, status=status)


def _event(first, last, about, reason, message, times):
    involved = {"apiVersion": about["apiVersion"], "kind": about["kind"], "namespace": "shop"}
    first, last = _stamp(first), _stamp(last)
    said = {"type": "Warning", "reason": reason, "message": message, "count": times}
    name = about["metadata"]["name"]
    involved["name"] = name
    return _object("Event", f"{name}.1", involvedObject=involved, firstTimestamp=first, lastTimestamp=last, **said)


def _stamp(seconds):
    return f"{_START + timedelta(seconds=seconds):%Y-%m-%dT%H:%M:%SZ}"


def _object(kind, name, owner=None, **fields):
    metadata = {"name": name, "namespace": "shop" * KINDS[kind].namespaced, "uid": f"{kind}-{name}"}
    if owner:
        named = {"apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": owner["metadata"]["name"]}
        metadata["ownerReferences"] = [named]
    return {"apiVersion": f"{KINDS[kind].group}/v1".lstrip("/"), "kind": kind, "metadata": metadata, **fields}
