"""Turn an object's JSON into its struct."""

import operator
import re
from functools import reduce
from typing import Any

import msgspec

from models.facts import Fact, Seen, Skipped
from models.kinds import KINDS, kind_label
from models.objects.meta import Object, Other
from models.refs import Ref
from streamer.sources.observation import Observation, Record

# As a field's type, this decodes an object in the same pass as what surrounds it. Call `identify` on the result.
AnyTagged: Any = reduce(operator.or_, (kind.struct for kind in KINDS.values() if kind.struct))

_decode_tagged = msgspec.json.Decoder(AnyTagged).decode
_decode_other = msgspec.json.Decoder(Other).decode
_PATH_STEP = re.compile(r"\.(\w+)|\[(\d+)\]")
_MOST_BAD_FIELDS = 50


class NotAnObject(ValueError):
    """The message says why, and quotes nothing of the input."""


def fact_of(record: Record) -> Fact:
    if not isinstance(record, Observation):
        return record
    try:
        ref, decoded = decode(record.body)
    except NotAnObject as error:
        return Skipped(record.at, f"the object seen at {record.at:%H:%M:%S}", str(error))
    return Seen(record.at, ref, decoded, record.how, record.precision)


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


def identify(decoded: Object) -> tuple[Ref, Object]:
    """Name an object, and check that its struct is the one for its group as well as its kind."""
    label = kind_label(decoded.api_version, decoded.kind if isinstance(decoded, Other) else type(decoded).__name__)
    if not (label and decoded.metadata.name):
        raise NotAnObject("it has no kind or no name")
    if type(decoded) is not _struct(label):
        raise NotAnObject("it is of another group")
    return Ref(label, decoded.metadata.namespace, decoded.metadata.name), decoded


def convert(document: object) -> tuple[Ref, Object]:
    """Decode from plain values, leaving out each field that is null or malformed."""
    if not (isinstance(document, dict) and isinstance(document.get("kind"), str) and document["kind"]):
        raise NotAnObject("it has no kind")
    struct = _struct(kind_label(str(document.get("apiVersion") or ""), document["kind"]))
    for attempt in range(_MOST_BAD_FIELDS):
        try:
            return identify(msgspec.convert(document, struct))
        except msgspec.ValidationError as error:
            if attempt == 0:
                document = _without_nulls(document)
            elif not _drop(document, str(error).rpartition(" - at `$")[2]):
                break
    raise NotAnObject("too many of its fields are malformed")


def _struct(label: str) -> type[Object]:
    known = KINDS.get(label)
    return known.struct if known and known.struct else Other


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nulls(each) for key, each in value.items() if each is not None}
    if isinstance(value, list):
        return [_without_nulls(each) for each in value if each is not None]
    return value


def _drop(document: Any, path: str) -> bool:
    """Remove the field at a path as msgspec words it, such as `.spec.volumes[0].name`."""
    steps = [name or int(index) for name, index in _PATH_STEP.findall(path)]
    try:
        del reduce(operator.getitem, steps[:-1], document)[steps[-1]]
    except (LookupError, TypeError):
        return False
    return True
