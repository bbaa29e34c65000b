"""The report as JSON."""

import re

import msgspec

from streamer.views.result import Result
from streamer.views.terminal import without_controls

# An escape, or a run of what JSON lets stand unescaped and may hold a control character.
_SUSPECT = re.compile(r"\\u00[01][0-9a-f]|\\.|[^\x00-\x7e]+")


def as_json(value: object, indent: int = 2) -> str:
    """An escaped control character comes back to life in `jq -r`, so it is spelled out, as on a terminal."""
    return _SUSPECT.sub(_spelled, msgspec.json.format(msgspec.json.encode(value), indent=indent).decode()) + "\n"


def _spelled(found: re.Match[str]) -> str:
    text = without_controls(msgspec.json.decode(f'"{found[0]}"', type=str))
    return msgspec.json.encode(text).decode()[1:-1]


def render(result: Result) -> str:
    return as_json(result.report)
