"""Cache the engine's report. It is rebuilt often enough to look live, but leaves time to read the stream."""

import time

from models.report import Report
from streamer.engine import Engine

_SHORTEST_LIFE = 0.1  # seconds
# A report is cached for at least, and at most, this many times as long as it took to build.
_LEAST_IDLE, _MOST_IDLE = 10, 300


class Reports:
    def __init__(self, engine: Engine, life: float = _SHORTEST_LIFE) -> None:
        """`life` is the age in seconds at which a report no longer looks live."""
        self._engine = engine
        self._life = life
        self._report = Report()
        self._earliest = self._expires = 0.0

    def recent(self) -> Report:
        if time.monotonic() >= self._expires:
            began = time.thread_time()
            self._report = self._engine.report()
            cost, now = time.thread_time() - began, time.monotonic()
            self._earliest = now + max(_SHORTEST_LIFE, cost * _LEAST_IDLE)
            self._expires = max(self._earliest, now + min(self._life, cost * _MOST_IDLE))
        return self._report

    def expire(self) -> None:
        """Rebuild the report soon, because something has happened."""
        self._expires = self._earliest
