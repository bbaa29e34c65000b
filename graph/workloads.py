"""Questions about workloads and their pods."""

import re
from datetime import datetime

from models.kinds import WORKLOAD_KINDS
from models.objects.pods import Pod
from models.objects.workloads import ReplicaSet
from models.refs import Ref
from models.world import World

# The alphabet of generated suffixes has no vowels.
_SUFFIX = re.compile(r"-[bcdfghjklmnpqrstvwxz0-9]{1,10}$")


def workload_of(world: World, ref: Ref) -> Ref | None:
    """The workload that a pod or a ReplicaSet belongs to. Where its owners were not seen, its name tells."""
    if ref.kind in WORKLOAD_KINDS:
        return ref
    entry = world.entries.get(ref)
    if entry and entry.has_body:
        for owner in entry.object.metadata.owner_references:
            if owner.kind in WORKLOAD_KINDS or (owner.kind, ref.kind) == ("ReplicaSet", "Pod"):
                return workload_of(world, Ref(owner.kind, ref.namespace, owner.name))
        return None
    stem = _SUFFIX.sub("", ref.name)
    if ref.kind == "ReplicaSet":
        return Ref("Deployment", ref.namespace, stem)
    guesses = [Ref(kind, ref.namespace, stem) for kind in sorted(WORKLOAD_KINDS - {"Deployment"})]
    guesses.append(Ref("Deployment", ref.namespace, _SUFFIX.sub("", stem)))
    return next((guess for guess in guesses if guess in world.entries), None) if ref.kind == "Pod" else None


def pods_of(world: World, workload: Ref) -> dict[Ref, Pod]:
    """The pods of a workload that are neither finished nor on their way out. A pod stands for itself."""
    owned = [workload] if workload.kind == "Pod" else world.owned_by(workload)
    refs = [pod for each in owned for pod in (world.owned_by(each) if each.kind == "ReplicaSet" else [each])]
    return {ref: pod for ref in refs if (pod := world.get(ref, Pod)) and pod.active}


def rolled_at(world: World, workload: Ref) -> datetime | None:
    """When a workload got its current template: as seen, or else as its newest ReplicaSet tells."""
    entry = world.entries.get(workload)
    if entry is None or entry.rolled:
        return entry.rolled if entry else None
    if entry.object.metadata.generation == 1:
        return entry.created
    sets = [each for ref in world.owned_by(workload) if (each := world.get(ref, ReplicaSet))]
    return max((each.metadata.creation_timestamp for each in sets if each.metadata.creation_timestamp), default=None)
