"""The engine's report, made often enough to look live and seldom enough to leave time for the stream."""

import time

from models.report import Report
from streamer.engine import Engine

_SHORTEST_LIFE = 0.1  # seconds
_IDLE_SHARE = 10  # a report lives this many times as long as it took to make


class Reports:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._report = Report()
        self._expires = 0.0

    def recent(self) -> Report:
        if time.monotonic() >= self._expires:
            began = time.thread_time()
            self._report = self._engine.report()
            self._expires = time.monotonic() + max(_SHORTEST_LIFE, (time.thread_time() - began) * _IDLE_SHARE)
        return self._report
