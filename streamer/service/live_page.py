"""The HTML report of a watch that is still running."""

import asyncio
import time
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial

from graph.reporting.whole_graph import whole_graph
from models.facts import Fact
from models.kinds import WORKLOAD_KINDS
from models.report import FindingStep, Gap, Graph, News, Report
from streamer.engine import Engine
from streamer.views.html import History, Live, page

_SHORTEST_LIFE = 2.0  # seconds
_LONGEST_WAIT = 4.0
_IDLE_SHARE = 5  # a page is cached for this many times as long as it took to draw


class LivePage:
    """The page is drawn in a thread, so that watches are still read on time. The history is frozen meanwhile."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._history = History()
        self._drawing: asyncio.Task[str] | None = None
        self._expires = 0.0
        self._last = ""
        self._held: list[Callable[[], None]] | None = None

    def add(self, fact: Fact, body: bytes | None, news: Sequence[News]) -> None:
        self._change(partial(self._history.add, fact, body))
        for step in news:
            if isinstance(step, FindingStep):
                self._change(partial(self._history.detail, step.finding))

    @property
    def open_gaps(self) -> list[Gap]:
        """The report merges these with the gaps before them."""
        return list(self._engine.store.coverage.open_gaps.values())

    def forget(self, before: datetime) -> None:
        self._change(partial(self._history.forget, before))

    async def html(self, live: Live) -> str:
        """While a large page is being drawn, serve the previous one, or the browser would report an outage."""
        if self._drawing is None or (self._drawing.done() and time.monotonic() >= self._expires):
            self._drawing = asyncio.create_task(self._draw(live))
        drawing = self._drawing
        await asyncio.wait([drawing], timeout=_LONGEST_WAIT if self._last else None)
        return drawing.result() if drawing.done() else self._last

    async def _draw(self, live: Live) -> str:
        began, held = time.monotonic(), list[Callable[[], None]]()
        self._held = held
        try:
            report = self._engine.report()
            self._last = await asyncio.to_thread(page, report, self._graph(report), self._history, live)
            return self._last
        finally:
            self._held = None
            for change in held:
                change()
            self._expires = time.monotonic() + max(_SHORTEST_LIFE, (time.monotonic() - began) * _IDLE_SHARE)

    def _graph(self, report: Report) -> Graph:
        """A cluster that has outgrown the history can have a million edges. The page needs those of what it shows."""
        shown = (life.ref for life in self._history.lives.values() if life.ref.kind in WORKLOAD_KINDS)
        return whole_graph(self._engine.state, report.findings, shown if self._history.dropped else None)

    def _change(self, change: Callable[[], None]) -> None:
        if self._held is None:
            change()
        else:
            self._held.append(change)
