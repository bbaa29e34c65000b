"""The report as JSON."""

import msgspec

from streamer.views.result import Result
from streamer.views.terminal import spelled_in_json, without_controls


def as_json(value: object, indent: int = 2) -> str:
    """`jq -r` would print an escaped control character raw, so it is spelled out, as on a terminal."""
    document = msgspec.json.format(msgspec.json.encode(value), indent=indent).decode()
    return spelled_in_json(document, without_controls) + "\n"


def render(result: Result) -> str:
    return as_json(result.report)
