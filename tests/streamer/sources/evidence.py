"""Small files in each format. Times are seconds after T0."""

import io
import json
import tarfile
from datetime import UTC, datetime, timedelta

import yaml

from models.facts import Seen
from models.kinds import KINDS
from streamer.sources.decode import fact_of
from streamer.sources.inputs import ReadOptions, read_inputs

T0 = datetime(2024, 5, 14, 10, 0, tzinfo=UTC)


def at(seconds):
    return T0 + timedelta(seconds=seconds)


def stamp(seconds):
    return at(seconds).isoformat().replace("+00:00", "Z")


def body(name, created=-3600, revision=1, metadata=(), **fields):
    """`body("Secret/shop/tls")`."""
    label, *namespace, last = name.split("/")
    kind = KINDS[label]
    own = {"name": last, "uid": f"uid-{last}", "resourceVersion": str(revision), "creationTimestamp": stamp(created)}
    own |= {"namespace": namespace[0]} if namespace else {}
    return {"apiVersion": f"{kind.group}/v1".lstrip("/"), "kind": kind.name, "metadata": own | dict(metadata)} | fields


def operator(name, degraded, since, revision=1):
    condition = {"type": "Degraded", "status": str(degraded), "lastTransitionTime": stamp(since)}
    return body(f"ClusterOperator/{name}", revision=revision, status={"conditions": [condition]})


def cluster_version(cluster_id):
    return body("ClusterVersion/version", spec={"clusterID": cluster_id})


def event(seconds, count=1):
    about = {"apiVersion": "v1", "kind": "Pod", "namespace": "shop", "name": "api-1"}
    times = {"firstTimestamp": stamp(0), "lastTimestamp": stamp(seconds)}
    return body("Event/shop/api-1.1", 0, count, involvedObject=about, reason="BackOff", count=count, **times)


def listing(*items, kind="List"):
    return {"apiVersion": "v1", "kind": kind, "items": list(items), "metadata": {}}


def lines(*documents):
    return "".join(json.dumps(each) + "\n" for each in documents)


def indented(*documents):
    return "".join(json.dumps(each, indent=4) + "\n" for each in documents)


def watched(seconds, type, document):
    return {"observedAt": stamp(seconds), "type": type, "object": document}


def audited(seconds, verb, name, code=200, user="alice", took=0.01, message=None, target=(), **fields):
    label, *namespace, last = name.split("/")
    kind = KINDS[label]
    reference = {"resource": kind.plural, "apiGroup": kind.group, "namespace": "".join(namespace), "name": last}
    return {
        "kind": "Event",
        "apiVersion": "audit.k8s.io/v1",
        "auditID": f"{seconds}-{verb}",
        "stage": "ResponseComplete",
        "verb": verb,
        "user": {"username": user},
        "objectRef": {key: value for key, value in reference.items() if value} | dict(target),
        "responseStatus": {"metadata": {}, "code": code} | ({"message": message} if message else {}),
        "requestReceivedTimestamp": stamp(seconds - took),
        "stageTimestamp": stamp(seconds),
    } | fields


def klog(text, day="0514", clock="10:00:00.000001", file="sync_worker.go"):
    return f"I{day} {clock}       1 {file}:752] {text}\n"


def interval(seconds, locator, message, **fields):
    return {
        "level": "Warning",
        "locator": locator,
        "message": message,
        "from": stamp(seconds),
        "to": stamp(seconds),
    } | fields


def tar(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, data in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(as_bytes(data))
            archive.addfile(entry, io.BytesIO(as_bytes(data)))
    return packed.getvalue()


def as_bytes(data):
    return data if isinstance(data, bytes) else (data if isinstance(data, str) else json.dumps(data)).encode()


def read(*paths, **options):
    return [fact_of(record) for record in read_inputs([str(path) for path in paths], ReadOptions(**options))]


def only(kind, facts):
    return [fact for fact in facts if isinstance(fact, kind)]


def changes(facts, kind=Seen):
    return [((each.at - T0).total_seconds(), each.how.value, str(each.ref)) for each in only(kind, facts)]


_DNS = [operator("dns", False, -60), operator("dns", True, 5, 2), operator("dns", False, 9, 3)]
_TYPES = ("ADDED", "MODIFIED", "MODIFIED")
_OBJECTS = listing(_DNS[1], body("Deployment/shop/api"), body("Secret/shop/tls"))
_MESSAGES = ("condition/Degraded reason/NoPods status/True it has no pods", "versions: operator 4.1.0 -> 4.2.0")

# One sound file of each text format.
SAMPLES = {
    "watch.jsonl": lines(*map(watched, (0.5, 5.5, 9.5), _TYPES, _DNS)),
    "resourcewatch.json": lines(
        *(
            {"object": each, "observationType": type, "observationTime": stamp(seconds)}
            for seconds, type, each in zip((0.5, 5.5, 9.5), ("add", "update", "update"), _DNS, strict=True)
        )
    ),
    "kubectl.json": indented(*_DNS),
    "kubectl-events.json": lines(*({"type": type, "object": each} for type, each in zip(_TYPES, _DNS, strict=True))),
    "dump.json": indented(_OBJECTS),
    "dump.yaml": yaml.safe_dump(_OBJECTS),
    "audit.log": lines(audited(1, "create", "Secret/shop/tls", 201), audited(2, "delete", "Secret/shop/tls")),
    "events.log": lines(event(1), event(20, 2)),
    "e2e-events.json": indented({"items": [interval(1, "clusteroperator/dns", each) for each in _MESSAGES]}),
    "build-log.txt": "".join(f"May 14 10:00:01.250 W clusteroperator/dns {each}\n" for each in _MESSAGES),
    "cvo.log": klog('Running sync for deployment "shop/api" (3 of 9)')
    + klog('error running apply for deployment "shop/api" (3 of 9): it is invalid', file="task.go"),
    "export.jsonl": lines({"rolltrace": 1}, watched(0, "LISTED", _DNS[0]), watched(5, "MODIFIED", _DNS[1])),
}
