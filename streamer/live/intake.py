"""Feed each record to everything that keeps state about the stream."""

from datetime import datetime
from typing import TYPE_CHECKING

from models.report import News
from streamer.engine import Engine
from streamer.sources.decode import fact_of
from streamer.sources.observation import Observation, Record

if TYPE_CHECKING:
    from streamer.service.live_page import LivePage


class Intake:
    def __init__(self, engine: Engine, page: "LivePage | None") -> None:
        self.engine = engine
        self._page = page

    def take(self, record: Record) -> list[News]:
        fact = fact_of(record)
        news = self.engine.feed(fact)
        if self._page:
            self._page.add(fact, record.body if isinstance(record, Observation) else None, news)
        return news

    def forget(self, before: datetime) -> None:
        self.engine.forget(before)
        if self._page:
            self._page.forget(before)
