"""A line for each step, for a pipe, a file or a CI log."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Self, TextIO

from models.errors import InputError
from models.report import News, Report
from streamer.views.formats.json import as_json
from streamer.views.live import wording
from streamer.views.live.display import Display, Status
from streamer.views.live.nodes import NodeLines
from streamer.views.terminal import plain

_STEADY = timedelta(seconds=2)  # operators move in bursts, and the headline is printed when a burst ends


class PlainLines(Display):
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._waiting: list[News] = []
        self._nodes = NodeLines()
        self._headline = self._printed = ""
        self._headline_since: datetime | None = None

    def announce(self, news: Sequence[News]) -> None:
        self._waiting += news

    def show(self, report: Report, status: Status) -> None:
        news, self._waiting = self._waiting, []
        for step in news:
            if wording.is_worth_printing(step, report.span.since):
                self._write(wording.time_of(step), wording.sentence(step))
        if status.synced and report.span.until:
            for at, sentence in sorted(self._nodes.new(report), key=lambda line: line[0]):
                self._write(at, sentence)
            self._print_headline(wording.headline(report), wording.outlook(report), report.span.until)

    def _print_headline(self, headline: str, outlook: str, now: datetime) -> None:
        """The outlook changes all the time, so it gets no line of its own."""
        if headline != self._headline or self._headline_since is None:
            self._headline, self._headline_since = headline, now
        if headline != self._printed and (not self._printed or now - self._headline_since >= _STEADY):
            self._printed = headline
            self._write(now, f"{headline}; {outlook}" if outlook else headline)

    def _write(self, at: datetime, text: str) -> None:
        with _explained(None):
            print(f"{at:%H:%M:%S} {plain(text)}", file=self._stream, flush=True)


class JsonLines(Display):
    """Every step, and last the report. Without a file, they go to standard output."""

    def __init__(self, out: Path | None) -> None:
        self._out = out
        self._stream = sys.stdout.buffer

    def __enter__(self) -> Self:
        if self._out:
            self._stream = self._out.open("wb")
        return self

    def __exit__(self, *_: object) -> None:
        if self._out:
            with suppress(OSError):  # each write was flushed, so this has been reported
                self._stream.close()

    def announce(self, news: Sequence[News]) -> None:
        self._write(news)

    def end(self, report: Report) -> None:
        self._write([{"type": "report", "report": report}])

    def _write(self, values: Iterable[object]) -> None:
        with _explained(self._out):
            self._stream.write("".join(as_json(each, indent=-1) for each in values).encode())
            self._stream.flush()


@contextmanager
def _explained(out: Path | None) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:  # the reader closed the pipe, which is not an error
        raise
    except OSError as error:
        raise InputError(f"cannot write {out or 'the output'}: {error.strerror}") from None
