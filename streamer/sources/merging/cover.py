"""The kinds and periods that the streams cover. There, a log's record of the same change is left out."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime

from models.facts import Fact, GapClosed, GapOpened, Listed, Seen
from models.refs import Ref

_NEVER = datetime.max.replace(tzinfo=UTC)


@dataclass
class _Stream:
    start: datetime = _NEVER
    end: datetime = _NEVER
    kinds: set[str] = field(default_factory=set)
    namespaces: set[str] = field(default_factory=lambda: {""})
    gaps: dict[str, tuple[datetime, datetime]] = field(default_factory=dict)  # the last of each kind

    def covers(self, ref: Ref, at: datetime) -> bool:
        in_gap = any(self.gaps[kind][0] <= at <= self.gaps[kind][1] for kind in ("", ref.kind) if kind in self.gaps)
        return (
            self.start <= at <= self.end and ref.kind in self.kinds and ref.namespace in self.namespaces and not in_gap
        )


class StreamCoverage:
    def __init__(self) -> None:
        self._streams: dict[int, _Stream] = defaultdict(_Stream)

    def note(self, source: int, fact: Fact) -> None:
        stream = self._streams[source]
        stream.start = min(stream.start, fact.at)
        if isinstance(fact, Seen):
            stream.kinds.add(fact.ref.kind)
            stream.namespaces.add(fact.ref.namespace)
        elif isinstance(fact, Listed):
            stream.kinds.add(fact.kind)
        elif isinstance(fact, GapOpened):
            stream.gaps[fact.kind] = (fact.since, _NEVER)
        elif isinstance(fact, GapClosed) and fact.kind in stream.gaps:
            stream.gaps[fact.kind] = (stream.gaps[fact.kind][0], fact.at)

    def end(self, source: int, at: datetime) -> None:
        if source in self._streams:
            self._streams[source].end = at

    def covers(self, ref: Ref, at: datetime) -> bool:
        return any(stream.covers(ref, at) for stream in self._streams.values())
