"""The monitor's lines as an OpenShift CI job's log prints them: `Mar 27 00:18:18.134 W locator message`."""

import re
from collections.abc import Iterator
from datetime import timedelta
from functools import partial

from models.facts import Skipped, SourceType
from streamer.sources.files.content import Content
from streamer.sources.files.options import ReadOptions
from streamer.sources.files.pasted import NO_BREAK_SPACE, TITLE_BYTES
from streamer.sources.files.times import UNDATED
from streamer.sources.files.years import Calendar, Stamp, Yearless
from streamer.sources.formats.base import Format, Sample
from streamer.sources.formats.monitor import Interval, facts_of, split_locator, split_message
from streamer.sources.observation import Record

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_LINE = re.compile(
    rf"\b({'|'.join(_MONTHS)}) +(\d\d?) (\d\d:\d\d:\d\d(?:\.\d{{1,9}})?)"
    r"(?: - (\d{1,7}(?:\.\d+)?)(m?s))? +([IWE]) (?=[\w-]+/)",
    re.IGNORECASE,
)
_CLOCK_AND_LEVEL = re.compile(rb":\d\d(?:\.\d+)?(?: - [\d.]+m?s)? +[IWE] [\w-]+/")
_CI_TOOLS = re.compile(rb"ci-operator version|openshift-tests (?:run|version)")
_LINE_START_BYTES = 200
_QUOTED = re.compile(r'(?:[^"\\]++|\\.)*+')
_ESCAPE = re.compile(r'\\(["\\])')
# The locator ends where the first of these, or a word without a slash, begins the message.
_LOCATOR = re.compile(r"(?:(?!(?:reason|condition|status|count|constructed|roles|cause)/)[\w.-]+/\S* *)+")


def _recognises(sample: Sample) -> bool:
    """In a whole job's log, the monitor's lines come long after the sample has ended."""
    if sample.objects and sample.head.lstrip().startswith(b"{"):
        return False
    lines = sample.head.split(b"\n") if _CLOCK_AND_LEVEL.search(sample.head) else ()
    if any(not line.startswith(b"  ") and _parsed(line) for line in lines):
        return True
    return bool(_CI_TOOLS.search(sample.head)) and b"apiVersion" not in sample.head[:TITLE_BYTES]


def _read(content: Content, options: ReadOptions) -> Iterator[Record]:
    # A job prints the same line in several places.
    lines: dict[str, tuple[int, re.Match[str]]] = {}
    for number, line in enumerate(content.lines(), 1):
        if found := _parsed(line.replace(NO_BREAK_SPACE, b" ")):
            lines.setdefault(found.string[found.start() :], (number, found))
    if numbered := list(lines.values()):
        facts = partial(_facts, content.name, numbered, options)
        yield Yearless(UNDATED, content.name, _stamp(numbered[0][1]), content.head, facts)


def _parsed(line: bytes) -> re.Match[str] | None:
    if not _CLOCK_AND_LEVEL.search(line, 0, _LINE_START_BYTES):
        return None
    text = line.decode(errors="replace").rstrip()
    found = _LINE.search(text, 0, _LINE_START_BYTES)
    # The tests also log each of the monitor's lines as a quoted field: `msg="…" event="Mar 27 …" operator=dns`.
    if found and text.endswith('="', 0, found.start()) and (quoted := _QUOTED.match(text, found.start())):
        return _LINE.match(_ESCAPE.sub(r"\1", quoted[0]))
    return found


def _stamp(found: re.Match[str]) -> Stamp:
    return Stamp(_MONTHS.index(found[1].casefold()) + 1, int(found[2]), found[3])


def _facts(
    name: str, lines: list[tuple[int, re.Match[str]]], options: ReadOptions, calendar: Calendar
) -> Iterator[Record]:
    intervals = []
    for number, found in lines:
        if not (start := calendar.date(_stamp(found))):
            yield Skipped(UNDATED, f"{name}, line {number}", "it has no valid time")
        elif locator := _LOCATOR.match(found.string, found.end()):
            end = start + timedelta(seconds=float(found[4] or 0) / (1000 if found[5] == "ms" else 1))
            message = split_message(found.string[locator.end() :].replace("\\n", "\n"))
            intervals.append(Interval(start, end, found[6], "", split_locator(locator[0]), *message))
    yield from facts_of(intervals, options)


FORMAT = Format("CI job log", SourceType.CHANGES, _recognises, _read)
