"""Logs go to stderr, as lines for people or as JSON for a collector."""

import logging
import sys

import structlog
from structlog.typing import EventDict, Processor, WrappedLogger

from streamer.views.terminal import plain


def configure_logs(format: str, silent: bool = False) -> None:
    """`format` is text or json."""
    level = logging.CRITICAL if silent else logging.INFO
    render: Processor = structlog.processors.JSONRenderer() if format == "json" else _line
    shared: list[Processor] = [structlog.processors.add_log_level, structlog.processors.TimeStamper(fmt="iso")]
    structlog.configure(
        processors=[*shared, render],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=lambda *_: structlog.WriteLogger(sys.stderr),
    )
    # Libraries log through the standard module. Their tracebacks can quote a request, so only the message is kept.
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(foreign_pre_chain=[*shared, _without_traceback], processor=render)
    )
    logging.basicConfig(handlers=[handler], level=max(level, logging.WARNING), force=True)


def _without_traceback(_logger: WrappedLogger, _method: str, event: EventDict) -> EventDict:
    event.pop("exc_info", None)
    return event


def _line(_logger: WrappedLogger, _method: str, event: EventDict) -> str:
    start = f"{event.pop('timestamp')[11:19]} {event.pop('level')}: {event.pop('event')}"
    return plain(" ".join([start, *(f"{key}={value}" for key, value in event.items())]))
