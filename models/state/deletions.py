"""How long deleted objects are remembered, of the kinds that controllers replace all the time."""

from collections import deque
from collections.abc import Iterator
from datetime import datetime, timedelta

from models.state.changes import Entry
from models.state.events import EventLog
from models.status import FAILED

# Long enough for the Events and findings that name a deleted object to have come.
_KEEP = timedelta(minutes=20)
# With more than this many, those that never had trouble go sooner, so that memory does not grow with the churn.
MOST_KEPT = 30_000
_KEEP_AT_LEAST = timedelta(minutes=2)
_CHURNING_KINDS = frozenset({"Pod", "ReplicaSet", "EndpointSlice"})


class Deletions:
    def __init__(self, events: EventLog) -> None:
        self._events = events
        self._recent: deque[tuple[datetime, Entry]] = deque()
        self._troubled: deque[tuple[datetime, Entry]] = deque()  # older than those, and kept for the full time

    def add(self, entry: Entry, at: datetime) -> None:
        if entry.ref.kind in _CHURNING_KINDS:
            self._recent.append((at, entry))

    def expired(self, now: datetime) -> Iterator[Entry]:
        for queue in (self._troubled, self._recent):
            while queue and now - queue[0][0] > _KEEP:
                yield queue.popleft()[1]
        while len(self._recent) > MOST_KEPT and now - self._recent[0][0] > _KEEP_AT_LEAST:
            at, entry = self._recent.popleft()
            if self._events.warnings(entry.ref) or any(each.status is FAILED for each in entry.history.periods):
                self._troubled.append((at, entry))
            else:
                yield entry

    def forget(self, before: datetime) -> None:
        self._recent = deque(each for each in self._recent if each[0] >= before)
        self._troubled = deque(each for each in self._troubled if each[0] >= before)
