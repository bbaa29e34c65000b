"""List and watch one kind, in one namespace or in all."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager

import aiohttp
import msgspec
from msgspec import Raw, Struct, field

from models.kinds import KINDS, Keep
from models.objects.olm import COPIED_FROM
from streamer.sources.cluster.access.client import JSON, Client
from streamer.sources.cluster.access.failures import Cut, TooMany, Unreadable, as_failures
from streamer.sources.cluster.resources import Resource

_METADATA = f"{JSON};as=PartialObjectMetadata;g=meta.k8s.io;v=v1"
_METADATA_LIST = f"{JSON};as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"


class _Position(Struct, rename="camel", gc=False):
    resource_version: str = ""
    next_page: str = field(default="", name="continue")
    remaining_item_count: int = 0


class _Page(Struct):
    metadata: _Position
    items: list[Raw] | None = None


class _Versioned(Struct, gc=False):
    metadata: _Position


class _Head(Struct, gc=False):
    metadata: Raw
    kind: str = ""


_decode_head = msgspec.json.Decoder(_Head).decode
_decode_versioned = msgspec.json.Decoder(_Versioned).decode


def version_of(item: Raw) -> str:
    return _decode_versioned(item).metadata.resource_version


class Collection:
    def __init__(self, client: Client, resource: Resource, namespace: str) -> None:
        self._client = client
        self.resource = resource
        self.namespace = namespace
        self.label = resource.label
        self._path = resource.path(namespace)
        self._metadata_only = self.label in KINDS and KINDS[self.label].keep is Keep.METADATA
        self._selector = {"labelSelector": f"!{COPIED_FROM}"} if self.label == "ClusterServiceVersion" else {}
        self._opening = msgspec.json.encode({"kind": resource.kind, "apiVersion": resource.api_version})[:-1] + b","

    async def pages(self, size: int) -> AsyncIterator[tuple[list[bytes], str]]:
        """The objects, and the version that the list is of. A size of 0 asks for all at once."""
        query, most = {**self._selector, "limit": str(size)}, self._client.limits.custom_objects
        while True:
            page = await self._client.get(self._path, _Page, query, _METADATA_LIST if self._metadata_only else JSON)
            if self.resource.optional and len(page.items or ()) + page.metadata.remaining_item_count > most:
                raise TooMany(f"it has more than {most:,} objects; --kind {self.resource.name} adds it")
            with as_failures():
                bodies = [self._listed_body(item) for item in page.items or ()]
            yield bodies, page.metadata.resource_version
            if not page.metadata.next_page:
                return
            query["continue"] = page.metadata.next_page

    async def newest_version(self) -> str:
        accept = _METADATA_LIST if self._metadata_only else f"{_METADATA_LIST},{JSON}"
        return (await self._client.get(self._path, _Versioned, {"limit": "1"}, accept)).metadata.resource_version

    def watch(self, version: str, seconds: int) -> AbstractAsyncContextManager[aiohttp.StreamReader]:
        query = {"watch": "1", "allowWatchBookmarks": "1", "resourceVersion": version, "timeoutSeconds": str(seconds)}
        answer = self._client.limits.answer
        accept = _METADATA if self._metadata_only else JSON
        return self._client.open(self._path, query | self._selector, accept, answer=answer, silence=seconds + answer)

    def body(self, item: Raw) -> bytes:
        """A watched object's JSON. Metadata comes under a kind of its own, so the real one is put back."""
        if self._metadata_only:
            return b"".join((self._opening, b'"metadata":', _decode_head(item).metadata, b"}"))
        return bytes(item)

    def _listed_body(self, item: Raw) -> bytes:
        """The items of a built-in kind's list lack their kind."""
        body = self.body(item)
        return body if _decode_head(body).kind else self._opening + body[1:]


def collections(client: Client, resource: Resource, namespaces: tuple[str, ...]) -> list[Collection]:
    return [Collection(client, resource, each) for each in (namespaces if resource.namespaced else ()) or ("",)]


class Lines:
    """Splits a stream into lines, many at a time. aiohttp's own reader refuses those over a few MiB."""

    def __init__(self, stream: aiohttp.StreamReader, longest: int) -> None:
        self._stream = stream
        self._longest = longest
        self._partial = bytearray()

    async def read(self) -> list[bytes]:
        """At least one line, or none at the end. Nothing is lost if the call is cancelled."""
        while chunk := await self._stream.readany():
            *lines, rest = chunk.split(b"\n")
            if lines and self._partial:
                lines[0] = b"".join((self._partial, lines[0]))
                self._partial.clear()
            self._partial += rest
            if len(self._partial) > self._longest:
                raise Unreadable(f"an object is larger than {self._longest // 2**20} MiB")
            if lines:
                return lines
        if self._partial:
            raise Cut("the connection was cut")
        return []
