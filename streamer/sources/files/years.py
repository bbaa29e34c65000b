"""The year of logs whose lines have none."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple

from models.facts import Fact, Notice
from streamer.sources.files.times import UNDATED
from streamer.sources.observation import Record

# In a timestamp, or in the name of a nightly release.
_FULL_DATE = re.compile(rb"(?<!\d)(20\d\d)-(\d\d)-(\d\d)(?!\d)")
_NEARBY = timedelta(days=7)
_MOST_DATES = 200


class Stamp(NamedTuple):
    month: int
    day: int
    clock: str
    year: int = 0  # 0 if the line does not say


class Calendar:
    """Dates a log's lines from the year of its first, across New Year too."""

    def __init__(self, year: int, month: int) -> None:
        self._year, self._month = year, month

    def date(self, stamp: Stamp) -> datetime | None:
        year = stamp.year or self._year + round((self._month - stamp.month) / 12)
        try:
            at = datetime.combine(date(year, stamp.month, stamp.day), time.fromisoformat(stamp.clock), UTC)
        except ValueError:
            return None
        self._year, self._month = year, stamp.month
        return at


class Yearless(Fact):
    """A placeholder for a log's records until the other inputs have been opened, since they may tell the year."""

    name: str
    first: Stamp
    head: bytes
    records: Callable[[Calendar], Iterable[Record]]


def with_year(log: Yearless, given: int | None, evidence: Sequence[datetime]) -> Iterator[Record]:
    year = log.first.year or given or _year_near(log.first, [*_dates_in(log.head), *(at.date() for at in evidence)])
    if not year:
        today = evidence[-1] if evidence else datetime.now(UTC)
        year = max((day.year for day in _days(log.first, today.year, 8) if day <= today.date()), default=today.year)
        yield Notice(UNDATED, f"the lines of {log.name} have no year, so {year} is a guess; --year sets it")
    yield from log.records(Calendar(year, log.first.month))


def _year_near(stamp: Stamp, known: Iterable[date]) -> int | None:
    near = (day.year for each in known for day in _days(stamp, each.year + 1, 3) if abs(day - each) <= _NEARBY)
    return next(near, None)


def _days(stamp: Stamp, last_year: int, years: int) -> Iterator[date]:
    for year in range(last_year, last_year - years, -1):
        with suppress(ValueError):
            yield date(year, stamp.month, stamp.day)


def _dates_in(text: bytes) -> Iterator[date]:
    for parts in list(dict.fromkeys(_FULL_DATE.findall(text)))[:_MOST_DATES]:
        with suppress(ValueError):
            yield date(*map(int, parts))
