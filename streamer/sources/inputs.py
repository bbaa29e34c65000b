"""Reads the files that the user gave, as one sequence of records."""

import heapq
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from operator import attrgetter

from models.errors import InputError
from models.facts import Nature, Opened
from models.words import listing
from streamer.sources.containers import label, stored_size
from streamer.sources.identity import Identities
from streamer.sources.observation import Record
from streamer.sources.options import ReadOptions
from streamer.sources.reading import Reading
from streamer.sources.snapshots.snapshot import Snapshot
from streamer.sources.source import Source, dated, nothing_in
from streamer.sources.times import UNDATED

__all__ = ["ReadOptions", "read_inputs"]


def read_inputs(inputs: Sequence[str], options: ReadOptions = ReadOptions()) -> Iterator[Record]:  # noqa: B008
    """Every record of every input, in order of time. `-` is standard input."""
    identities = Identities()
    advance = _progress(inputs, options)
    readings = [Reading(given, options, identities) for given in dict.fromkeys(inputs)]
    for reading in readings:
        reading.read(advance)
    sources = [source for reading in readings for source in reading.streams]
    sources += _snapshots(readings)
    for reading in readings:
        for format, records in reading.changes.items():
            start = min((record.at for record in records if record.at is not UNDATED), default=None)
            if start is None:
                raise nothing_in(label(reading.given), format.name, records)
            opened = Opened(start, label(reading.given), format.name, format.nature)
            sources.append(Source(reading.given, opened, sorted(dated(records, start), key=attrgetter("at"))))
    yield from heapq.merge(*(chain([each.opened], each.records) for each in sources), key=attrgetter("at"))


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


def _snapshots(readings: list[Reading]) -> Iterator[Source]:
    """Each collector's tree is a moment of its own. Dumps that are given together are one."""
    snapshots: list[tuple[str, Snapshot]] = []
    dumps = None
    for reading in readings:
        if not reading.snapshot.objects:
            continue
        if dumps and not reading.snapshot.layouts:
            dumps.absorb(reading.snapshot)
        else:
            snapshots.append((reading.given, reading.snapshot))
            dumps = dumps if reading.snapshot.layouts else reading.snapshot
    for given, snapshot in snapshots:
        name = listing(snapshot.names)
        if not (at := snapshot.moment()):
            raise InputError(f"{name} holds manifests, not objects from a cluster; a release goes after --release")
        format = min(snapshot.layouts, default="object dump")
        yield Source(given, Opened(at, name, format, Nature.SNAPSHOT), snapshot.records(at))
