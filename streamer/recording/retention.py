"""Fold old batches into a baseline, from which the rest of the recording still replays."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime

from msgspec.structs import replace

from models.facts import ChangeType, CoverageEvent, GapClosed, GapOpened, Listed, Notice, Opened, Seen, Unwatched
from models.refs import Ref
from streamer.recording.database import FULL_BATCH, Batch, compress, decompress
from streamer.recording.lines import line_of, record_of
from streamer.sources.decode import fact_of
from streamer.sources.observation import Observation, Record


def expired(spans: Sequence[tuple[int, float, float]], before: float, open_seq: int) -> int | None:
    """The last batch that can be folded, given each one's (seq, since, until). None if folding would gain nothing.

    The cut never falls inside a list, because an object counts as deleted if it was not seen since the list began.
    """
    for seq, since, until in reversed(spans):
        if seq < open_seq and until <= before:
            return seq if spans[0][1] < until else None
        before = min(before, since)
    return None


def baseline(batches: Sequence[Batch]) -> list[Batch]:
    """Batches that list what existed when these ended. The last of them takes the last one's number."""
    last = batches[-1]
    blobs: list[bytes] = []
    lines: list[bytes] = []
    size = 0
    for record in _folded(batches, last.end):
        if size >= FULL_BATCH:
            blobs.append(compress(lines))
            lines, size = [], 0
        lines.append(line_of(record))
        size += len(lines[-1])
    blobs.append(compress(lines))
    return [Batch(seq, last.until, last.until, blob) for seq, blob in enumerate(blobs, last.seq - len(blobs) + 1)]


def _folded(batches: Sequence[Batch], end: datetime) -> Iterator[Record]:
    # Two passes, so that only the objects' names are ever in memory together.
    state = _State()
    for position, record in enumerate(_records(batches)):
        state.apply(position, record)
    latest = {position for position, _ in state.objects.values()}

    if state.opened:
        yield replace(state.opened, at=end)
    yield Notice(end, f"What happened before {end:%Y-%m-%d %H:%M:%S} UTC is no longer in the recording (--retain).")
    for position, record in enumerate(_records(batches)):
        if position in latest and isinstance(record, Observation):
            yield Observation(end, ChangeType.LISTED, record.body)
    for mark in state.coverage.values():
        yield replace(mark, at=end)
    for gap in state.gaps.values():
        yield replace(gap, at=end, since=end)


class _State:
    def __init__(self) -> None:
        self.opened: Opened | None = None
        self.objects: dict[Ref, tuple[int, datetime]] = {}  # where and when each was last seen
        self.coverage: dict[tuple[str, str | None], CoverageEvent] = {}
        self.gaps: dict[str, GapOpened] = {}

    def apply(self, position: int, record: Record) -> None:
        match fact := fact_of(record):
            case Seen(how=ChangeType.DELETED):
                self.objects.pop(fact.ref, None)
            case Seen():
                self.objects[fact.ref] = position, fact.at
            case Opened():
                self.opened = fact
            case Listed():
                self._sweep(fact)
                self.coverage.pop((fact.kind, None), None)
                self.coverage[fact.kind, fact.namespace] = replace(fact, began=None)
            case Unwatched():
                self.coverage[fact.kind, None] = fact
            case GapOpened():
                self.gaps[fact.kind] = fact
            case GapClosed():
                self.gaps.pop(fact.kind, None)

    def _sweep(self, listed: Listed) -> None:
        if listed.began:
            for ref in [ref for ref in self.objects if ref.kind == listed.kind]:
                if listed.namespace in ("", ref.namespace) and self.objects[ref][1] < listed.began:
                    del self.objects[ref]


def _records(batches: Sequence[Batch]) -> Iterator[Record]:
    for batch in batches:
        # A damaged batch was already lost, and must not stop the recording.
        with suppress(ValueError):
            yield from [record_of(line) for line in decompress(batch.lines)]
