"""The loop that lists, watches, resumes and relists one kind."""

import asyncio
import random
import time
from collections.abc import Callable
from datetime import datetime
from math import inf
from typing import Protocol

import msgspec
from msgspec import Raw, Struct

from models.facts import CREATED, DELETED, ChangeType, Listed
from streamer.sources.cluster.access.failures import Cut, Ended, Failure, TooMany, Unreadable, pause_after, refusal
from streamer.sources.cluster.collection import Collection, Lines, version_of
from streamer.sources.cluster.connection import Limits
from streamer.sources.cluster.feed import Feed, moment
from streamer.sources.observation import HOWS, Observation

_QUIET = 1.0  # seconds; nothing marks the end of a resumed watch's backlog, but it comes without a break
_STEADY = 5.0  # seconds that a watch must last for earlier failures to be forgotten
_UNREADABLE_PAUSE, _OPTIONAL_PAUSE = 60.0, 900.0  # the longest pauses, in seconds, between tries of an unreadable kind


class _Event(Struct, gc=False):
    type: str
    object: Raw


class _Details(Struct, rename="camel"):
    retry_after_seconds: float = 0


class _Status(Struct):
    code: int = 500
    details: _Details | None = None


_decode_event = msgspec.json.Decoder(_Event).decode


class Supervisor(Protocol):
    def listing(self, reflector: "Reflector") -> asyncio.Semaphore: ...
    def unreadable(self, reflector: "Reflector", reason: str) -> None: ...
    def rediscover(self, group: str) -> None: ...
    def retire(self, reflector: "Reflector") -> None: ...


