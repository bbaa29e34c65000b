"""One change that several sources saw becomes one fact, with the best of their times."""

import heapq
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count
from math import inf

from models import facts
from models.facts import ChangeType, Fact, Seen, SourceType
from models.objects.events import Event
from models.objects.times import ROUNDING
from models.refs import Ref
from models.state.store import revision
from streamer.sources.files.times import UNDATED
from streamer.sources.formats.audit import AuditedWrite
from streamer.sources.merging.cover import StreamCoverage
from streamer.sources.merging.writes import NEAR, Writes, plain
from streamer.sources.observation import Observation, Record

_HOLD = 2 * NEAR
_MOST_COMPARED = 50


@dataclass(slots=True)
class Entry:
    source: int
    source_type: SourceType
    record: Record
    fact: Fact  # the record, decoded
    key: Hashable = None
    witnesses: set[int] = field(default_factory=set)  # the sources that reported this change
    superseded: bool = False


class Folding:
    """Holds each fact back for a few seconds, in case another source reports the same change."""

    def __init__(self, writes: Writes) -> None:
        self.cover = StreamCoverage()
        self._writes = writes
        self._held: list[tuple[datetime, int, Entry]] = []
        self._arrivals = count()
        self._by_key: dict[Hashable, list[Entry]] = {}
        self._arrived: dict[tuple[int, Ref], tuple[str, datetime]] = {}  # each stream's last revision, and its time
        self._released: dict[Ref, tuple[int, str, int]] = {}  # the last source, UID and revision
        self._now = self._listed_at = UNDATED

    def fold(self, entries: Iterable[Entry]) -> Iterator[Record]:
        for entry in entries:
            horizon = entry.fact.at - _HOLD
            while self._held and self._held[0][0] < horizon:
                yield from self._release()
            self._hold(entry)
        while self._held:
            yield from self._release()

    def _hold(self, entry: Entry) -> None:
        fact = entry.fact
        if entry.source_type is SourceType.STREAM:
            self.cover.note(entry.source, fact)
        entry.key, entry.witnesses = _key(fact), {entry.source}
        if duplicate := self._duplicate_of(entry):
            duplicate.witnesses.add(entry.source)
        if entry.source_type is SourceType.STREAM and isinstance(fact, Seen):
            self._attribute(entry.source, fact, is_news=not duplicate)
        if duplicate:
            if _precision(fact) >= _precision(duplicate.fact):
                return
            duplicate.superseded, entry.witnesses = True, duplicate.witnesses
        if entry.key:
            self._by_key.setdefault(entry.key, []).append(entry)
        heapq.heappush(self._held, (fact.at, next(self._arrivals), entry))

    def _duplicate_of(self, entry: Entry) -> Entry | None:
        for other in self._by_key.get(entry.key, [])[-_MOST_COMPARED:]:
            near = isinstance(entry.fact, Seen) or abs(other.fact.at - entry.fact.at) <= ROUNDING
            if near and not other.superseded and entry.source not in other.witnesses:
                return other
        return None

    def _attribute(self, source: int, seen: Seen, is_news: bool) -> None:
        revision_before, time_before = self._arrived.pop((source, seen.ref), ("", UNDATED))
        if is_news and seen.how is not ChangeType.LISTED:
            self._writes.attribute(seen, revision_before)
        if seen.how is ChangeType.LISTED:
            self._listed_at = seen.at
        seen.at = max(seen.at, time_before, self._listed_at)
        if seen.how is not ChangeType.DELETED:
            self._arrived[source, seen.ref] = (seen.object.metadata.resource_version, seen.at)

    def _release(self) -> Iterator[Record]:
        entry = heapq.heappop(self._held)[2]
        if entry.key:
            same_key = self._by_key[entry.key]
            del same_key[next(index for index, each in enumerate(same_key) if each is entry)]
            if not same_key:
                del self._by_key[entry.key]
        if entry.superseded or self._has_better_source(entry):
            return
        fact, record = entry.fact, plain(entry.record)
        record.at = self._now = max(self._now, fact.at)
        if isinstance(record, Observation) and isinstance(fact, Seen):
            record.precision, record.actor = fact.precision, fact.actor
        yield record

    def _has_better_source(self, entry: Entry) -> bool:
        fact = entry.fact
        if isinstance(fact, Seen) and entry.source_type is SourceType.STREAM:
            return self._is_overtaken(entry.source, fact)
        if entry.source_type is not SourceType.CHANGES:
            return False
        if isinstance(fact, AuditedWrite) and self._writes.is_taken(fact):
            return True
        about_state = isinstance(fact, Seen | facts.Written | facts.ConditionChanged | facts.VersionReported)
        return about_state and self.cover.covers(fact.ref, fact.at)  # type: ignore[attr-defined]

    def _is_overtaken(self, source: int, seen: Seen) -> bool:
        """Another stream has already shown this state, or a later one."""
        uid, number = seen.object.metadata.uid, revision(seen.object)
        last_source, last_uid, last_number = self._released.get(seen.ref, (source, "", 0))
        if (
            last_source != source
            and uid == last_uid
            and 0 < number <= last_number
            and seen.how is not ChangeType.DELETED
        ):
            return True
        if seen.how is ChangeType.DELETED:
            self._released.pop(seen.ref, None)
        else:
            self._released[seen.ref] = (source, uid, number)
        return False


def _key(fact: Fact) -> Hashable:
    """A key that is equal for two records of the same change."""
    match fact:
        case Seen(object=Event() as event):
            return (
                event.about.namespace,
                event.about.name,
                event.reason,
                event.text,
                event.times,
                fact.how is ChangeType.DELETED,
            )
        case Seen():
            return fact.ref, fact.object.metadata.resource_version or fact.at, fact.how is ChangeType.DELETED
        case AuditedWrite():
            return fact.ref, fact.how, fact.at
        case facts.Written():
            return fact.ref, fact.how
        case facts.Refused():
            return fact.ref, fact.verb, fact.at
        case facts.Applied():
            return fact.ref, fact.done, fact.at
        case facts.ConditionChanged():
            return fact.ref, fact.condition.type, fact.condition.status, fact.condition.reason
        case facts.VersionReported():
            return fact.ref, fact.name, fact.new
        case facts.Disrupted():
            return fact.backend, fact.message
    return None


def _precision(fact: Fact) -> float:
    if isinstance(fact, Seen) and fact.how is ChangeType.LISTED:
        return inf
    return max(getattr(fact, "precision", 0.0), 0.0 if fact.at.microsecond else 1.0)
