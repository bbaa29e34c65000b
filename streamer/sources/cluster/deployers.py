"""With -n, also follow the Applications and Flux objects that deploy to the namespace from outside it."""

from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from models.facts import Listed
from models.kinds.delivery import DELIVERY_KINDS
from models.objects.delivery import Destination
from models.objects.meta import Named
from streamer.sources.cluster.access.client import Client
from streamer.sources.cluster.access.failures import Failure
from streamer.sources.cluster.collection import Collection
from streamer.sources.cluster.resources import Resource
from streamer.sources.observation import Observation, Record

Homes = dict[str, tuple[str, ...]]  # by kind; no namespace means all

_USUAL_HOMES = ("argocd", "openshift-gitops", "flux-system")
_KINDS = {each.partition(".")[0] for each in DELIVERY_KINDS}


class _Head(Struct, gc=False):
    metadata: Named = Named()
    kind: str = ""


class _Spec(Struct, rename="camel"):
    destination: Destination = Destination()
    target_namespace: str = ""


class _InventoryEntry(Struct):
    id: str = ""  # namespace_name_group_kind


class _Inventory(Struct):
    entries: list[_InventoryEntry] | None = None


class _Status(Struct):
    resources: list[Named] | None = None
    inventory: _Inventory = field(default_factory=_Inventory)


class _Deployer(Struct):
    spec: _Spec = field(default_factory=_Spec)
    status: _Status = field(default_factory=_Status)


async def homes_of(client: Client, served: dict[str, Resource], namespaces: tuple[str, ...]) -> Homes:
    """Where to watch each of these kinds: everywhere if the user may, or else also in the tools' usual namespaces."""
    homes: Homes = {}
    for label in sorted(DELIVERY_KINDS.intersection(served)) if namespaces else ():
        if await _may_list(client, served[label], ""):
            homes[label] = ()
        elif usual := [each for each in _USUAL_HOMES if await _may_list(client, served[label], each)]:
            own = [each for each in namespaces if await _may_list(client, served[label], each)]
            homes[label] = tuple(dict.fromkeys([*own, *usual]))
    return homes


async def _may_list(client: Client, resource: Resource, namespace: str) -> bool:
    try:
        await Collection(client, resource, namespace).newest_version()
    except Failure as failure:
        if not failure.status:  # the connection broke, which says nothing of the user's rights
            raise
        return False
    return True


class Deployers:
    """Of the objects outside the namespaces, lets through only those that deploy into them."""

    def __init__(self, namespaces: tuple[str, ...]) -> None:
        self._namespaces = namespaces
        self._kept: set[tuple[str, Named]] = set()

    async def narrow(self, batches: AsyncGenerator[list[Record], None]) -> AsyncGenerator[list[Record], None]:
        async with aclosing(batches):
            async for batch in batches:
                if kept := list(self._wanted(batch)):
                    yield kept

    def _wanted(self, records: list[Record]) -> Iterator[Record]:
        for record in records:
            if isinstance(record, Listed) and record.kind in DELIVERY_KINDS:
                # Elsewhere we keep only some of the objects, so the others must not count as absent.
                covered = [each for each in self._namespaces if record.namespace in ("", each)]
                yield from (replace(record, namespace=each) for each in covered)
            elif not isinstance(record, Observation) or self._is_wanted(record.body):
                yield record

    def _is_wanted(self, body: bytes) -> bool:
        try:
            head = msgspec.json.decode(body, type=_Head)
            if head.kind not in _KINDS or head.metadata.namespace in ("", *self._namespaces):
                return True
            if not _targets(msgspec.json.decode(body, type=_Deployer)).isdisjoint(self._namespaces):
                self._kept.add((head.kind, head.metadata))
        except msgspec.DecodeError:
            return True  # the decoder reports it
        return (head.kind, head.metadata) in self._kept


def _targets(deployer: _Deployer) -> set[str]:
    spec, status = deployer.spec, deployer.status
    if not spec.destination.is_local:
        return set()
    listed = (each.namespace for each in status.resources or ())
    inventoried = (each.id.partition("_")[0] for each in status.inventory.entries or ())
    return {spec.destination.namespace, spec.target_namespace, *listed, *inventoried}
