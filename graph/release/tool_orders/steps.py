"""How Helm, Argo CD and Flux sort manifests into steps, where they do it alike."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby

from msgspec.structs import replace

from graph.release.apply_order import ApplyOrder, Lane, Step
from models.delivery.marks import Turn, is_hook
from models.kinds import CRD
from models.refs import Ref
from models.release import Manifest

# The tools apply these kinds, in this order, ahead of workloads and custom resources.
_KINDS_FIRST = (
    *("PriorityClass", "Namespace", "ServiceAccount", "Secret", "ConfigMap", "StorageClass", "PersistentVolume"),
    *("PersistentVolumeClaim", CRD, "ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding", "Service"),
)
_RANKS = {kind: rank for rank, kind in enumerate(_KINDS_FIRST)}


def as_given(manifests: Sequence[Manifest]) -> ApplyOrder:
    return ApplyOrder([Step("apply order", (Lane("", tuple(manifests)),))])


def earliest(manifests: Sequence[Manifest], turn_of: Callable[[Manifest], Turn | None]) -> list[Manifest]:
    """A chart can have an object twice, as a hook and as a template. The earlier one counts, but is not deleted."""
    lasting = {each.ref for each in manifests if not is_hook(each.object.metadata)}
    found: dict[Ref, Manifest] = {}
    for each in sorted(filter(turn_of, manifests), key=lambda each: turn_of(each) or Turn()):
        kept = {key: value for key, value in each.directives.items() if not key.endswith("/hook-delete-policy")}
        found.setdefault(each.ref, replace(each, directives=kept) if each.ref in lasting else each)
    return list(found.values())


def kind_rank(manifest: Manifest) -> int:
    return _RANKS.get(manifest.ref.kind, len(_RANKS))


def is_fresh_hook(manifest: Manifest) -> bool:
    """Both tools delete a hook's last copy before they run it again, unless it has a delete policy of its own."""
    policies = manifest.delete_policies
    replaced = not policies or not policies.isdisjoint(("before-hook-creation", "BeforeHookCreation"))
    return is_hook(manifest.object.metadata) and (replaced or manifest.deleted_on_success)


def steps_by_turn(
    ordered: Sequence[Manifest], turns: Mapping[Ref, Turn], name: Callable[[Turn], str]
) -> Iterator[Step]:
    applied = sorted((each for each in ordered if each.ref in turns), key=lambda each: turns[each.ref])
    for turn, members in groupby(applied, lambda each: turns[each.ref]):
        yield Step(name(turn), (Lane("", tuple(members)),))
