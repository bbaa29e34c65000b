"""The one place that says which other objects an object names, whatever its kind."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from models.conventions.references import named_in
from models.kinds import KINDS, kind_label
from models.kinds.catalog import Catalog
from models.kinds.core import POD_FIELDS
from models.kinds.profile import Field
from models.objects.meta import Object, Other
from models.objects.pods import Pod, PodSpec, Projection, Source, Volume
from models.objects.workloads import Workload
from models.refs import Ref, owner_namespace
from models.relations import Relation


class Reference(NamedTuple):
    """`first` must come before `then`."""

    first: Ref
    then: Ref
    relation: Relation
    inferred: bool = False


def references(ref: Ref, body: Object, catalog: Catalog) -> Iterator[Reference]:
    for each in body.metadata.owner_references:
        owner = catalog.ref(kind_label(each.api_version, each.kind), ref.namespace, each.name)
        yield Reference(owner, ref, Relation.OWNS)
    if isinstance(body, Pod):
        # A static pod names no account, and needs none.
        if body.spec.service_account_name:
            yield from (Reference(need, ref, why) for need, why in _pod_needs(body.spec, ref.namespace))
        if body.spec.node_name:
            yield Reference(Ref("Node", "", body.spec.node_name), ref, Relation.RUNS_ON)
    elif isinstance(body, Workload):
        yield from (Reference(need, ref, why) for need, why in _pod_needs(body.spec.template.spec, ref.namespace))
    declared = list(_by_profile(ref, body))
    yield from declared
    if isinstance(body, Other) and "." in ref.kind:
        if definition := catalog.definitions.get(ref.kind):
            yield Reference(definition, ref, Relation.DEFINES)
        known = {ref, *(end for each in declared for end in each[:2])}
        yield from (each for each in _by_convention(ref, body, catalog) if each.first not in known)


def named_by(ref: Ref, body: Object, relation: Relation) -> list[Ref]:
    """The objects that its profile's fields name in this way."""
    ends = (
        each.first if each.then == ref else each.then for each in _by_profile(ref, body) if each.relation is relation
    )
    return list(dict.fromkeys(ends))


def pod_needs(spec: PodSpec, namespace: str) -> dict[Ref, Relation]:
    """What a pod cannot start without, and why. Optional references and pull secrets are not among them."""
    needs: dict[Ref, Relation] = {}
    for need, relation in _pod_needs(spec, namespace):
        needs.setdefault(need, relation)
    return needs


def same_references(before: Object, after: Object) -> bool:
    """A quick check that the references are unchanged. Most changes only touch the status."""
    if before.metadata.owner_references != after.metadata.owner_references:
        return False
    if type(before) is Pod and type(after) is Pod:
        return before.spec.node_name == after.spec.node_name
    if isinstance(before, Other) and isinstance(after, Other):
        return before.kept.get("spec") == after.kept.get("spec")
    return before.metadata.generation == after.metadata.generation != 0


def _pod_needs(spec: PodSpec, namespace: str) -> Iterator[tuple[Ref, Relation]]:
    for field in POD_FIELDS:
        if name := getattr(spec, _attribute(field.path)):
            yield Ref(field.kind, owner_namespace(field.kind, namespace), name), field.relation
    for kind, source, relation in _sources(spec):
        if source and not source.optional and (name := source.name or source.secret_name or source.claim_name):
            yield Ref(kind, namespace, name), relation


def _sources(spec: PodSpec) -> Iterator[tuple[str, Source | None, Relation]]:
    volume_of, environment = Relation.VOLUME, Relation.ENVIRONMENT
    containers = spec.init_containers + spec.containers
    mounted = {mount.name for container in containers for mount in container.volume_mounts}
    for volume in spec.volumes:
        yield "PersistentVolumeClaim", volume.persistent_volume_claim, volume_of
        # The kubelet sets up only the volumes that a container mounts.
        if volume.name in mounted:
            parts: list[Volume | Projection] = [volume, *(volume.projected.sources if volume.projected else ())]
            for each in parts:
                yield "Secret", each.secret, volume_of
                yield "ConfigMap", each.config_map, volume_of
    for container in containers:
        for whole in container.env_from:
            yield "Secret", whole.secret_ref, environment
            yield "ConfigMap", whole.config_map_ref, environment
        for variable in container.env:
            if variable.value_from:
                yield "Secret", variable.value_from.secret_key_ref, environment
                yield "ConfigMap", variable.value_from.config_map_key_ref, environment


def _by_profile(ref: Ref, body: Object) -> Iterator[Reference]:
    profile = KINDS.get(ref.kind)
    for field in profile.references if profile else ():
        for value in _values(body.kept if type(body) is Other else body, field.path.split(".")):
            if named := _named(ref, field, value):
                yield (
                    Reference(ref, named, field.relation)
                    if field.comes_after
                    else Reference(named, ref, field.relation)
                )


def _values(value: Any, path: list[str]) -> Iterator[Any]:
    if isinstance(value, list | tuple):
        for each in value:
            yield from _values(each, path)
    elif value and path:
        yield from _values(_get(value, path[0]), path[1:])
    elif value:
        yield value


def _named(ref: Ref, field: Field, value: Any) -> Ref | None:
    if isinstance(value, str):
        value = {"name": value}
    kind, name = field.kind or _get(value, "kind") or ref.kind, _get(value, "name")
    return Ref(kind, owner_namespace(kind, _get(value, "namespace") or ref.namespace), name) if name else None


def _get(value: Any, key: str) -> Any:
    """A path is spelled as in the JSON, and works on a struct too."""
    return value.get(key) if isinstance(value, dict) else getattr(value, _attribute(key), None)


@cache
def _attribute(key: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", key).lower()


def _by_convention(ref: Ref, body: Other, catalog: Catalog) -> Iterator[Reference]:
    for each in named_in(body.kept.get("spec", {})):
        if each.group is not None and each.kind:
            label: str | None = kind_label(f"{each.group}/", each.kind)
        else:
            label = catalog.label_near(each.kind, ref.kind) if each.kind else ref.kind
        if label:
            named = catalog.ref(label, each.namespace or ref.namespace, each.name)
            declared = each.field == "dependsOn"
            yield Reference(named, ref, Relation.DEPENDS_ON if declared else Relation.REFERS_TO, not declared)
