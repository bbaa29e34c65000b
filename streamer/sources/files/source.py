"""The records of one or more inputs, ready to be merged with others."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from models.errors import InputError
from models.facts import CoverageEvent, Notice, Opened, Skipped, SourceType
from streamer.sources.files.content import Content
from streamer.sources.files.limits import Damaged
from streamer.sources.files.times import UNDATED
from streamer.sources.observation import Record


class Source(NamedTuple):
    names: list[str]  # the inputs that it is made of
    opened: Opened
    records: Iterable[Record]  # in order of time, none before `opened`


def ordered_source(name: str, format: str, source_type: SourceType, records: Iterator[Record]) -> Source:
    """Reads no further than the first record that has a time."""
    leading: list[Record] = []
    for record in records:
        if record.at is UNDATED:
            leading.append(record)
        elif isinstance(record, Opened):
            return Source([name], record, chain(_dated(leading, record.at), records))
        else:
            opened = Opened(record.at, name, format, source_type)
            return Source([name], opened, chain(_dated(leading, record.at), [record], records))
    raise nothing_in(name, f"it reads as {format}, with no change that rolltrace follows", leading)


def sorted_source(name: str, format: str, source_type: SourceType, records: list[Record]) -> Source:
    source = ordered_source(name, format, source_type, iter(sorted(records, key=attrgetter("at"))))
    return source._replace(records=list(source.records))


def to_the_end(content: Content, records: Iterable[Record]) -> Iterator[Record]:
    """A reader's records, and then a notice if an error stopped it early."""
    at = UNDATED
    try:
        for record in records:
            at = record.at
            yield record
    except Damaged as error:
        yield Skipped(at, content.name, str(error))
    else:
        if content.damage:
            yield Skipped(at, f"the end of {content.name}", content.damage)


class NothingUsable(InputError):
    """An input that gives no evidence. That is an error only if no other input gives any."""

    def __init__(self, message: str, *remarks: CoverageEvent) -> None:
        super().__init__(message)
        self.remarks = remarks or (Notice(UNDATED, message),)


def nothing_in(name: str, why: str, records: Iterable[object]) -> NothingUsable:
    if skipped := [record for record in records if isinstance(record, Skipped)]:
        return NothingUsable(f"cannot read {skipped[0].where}: {skipped[0].reason}", *skipped)
    return NothingUsable(f"{name} holds nothing to replay: {why}")


def _dated(records: list[Record], at: datetime) -> list[Record]:
    for record in records:
        record.at = at
    return records