class Reflector:
    def __init__(self, collection: Collection, feed: Feed, limits: Limits, supervisor: Supervisor) -> None:
        self.collection = collection
        self.on_object: Callable[[Observation], None] | None = None
        self.watching = False
        self.covered = False  # its last Listed record is still valid
        self.unreadable = False  # it cannot be read, and that has been reported
        self.reconnects = 0
        self.saw_objects = self.was_listed = False
        self._feed = feed
        self._limits = limits
        self._supervisor = supervisor
        self._version = ""  # where to resume; empty if a list is needed
        self._page = limits.page
        self._list_began: datetime | None = None  # of a list that is not announced yet
        self._current_at = feed.now()  # every change until then is known to have arrived
        self._backlog_end: float | None = None  # changes up to this version happened before their watch began
        self._idle = False
        self._objects = 0
        self._failures = 0
        self._status, self._status_since = 0, 0.0

    def refused_for(self, status: int) -> float:
        """For how many seconds the server has given no other answer than this, or -1."""
        return time.monotonic() - self._status_since if self._status == status else -1

    async def run(self) -> None:
        while True:
            try:
                await self._feed.room()
                if not self._version:
                    async with self._supervisor.listing(self):
                        await self._list()
                await self._watch()
            except Failure as failure:
                self.watching = False
                since = self._feed.now() if isinstance(failure, Cut) else self._current_at
                if isinstance(failure, Ended) and await self._kind_was_deleted():
                    self._supervisor.retire(self)
                    return
                self._note(failure, since)
                await asyncio.sleep(self._pause(failure))
                self._failures += 1

    def _pause(self, failure: Failure) -> float:
        if not self.unreadable:
            return pause_after(failure, self._failures, self._limits.longest_pause)
        if not self.collection.resource.optional:
            return pause_after(failure, self._failures, _UNREADABLE_PAUSE)
        # A user may be refused hundreds of kinds, and each try is a line in the audit log.
        return pause_after(failure, 16 if isinstance(failure, TooMany) else 4 + 2 * self._failures, _OPTIONAL_PAUSE)

    async def _kind_was_deleted(self) -> bool:
        """Deleting a CRD deletes its objects first, then ends the watches. No change is lost, so it is no gap."""
        if self._objects or self.collection.resource.built_in:
            return False
        try:
            await asyncio.wait_for(self.collection.newest_version(), self._limits.late)
        except (Failure, TimeoutError) as failure:
            return isinstance(failure, Failure) and failure.status == 404
        return False

    def _note(self, failure: Failure, since: float) -> None:
        if failure.status != self._status:
            self._status, self._status_since = failure.status, time.monotonic()
        # 410: etcd no longer has that version. 404: the CRD was deleted, and may be created again.
        if failure.status in (404, 410) or isinstance(failure, Unreadable):
            self._version = ""
        if failure.status == 404:
            self._supervisor.rediscover(self.collection.resource.group)
        if self.covered:
            self._open_gap(since, str(failure))
        # A server that is starting refuses everyone until it has read its RBAC rules.
        if failure.status == 403 and (not self.covered or self.refused_for(403) > self._limits.grace):
            self._give_up("forbidden: this user may not list and watch it")
        elif isinstance(failure, TooMany) or (not self.covered and self._failures >= self._most_tries(failure)):
            self._give_up(str(failure))

    def _most_tries(self, failure: Failure) -> int:
        """How many times to try the request.

        A broken conversion webhook must not delay the start. A new CRD gives brief 404s and 429s, which are retried.
        """
        return 1 if self.collection.resource.optional and failure.status not in (404, 429) else 6

    def _give_up(self, reason: str) -> None:
        if not self.unreadable:
            self.unreadable, self.covered = True, False
            self._supervisor.unreadable(self, reason)

    async def _list(self) -> None:
        began, objects = self._feed.now(), 0
        try:
            async for bodies, version in self.collection.pages(self._page):  # noqa: B007
                at, objects = self._feed.stamp(), objects + len(bodies)
                for body in bodies:
                    self._put(Observation(at, ChangeType.LISTED, body, inf if self.covered else 0.0))
                await self._feed.room()
        except Failure as failure:
            if failure.status == 410:  # paging took longer than etcd keeps history, and would again
                self._page = 0
            raise
        self._version, self._page, self._objects, self.was_listed = version, self._limits.page, objects, True
        self._list_began, self._current_at = moment(began), began

    async def _watch(self) -> None:
        # A kind outside the server's cache (Events) gets no bookmarks, so while it is quiet its version grows stale.
        newest = await self.collection.newest_version() if self._idle else ""
        resumed_at, self._idle = self._version, False
        term = random.randint(self._limits.term, self._limits.term * 3 // 2)
        began = time.monotonic()
        async with self.collection.watch(self._version, term) as stream:
            self.watching, self._status = True, 0
            self.reconnects += self._in_gap
            try:
                await self._follow(Lines(stream, self._limits.line_bytes))
            finally:
                if time.monotonic() - began > _STEADY:
                    self._failures = 0
        if time.monotonic() - began < term * 0.9:
            raise Ended
        self._failures, self._current_at = 0, self._feed.now()
        if self._version == resumed_at:
            self._version, self._idle = newest or self._version, True

    async def _follow(self, lines: Lines) -> None:
        if self._in_gap or self._feed.now() - self._current_at > self._limits.late:
            if self.covered and not self._list_began:
                self._open_gap(self._current_at, "the server was slow to answer")
            await self._read_backlog(lines)
        self._caught_up()
        while batch := await lines.read():
            self._deliver(batch)

    async def _read_backlog(self, lines: Lines) -> None:
        self._backlog_end = _number(await self.collection.newest_version())
        if self._backlog_end < _number(self._version):  # etcd was restored, and a watch would wait in silence
            raise Failure("the server's history went back", 410)
        while self._backlog_end is not None and _number(self._version) < self._backlog_end:
            try:
                batch = await asyncio.wait_for(lines.read(), _QUIET)
            except TimeoutError:
                return
            if not batch:
                raise Ended
            self._deliver(batch)

    def _caught_up(self) -> None:
        """Announce the list only after the watch has caught up, as objects may be created while a list is read."""
        kind, namespace = self.collection.label, self.collection.namespace
        if self._list_began or not self.covered:
            self._feed.put(Listed(self._feed.stamp(), kind, namespace, self._list_began))
        self._list_began, self.covered, self.unreadable = None, True, False
        self._current_at = self._feed.now()
        self._feed.close_gap(kind, namespace)

    def _deliver(self, lines: list[bytes]) -> None:
        now = self._feed.now()
        if self._feed.full:
            # Changes that waited in the socket would get too late a time. Resuming the watch marks them as late.
            raise Cut("rolltrace fell behind the stream")
        at, precision, last = moment(now), self._feed.precision, None
        try:
            for line in filter(None, lines):
                event = _decode_event(line)
                if event.type == "ERROR":
                    status = msgspec.json.decode(event.object, type=_Status)
                    raise refusal(status.code, status.details.retry_after_seconds if status.details else 0)
                last = event.object
                if self._backlog_end is not None and _number(version_of(last)) > self._backlog_end:
                    self._backlog_end = None
                if how := HOWS.get(event.type):  # the rest are bookmarks
                    body = self.collection.body(last)
                    self._objects += (how is CREATED) - (how is DELETED)
                    self._put(Observation(at, how, body, precision if self._backlog_end is None else inf))
        finally:
            if last is not None:
                self._version, self._current_at = version_of(last), now

    def _put(self, observation: Observation) -> None:
        self.saw_objects = True
        self._feed.put(observation)
        if self.on_object:
            self.on_object(observation)

    @property
    def _in_gap(self) -> bool:
        return self._feed.in_gap(self.collection.label, self.collection.namespace)

    def _open_gap(self, since: float, reason: str) -> None:
        self._feed.open_gap(self.collection.label, self.collection.namespace, since, reason)


def _number(version: str) -> float:
    """Versions of one kind are comparable numbers, except in some aggregated APIs."""
    return int(version) if version.isdecimal() else inf
