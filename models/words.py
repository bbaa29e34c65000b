"""How durations, lists and a cluster's messages are put into a sentence."""

import re
from collections.abc import Iterable
from datetime import timedelta
from functools import lru_cache

from models.errors import InputError

_URL_CREDENTIALS = re.compile(r"(?<=://)[^/\s]{1,2048}@")
_URL_TOKENS = re.compile(
    r"([?&][\w.-]{0,40}(?:token|key|secret|passw(?:or)?d|sig|signature|credential|auth)=)[^&\s\"']+", re.I
)
_UNITS = {"d": 86400.0, "h": 3600.0, "m": 60.0, "min": 60.0, "s": 1.0, "ms": 0.001}
_AMOUNT = r"(\d{1,9}(?:\.\d+)?)\s*(min|ms|[dhms])\s*"
# Words that a library adds to every error, and that say nothing of this one.
_BOILERPLATE = re.compile(
    r"^(?:\w*(?:Degraded|Available|Progressing|Upgradeable): )+|rpc error: code = \w+ desc = "
    r'| \(pod: "[^"]*", container: [^)]*\)|Internal error occurred: |(?<=: )Error: |^Error: |, retrying'
    r"| preemption: \d+/\d+ nodes are available.*"
    r'|, <nil>: Invalid value: "?null"?: some validation rules were not checked[^\]]*'
)
# A clause that only says what was being tried. Go wraps each error in these, so the cause comes last.
_WRAPPER = re.compile(
    r"\[?(?:(?:error|failed|unable|could not|cannot|during|while|some|one or more|multiple|cluster not)\b[^:]{0,200}: "
    r"|(?:\w+ ){1,3}failed\b[^:\"]{0,200}: "
    r"|(?:client rate limiter Wait returned an error: )?context deadline exceeded, )\[?",
    re.I,
)
# An OpenShift operator gives each controller's error a line, which starts with its name even where the break is lost.
_LINE_BREAK = re.compile(r"[\r\n]+|(?<!:) (?=[A-Z]\w{1,80}(?:Degraded|Available|Progressing): )")
_CLAUSE_END = re.compile(r"(?<=[:,;.]) ")
_LONGEST_READ = 8000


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


@lru_cache(maxsize=256)  # a claim is made again at each change, mostly from the same messages
def in_full(message: str) -> str:
    """Like `excerpt`, but with a much higher limit. A view with less room shortens it again."""
    return excerpt(message, 16_000)


@lru_cache(maxsize=256)
def gist(message: str, length: int = 300) -> str:
    """Shorten a cluster's message for a summary. The end is kept, because that is where Go errors put the cause."""
    lines = [
        _BOILERPLATE.sub("", line) for each in _LINE_BREAK.split(message) if (line := excerpt(each, _LONGEST_READ))
    ]
    if len(whole := "; ".join(dict.fromkeys(lines)).replace(":; ", ": ")) <= length:
        return whole
    # A line is an error of its own, unless it only introduces the next.
    errors = [_unwrapped(line, length) for line in lines[:20] if not line.endswith(":")] or lines
    errors = [each for each in errors if " " in each] or errors  # one word, such as PreconditionNotReady, says little
    return next((each for each in errors if len(each) <= length), None) or _both_ends(errors[0], length)


def _unwrapped(line: str, length: int) -> str:
    if len(line) > length:
        unlike = {re.sub(r"[\d\[\],]", "", each): each for each in reversed(line.split(", "))}
        line = ", ".join(each for each in dict.fromkeys(line.split(", ")) if each in unlike.values())
    while len(line) > length and (wrapper := _WRAPPER.match(line)):
        line = line[wrapper.end() :]
    return line.rstrip("]") if line.count("]") > line.count("[") else line


def _both_ends(line: str, length: int) -> str:
    """The first clause says what failed, and the last ones say why."""
    first, *rest = _CLAUSE_END.split(line)
    head = first if len(first) <= length // 2 else first[: length // 2].rpartition(" ")[0] or first[: length // 2]
    room = length - len(head) - 3
    while len(rest) > 1 and len(" ".join(rest)) > room:
        del rest[0]
    tail = " ".join(rest) or line
    return f"{head} … {tail if len(tail) <= room else tail[-room:].partition(' ')[2] or tail[-room:]}"


def listing(names: Iterable[object], most: int = 3, last: str = "and") -> str:
    """`a, b and c`, or `a, b, c and 4 more`."""
    words = [str(name) for name in names]
    if len(words) > most:
        words[most:] = [f"{len(words) - most} more"]
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def letters(name: str) -> str:
    """What the spellings of one name have in common: `cert-manager`, `CertManager`, `certmanager`."""
    return re.sub(r"[^a-z]", "", name.lower())
