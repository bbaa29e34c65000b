"""Times as producers and people write them."""

import re
from datetime import UTC, datetime

from models.objects.events import Event
from models.objects.meta import Object
from models.objects.times import plausible

# A placeholder for the time of a mark that comes before any dated record.
UNDATED = datetime.min.replace(tzinfo=UTC)
UNCLEAR = "is missing or ambiguous; write it like 2025-01-31T09:30:00Z"

_GO_SUFFIX = re.compile(r"(?<=[+-]\d{4}) [A-Z+-][\w+-]*( m=\S+)?$")


def newest_time(decoded: Object) -> datetime | None:
    """The last time at which an object says that it was created, was written, changed condition or happened."""
    times = [decoded.metadata.creation_timestamp]
    times += [each.last_transition_time for each in decoded.status.conditions]
    times += [each.time for each in decoded.metadata.managed_fields]
    if isinstance(decoded, Event):
        times.append(decoded.last)
    return max((time for time in times if time and plausible(time)), default=None)


def parse_time(value: object) -> datetime | None:
    """RFC 3339 and its relatives, Go's default form, or a Unix time. Without a zone it is UTC."""
    try:
        time = _parsed(value)
        time = time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError, OSError):
        return None
    return time if plausible(time) else None


def _parsed(value: object) -> datetime:
    if isinstance(value, datetime):
        return value
    if isinstance(value, int | float):
        while 1e11 < value < 1e20:  # milli-, micro- or nanoseconds
            value /= 1000
        return datetime.fromtimestamp(value, UTC)
    if not isinstance(value, str) or len(value) > 80:
        raise ValueError
    text = _GO_SUFFIX.sub("", value.strip())
    try:
        return datetime.fromisoformat(text.upper())
    except ValueError:
        return _parsed(float(text)) if text.replace(".", "", 1).isdigit() else _spelled_out(text)


def _spelled_out(text: str) -> datetime:
    """Any other spelling, if it has one reading: 01/02/2024 has two, and a time without a date has many."""
    from dateutil import parser

    def zone(name: str | None, offset: int | None) -> int:
        if name and offset is None:
            raise ValueError  # CST is three different zones
        return offset or 0

    day_first = not text[:4].isdigit()
    one = parser.parse(text, default=datetime(2000, 1, 1, tzinfo=UTC), tzinfos=zone)
    if one != parser.parse(text, default=datetime(2004, 3, 2, tzinfo=UTC), tzinfos=zone, dayfirst=day_first):
        raise ValueError
    return one
