"""One body of evidence, ready to be merged."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from models.errors import InputError
from models.facts import Nature, Opened, Skipped
from streamer.sources.content import Content
from streamer.sources.limits import Damaged
from streamer.sources.observation import Record
from streamer.sources.times import UNDATED


class Source(NamedTuple):
    given: str  # the input that it is in
    opened: Opened
    records: Iterable[Record]  # in order of time, none before `opened`

    @property
    def nature(self) -> Nature:
        return self.opened.nature


def to_the_end(content: Content, records: Iterable[Record]) -> Iterator[Record]:
    """A reader's records, and then word of whatever stopped it early."""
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


def dated(records: list[Record], at: datetime) -> list[Record]:
    for record in records:
        if record.at is UNDATED:
            record.at = at
    return records


def nothing_in(name: str, format: str, records: Iterable[object]) -> InputError:
    for record in records:
        if isinstance(record, Skipped):
            return InputError(f"cannot read {record.where}: {record.reason}")
    return InputError(f"{name} holds nothing to replay: it reads as {format}, with no change that rolltrace follows")
