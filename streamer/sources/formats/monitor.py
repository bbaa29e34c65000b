"""Turn the messages of OpenShift CI's monitor into facts. Interval files and job logs hold the same ones."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from models.facts import ChangeType, ConditionChanged, Counted, Disrupted, Seen, VersionReported, Written
from models.kinds import kind_spelled
from models.objects.meta import Condition
from models.refs import CLUSTER_VERSION, Ref
from streamer.sources.decode import convert
from streamer.sources.files.options import ReadOptions
from streamer.sources.files.times import UNDATED
from streamer.sources.formats.base import as_asked
from streamer.sources.observation import Record

_ANNOTATION = re.compile(r"([\w-]+)/(\S*)(?: +|$)")
# A reason can hold spaces, which shows only when the status follows it.
_SPACED_REASON = re.compile(r"reason/(?P<reason>[^/\n]{0,120}?) (?=status/(?:True|False|Unknown)\b)")
_CHANGED = re.compile(r"changed (?:(\w+) to |to (\w+)=)(True|False|Unknown)\b:? ?")
_REASON = re.compile(r"([A-Z][A-Za-z_]*[a-z][A-Za-z_]*): ")
_VERSION = re.compile(r"(\S+) (\S*) -> (\S*)")
_TIMES = re.compile(r" ?\((\d{1,9}) times\)$")
_OPPOSITE = {"True": "False", "False": "True"}
_WRITES = {"created": ChangeType.CREATED, "deleted": ChangeType.DELETED}


class Interval(NamedTuple):
    start: datetime
    end: datetime | None
    level: str
    source: str
    locator: dict[str, str]
    annotations: dict[str, str]
    text: str


def split_locator(locator: str) -> dict[str, str]:
    return {key: value for key, _, value in (word.partition("/") for word in locator.split())}


def split_message(message: str) -> tuple[dict[str, str], str]:
    """`reason/X status/True some text` as its annotations and its text."""
    annotations: dict[str, str] = {}
    message, position = message.replace("\xa0", " "), 0
    while True:
        if found := _SPACED_REASON.match(message, position):
            annotations["reason"] = found["reason"]
        elif found := _ANNOTATION.match(message, position):
            annotations.setdefault(found[1], found[2])
        else:
            return annotations, message[position:].strip()
        position = found.end()


def facts_of(intervals: Iterable[Interval], options: ReadOptions) -> Iterator[Record]:
    spans: list[tuple[ConditionChanged, datetime]] = []
    changed: set[tuple[Ref, str]] = set()
    end = UNDATED
    idle = 0
    for interval in intervals:
        end = max(end, interval.end or interval.start)
        facts = list(_facts(interval, options))
        idle += not facts
        for fact in facts:
            if isinstance(fact, ConditionChanged):
                if interval.end and interval.end > interval.start:
                    spans.append((fact, interval.end))
                    continue
                changed.add((fact.ref, fact.condition.type))
            yield fact
    # The monitor works spans out from the changes, so they add something only in a file that left the changes out.
    for fact, until in spans:
        if (fact.ref, fact.condition.type) in changed:
            idle += 1
            continue
        yield fact
        if until < end and (status := _OPPOSITE.get(fact.condition.status)):  # at the end, it closes whatever is open
            yield ConditionChanged(until, fact.ref, Condition(fact.condition.type, status, last_transition_time=until))
    if idle:
        yield Counted(end, idle)


def _facts(interval: Interval, options: ReadOptions) -> Iterator[Record]:
    if backend := _probed_backend(interval.locator):
        if _is_outage(interval):
            yield Disrupted(interval.start, backend, interval.end, interval.text)
        return
    if _is_event(interval):
        yield from _event(interval, options)
        return
    if name := interval.locator.get("clusteroperator"):
        ref = Ref("ClusterOperator", "", name)
    elif "clusterversion" in interval.locator:
        ref = CLUSTER_VERSION
    else:
        return
    if condition := _condition(interval):
        yield ConditionChanged(interval.start, ref, condition)
    elif interval.text.startswith("versions: "):
        for change in interval.text.removeprefix("versions: ").split(", "):
            if found := _VERSION.fullmatch(change.strip()):
                yield VersionReported(interval.start, ref, *found.groups())
    elif how := _WRITES.get(interval.text):
        yield Written(interval.start, ref, how)


def _probed_backend(locator: dict[str, str]) -> str:
    name, connection = locator.get("disruption", ""), locator.get("connection")
    return locator.get("backend-disruption-name") or (
        f"{name}-{connection}-connections" if name and connection else name
    )


def _is_outage(interval: Interval) -> bool:
    """DisruptionSamplerOutageBegan is a fault of CI's own cluster, and a point in time only repeats a span's start."""
    reason = interval.annotations.get("reason")
    began = reason == "DisruptionBegan" if reason else "stopped responding" in interval.text
    return began and (interval.end is None or interval.end > interval.start)


def _condition(interval: Interval) -> Condition | None:
    kind, status, reason = (interval.annotations.get(key, "") for key in ("condition", "status", "reason"))
    message = interval.text.removeprefix("changed: ")
    if changed := _CHANGED.match(message):
        kind, status, message = changed[1] or changed[2], changed[3], message[changed.end() :]
        if stated := _REASON.match(message):
            reason, message = reason or stated[1], message[stated.end() :] if reason in ("", stated[1]) else message
    return Condition(kind, status, reason, message, interval.start) if kind and status else None


def _is_event(interval: Interval) -> bool:
    if interval.source:
        return interval.source == "KubeEvent"
    # Older files name no source. What the monitor itself says of a pod has a uid, or is marked as constructed.
    own = {
        "uid",
        "clusteroperator",
        "clusterversion",
    } & interval.locator.keys() or "constructed" in interval.annotations
    return "reason" in interval.annotations and not own and bool({"ns", "namespace", "hmsg"} & interval.locator.keys())


def _event(interval: Interval, options: ReadOptions) -> Iterator[Record]:
    namespace = interval.locator.get("namespace") or interval.locator.get("ns", "")
    named = [(kind, name) for key, name in interval.locator.items() if name and (kind := kind_spelled(key))]
    if not named:
        return
    # The locator also names the namespace and the node in which the object is.
    kind, name = min(named, key=lambda each: {"Node": 1, "Namespace": 2}.get(each[0].name, 0))
    repeats = _TIMES.search(interval.text)
    message = interval.text[: repeats.start()] if repeats else interval.text
    count = repeats[1] if repeats else interval.annotations.get("count", "")
    reason = interval.annotations.get("reason", "")
    digest = hashlib.sha256(f"{kind.name} {reason} {message}".encode(errors="replace")).hexdigest()[:16]
    document = {
        "apiVersion": "v1",
        "kind": "Event",
        "metadata": {"namespace": namespace or "default", "name": f"{name}.{digest}"},
        "involvedObject": {
            "apiVersion": f"{kind.group}/v1".lstrip("/"),
            "kind": kind.name,
            "namespace": namespace if kind.namespaced else "",
            "name": name,
        },
        "type": "Normal" if interval.level.startswith("I") else "Warning",
        "reason": reason,
        "message": message,
        "count": int(count) if count.isdecimal() and len(count) < 10 else 1,
        "firstTimestamp": interval.start,
        "lastTimestamp": interval.start,
    }
    yield as_asked(Seen(interval.start, *convert(document), ChangeType.CREATED, 1.0), document, options)
