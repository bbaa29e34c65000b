"""An export: a header line, then a line for each record."""

import codecs
from collections.abc import Iterable, Iterator

import msgspec

from models.errors import InputError
from models.facts import Skipped
from streamer.recording.lines import VERSION, check_version, line_of, record_of, redacted
from streamer.sources.observation import Record


class _Header(msgspec.Struct):
    rolltrace: int


def export_lines(records: Iterable[Record]) -> Iterator[bytes]:
    yield msgspec.json.encode(_Header(VERSION)) + b"\n"
    for record in records:
        yield line_of(redacted(record))


def read_export(lines: Iterable[bytes], name: str) -> Iterator[Record]:
    numbered = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    try:
        header = msgspec.json.decode(next(numbered, (0, b""))[1].removeprefix(codecs.BOM_UTF8), type=_Header)
    except ValueError:
        raise InputError(f"{name} does not begin as an export of rolltrace does") from None
    check_version(header.rolltrace, name)

    # A damaged line has no time of its own, so it takes that of a good line beside it.
    damaged: list[str] = []
    record = None
    for number, line in numbered:
        try:
            record = record_of(line)
        except (ValueError, RecursionError):
            damaged.append(f"{name}, line {number}")
        else:
            yield record
        while record and damaged:
            yield Skipped(record.at, damaged.pop(0), "it is damaged")
    if record is None:
        raise InputError(f"{name} holds no records")
