"""One record as one line of JSON. Recordings and exports both hold these lines."""

import math
from datetime import UTC
from typing import Any

import msgspec

from models import facts
from models.errors import InputError
from models.facts import ChangeType, Fact, LogFound, Notice, Seen, Skipped
from models.objects.documents import as_document
from models.objects.times import Time, plausible
from streamer.redaction import redact, scrub
from streamer.sources.decode import NotAnObject
from streamer.sources.observation import Observation, Record

VERSION = 1

_TYPES = {
    ChangeType.LISTED: "LISTED",
    ChangeType.CREATED: "ADDED",
    ChangeType.CHANGED: "MODIFIED",
    ChangeType.DELETED: "DELETED",
}
_HOWS = {name: how for how, name in _TYPES.items()}
# These names and the facts' fields are the format. A type, or a field with a default, may be added; none may change.
_FACTS: dict[str, type[Fact]] = {
    "Opened": facts.Opened,
    "ListComplete": facts.Listed,
    "Unwatched": facts.Unwatched,
    "GapOpened": facts.GapOpened,
    "GapClosed": facts.GapClosed,
    "Tick": facts.Tick,
    "Skipped": facts.Skipped,
    "Notice": facts.Notice,
    "Counted": facts.Counted,
    "Written": facts.Written,
    "Refused": facts.Refused,
    "Applied": facts.Applied,
    "ConditionChanged": facts.ConditionChanged,
    "VersionReported": facts.VersionReported,
    "LogFound": facts.LogFound,
    "Alerted": facts.Alerted,
    "Disrupted": facts.Disrupted,
}
_NAMES = {each: name for name, each in _FACTS.items()}


class _Line(msgspec.Struct, omit_defaults=True, gc=False):
    at: Time = msgspec.field(name="observedAt")
    type: str
    object: msgspec.Raw | msgspec.UnsetType = msgspec.UNSET
    fact: dict[str, Any] | None = None
    precision: float | None = 0.0  # JSON has no infinity, and writes it as null
    actor: str = ""


_decode_line = msgspec.json.Decoder(_Line).decode


def redacted(record: Record) -> Record:
    """The record without anything that may be a secret."""
    match record:
        case Observation():
            try:
                return msgspec.structs.replace(record, body=redact(record.body))
            except NotAnObject as error:
                return Skipped(record.at, f"the object seen at {record.at:%H:%M:%S}", str(error))
        case LogFound():
            return msgspec.structs.replace(record, tail=())
        case Seen():
            return record
    return msgspec.convert(scrub(msgspec.to_builtins(record)), type(record))


def line_of(record: Record) -> bytes:
    """The line, with its newline, for a record that is already redacted."""
    if isinstance(record, Observation | Seen):
        body = (
            record.body if isinstance(record, Observation) else redact(msgspec.json.encode(as_document(record.object)))
        )
        line = _Line(record.at, _TYPES[record.how], msgspec.Raw(body), None, record.precision or 0.0, record.actor)
    else:
        fields = {name: value for name, value in msgspec.to_builtins(record).items() if name not in ("at", "type")}
        line = _Line(record.at, _NAMES[type(record)], fact=fields)
    return msgspec.json.encode(line) + b"\n"


def record_of(text: bytes) -> Record:
    """Raises ValueError, whose message may quote the line."""
    line = _decode_line(text)
    if not plausible(line.at):
        raise ValueError("no cluster ran at that time")
    if line.at.tzinfo is not UTC:
        line.at = line.at.astimezone(UTC)
    if line.type in _HOWS and line.object is not msgspec.UNSET:
        precision = math.inf if line.precision is None else line.precision
        return Observation(line.at, _HOWS[line.type], bytes(line.object), precision, line.actor)
    if line.fact is None:
        raise ValueError("the line has neither an object nor a fact")
    if line.type not in _FACTS:
        return Notice(line.at, "Some records are of a type that only a newer rolltrace reads, and were left out.")
    if line.fact.get("precision", 0) is None:
        line.fact["precision"] = math.inf
    return msgspec.convert(line.fact | {"at": line.at}, _FACTS[line.type])


def check_version(version: int, name: str) -> None:
    if version > VERSION:
        raise InputError(f"{name} is in format version {version}, and this rolltrace reads up to {VERSION}; upgrade it")
