"""Which kinds to follow, and where the server serves them."""

import asyncio
from collections.abc import Collection, Iterable
from contextlib import suppress

import msgspec
from msgspec import Raw, Struct, field

from models.errors import InputError
from models.kinds import KINDS, kind_spelled
from streamer.sources.cluster.access.client import Client
from streamer.sources.cluster.access.failures import Failure
from streamer.sources.cluster.resources import Resource, by_priority, is_searched, root

_REQUESTS_AT_ONCE = 8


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


class _Schema(Struct):
    properties: dict[str, Raw] = {}


class _Validation(Struct):
    root: _Schema = field(default_factory=_Schema, name="openAPIV3Schema")


class _DefinedVersion(Struct):
    schema: _Validation = field(default_factory=_Validation)


class _Names(Struct):
    plural: str


class _DefinitionSpec(Struct):
    group: str
    names: _Names
    versions: list[_DefinedVersion] = []


class _Definition(Struct):
    spec: _DefinitionSpec


class Discovery:
    """Caches each API version's answer, so that a new CRD costs two requests and not hundreds."""

    def __init__(self, client: Client, custom_kinds: bool) -> None:
        self._client = client
        self._custom_kinds = custom_kinds
        self._wanted = {f"{kind.plural}.{kind.group}" for kind in KINDS.values()}
        self._answers: dict[str, list[Resource]] = {}  # by API version; a group's preferred version comes first
        self._groups: dict[str, str] = {}  # of each API version
        self._names: set[str] = set()
        self._status_in_schema: set[str] = set()
        self._turns = asyncio.Semaphore(_REQUESTS_AT_ONCE)
        self._notices: dict[str, bool] = {}  # whether each has been given

    async def add(self, spellings: Iterable[str]) -> None:
        """Follow further kinds, named as kubectl takes them: `Route`, `routes.route.openshift.io`, a short name."""
        if unknown := [spelling for spelling in spellings if not kind_spelled(spelling)]:
            answers = await asyncio.gather(*map(self._ask, await self._versions()))
            resources = [resource for answer in answers if isinstance(answer, list) for resource in answer]
            self._wanted.update(_spelled(spelling, resources).name for spelling in unknown)

    async def refresh(self, groups: Collection[str] | None = None) -> None:
        """Ask about these groups (None: all), and about the versions that are new or have not answered yet."""
        needed = {name.partition(".")[2] for name in self._wanted}
        self._groups = versions = {version: version.rpartition("/")[0] for version in await self._versions()}
        asked = [
            version
            for version, group in versions.items()
            if (group in needed or (self._custom_kinds and is_searched(group)))
            and (groups is None or group in groups or version not in self._answers)
        ]
        for version, answer in zip(asked, await asyncio.gather(*map(self._ask, asked)), strict=True):
            if not isinstance(answer, Failure):
                self._answers[version] = answer
            elif answer.status == 404:  # a CRD was deleted between the two requests
                self._answers.pop(version, None)
            elif versions[version] in needed:
                raise answer
            elif not self._names:  # a broken aggregated API does no harm; later, an outage would fail them all
                self._notices.setdefault(f"The kinds of {version} could not be discovered at first: {answer}.", False)
        self._answers = {version: self._answers[version] for version in versions if version in self._answers}
        self._names = {each.name for answer in self._answers.values() for each in answer}

    def note_definition(self, body: bytes) -> tuple[str, bool]:
        """Note whether a CRD's schema has a status, which discovery shows only if it is a subresource.

        Returns the CRD's group, and whether this is new information.
        """
        with suppress(msgspec.DecodeError):
            spec = msgspec.json.decode(body, type=_Definition).spec
            name = f"{spec.names.plural}.{spec.group}"
            if any("status" in each.schema.root.properties for each in spec.versions):
                self._status_in_schema.add(name)
            return spec.group, name not in self._names
        return "", False

    def served(self, followed: Collection[str] = ()) -> dict[str, Resource]:
        """The kinds to follow, by label. The cap never pushes out one that is followed already."""
        resources: dict[str, Resource] = {}
        for answer in self._answers.values():
            for each in answer:
                resources.setdefault(each.name, each)
        chosen = [each for name, each in resources.items() if name in self._wanted]
        if self._custom_kinds:
            others = (each for name, each in resources.items() if name not in self._wanted)
            found = by_priority((each for each in others if self._has_status(each)), followed)
            most = self._client.limits.custom_kinds
            chosen += [each._replace(optional=True) for each in found[:most]]
            for vendor in sorted({each.vendor for each in found[most:]}):
                text = f"Some kinds of {vendor} are not watched, as the limit is {most} custom kinds; --kind adds one."
                self._notices.setdefault(text, False)
        return {each.label: each for each in chosen}

    def is_gone(self, label: str) -> bool:
        """Whether the server is known not to serve this kind. False if its group has not answered."""
        group = KINDS[label].group if label in KINDS else label.partition(".")[2]
        answers = [self._answers.get(version) for version, each in self._groups.items() if each == group]
        return all(answer is not None and all(each.label != label for each in answer) for answer in answers)

    def new_notices(self) -> list[str]:
        texts = [text for text, given in self._notices.items() if not given]
        self._notices.update(dict.fromkeys(texts, True))
        return texts

    def _has_status(self, resource: Resource) -> bool:
        return resource.has_status or resource.name in self._status_in_schema

    async def _versions(self) -> list[str]:
        """Each group's preferred version comes first. Not every kind is in it: OLM's are spread over three."""
        versions = ["v1"]
        for group in (await self._client.get("/apis", _Groups)).groups:
            versions += [each.group_version for each in (group.preferred_version, *group.versions) if each]
        return list(dict.fromkeys(versions))

    async def _ask(self, version: str) -> list[Resource] | Failure:
        try:
            async with self._turns:
                served = (await self._client.get(root(version), _Resources)).resources or ()
        except Failure as failure:
            return failure
        names = {each.name for each in served}
        return [
            Resource(
                each.kind,
                version,
                each.name,
                each.namespaced,
                (each.name, each.kind.lower(), *(each.short_names or ())),
                f"{each.name}/status" in names,
            )
            for each in served
            if "/" not in each.name and {"list", "watch"} <= set(each.verbs or ())
        ]


def _spelled(spelling: str, resources: list[Resource]) -> Resource:
    name, _, rest = spelling.lower().partition(".")
    for resource in resources:
        version = resource.api_version.rpartition("/")[2]
        if name in resource.spellings and rest in ("", resource.group, f"{version}.{resource.group}"):
            return resource
    raise InputError(f"the server has no kind {spelling!r} that can be watched; see `kubectl api-resources`")
