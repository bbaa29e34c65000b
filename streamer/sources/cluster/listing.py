"""List every kind once."""

import asyncio
from collections.abc import Callable, Iterable
from datetime import datetime

from models.facts import LISTED, Listed, Notice, Unwatched
from streamer.sources.cluster.access.client import Client
from streamer.sources.cluster.access.failures import Failure, with_retries
from streamer.sources.cluster.collection import Collection, collections
from streamer.sources.cluster.connection import Connection
from streamer.sources.cluster.crash_logs import CrashLogs
from streamer.sources.cluster.discovery import Discovery
from streamer.sources.cluster.resources import Resource
from streamer.sources.cluster.watches import LISTS_AT_ONCE
from streamer.sources.observation import Observation, Record


class Listing:
    def __init__(self, client: Client, connection: Connection, now: Callable[[], datetime]) -> None:
        self.bodies: dict[str, list[bytes]] = {}  # of each kind that could be listed
        self.namespaces_with_objects: set[str] = set()
        self._client = client
        self._connection = connection
        self._now = now
        self._turns = asyncio.Semaphore(LISTS_AT_ONCE)
        self._records: list[Record] = []

    async def everything(self, discovery: Discovery) -> list[Record]:
        first = discovery.served()
        await self._list_all(first.values())
        for body in self.bodies.get("CustomResourceDefinition", ()):
            discovery.note_definition(body)
        await self._list_all(each for label, each in discovery.served(first).items() if label not in first)
        if self._connection.logs:
            pods, namespace = self.bodies.get("Pod", ()), self._connection.fallback_namespace
            self._records += await CrashLogs(self._client, self._now).of_snapshot(pods, namespace)
        # A kind that is forbidden in one namespace still counts in the others.
        records = [each for each in self._records if not (isinstance(each, Unwatched) and each.kind in self.bodies)]
        return [*records, *(Notice(self._now(), text) for text in discovery.new_notices())]

    async def _list_all(self, resources: Iterable[Resource]) -> None:
        namespaces = self._connection.namespaces
        await asyncio.gather(
            *(self._list(c) for each in resources for c in collections(self._client, each, namespaces))
        )

    async def _list(self, collection: Collection) -> None:
        async def read() -> list[bytes]:
            return [body async for page, _ in collection.pages(self._client.limits.page) for body in page]

        resource, fallback = collection.resource, self._connection.fallback_namespace
        try:
            async with self._turns:
                bodies = await with_retries(read, retry_on=() if resource.optional else (0, 401, 410))
        except Failure as failure:
            if failure.status == 403 and fallback and resource.namespaced and not collection.namespace:
                self._records.append(Notice(self._now(), f"This user may not list some kinds outside {fallback}."))
                return await self._list(Collection(self._client, resource, fallback))
            reason = "forbidden: this user may not list it" if failure.status == 403 else str(failure)
            self._records.append(Unwatched(self._now(), collection.label, reason))
            return None
        at = self._now()
        self._records += [Observation(at, LISTED, body) for body in bodies]
        self._records.append(Listed(at, collection.label, collection.namespace))
        self.bodies.setdefault(collection.label, []).extend(bodies)
        if bodies:
            self.namespaces_with_objects.add(collection.namespace)
        return None
