"""Pass a cluster's records to the recording, the engine and the display, until it is time to stop."""

import asyncio
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import aclosing
from datetime import datetime, timedelta

import structlog

from models.facts import CoverageEvent, GapClosed, Notice, Tick
from models.report import FindingStep
from models.state.reorder import HOLD_BACK
from streamer.live.completion import Completion
from streamer.live.connection_state import ConnectionState
from streamer.live.gate import Gate
from streamer.live.intake import Intake
from streamer.live.plan import WatchPlan
from streamer.live.repeats import Repeats
from streamer.live.reports import Reports
from streamer.live.resumption import resume
from streamer.recording.lines import redacted
from streamer.recording.writer import Recorder
from streamer.sources.cluster.source import Cluster
from streamer.sources.observation import Record
from streamer.views.live.choice import has_screen
from streamer.views.live.display import Display, Status

_FLUSH = 0.5  # seconds
_FRAME = 0.2
_UNTIL_EVALUATED = HOLD_BACK + timedelta(seconds=1.5)  # after the last list, until the rules have run


class Follower:
    def __init__(self, cluster: Cluster, intake: Intake, recorder: Recorder | None, plan: WatchPlan) -> None:
        self.reports = Reports(intake.engine, life=1.0 if has_screen() else 5.0)  # the screen has a clock
        self.completed = False
        self.cluster, self._intake, self._recorder, self._plan = cluster, intake, recorder, plan
        self._engine = intake.engine
        self._displays: Sequence[Display] = ()
        source = [f"recording to {recorder.path.name}"] if recorder else []
        self._connection = ConnectionState(" · ".join([*source, cluster.server]))
        started = cluster.now() - timedelta(seconds=time.monotonic() - plan.started)
        self.completion = Completion(
            self._engine.store, Gate(self._engine.state, plan.wait_for, started, plan.duration)
        )
        self._now = self._began = cluster.now()
        self._listed_at: datetime | None = None
        self._stop_at: datetime | None = None
        self._resuming = False
        self._repeats = Repeats()
        self._flushed = self._drawn = 0.0
        self._forgot_at: datetime | None = None
        self._folding: asyncio.Task[None] | None = None

    @property
    def synced(self) -> bool:
        """Whether every list has arrived and the rules have run, so that the report covers the whole cluster."""
        return self._listed_at is not None and self._now >= self._listed_at + _UNTIL_EVALUATED

    def stop(self) -> None:
        """Stop after processing the records that have already arrived."""
        self._stop_at = self._stop_at or self.cluster.now()

    async def resume(self) -> None:
        if self._recorder and (marks := await resume(self._intake, self._recorder.path)):
            structlog.get_logger().info("appending", recording=str(self._recorder.path))
            self._resuming = True
            self._take(marks)

    async def run(self, displays: Sequence[Display], abandoned: Callable[[], bool]) -> None:
        self._displays = displays
        try:
            async with aclosing(self.cluster.batches()) as batches:
                async for batch in batches:
                    self._take(batch)
                    self._note_progress()
                    await self._keep_recording()
                    self._keep_within_retention()
                    if abandoned():
                        self.stop()
                    if self._stop_at and self._now >= self._stop_at:
                        break
            if self._listed_at is None:
                self._take([Notice(self._now, "The watch ended before every kind was listed.")])
            elif error := self.cluster.namespace_error():
                self._take([Notice(self._now, f"Not watched: {error}.")])
        finally:
            if self._folding:
                await self._folding
            if self._recorder:
                self._recorder.add(Tick(self._now))
                await self._recorder.seal()

    def finish(self) -> None:
        news, report = self._engine.finish(), self._engine.report()
        for display in self._displays:
            display.announce(news)
            display.show(report, self._status()._replace(synced=self._listed_at is not None))
            display.end(report)

    def _take(self, records: Iterable[Record]) -> None:
        """The engine gets what the recording gets, so that a replay cannot differ and no secret can be quoted."""
        news, was_synced = [], self.synced
        for record in self._repeats.left_out_of(map(redacted, records)):
            if self._recorder:
                self._recorder.add(record)
            if isinstance(record, CoverageEvent):
                self._connection.note(record)
            news += self._intake.take(record)
            self._now = record.at
        if self.synced != was_synced or any(isinstance(each, FindingStep) for each in news):
            self.reports.expire()
        for display in self._displays if news else ():
            display.announce(news)

    def _note_progress(self) -> None:
        if self._listed_at is None and self.cluster.health.synced:
            self._listed_at = self.cluster.now()
            if error := self.cluster.namespace_error():
                structlog.get_logger().warning(f"{error}; waiting for it")
            structlog.get_logger().info("watching", server=self.cluster.server)
        listed = self._listed_at is not None and self._now >= self._listed_at
        if listed and self._resuming:
            self._resuming = False
            marks = self.cluster.marks_for(self._engine.store.coverage.kinds, self._now)
            self._take([*marks, GapClosed(self._now, "")])
        if listed and self._plan.duration is not None and self._now >= self._began + self._plan.duration:
            self.stop()
        if time.monotonic() - self._drawn >= _FRAME:
            report = self.reports.recent()
            for display in self._displays:
                display.show(report, self._status())
            self._drawn = time.monotonic()
            if self._plan.until_complete and self.synced and not self.completed and self.completion.reached(report):
                self.completed = True
                self.stop()

    def _status(self) -> Status:
        if self._listed_at and (error := self.cluster.namespace_error()):
            return Status(str(error), troubled=True, synced=self.synced)
        unwatched = len(self._engine.store.coverage.unwatched)
        return self._connection.status(self.cluster.health, self.cluster.now(), unwatched, self.synced)

    async def _keep_recording(self) -> None:
        if self._recorder and time.monotonic() - self._flushed >= _FLUSH:
            self._flushed = time.monotonic()
            await self._recorder.flush()

    def _keep_within_retention(self) -> None:
        if self._folding and self._folding.done():
            folded, self._folding = self._folding, None
            folded.result()
        retain = self._plan.retain
        if retain and not self._folding and (not self._forgot_at or self._now >= self._forgot_at + retain / 10):
            self._forgot_at = self._now
            self._repeats.clear()
            self._intake.forget(self._now - retain)
            if self._recorder:
                self._folding = asyncio.create_task(self._recorder.forget(self._now - retain))
