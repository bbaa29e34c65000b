"""Kubernetes audit logs, at the Metadata level or above. Of a request or response body, only the name is read."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

import msgspec

from graph.queries.messages import missing_object
from models.facts import ChangeType, Counted, Refused, SourceType, Written
from models.kinds import KINDS
from models.objects.meta import Named, Part
from models.refs import Ref
from streamer.sources.files.content import Content
from streamer.sources.files.documents import json_values, load_json
from streamer.sources.files.limits import Damaged
from streamer.sources.files.options import ReadOptions
from streamer.sources.files.pasted import TITLE_BYTES
from streamer.sources.files.size_checks import SHORT_BYTES, check_json
from streamer.sources.files.times import UNCLEAR, UNDATED, parse_time
from streamer.sources.formats.base import Damage, Format, Sample, without_prefix
from streamer.sources.formats.refusals import refusal_message
from streamer.sources.lenient import lenient
from streamer.sources.observation import Record

_KINDS = {(kind.group, kind.plural): kind for kind in KINDS.values()}
_WRITES = {
    "create": ChangeType.CREATED,
    "update": ChangeType.CHANGED,
    "patch": ChangeType.CHANGED,
    "delete": ChangeType.DELETED,
    "deletecollection": ChangeType.DELETED,
}
# Other subresources, such as exec and token, leave the object as it was.
_SUBRESOURCES = dict.fromkeys(("status", "scale", "binding", "finalize"), ChangeType.CHANGED) | {
    "eviction": ChangeType.DELETED
}
_CHATTER = frozenset({"events", "leases", "endpoints", "subjectaccessreviews", "tokenreviews"})
_ROUTINE_FAILURES = frozenset({404, 409, 410, 429, 504})
_AUTHENTICATION = timedelta(milliseconds=50)  # older API servers start the clock of a 401 only once it has failed
_MOST_MISSES = 50
# For a batch or an entry whose bodies are longer than the sample.
_FIRST_ENTRY = re.compile(rb'\{\s*"kind": ?"Event(?:List)?",\s*"apiVersion": ?"audit\.k8s\.io/')
_API_SERVER = "system:apiserver"


class AuditedWrite(Written):
    """A write, with what helps to find it in a stream."""

    replaces: str = ""  # the resourceVersion that an update was based on


class _User(Part, frozen=True):
    username: str = ""


class _Target(Part, frozen=True):
    api_group: str = ""
    resource: str = ""
    subresource: str = ""
    namespace: str = ""
    name: str = ""
    resource_version: str = ""


class _Status(Part, frozen=True):
    code: int = 0
    message: str = ""


class _Body(Part, frozen=True):
    metadata: Named = Named()


class _Entry(Part, frozen=True):
    verb: str = ""
    stage: str = ""
    request_uri: str = msgspec.field(default="", name="requestURI")
    user: _User = _User()
    impersonated_user: _User | None = None
    object_ref: _Target = _Target()
    response_status: _Status = _Status()
    response_object: _Body = _Body()
    request_received_timestamp: Any = None
    stage_timestamp: Any = None
    items: "tuple[_Entry, ...]" = ()  # the webhook backend sends batches

    @property
    def ref(self) -> Ref:
        target = self.object_ref
        name = target.name or self.response_object.metadata.name
        if kind := _KINDS.get((target.api_group, target.resource)):
            return Ref(kind.label, target.namespace if kind.namespaced else "", name)
        return Ref(f"{target.resource}.{target.api_group}".rstrip("."), target.namespace, name)

    @property
    def actor(self) -> str:
        return self.user.username + (f" as {self.impersonated_user.username}" if self.impersonated_user else "")

    @property
    def ended(self) -> datetime:
        if at := parse_time(self.stage_timestamp or self.request_received_timestamp):
            return at
        raise Damaged(f"its stageTimestamp {UNCLEAR}")


_decode = msgspec.json.Decoder(_Entry).decode


class _Lookups:
    """The API server asks itself for a new pod's ServiceAccount, and for the Secret or account behind a token.

    What it failed to find while a request was in flight is why that request was refused.
    """

    def __init__(self) -> None:
        self._missed: list[tuple[datetime, Ref]] = []
        self._refusals: list[tuple[datetime, Refused]] = []

    def note_miss(self, entry: _Entry) -> None:
        self._missed.append((entry.ended, entry.ref))

    def note_refusal(self, entry: _Entry, refusal: Refused) -> None:
        began = parse_time(entry.request_received_timestamp) or refusal.at
        self._refusals.append((began - _AUTHENTICATION if refusal.code == 401 else began, refusal))

    def explained(self) -> Iterator[Refused | Counted]:
        self._missed.sort()
        for began, refusal in self._refusals:
            end = bisect_left(self._missed, refusal.at, key=lambda miss: miss[0])
            misses = [ref for at, ref in self._missed[max(0, end - _MOST_MISSES) : end] if at >= began]
            if refusal.code == 403:
                misses = [ref for ref in misses if ref[:2] == ("ServiceAccount", refusal.ref.namespace)]
            refusal.lacking = misses[-1] if misses else None
            yield refusal if misses or refusal.code == 403 else Counted(refusal.at, 1)


def _recognises(sample: Sample) -> bool:
    batch = any(str(each.get("apiVersion")).startswith("audit.k8s.io/") for each in sample.objects)
    return batch or sample.has("auditID", "verb") or bool(_FIRST_ENTRY.search(sample.head, 0, TITLE_BYTES))


def _read(content: Content, options: ReadOptions) -> Iterator[Record]:
    damage, lookups = Damage(content), _Lookups()
    routine, last = 0, None
    for number, line in json_values(content.lines()):
        text = line if line.startswith(b"{") else without_prefix(line)
        try:
            for entry in _entries(text):
                last = entry
                if (fact := _fact(entry, lookups)) is None:
                    routine += 1
                elif isinstance(fact, Refused) and _needs_explaining(fact):
                    lookups.note_refusal(entry, fact)
                else:
                    yield fact
        except Damaged as error:
            yield from damage.line(number, text, error)
    yield from lookups.explained()
    if last and routine:
        yield Counted(parse_time(last.stage_timestamp) or UNDATED, routine)


def _entries(text: bytes) -> tuple[_Entry, ...]:
    if len(text) > SHORT_BYTES:
        check_json(text)
    try:
        entry = _decode(text)
    except (msgspec.DecodeError, ValueError, RecursionError):
        entry = lenient(load_json(text), _Entry) or _Entry()
    if not (entry.verb or entry.items):
        raise Damaged("it is not an audit event")
    return entry.items or (entry,)


def _fact(entry: _Entry, lookups: _Lookups) -> Written | Refused | None:
    target, code, verb = entry.object_ref, entry.response_status.code, entry.verb.lower()
    if code == 401:
        return Refused(entry.ended, entry.ref, verb, code, "Unauthorized")
    if verb not in _WRITES:
        if code == 404 and target.resource in ("serviceaccounts", "secrets") and entry.user.username == _API_SERVER:
            lookups.note_miss(entry)
        return None
    how = _SUBRESOURCES.get(target.subresource) if target.subresource else _WRITES[verb]
    if not (how and code and target.resource) or target.resource in _CHATTER or "dryRun=" in entry.request_uri:
        return None
    ref = entry.ref
    if code < 300:
        how = ChangeType.CREATED if code == 201 and not target.subresource else how  # an apply can create
        known = ref.kind in KINDS
        return AuditedWrite(entry.ended, ref, how, entry.actor, replaces=target.resource_version) if known else None
    verb = "evict" if target.subresource == "eviction" else verb
    if code in _ROUTINE_FAILURES and (verb, code) != ("evict", 429):
        return None
    message = "" if ref.kind == "Secret" and code in (400, 422) else refusal_message(entry.response_status.message)
    lacking = missing_object(message, ref.namespace) if (ref.kind, verb) == ("Pod", "create") else None
    return Refused(entry.ended, ref, verb, code, message, entry.actor, lacking)


def _needs_explaining(refusal: Refused) -> bool:
    """Whether the entry lacks its reason. No API server says why a token is bad, and older ones log none for a pod."""
    return refusal.code == 401 or (refusal.ref.kind, refusal.verb, refusal.code, refusal.message) == (
        "Pod",
        "create",
        403,
        "",
    )


FORMAT = Format("audit log", SourceType.CHANGES, _recognises, _read)
