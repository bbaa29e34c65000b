"""Run evidence through the engine."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from itertools import chain, takewhile
from pathlib import Path
from typing import TYPE_CHECKING

from graph.release.cvo_order import ReleaseOrder
from graph.reporting.namespaces import in_namespaces
from models.errors import InputError
from models.facts import Fact
from models.report import Report
from streamer.config import load_settings
from streamer.engine import Engine
from streamer.moments import parse_moment
from streamer.sources.decode import fact_of
from streamer.sources.inputs import ReadOptions, read_inputs
from streamer.sources.observation import Record
from streamer.views.result import Result

if TYPE_CHECKING:
    from streamer.sources.cluster.connection import Connection

Player = Callable[[Engine, Iterable[Fact]], object]


def new_engine(config: Path | None, release: Path | None, baseline: str | None = None) -> Engine:
    settings, earlier = load_settings(config), _complete_update(baseline) if baseline else None
    if release is None:
        return Engine(settings, None, earlier)
    from streamer.sources.manifests.release import load_release

    return Engine(settings, ReleaseOrder(load_release(release)), earlier)


def _complete_update(evidence: str) -> Report:
    report = Replay([evidence]).run().report
    if report.cluster.mode != "update" or not (report.cluster.started and report.cluster.completed):
        raise InputError(f"--baseline needs an OpenShift update that completed, and {evidence} shows none")
    return report


@dataclass(frozen=True)
class Replay:
    """Times are as the user typed them, since some count from the start of the evidence."""

    inputs: Sequence[str] = ()
    live: "Connection | None" = None  # list this cluster, instead of reading inputs
    config: Path | None = None
    release: Path | None = None
    since: str | None = None
    until: str | None = None
    now: str | None = None
    namespaces: Sequence[str] = ()
    year: int | None = None
    logs: bool = False
    progress: Callable[[int, int | None], None] | None = None
    baseline: str | None = None

    def run(self, play: Player = Engine.feed_all) -> Result:
        engine = self.engine(play)
        report = in_namespaces(engine.report(), self.namespaces) if self.namespaces else engine.report()
        return Result(report, engine.graph, self._second_pass)

    def engine(self, play: Player = Engine.feed_all) -> Engine:
        """An engine that has been through all of the evidence."""
        engine = new_engine(self.config, self.release, self.baseline)
        start, records = self._records(ReadOptions(self.year, self.logs, False, self.progress, self._now))
        since, until, now = (parse_moment(text, start) if text else None for text in (self.since, self.until, self.now))
        if until and until < start:
            raise InputError(f"the evidence begins at {start:%Y-%m-%d %H:%M:%S} UTC, which is after {self.until}")
        if since and until and until < since:
            raise InputError(f"--since {self.since} is after --until {self.until}")
        reached = _Reached(until)
        play(engine, map(fact_of, takewhile(reached.within, records) if until else records))
        engine.finish(until if reached.beyond else now)
        if since:
            if since > engine.state.now:
                raise InputError(f"the evidence ends at {engine.state.now:%Y-%m-%d %H:%M:%S} UTC, before {self.since}")
            engine.forget(since)
        return engine

    @property
    def _now(self) -> Callable[[datetime], datetime] | None:
        return partial(parse_moment, self.now) if self.now else None

    def _records(self, options: ReadOptions) -> tuple[datetime, Iterator[Record]]:
        if bool(self.live) == bool(self.inputs):
            raise InputError("give either files to read or --live")
        records = iter(_list_cluster(self.live, options.logs)) if self.live else read_inputs(self.inputs, options)
        first = next(records)
        return first.at, chain([first], records)

    def _second_pass(self) -> Iterable[Record]:
        if self.live or not all(Path(each).is_file() or Path(each).is_dir() for each in self.inputs):
            return ()
        start, records = self._records(ReadOptions(self.year, False, True, None, self._now))
        return takewhile(_Reached(parse_moment(self.until, start) if self.until else None).within, records)


@dataclass
class _Reached:
    until: datetime | None
    beyond: bool = False  # the evidence goes on after `until`

    def within(self, record: Record) -> bool:
        self.beyond = self.until is not None and record.at > self.until
        return not self.beyond


def _list_cluster(connection: "Connection", logs: bool) -> list[Record]:
    import asyncio

    from msgspec.structs import replace

    from streamer.sources.cluster.source import snapshot

    return asyncio.run(snapshot(replace(connection, logs=logs)))
