"""One line of a log as its level and its message, whichever logger wrote it."""

import re
from enum import IntEnum
from typing import Any, NamedTuple

import msgspec


class Level(IntEnum):
    NONE = 0  # plain output
    ROUTINE = 1  # warnings too
    ERROR = 2
    FATAL = 3


class Line(NamedTuple):
    level: Level
    text: str
    trace: str = ""  # a stack trace that a JSON line holds in a field


_LEVELS = {
    **dict.fromkeys(("trace", "debug", "dbg", "info", "inf", "note", "notice", "log", "i"), Level.ROUTINE),
    **dict.fromkeys(("warn", "warning", "wrn", "system", "w", "d"), Level.ROUTINE),
    **dict.fromkeys(("error", "err", "erro", "severe", "fail", "e"), Level.ERROR),
    **dict.fromkeys(("fatal", "fata", "ftl", "panic", "crit", "critical", "emerg", "alert", "f"), Level.FATAL),
}
_WORDS = "|".join(word for word in _LEVELS if len(word) > 1)
_WIDEST = 16 * 1024
_COLOUR = re.compile(r"\x1b\[[\d;]{0,30}[mK]")
# What `kubectl logs --timestamps` and the container runtime put before each line.
_RUNTIME = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d)(?: std(?:out|err) [FP])?(?: |$)")
_TIME = re.compile(r"\[?\d{4}[-/]\d\d[-/]\d\d[T ][\d:.,]+(?: ?(?:Z|UTC|[+-]\d\d:?\d\d))?\]?\s*")
_KLOG = re.compile(r"([IWEF])\d{4} [\d:.]+ +\d+ \S+:\d+\] ")
_LEVEL = re.compile(rf"\[(?i:({_WORDS})) *\]|(?<![\w./=-])({_WORDS.upper()})(?![\w./=-])|^(?i:({_WORDS})):")
_LEVEL_WITHIN = 80
# Between the level and the message: a process, a thread or a logger, as nginx, Spring, MySQL and log4j write them.
_ORIGIN = re.compile(r"(?:[\s:|-]|\d+#\d+:|\d+ --- |\[[^\]]{0,80}\]|(?:\w+\.)+[\w$]+ +[:-] ){0,60}")
_PAIR = re.compile(r'(?<!\S)([\w.@]+)=("(?:[^"\\]|\\.)*+"|\S*)')
_LEVEL_KEYS = ("level", "severity", "lvl", "levelname", "log.level", "@level", "LogLevel", "s")
_MESSAGE_KEYS = ("msg", "message", "@message", "Message", "event")
_ERROR_KEYS = ("error", "err", "error.message", "thrown")
_TRACE_KEYS = ("stack_trace", "exception", "exc_info", "Exception", "error.stack_trace")


def printed(raw: str) -> str:
    """What the container wrote, with its indentation."""
    text = _COLOUR.sub("", raw[:_WIDEST]).rstrip()
    return text[found.end() :] if (found := _RUNTIME.match(text)) else text


def parse_line(text: str) -> Line:
    if line := _structured(text):
        return line
    if found := _KLOG.match(text):
        return Line(_LEVELS[found[1].lower()], text[found.end() :])
    text = text[found.end() :] if (found := _TIME.match(text)) else text
    if found := _LEVEL.search(text, 0, _LEVEL_WITHIN):
        origin = _ORIGIN.match(text, found.end())
        message = text[origin.end() if origin else found.end() :]
        return Line(_LEVELS[(found[1] or found[2] or found[3]).lower()], message)
    return Line(Level.NONE, text)


def _structured(text: str) -> Line | None:
    fields: dict[str, Any]
    if text.startswith("{"):
        try:
            fields = msgspec.json.decode(text)
        except (ValueError, RecursionError):
            return None
    elif "level=" in text or "lvl=" in text:
        fields = {
            key: value.removeprefix('"').removesuffix('"').replace('\\"', '"') for key, value in _PAIR.findall(text)
        }
    else:
        return None
    message, error = _first(fields, _MESSAGE_KEYS), _first(fields, _ERROR_KEYS)
    if not (message or error):
        return Line(Level.ROUTINE, "") if text.startswith("{") else None
    level = _first(fields, _LEVEL_KEYS).lower()
    said = message if error in message else f"{message}: {error}".removeprefix(": ")
    # pino and bunyan number their levels, and klog's JSON marks an error only by its field.
    numbered = {"50": Level.ERROR, "60": Level.FATAL}.get(level, Level.ERROR if error and not level else Level.ROUTINE)
    return Line(_LEVELS.get(level, numbered), said, _first(fields, _TRACE_KEYS))


def _first(fields: dict[str, Any], keys: tuple[str, ...]) -> str:
    value = next((fields[key] for key in keys if fields.get(key)), "")
    return str(value.get("message") or "") if isinstance(value, dict) else str(value)
