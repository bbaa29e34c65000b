"""Reads the files that the user gave, as one sequence of records."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime

from msgspec.structs import replace

from models.facts import Notice, Opened, Skipped, SourceType
from models.words import listing, spell_duration
from streamer.sources.files.archives import stored_size
from streamer.sources.files.limits import OverLimit
from streamer.sources.files.options import ReadOptions
from streamer.sources.files.reading import Reading
from streamer.sources.files.snapshots.clock import SAME_MOMENT, Moment
from streamer.sources.files.snapshots.snapshot import Snapshot
from streamer.sources.files.source import NothingUsable, Source, nothing_in, sorted_source
from streamer.sources.files.times import UNCLEAR, UNDATED
from streamer.sources.files.unusable import MANIFESTS
from streamer.sources.files.years import Yearless, with_year
from streamer.sources.merging import merged
from streamer.sources.merging.identity import Identities
from streamer.sources.observation import Record

__all__ = ["ReadOptions", "read_inputs"]

_ONLY_ALERTS = "it has only alerts; give them beside a must-gather or a dump of the objects that they are about"


def read_inputs(inputs: Sequence[str], options: ReadOptions = ReadOptions()) -> Iterator[Record]:  # noqa: B008
    """Every record of every input, in order of time. `-` is standard input."""
    identities = Identities()
    advance = _progress(inputs, options)
    readings: list[Reading] = []
    problems: list[NothingUsable] = []
    for given in dict.fromkeys(inputs):
        reading = Reading(given, options, identities)
        try:
            reading.read(advance)
            readings += reading.with_inner()
        except NothingUsable as problem:
            problems.append(problem)
        except MemoryError:
            raise OverLimit(f"{reading.name} does not fit in the memory that is allowed") from None
    streams = [source._replace(names=[each.name]) for each in readings for source in each.streams]
    snapshots = list(_snapshots(readings, options))
    times = [source.opened.at for source in (*streams, *snapshots)] + list(_starts_of_logs(readings))
    logs = [source for each in readings for source in _logs(each, options, sorted(times), problems)]
    if not (streams or snapshots or logs):
        raise problems[0] if problems else nothing_in(readings[0].name, _ONLY_ALERTS, ())
    # Notices about an input's files go with its snapshot. If it has no snapshot, they come first.
    start = min((source.opened.at for source in (*streams, *snapshots, *logs)), default=UNDATED)
    for unusable in problems:
        yield from (replace(remark, at=start) for remark in unusable.remarks)
    without_objects = [each.snapshot for each in readings if not each.snapshot.objects]
    for snapshot in without_objects:
        if not snapshot.alerts:
            yield from snapshot.records(start)
    end = yield from merged([*streams, *logs, *snapshots], identities)
    for snapshot in without_objects:
        if snapshot.alerts:  # they say how things ended
            yield from snapshot.records(end)


def _progress(inputs: Sequence[str], options: ReadOptions) -> Callable[[int], None]:
    if not (show := options.progress):
        return lambda size: None
    sizes = list(map(stored_size, inputs))
    total = None if None in sizes else sum(filter(None, sizes))
    done = 0

    def advance(size: int) -> None:
        nonlocal done
        done += size
        show(min(done, total or done), total)

    return advance


def _snapshots(readings: list[Reading], options: ReadOptions) -> Iterator[Source]:
    """Each must-gather or similar tree is a separate snapshot. Dumps that are given together form one."""
    snapshots: list[Snapshot] = []
    dumps = None
    for snapshot in (each.snapshot for each in readings if each.snapshot.objects):
        if dumps and not snapshot.layouts:
            dumps.merge(snapshot)
        else:
            snapshots.append(snapshot)
            dumps = dumps if snapshot.layouts else snapshot
    for snapshot in snapshots:
        name = listing(snapshot.names)
        if not (moment := snapshot.moment()):
            undated = [each for each in snapshot.remarks if isinstance(each, Skipped) and each.reason.endswith(UNCLEAR)]
            raise nothing_in(name, "no object in it has a time" if undated else MANIFESTS, undated)
        at, doubt = _at_the_latest(options.now(moment.at), moment) if options.now else moment
        if doubt:
            snapshot.remarks.append(Notice(at, doubt))
        yield Source(snapshot.names, Opened(at, name, snapshot.format, SourceType.SNAPSHOT), snapshot.records(at))


def _at_the_latest(now: datetime, moment: Moment) -> Moment:
    """The engine moves on to a later --now by itself, but it cannot go back to an earlier one."""
    if moment.at - now > SAME_MOMENT:
        return Moment(now, f"--now is {spell_duration(moment.at - now)} before the snapshot's own time.")
    return Moment(min(now, moment.at))


def _starts_of_logs(readings: list[Reading]) -> Iterator[datetime]:
    files = (file for each in readings for files in each.logs.values() for file in files)
    return (file[0].at for file in files if file and file[0].at is not UNDATED)


def _logs(
    reading: Reading, options: ReadOptions, evidence: list[datetime], problems: list[NothingUsable]
) -> list[Source]:
    """Many logs give no facts. The user is told so only if the input holds nothing else."""
    sources, empty = [], []
    for format, files in reading.logs.items():
        for file in files:
            records = [each for record in file for each in _dated(record, options, evidence)]
            try:
                sources.append(sorted_source(reading.name, format.name, format.source_type, records))
            except NothingUsable as problem:
                empty.append(problem)
    if sources or reading.streams or reading.snapshot.objects:
        reading.snapshot.remarks += [each for problem in empty for each in problem.remarks if isinstance(each, Skipped)]
    else:
        problems += empty
    return sources


def _dated(record: Record, options: ReadOptions, evidence: list[datetime]) -> Iterable[Record]:
    return with_year(record, options.year, evidence) if isinstance(record, Yearless) else (record,)
