"""A cluster as a source of records: followed with `connect`, or listed once with `snapshot`."""

import re
import sys
from collections.abc import AsyncGenerator, AsyncIterator, Iterable
from contextlib import aclosing, asynccontextmanager, suppress
from datetime import datetime
from typing import TypeVar

from msgspec.structs import replace

from models.errors import InputError
from models.facts import CoverageEvent, Listed, Opened, SourceType, Unwatched
from models.objects.meta import Object
from models.objects.openshift import ClusterVersion
from streamer.sources.cluster.access.client import Client
from streamer.sources.cluster.access.failures import Failure, with_retries
from streamer.sources.cluster.collection import collections
from streamer.sources.cluster.connection import Connection, Limits
from streamer.sources.cluster.deployers import Deployers, Homes, homes_of
from streamer.sources.cluster.discovery import Discovery
from streamer.sources.cluster.feed import Feed
from streamer.sources.cluster.listing import Listing
from streamer.sources.cluster.resources import Resource
from streamer.sources.cluster.watches import Health, Watches
from streamer.sources.observation import Record

T = TypeVar("T")
_NAMESPACE = re.compile(r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?")
_OPEN_FILES = 8192
_HINTS = {401: "; log in again", 403: "; check the user, and its right to impersonate if it does"}


class Cluster:
    """A cluster that we have connected to."""

    def __init__(
        self,
        client: Client,
        connection: Connection,
        discovery: Discovery,
        identity: str,
        unconfirmed: list[str],
        homes: Homes,
    ) -> None:
        self.identity = identity  # the clusterID, else the UID of kube-system; empty if the user may read neither
        self.server = client.server
        self._client = client
        self._connection = connection
        self._discovery = discovery
        self._unconfirmed = unconfirmed  # namespaces that are not known to exist
        self._feed = Feed(client.clock, client.limits)
        self._watches = Watches(client, self._feed, discovery, connection, homes)
        self._deployers = Deployers(connection.namespaces) if homes else None

    @property
    def health(self) -> Health:
        return self._watches.health

    def namespace_error(self) -> InputError | None:
        """The server lists a namespace that does not exist as empty. It may yet be created, as by `helm install`."""
        self._unconfirmed = [each for each in self._unconfirmed if not self._watches.saw_objects_in(each)]
        if not self._unconfirmed:
            return None
        return InputError(f"namespace {self._unconfirmed[0]} does not exist, or this user may read nothing in it")

    def marks_for(self, kinds: Iterable[str], at: datetime) -> list[CoverageEvent]:
        """Coverage marks for the kinds that an earlier run followed and this one does not.

        A kind that is no longer served is marked as having no objects.
        """
        return [
            Listed(at, kind, began=at) if self._discovery.is_gone(kind) else Unwatched(at, kind, "no longer followed")
            for kind in kinds
            if not self._watches.follows(kind)
        ]

    def now(self) -> datetime:
        """On the server's clock, and no earlier than any record so far."""
        return self._feed.peek()

    def batches(self) -> AsyncGenerator[list[Record], None]:
        """Records in order of arrival, without end. A batch is never empty, and a quiet cluster gives ticks."""
        self._feed.put(Opened(self._feed.stamp(), self.server, "live", SourceType.STREAM, announces_kinds=True))
        return self._deployers.narrow(self._watches.batches()) if self._deployers else self._watches.batches()

    async def snapshot(self) -> list[Record]:
        opened = Opened(self.now(), self.server, "live", SourceType.SNAPSHOT, announces_kinds=True)
        listing = Listing(self._client, self._connection, self.now)
        records = await listing.everything(self._discovery)
        if not listing.bodies:
            raise InputError(f"{self.server} stopped answering before any kind was listed")
        self._unconfirmed = [each for each in self._unconfirmed if each not in listing.namespaces_with_objects]
        if error := self.namespace_error():
            raise error
        return sorted([opened, *records, *filter(None, [self._feed.offset_notice()])], key=lambda record: record.at)

    async def aclose(self) -> None:
        await self._watches.stop()


@asynccontextmanager
async def connect(connection: Connection, limits: Limits | None = None) -> AsyncIterator[Cluster]:
    """Raises InputError if the cluster cannot be reached. Once it has been, every failure is retried."""
    connection = replace(connection, namespaces=tuple(dict.fromkeys(connection.namespaces)))
    namespaces = connection.namespaces or tuple(filter(None, [connection.fallback_namespace]))
    for namespace in namespaces:
        if not _NAMESPACE.fullmatch(namespace):
            raise InputError(f"{namespace!r} is not a namespace's name; for several, repeat -n")
    client = Client(connection, limits or Limits())
    discovery = Discovery(client, connection.discover)
    _allow_many_connections()
    try:
        await client.log_in()
        try:
            await with_retries(lambda: discovery.add(connection.kinds), retry_on=(403,))
            await with_retries(discovery.refresh, retry_on=(403,))
            served = discovery.served()
            identity = await with_retries(lambda: _identify(client, served), retry_on=(0,))
            await with_retries(lambda: _check_access(client, served, namespaces), retry_on=(0,))
            unconfirmed = await with_retries(lambda: _unconfirmed(client, connection.namespaces), retry_on=(0,))
            homes = await with_retries(lambda: homes_of(client, served, connection.namespaces), retry_on=(0,))
        except Failure as failure:
            raise InputError(f"cannot read {client.server}: {failure}{_HINTS.get(failure.status, '')}") from None
        async with aclosing(Cluster(client, connection, discovery, identity, unconfirmed, homes)) as cluster:
            yield cluster
    finally:
        await client.close()


async def snapshot(connection: Connection) -> list[Record]:
    async with connect(connection) as cluster:
        return await cluster.snapshot()


def _allow_many_connections() -> None:
    """Each watch holds one, and macOS starts a program with room for 256."""
    if sys.platform != "win32":
        from resource import RLIMIT_NOFILE, getrlimit, setrlimit

        soft, hard = getrlimit(RLIMIT_NOFILE)
        if 0 <= soft < _OPEN_FILES:
            with suppress(ValueError, OSError):
                setrlimit(RLIMIT_NOFILE, (_OPEN_FILES if hard < 0 else min(_OPEN_FILES, hard), hard))


async def _check_access(client: Client, served: dict[str, Resource], namespaces: tuple[str, ...]) -> None:
    for resource in served.values():
        for collection in collections(client, resource, namespaces):
            try:
                await collection.newest_version()
                return
            except Failure as failure:
                if failure.status != 403 and not resource.optional:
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
