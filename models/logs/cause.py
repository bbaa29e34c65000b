"""The one line of a container's log that says why it died."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from models.logs.lines import Level, Line, parse_line, printed
from models.scrubbing import scrub

LOG_LINES = 1000  # one Java failure can fill hundreds of lines with stack traces

_LONGEST = 500
# A program that wrote this many ordinary lines after a failure has recovered from it.
_AFTER_FATAL, _AFTER_ERROR = 30, 8

_FRAME = re.compile(
    r"\s|$|at \S|\.\.\. \d+ |goroutine \d|created by |\w{2,6} +0x|\[signal "
    r"|(?=[\w./-]++[(\[])\S++(?:(?<=\))|(?<=,) .*\))$"  # Go's main.(*Server).Run(0x1, 0x2)
    r"|Traceback |Stack ?trace|stack backtrace|note: |Node\.js v|[}\]^*]+$|#\d+ |Wrapped by: "
)
_TYPE = r"(?:[\w$]+(?:\.|::|\\))*+[\w$]*(?:Exception|Error)|(?:[a-z]\w*\.)++(?:[A-Z][\w$]*+|\w*error|timeout)"
_EXCEPTION = re.compile(
    r'(?:Caused by: |Exception in thread "[^"]*" |Unhandled [Ee]xception[.:] |Uncaught | +---> | {1,4}\[cause\]: )?'
    rf"((?:{_TYPE})(?: \[\w+\]| \(\w+\))?(?:: .*)?)$"
)
_CRASH = re.compile(
    r"panic: |fatal error: |(?:PHP )?Fatal error: |thread '[^']*' .{0,20}panicked at |terminate called |  what\(\): "
    r"|Segmentation fault|exec \S+: |standard_init_linux\.go|\S+\.rb:\d+:in .*\([\w:]+\)$"
)
# The cause is on the line after these: Rust's panic, anyhow's chain, and Spring Boot's analysis.
_HEADING = re.compile(r"thread '.* panicked at \S+:$|Caused by:$|Description:$")
_PYTHON_CHAIN = ("The above exception was the direct cause", "During handling of the above exception")
_COMPLAINT = re.compile(
    r"(?i)\b(?:error|fail(?:ed|ure)|cannot|can't|could ?n[o']t|unable to|invalid|unknown|unrecognized|missing|not found"
    r"|not (?:set|defined)|must be|is required|denied|refused|no such|unbound variable)\b"
)
# External causes. They explain more than the errors that the program logs afterwards.
_OUTSIDE = re.compile(
    r"(?i)refused|denied|forbidden|unauthorized|authentication failed|no such (?:host|file)|unknownhost|not known"
    r"|too many|timed? ?out|unreachable|no space|out ?of ?memory|already in use|read-only|x509|certificate"
)
_NULL = re.compile(r"(?i)null|nil pointer|NoneType|of undefined")
_SAYS_NOTHING = re.compile(
    r"(?i)\W*(?:[\w.$]+|(?:\w+ ){0,3}(?:exit(?:ing|ed)?|abort(?:ing|ed)|shutting down|terminating|failed|giving up)"
    r"(?: to (?:start|boot))?(?: with)?(?: (?:exit )?(?:status|code):? \d+)?)?\W*"
    r"|.{0,200}\b(?:check|see) (?:\w+ ){0,2}(?:logs?|above)\b.{0,40}"  # it only points to an earlier line
)


class _Failure(NamedTuple):
    level: Level
    text: str
    position: int  # how many ordinary lines came before it


def cause_of_death(log: str) -> str:
    """The root exception or the fatal message at the end of a log, scrubbed. Empty if the log ends in no failure."""
    cause = _cause(log.split("\n")[-LOG_LINES:])
    line = " ".join(scrub(cause).split())
    return line if len(line) <= _LONGEST else f"{line[: _LONGEST // 2]}…{line[1 - _LONGEST // 2 :]}"


def _cause(log: Sequence[str]) -> str:
    failures = list(_failures(_ending(log)))
    end = failures.pop().position
    recent = [each for each in failures if end - each.position <= _reach(each)]
    if not recent:
        return ""
    last = max(reversed(recent), key=lambda each: each.level)
    earlier = [
        each for each in reversed(failures[: failures.index(last)]) if last.position - each.position <= _reach(each)
    ]
    # "Exiting" comes after the real error. A null pointer is often only the result of a failed connection.
    if _SAYS_NOTHING.fullmatch(last.text):
        return next((each.text for each in earlier if not _SAYS_NOTHING.fullmatch(each.text)), last.text)
    if _NULL.search(last.text):
        return next((each.text for each in earlier if _OUTSIDE.search(each.text)), last.text)
    return last.text


def _reach(failure: _Failure) -> int:
    return {Level.FATAL: _AFTER_FATAL, Level.ERROR: _AFTER_ERROR}.get(failure.level, 1)


def _ending(log: Sequence[str]) -> list[tuple[str, Line | None]]:
    """Each line since the last long run of ordinary ones. Stack frames are not parsed."""
    ending: list[tuple[str, Line | None]] = []
    ordinary = 0
    for text in map(printed, reversed(log)):
        line = _classified(text)
        ending.append((text, line))
        if line:
            ordinary = 0 if line.level >= Level.ERROR else ordinary + 1
        if ordinary > _AFTER_FATAL:
            break
    return ending[::-1]


def _classified(text: str) -> Line | None:
    if found := _EXCEPTION.match(text):
        return Line(Level.FATAL, found[1])
    if _CRASH.match(text) or _HEADING.match(text):
        return Line(Level.FATAL, text)
    return None if _FRAME.match(text) else parse_line(text)


def _failures(ending: list[tuple[str, Line | None]]) -> Iterator[_Failure]:
    """In order, and then a blank one that marks the end. A chain of exceptions ends in its root."""
    position, chain, headed = 0, "", False
    last = ""
    for text, line in ending:
        if headed and text:
            yield _Failure(Level.FATAL, re.sub(r"^\s*\d+: ", "", text), position)
            headed = text[0].isspace() and bool(re.match(r"\s+\d+: ", text))
        elif _HEADING.match(text):
            headed = True
        elif text.startswith(_PYTHON_CHAIN):
            chain = text
        elif line and (line.level >= Level.ERROR or (line.level is Level.NONE and _COMPLAINT.search(line.text))):
            if not (chain and _is_root(last, line.text, chain)):
                last = (line.trace and _cause(line.trace.split("\n")[-LOG_LINES:])) or line.text
                yield _Failure(line.level, last, position)
            chain = ""
        elif line:
            position += 1
    yield _Failure(Level.NONE, "", position)


def _is_root(first: str, second: str, chain: str) -> bool:
    """Python prints the root first. But the second may quote it and say more, or the first may have been expected."""
    if first.partition(": ")[2].strip("'\"") in second:
        return False
    return chain.startswith(_PYTHON_CHAIN[0]) or bool(_OUTSIDE.search(first))
