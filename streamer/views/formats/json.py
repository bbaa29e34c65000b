"""The report as JSON."""

import msgspec

from streamer.views.result import Result


def as_json(value: object) -> str:
    return msgspec.json.format(msgspec.json.encode(value), indent=2).decode() + "\n"


def render(result: Result) -> str:
    return as_json(result.report)
