"""A cluster as a source of records: followed with `watch`, or listed once with `snapshot`."""

import asyncio
import re
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from contextlib import aclosing, asynccontextmanager
from datetime import datetime
from typing import TypeVar

from msgspec.structs import replace

from models.errors import InputError
from models.facts import ChangeType, Listed, Notice, Opened, SourceType, Unwatched
from models.objects.meta import Object
from models.objects.openshift import ClusterVersion
from streamer.sources.cluster.access.client import Client
from streamer.sources.cluster.access.failures import Failure, pause_after
from streamer.sources.cluster.collection import Collection
from streamer.sources.cluster.connection import Connection, Limits
from streamer.sources.cluster.discovery import KNOWN, Resource, Wanted, discover, resolve
from streamer.sources.cluster.feed import Feed
from streamer.sources.cluster.watches import LISTS_AT_ONCE, Health, Watches, collections
from streamer.sources.observation import Observation, Record

T = TypeVar("T")
_NAMESPACE = re.compile(r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?")
_ATTEMPTS = 5
_HINTS = {401: "; log in again", 403: "; check the user, and its right to impersonate if it does"}


class Cluster:
    """A cluster that has answered."""

    def __init__(
        self,
        client: Client,
        identity: str,
        wanted: Wanted,
        served: dict[str, Resource],
        connection: Connection,
        unconfirmed: list[str],
    ) -> None:
        self.identity = identity  # the clusterID, else the UID of kube-system; empty if the user may read neither
        self.server = client.server
        self._client = client
        self._served = served
        self._namespaces = connection.namespaces
        self._fallback = connection.fallback_namespace
        self._unconfirmed = unconfirmed  # namespaces that are not known to exist
        self._feed = Feed(client.clock, client.limits)
        self._watches = Watches(client, self._feed, wanted, connection.namespaces)

    @property
    def health(self) -> Health:
        return self._watches.health

    def namespace_error(self) -> InputError | None:
        """The server lists a namespace that does not exist as empty. It may yet be created, as by `helm install`."""
        self._unconfirmed = [each for each in self._unconfirmed if not self._watches.saw_objects_in(each)]
        if not self._unconfirmed:
            return None
        return InputError(f"namespace {self._unconfirmed[0]} does not exist, or this user may read nothing in it")

    def now(self) -> datetime:
        """On the server's clock, and no earlier than any record so far."""
        return self._feed.peek()

    def batches(self) -> AsyncGenerator[list[Record], None]:
        """Records in order of arrival, without end. A batch is never empty, and a quiet cluster gives ticks."""
        self._feed.put(Opened(self._feed.stamp(), self.server, "live", SourceType.STREAM, announces_kinds=True))
        return self._watches.batches(self._served)

    async def snapshot(self) -> list[Record]:
        opened = Opened(self.now(), self.server, "live", SourceType.SNAPSHOT, announces_kinds=True)
        turns = asyncio.Semaphore(LISTS_AT_ONCE)
        everything = [c for each in self._served.values() for c in collections(self._client, each, self._namespaces)]
        lists = await asyncio.gather(*(self._list(collection, turns) for collection in everything))
        listed = {each[-1].kind for each in lists if isinstance(each[-1], Listed)}
        if not listed:
            raise InputError(f"{self.server} stopped answering before any kind was listed")
        for each in lists:
            if len(each) > 1 and isinstance(each[-1], Listed) and each[-1].namespace in self._unconfirmed:
                self._unconfirmed.remove(each[-1].namespace)
        if error := self.namespace_error():
            raise error
        narrowed = any(isinstance(each[-1], Listed) and each[-1].namespace == self._fallback != "" for each in lists)
        if narrowed:
            lists.append([Notice(self.now(), f"This user may read some kinds only in namespace {self._fallback}.")])
        # A kind that is forbidden in one namespace still counts in the others.
        records = [r for each in lists for r in each if not (isinstance(r, Unwatched) and r.kind in listed)]
        return sorted([opened, *records, *filter(None, [self._feed.offset_notice()])], key=lambda record: record.at)

    async def aclose(self) -> None:
        await self._watches.stop()

    async def _list(self, collection: Collection, turns: asyncio.Semaphore) -> list[Record]:
        async def bodies() -> list[bytes]:
            return [body async for page, _ in collection.pages(self._client.limits.page) for body in page]

        try:
            async with turns:
                found = await _insist(bodies, passing=(0, 401, 410))
        except Failure as failure:
            if failure.status == 403 and self._fallback and collection.resource.namespaced and not collection.namespace:
                return await self._list(Collection(self._client, collection.resource, self._fallback), turns)
            reason = "forbidden: this user may not list it" if failure.status == 403 else str(failure)
            return [Unwatched(self.now(), collection.label, reason)]
        at = self.now()
        return [
            *(Observation(at, ChangeType.LISTED, body) for body in found),
            Listed(at, collection.label, collection.namespace),
        ]


@asynccontextmanager
async def connect(connection: Connection, limits: Limits | None = None) -> AsyncIterator[Cluster]:
    """Raises InputError if the cluster cannot be reached. Once it has been, every failure is retried."""
    connection = replace(connection, namespaces=tuple(dict.fromkeys(connection.namespaces)))
    namespaces = connection.namespaces or tuple(filter(None, [connection.fallback_namespace]))
    for namespace in namespaces:
        if not _NAMESPACE.fullmatch(namespace):
            raise InputError(f"{namespace!r} is not a namespace's name; for several, repeat -n")
    client = Client(connection, limits or Limits())
    try:
        await client.log_in()
        try:
            wanted = {*KNOWN, *await _insist(lambda: resolve(client, connection.kinds), passing=(403,))}
            served = await _insist(lambda: discover(client, wanted), passing=(403,))
            identity = await _insist(lambda: _identify(client, served), passing=(0,))
            await _insist(lambda: _check_access(client, served, namespaces), passing=(0,))
            unconfirmed = await _insist(lambda: _unconfirmed(client, connection.namespaces), passing=(0,))
        except Failure as failure:
            raise InputError(f"cannot read {client.server}: {failure}{_HINTS.get(failure.status, '')}") from None
        async with aclosing(Cluster(client, identity, wanted, served, connection, unconfirmed)) as cluster:
            yield cluster
    finally:
        await client.close()


async def watch(connection: Connection) -> AsyncGenerator[Record, None]:
    async with connect(connection) as cluster, aclosing(cluster.batches()) as batches:
        async for batch in batches:
            for record in batch:
                yield record


async def snapshot(connection: Connection) -> list[Record]:
    async with connect(connection) as cluster:
        return await cluster.snapshot()


async def _check_access(client: Client, served: dict[str, Resource], namespaces: tuple[str, ...]) -> None:
    for resource in served.values():
        for collection in collections(client, resource, namespaces):
            try:
                await collection.newest_version()
                return
            except Failure as failure:
                if failure.status != 403:
                    raise
    raise InputError("this user may read none of the kinds that rolltrace needs; if it may read a namespace, add -n")


async def _unconfirmed(client: Client, namespaces: tuple[str, ...]) -> list[str]:
    return [each for each in namespaces if not await _if_readable(client, f"/api/v1/namespaces/{each}", Object)]


async def _identify(client: Client, served: dict[str, Resource]) -> str:
    if "ClusterVersion" in served:
        version = await _if_readable(client, f"{served['ClusterVersion'].path()}/version", ClusterVersion)
        if version and version.spec.cluster_id:
            return version.spec.cluster_id
    namespace = await _if_readable(client, "/api/v1/namespaces/kube-system", Object)
    return namespace.metadata.uid if namespace else ""


async def _if_readable(client: Client, path: str, shape: type[T]) -> T | None:
    try:
        return await client.get(path, shape)
    except Failure as failure:
        if failure.status not in (403, 404):
            raise
        return None


async def _insist(request: Callable[[], Awaitable[T]], passing: tuple[int, ...]) -> T:
    """Try for a few seconds while the server is busy, or gives a status that may pass."""
    for attempt in range(_ATTEMPTS - 1):
        try:
            return await request()
        except Failure as failure:
            if failure.status < 500 and failure.status not in (429, *passing):
                raise
            await asyncio.sleep(pause_after(failure, attempt, longest=2))
    return await request()
