"""Turn an object's JSON into its struct."""

import operator
import re
from functools import lru_cache, reduce
from typing import Any

import msgspec
from msgspec.structs import replace

from models.conventions.fields import kept_fields
from models.facts import Fact, Seen, Skipped
from models.kinds import KINDS, kind_label, kind_spelled
from models.objects.meta import Object, Other, Tagged, Undecoded
from models.refs import Ref
from streamer.sources.lenient import lenient
from streamer.sources.observation import Observation, Record
from streamer.sources.pod_specs import FINISHERS, with_raw_pod_spec

_TAGGED = [kind.struct for kind in KINDS.values() if kind.struct and issubclass(kind.struct, Tagged)]
# As a field's type, this decodes an object in the same pass as what surrounds it. Call `identify` on the result.
AnyTagged: Any = reduce(operator.or_, map(with_raw_pod_spec, _TAGGED))

_decode_tagged = msgspec.json.Decoder(AnyTagged).decode
_decode_other = msgspec.json.Decoder(Undecoded).decode
KIND_NAME = re.compile(r"[A-Za-z][A-Za-z0-9-]*")


class NotAnObject(ValueError):
    """The message says why, and quotes nothing of the input."""


def fact_of(record: Record) -> Fact:
    if not isinstance(record, Observation):
        return record
    try:
        ref, decoded = decode(record.body)
    except NotAnObject as error:
        return Skipped(record.at, f"the object seen at {record.at:%H:%M:%S}", str(error))
    return Seen(record.at, ref, decoded, record.how, record.precision, record.actor)


def decode(body: bytes) -> tuple[Ref, Object]:
    try:
        try:
            return identify(_decode_tagged(body))
        except (msgspec.ValidationError, NotAnObject):
            pass
        try:
            return identify(_decode_other(body))
        except (msgspec.ValidationError, NotAnObject):
            return convert(msgspec.json.decode(body))
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        raise NotAnObject("it is not valid JSON") from None


def identify(decoded: Object | Undecoded) -> tuple[Ref, Object]:
    """Name an object, and check that its struct is the one for its group as well as its kind."""
    metadata, body = decoded.metadata, decoded
    kind = decoded.kind if type(decoded) is Undecoded else type(decoded).__name__
    if not (kind and metadata.name):
        raise NotAnObject("it has no kind or no name")
    label, struct = _type_of(decoded.api_version, kind)
    if finish := FINISHERS.get(type(decoded)):
        body = finish(decoded)
    elif type(decoded) is Undecoded and issubclass(struct, Other):
        body = _cut_down(decoded, label, struct)
    if type(body) is not struct:
        raise NotAnObject("it is of another group")
    body.settle_shared_times()
    return Ref(label, metadata.namespace, metadata.name), body


def convert(document: object) -> tuple[Ref, Object]:
    """Decode from plain values, leaving out each field that is null or malformed."""
    if not (isinstance(document, dict) and isinstance(document.get("kind"), str) and document["kind"]):
        raise NotAnObject("it has no kind")
    label, struct = _type_of(str(document.get("apiVersion") or ""), document["kind"])
    if label in KINDS and document["kind"] != KINDS[label].name:
        document = document | {"kind": KINDS[label].name}
    if (decoded := lenient(document, Undecoded if issubclass(struct, Other) else struct)) is None:
        raise NotAnObject("its fields are malformed")
    assert isinstance(decoded, Object | Undecoded)
    return identify(decoded)


def _cut_down(whole: Undecoded, label: str, struct: type[Other]) -> Other:
    """Keep the fields that the health conventions read, and those of the kind's struct if it has one."""
    if whole.spec is None and whole.status is None:
        return struct(whole.api_version, whole.metadata, kind=whole.kind)
    kept = kept_fields(
        whole.spec, whole.status, (each.path for each in KINDS[label].references) if label in KINDS else ()
    )
    fields = kept if struct is Other else {"spec": whole.spec, "status": whole.status}
    body = lenient({key: value for key, value in fields.items() if value is not None}, struct) or struct()
    if struct is not Other:
        for part, read in msgspec.json.decode(msgspec.json.encode(body)).items():
            if part in fields:
                kept[part] = kept.get(part, {}) | {key: each for key, each in read.items() if key != "conditions"}
    return replace(body, api_version=whole.api_version, kind=whole.kind, metadata=whole.metadata, kept=kept)


@lru_cache(maxsize=4096)
def _type_of(api_version: str, kind: str) -> tuple[str, type[Object]]:
    """A kind's label and struct. One that we know may be typed in any letter case."""
    kind = kind.strip()
    if not KIND_NAME.fullmatch(kind):
        raise NotAnObject("its kind is misspelled")
    known = kind_spelled(kind)
    if known and known.name.lower() == kind.lower() and kind_label(api_version, known.name) == known.label:
        return known.label, known.struct or Other
    return kind_label(api_version, kind), Other
