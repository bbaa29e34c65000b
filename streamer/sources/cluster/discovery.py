"""Which of the kinds that we want the server serves, and where."""

import asyncio
from collections.abc import Collection, Iterable
from typing import NamedTuple

from msgspec import Struct

from models.errors import InputError
from models.kinds import KINDS, kind_label, kind_spelled
from streamer.sources.cluster.access.client import Client
from streamer.sources.cluster.access.failures import Failure

_BUILT_IN_GROUPS = frozenset(
    {"admissionregistration", "apiextensions", "apiregistration", "authentication", "authorization", "certificates"}
    | {"coordination", "discovery", "events", "flowcontrol.apiserver", "internal.apiserver", "networking", "node"}
    | {"rbac.authorization", "resource", "scheduling", "storage", "storagemigration"}
)


class Resource(NamedTuple):
    kind: str
    api_version: str
    plural: str
    namespaced: bool
    spellings: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        return kind_label(self.api_version, self.kind)

    @property
    def group(self) -> str:
        return self.api_version.rpartition("/")[0]

    @property
    def built_in(self) -> bool:
        """Kubernetes itself serves it. The Gateway API and volume snapshots are CRDs, though under k8s.io."""
        return "." not in self.group or self.group.removesuffix(".k8s.io") in _BUILT_IN_GROUPS

    def path(self, namespace: str = "") -> str:
        within = f"/namespaces/{namespace}" if namespace else ""
        return f"{_root(self.api_version)}{within}/{self.plural}"


class _Version(Struct, rename="camel"):
    group_version: str


class _Group(Struct, rename="camel"):
    name: str
    versions: list[_Version]
    preferred_version: _Version | None = None


class _Groups(Struct):
    groups: list[_Group]


class _Served(Struct, rename="camel"):
    name: str
    kind: str
    namespaced: bool
    verbs: list[str] | None = None
    short_names: list[str] | None = None


class _Resources(Struct):
    resources: list[_Served] | None = None


Wanted = Collection[tuple[str, str]]  # groups and plurals
KNOWN: Wanted = frozenset((kind.group, kind.plural) for kind in KINDS.values())


async def discover(client: Client, wanted: Wanted) -> dict[str, Resource]:
    """By label. Only the wanted groups are asked, so that a broken aggregated API does no harm."""
    groups = {group for group, _ in wanted}
    versions = [version for version in await _versions(client) if version.rpartition("/")[0] in groups]
    served: dict[str, Resource] = {}
    for answer in await asyncio.gather(*(_resources(client, each) for each in versions), return_exceptions=True):
        if isinstance(answer, Failure) and answer.status == 404:  # a definition went between the two requests
            continue
        if isinstance(answer, BaseException):
            raise answer
        for resource in answer:
            if (resource.group, resource.plural) in wanted:
                served.setdefault(resource.label, resource)
    return served


async def resolve(client: Client, spellings: Iterable[str]) -> Wanted:
    """Find further kinds by the names that kubectl takes: `Route`, `routes.route.openshift.io`, a short name."""
    unknown = [spelling for spelling in spellings if not kind_spelled(spelling)]
    if not unknown:
        return ()
    asked = (_resources(client, version) for version in await _versions(client))
    answers = await asyncio.gather(*asked, return_exceptions=True)
    resources = [resource for answer in answers if isinstance(answer, list) for resource in answer]
    return [_spelled(spelling, resources) for spelling in unknown]


def _spelled(spelling: str, resources: list[Resource]) -> tuple[str, str]:
    name, _, rest = spelling.lower().partition(".")
    for resource in resources:
        version = resource.api_version.rpartition("/")[2]
        if name in resource.spellings and rest in ("", resource.group, f"{version}.{resource.group}"):
            return resource.group, resource.plural
    raise InputError(f"the server has no kind {spelling!r} that can be watched; see `kubectl api-resources`")


async def _versions(client: Client) -> list[str]:
    """Each group's preferred version comes first. Not every kind is in it: OLM's are spread over three."""
    versions = ["v1"]
    for group in (await client.get("/apis", _Groups)).groups:
        versions += [each.group_version for each in (group.preferred_version, *group.versions) if each]
    return list(dict.fromkeys(versions))


async def _resources(client: Client, version: str) -> list[Resource]:
    return [
        Resource(
            each.kind, version, each.name, each.namespaced, (each.name, each.kind.lower(), *(each.short_names or ()))
        )
        for each in (await client.get(_root(version), _Resources)).resources or ()
        if "/" not in each.name and {"list", "watch"} <= set(each.verbs or ())
    ]


def _root(version: str) -> str:
    return f"/apis/{version}" if "/" in version else f"/api/{version}"
