"""Finds, for a change in a stream, the audited write that made it."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from datetime import timedelta
from operator import attrgetter

from models.facts import ChangeType, Seen, Written
from models.refs import Ref
from streamer.sources.formats.audit import AuditedWrite
from streamer.sources.observation import Record

# A watch lags by a second or two, and the watcher's clock is not the API server's.
NEAR = timedelta(seconds=4)
_MOST_CANDIDATES = 100
_AT = attrgetter("at")


def plain(record: Record) -> Record:
    return Written(record.at, record.ref, record.how, record.actor) if type(record) is AuditedWrite else record


class Writes:
    def __init__(self, writes: Iterable[AuditedWrite]) -> None:
        self._by_ref: dict[Ref, list[AuditedWrite]] = defaultdict(list)
        self._taken: set[tuple[object, ...]] = set()
        self._deleters: dict[Ref, str] = {}
        for write in sorted(writes, key=_AT):
            self._by_ref[write.ref].append(write)

    def is_taken(self, write: AuditedWrite) -> bool:
        return (write.at, write.ref) in self._taken

    def attribute(self, seen: Seen, revision_before: str) -> None:
        """Give a change its actor and the API server's time, if its write is in the log."""
        write = self._write_of(seen, revision_before)
        if write:
            self._taken.add((write.at, write.ref))
            seen.actor = write.actor
            if write.ref.name:
                seen.at, seen.precision = write.at, 0.0
        # A kubelet or a finalizer completes a deletion, but the one to name is who asked for it.
        if seen.how is ChangeType.DELETED:
            seen.actor = self._deleters.pop(seen.ref, seen.actor)
        elif write and write.how is ChangeType.DELETED:
            self._deleters.setdefault(seen.ref, write.actor)

    def _write_of(self, seen: Seen, revision_before: str) -> AuditedWrite | None:
        near = [each for each in self._near(seen.ref, seen) if not self.is_taken(each)]
        candidates = [each for each in near if each.how is seen.how]
        if seen.how is ChangeType.CHANGED:
            # Of the updates to one revision, only the last can have changed anything.
            if updates := [each for each in candidates if each.replaces == revision_before != ""]:
                return updates[-1]
            candidates = [each for each in candidates if not (each.replaces and revision_before)]
            if seen.object.metadata.deletion_timestamp and seen.ref not in self._deleters:
                candidates = [each for each in near if each.how is ChangeType.DELETED][:1] or candidates
        elif not candidates:
            # generateName and deletecollection hide the name, so the actor is used only if there is no other candidate.
            nameless = [each for each in self._near(seen.ref._replace(name=""), seen) if each.how is seen.how]
            candidates = nameless if len({each.actor for each in nameless}) == 1 else []
        return min(candidates, key=lambda each: abs(each.at - seen.at), default=None)

    def _near(self, ref: Ref, seen: Seen) -> list[AuditedWrite]:
        writes = self._by_ref.get(ref, [])
        middle = bisect_left(writes, seen.at, key=_AT)
        start = max(bisect_left(writes, seen.at - NEAR, key=_AT), middle - _MOST_CANDIDATES)
        return writes[start : min(bisect_right(writes, seen.at + NEAR, key=_AT), middle + _MOST_CANDIDATES)]
