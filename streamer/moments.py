"""Read a time as a user types it."""

import warnings
from datetime import UTC, datetime, timedelta

from dateutil import parser

from models.errors import InputError
from models.words import parse_duration

_HOW = "write it like 2026-03-25T14:30:00Z, 14:30 or +20m"


def parse_moment(text: str, start: datetime) -> datetime:
    """The default zone is UTC. `+20m` counts from `start`, and `14:05` means the first 14:05 from `start` on."""
    text = text.strip()
    if text.startswith("+"):
        return start + parse_duration(text[1:])
    day = start.astimezone(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    try:
        with warnings.catch_warnings(action="error"):
            moment = parser.parse(text, default=day)
            dated = moment == parser.parse(text, default=day + timedelta(days=1))
            year_first = text[:4].isdigit()
            ambiguous = not year_first and moment != parser.parse(text, default=day, dayfirst=True)
        moment = moment.astimezone(UTC)
    except parser.UnknownTimezoneWarning:
        raise InputError(f"{text!r} names a time zone that is ambiguous; give its offset, like +02:00") from None
    except (ValueError, OverflowError, ArithmeticError, Warning):
        raise InputError(f"{text!r} is not a time; {_HOW}") from None
    if ambiguous or (text.isdigit() and len(text) < 8):
        raise InputError(f"{text!r} can be read in two ways; {_HOW}")
    return moment + timedelta(days=1) if not dated and moment < start - timedelta(hours=1) else moment
