"""How durations, lists and a cluster's messages are put into a sentence."""

import re
from collections.abc import Iterable
from datetime import timedelta

from models.errors import InputError

_URL_CREDENTIALS = re.compile(r"(?<=://)[^/\s]{1,2048}@")
_URL_TOKENS = re.compile(
    r"([?&][\w.-]{0,40}(?:token|key|secret|passw(?:or)?d|sig|signature|credential|auth)=)[^&\s\"']+", re.I
)
_UNITS = {"d": 86400.0, "h": 3600.0, "m": 60.0, "min": 60.0, "s": 1.0, "ms": 0.001}
_AMOUNT = r"(\d{1,9}(?:\.\d+)?)\s*(min|ms|[dhms])\s*"


def spell_duration(length: timedelta) -> str:
    seconds = max(0.0, length.total_seconds())
    if seconds < 9.95:
        return f"{seconds:.1f}".removesuffix(".0") + " s"
    whole = round(seconds)
    for size, unit, smaller, small_unit in ((86400, "d", 3600, "h"), (3600, "h", 60, "min"), (60, "min", 1, "s")):
        if whole >= size:
            rest = whole % size // smaller
            return f"{whole // size} {unit}" + (f" {rest} {small_unit}" if rest else "")
    return f"{whole} s"


def parse_duration(text: str) -> timedelta:
    """Read `90s`, `1h30m` or `5 min`. A bare number is seconds."""
    plain = text.strip().lower()
    plain += "s" if plain[-1:].isdigit() and plain.replace(".", "").isdigit() else ""
    if re.fullmatch(f"(?:{_AMOUNT})+", plain):
        seconds = sum(float(amount) * _UNITS[unit] for amount, unit in re.findall(_AMOUNT, plain))
        if seconds <= 3650 * _UNITS["d"]:
            return timedelta(seconds=seconds)
    raise InputError(f"{text!r} is not a duration of up to ten years; write it like 90s, 5m or 1h30m")


def without_url_credentials(text: str) -> str:
    text = _URL_CREDENTIALS.sub("", text) if "@" in text else text
    return _URL_TOKENS.sub(r"\1", text) if "=" in text else text


def excerpt(message: str, length: int = 240) -> str:
    """A cluster's message as one short line that is fit for a report."""
    line = " ".join(without_url_credentials(message).split())
    return line if len(line) <= length else line[: length - 1] + "…"


def in_full(message: str) -> str:
    """The same, cut only past any length that a person would read. A view that has less room cuts it again."""
    return excerpt(message, 16_000)


def listing(names: Iterable[object], most: int = 3) -> str:
    """`a, b and c`, or `a, b, c and 4 more`."""
    words = [str(name) for name in names]
    if len(words) > most:
        words[most:] = [f"{len(words) - most} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def letters(name: str) -> str:
    """What the spellings of one name have in common: `cert-manager`, `CertManager`, `certmanager`."""
    return re.sub(r"[^a-z]", "", name.lower())
