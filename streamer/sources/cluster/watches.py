"""Keep a reflector running for each kind, as kinds come and go."""

import asyncio
from collections.abc import AsyncGenerator, Coroutine
from contextlib import suppress
from typing import Any

from msgspec import Struct

from models.facts import LISTED, Listed, Notice, Unwatched
from models.kinds import CRD
from streamer.sources.cluster.access.client import Client
from streamer.sources.cluster.access.failures import Failure
from streamer.sources.cluster.collection import Collection, collections
from streamer.sources.cluster.connection import Connection
from streamer.sources.cluster.crash_logs import CrashLogs
from streamer.sources.cluster.deployers import Homes
from streamer.sources.cluster.discovery import Discovery
from streamer.sources.cluster.feed import Feed
from streamer.sources.cluster.reflector import Reflector
from streamer.sources.observation import Observation, Record

LISTS_AT_ONCE = 4
_REDISCOVERY = 60  # seconds, for users who may not watch definitions
_SECOND_LOOK = 3  # seconds; discovery lags behind a new definition


class Health(Struct, frozen=True):
    connected: bool  # some watch is open
    synced: bool  # every kind has been listed, or is known to be unreadable
    lag: float  # seconds by which the consumer's picture may be behind the cluster
    reconnects: int  # watches opened again after a failure


class Watches:
    def __init__(self, client: Client, feed: Feed, discovery: Discovery, connection: Connection, homes: Homes) -> None:
        self._client = client
        self._feed = feed
        self._discovery = discovery
        self._namespaces = connection.namespaces
        self._homes = homes  # the kinds that are watched in other namespaces too
        self._logs = CrashLogs(client, feed.stamp) if connection.logs else None
        self._listing = {optional: asyncio.Semaphore(LISTS_AT_ONCE) for optional in (False, True)}
        self._stale_groups: set[str] = set()
        self._definitions_unread = False  # CRDs have arrived that may add kinds
        self._running: dict[Reflector, asyncio.Task[None]] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._error: BaseException | None = None
        self._stale = asyncio.Event()
        self._past_reconnects = 0

    @property
    def health(self) -> Health:
        return Health(
            connected=any(each.watching for each in self._running),
            synced=bool(self._running)
            and not self._definitions_unread
            and all(each.covered or each.unreadable for each in self._running),
            lag=self._feed.lag,
            reconnects=self._past_reconnects + sum(each.reconnects for each in self._running),
        )

    def saw_objects_in(self, namespace: str) -> bool:
        return any(each.saw_objects and each.collection.namespace == namespace for each in self._running)

    def follows(self, kind: str) -> bool:
        return any(each.collection.label == kind for each in self._running)

    async def batches(self) -> AsyncGenerator[list[Record], None]:
        try:
            self._spawn(self._feed.tick())
            self._adjust()
            self._spawn(self._keep_discovering())
            if self._logs:
                self._spawn(self._logs.follow(self._feed.put))
            while self._error is None:
                batch = await self._feed.take()
                if self._definitions_unread:
                    self._adjust()
                yield batch
            raise self._error
        finally:
            await self.stop()

    async def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def listing(self, reflector: Reflector) -> asyncio.Semaphore:
        """Optional kinds have their own queue, so that one that hangs cannot delay the list of pods."""
        return self._listing[reflector.collection.resource.optional]

    def rediscover(self, group: str) -> None:
        self._stale_groups.add(group)
        self._stale.set()

    def unreadable(self, reflector: Reflector, reason: str) -> None:
        kind, namespace = reflector.collection.label, reflector.collection.namespace
        siblings = [each for each in self._running if each.collection.label == kind]
        if all(each.unreadable for each in siblings):
            self._feed.put(Unwatched(self._feed.stamp(), kind, reason))
            for each in siblings:
                self._feed.close_gap(kind, each.collection.namespace)
        elif namespace:
            self._feed.put(Notice(self._feed.stamp(), f"{kind} is not watched in {namespace} ({reason})."))

    async def _keep_discovering(self) -> None:
        recent: set[str] = set()
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._stale.wait(), _SECOND_LOOK if recent else _REDISCOVERY)
            await asyncio.sleep(0.5)  # CRDs come in bursts
            groups, recent, self._stale_groups = recent | self._stale_groups, self._stale_groups, set()
            self._stale.clear()
            told = any(each.covered and each.collection.label == CRD for each in self._running)
            try:
                await self._discovery.refresh(groups if groups or told else None)
            except Failure:  # the reflectors report an outage
                self._stale_groups |= groups
            else:
                self._adjust()

    def _adjust(self) -> None:
        """Start and stop reflectors to match discovery.

        A kind is moved or dropped only if it answers 404, because a server that is starting lists too few kinds.
        """
        served = self._discovery.served({reflector.collection.label for reflector in self._running})
        self._definitions_unread = False
        for text in self._discovery.new_notices():
            self._feed.put(Notice(self._feed.stamp(), text))
        for reflector in list(self._running):
            old, missing_for = reflector.collection, reflector.refused_for(404)
            if old.label not in served:
                if missing_for > self._client.limits.grace or (missing_for >= 0 and not reflector.was_listed):
                    self.retire(reflector)
            elif missing_for >= 0:
                reflector.collection = Collection(self._client, served[old.label], old.namespace)
        running = {reflector.collection.label for reflector in self._running}
        for label, resource in served.items():
            if label not in running:
                for collection in collections(self._client, resource, self._homes.get(label, self._namespaces)):
                    self._start(collection)

    def _start(self, collection: Collection) -> None:
        reflector = Reflector(collection, self._feed, self._client.limits, self)
        if collection.label == CRD:
            reflector.on_object = self._note_definition
        elif collection.label == "Pod" and self._logs:
            reflector.on_object = self._logs.note
        self._running[reflector] = self._spawn(reflector.run())

    def retire(self, reflector: Reflector) -> None:
        """Stop following a kind that is no longer served, and record an empty list for it."""
        self._running.pop(reflector).cancel()
        self._past_reconnects += reflector.reconnects
        kind, namespace, now = reflector.collection.label, reflector.collection.namespace, self._feed.stamp()
        self._feed.put(Listed(now, kind, namespace, began=now))
        self._feed.close_gap(kind, namespace)
        self.rediscover(reflector.collection.resource.group)  # it may be served under another version

    def _note_definition(self, observation: Observation) -> None:
        group, is_new = self._discovery.note_definition(observation.body)
        self._definitions_unread = True
        if is_new or observation.how is not LISTED:
            self.rediscover(group)

    def _spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._ended)
        return task

    def _ended(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled():  # a bug, which must not leave a kind unwatched in silence
            self._error = task.exception()
