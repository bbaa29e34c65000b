"""Play recorded facts through the live view."""

import signal
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from threading import Event

from models.facts import CoverageEvent, Fact, Tick
from streamer.engine import Engine
from streamer.live.reports import Reports
from streamer.views.live.choice import display_for_people
from streamer.views.live.display import Display, Status

_FRAME = 0.1  # seconds
_LONGEST_LULL = 5.0  # seconds that a viewer waits for the next fact


def play(engine: Engine, facts: Iterable[Fact], speed: float) -> None:
    """Feed every fact, `speed` times as fast as they happened. Ctrl-C skips to the end. The caller then finishes."""
    with display_for_people() as display, _interruptible() as skipping:
        player = _Player(engine, display, speed, skipping)
        for fact in facts:
            player.take(fact)
        player.draw()


class _Player:
    def __init__(self, engine: Engine, display: Display, speed: float, skipping: Event) -> None:
        self._engine, self._display, self._speed, self._skipping = engine, display, speed, skipping
        self._reports = Reports(engine)
        self._position: datetime | None = None  # the time that the screen shows
        self._drawn = time.monotonic()

    def take(self, fact: Fact) -> None:
        if self._position:
            self._wait(self._position, fact.at)
        elif not isinstance(fact, CoverageEvent):
            self._position = fact.at
        self._display.announce(self._engine.feed(fact))

    def draw(self) -> None:
        report = self._reports.recent()
        text = f"replaying at {self._speed:g}× · Ctrl-C skips to the report"
        self._display.show(report, Status(text, synced=bool(report.operators)))
        self._drawn = time.monotonic()

    def _wait(self, position: datetime, until: datetime) -> None:
        lull = (until - position).total_seconds()
        stride = max(self._speed, lull / _LONGEST_LULL) * _FRAME
        while (until - position).total_seconds() >= stride and not self._skipping.is_set():
            self._position = position = position + timedelta(seconds=stride)
            self._display.announce(self._engine.feed(Tick(position)))
            time.sleep(max(0.0, self._drawn + _FRAME - time.monotonic()))
            self.draw()


@contextmanager
def _interruptible() -> Iterator[Event]:
    """A KeyboardInterrupt could come in the middle of the engine's work, so the first Ctrl-C only sets a flag."""
    interrupted = Event()

    def note(*_: object) -> None:
        interrupted.set()
        signal.signal(signal.SIGINT, before)

    before = signal.signal(signal.SIGINT, note)
    try:
        yield interrupted
    finally:
        signal.signal(signal.SIGINT, before)
