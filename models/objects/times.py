"""The times that objects state."""

from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Annotated

from msgspec import Meta, Struct, structs

Time = Annotated[datetime, Meta(tz=True)]

ROUNDING = timedelta(seconds=1)  # objects state their times in whole seconds
_EARLIEST, _LATEST = datetime(1971, 1, 1, tzinfo=UTC), datetime(2200, 1, 1, tzinfo=UTC)


def plausible(time: datetime | None) -> bool:
    """False for the year 1 or 1970, which is how Go writes a time that was never set."""
    return time is not None and _EARLIEST < time < _LATEST


def is_odd(time: datetime) -> bool:
    return not (time.tzinfo is UTC and _EARLIEST < time < _LATEST)


def settle_times(part: Struct) -> None:
    """Put a struct's times in UTC, and unset the implausible ones, on which arithmetic would overflow."""
    for name in _time_fields(type(part)):
        if (time := getattr(part, name)) and is_odd(time):
            structs.force_setattr(part, name, time.astimezone(UTC) if plausible(time) else None)


@cache
def _time_fields(struct: type[Struct]) -> tuple[str, ...]:
    return tuple(each.name for each in structs.fields(struct) if each.type == Time | None)
