"""Merge all watches into one queue, give each record its time, and track the gaps."""

import asyncio
import time
from collections import deque
from datetime import UTC, datetime
from math import inf

from models.facts import LISTED, GapClosed, GapOpened, Notice, Tick
from streamer.sources.cluster.access.clock import ServerClock
from streamer.sources.cluster.connection import Limits
from streamer.sources.observation import Observation, Record

_TICK = 0.25
_BATCH = 1000
_BATCH_PAUSE = 0.02  # seconds between batches, in which the watches read what has come, however busy the consumer is
_SHORT_BATCH_PAUSE = 0.003
_TRICKLE_PERIOD = 0.125  # seconds; a change's time of arrival can be this late
_TRICKLE_BYTES = 2**19
_SETTLE = 1.0  # seconds in which what piled up during a stall is read
_MARK_BYTES = 200


def moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


class Feed:
    def __init__(self, clock: ServerClock, limits: Limits) -> None:
        self._clock = clock
        self._limits = limits
        self._queue: deque[Record] = deque()
        self._bytes = 0
        self._filled = asyncio.Event()
        self._drained = asyncio.Event()
        self._latest = self._taken = 0.0
        self._trickling = False
        self._awake = inf  # on our own clock, so that a corrected offset does not look like a stall
        self._stalled_until = 0.0
        self._offsets = {0}
        self._gaps: dict[str, dict[str, float]] = {}  # kind, then namespace: since when

    def now(self) -> float:
        """The time for a record. Each call returns a later one, so that "seen since the list began" has no ties."""
        now, offset = self._clock.now(), self._clock.offset
        self._latest = max(now, self._latest + 2e-6)
        # The process was suspended, or the consumer blocked the event loop.
        if now - offset - self._awake > self._limits.late:
            if not self._stalled_until:
                since = moment(self._awake + offset)
                self.put(GapOpened(moment(self._latest), "", since, "rolltrace was paused or too busy to read"))
            self._stalled_until = now + _SETTLE
        self._awake = now - offset
        return self._latest

    def stamp(self) -> datetime:
        return moment(self.now())

    def peek(self) -> datetime:
        """The present time, for callers that do not stamp a record with it."""
        self._latest = max(self._clock.now(), self._latest)
        return moment(self._latest)

    @property
    def precision(self) -> float:
        """How many seconds late a change that is read now may be."""
        return inf if self._stalled_until else 0.0

    @property
    def full(self) -> bool:
        return self._bytes > self._limits.queue_bytes

    @property
    def lag(self) -> float:
        """Seconds by which the consumer's picture may be behind the cluster."""
        waiting = [since for namespaces in self._gaps.values() for since in namespaces.values()]
        if self._queue:
            waiting.append(self._queue[0].at.timestamp())
        return max(0.0, self._clock.now() - min(waiting, default=inf))

    def put(self, record: Record) -> None:
        self._queue.append(record)
        self._bytes += _size(record)
        self._filled.set()

    async def room(self) -> None:
        while self._bytes > self._limits.queue_bytes // 2:
            self._drained.clear()
            await self._drained.wait()

    async def take(self) -> list[Record]:
        await self._filled.wait()
        if self._trickling and len(self._queue) < _BATCH:
            # Waking for a change costs more than reading it. So the whole loop sleeps, and changes wait in the sockets.
            time.sleep(max(0.0, self._taken + _TRICKLE_PERIOD - time.monotonic()))
        await asyncio.sleep(_SHORT_BATCH_PAUSE if self._trickling else _BATCH_PAUSE)
        self._taken = time.monotonic()
        batch = [self._queue.popleft() for _ in range(min(len(self._queue), _BATCH))]
        size = sum(map(_size, batch))
        self._bytes -= size
        changes = [each.how for each in batch if type(each) is Observation]
        self._trickling = len(changes) > 1 and size < _TRICKLE_BYTES and LISTED not in changes
        self._drained.set()
        if not self._queue:
            self._filled.clear()
        return batch

    def in_gap(self, kind: str, namespace: str) -> bool:
        return namespace in self._gaps.get(kind, ())

    def open_gap(self, kind: str, namespace: str, since: float, reason: str) -> None:
        if kind not in self._gaps:
            self.put(GapOpened(self.stamp(), kind, moment(since), reason))
        self._gaps.setdefault(kind, {}).setdefault(namespace, since)

    def close_gap(self, kind: str, namespace: str) -> None:
        """A kind's gap lasts until each of its namespaces has caught up."""
        if self.in_gap(kind, namespace):
            del self._gaps[kind][namespace]
            if not self._gaps[kind]:
                del self._gaps[kind]
                self.put(GapClosed(self.stamp(), kind))

    def offset_notice(self) -> Notice | None:
        """A notice that the server's clock differs from ours. It is given once for each offset."""
        offset = round(self._clock.offset)
        if offset in self._offsets:
            return None
        self._offsets.add(offset)
        side = "behind" if offset > 0 else "ahead of"
        text = f"This machine's clock is {abs(offset)} s {side} the API server's. Times are the server's."
        return Notice(self.stamp(), text)

    async def tick(self) -> None:
        while True:
            if notice := self.offset_notice():
                self.put(notice)
            now = self.now()
            if 0 < self._stalled_until < now:
                self._stalled_until = 0.0
                self.put(GapClosed(moment(now), ""))
            if not self.full:
                self.put(Tick(moment(now)))
            await asyncio.sleep(_TICK)


def _size(record: Record) -> int:
    return len(record.body) if type(record) is Observation else _MARK_BYTES
