"""Questions about workloads and their pods."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from operator import attrgetter
from typing import NamedTuple

from models.kinds import WORKLOAD_KINDS
from models.objects.meta import Object
from models.objects.pods import Pod
from models.objects.workloads import ReplicaSet, Workload
from models.refs import Ref
from models.state.store import ObjectStore
from models.words import counted

# The alphabet of generated suffixes has no vowels.
_SUFFIX = re.compile(r"-[bcdfghjklmnpqrstvwxz0-9]{1,10}$")
# Field managers that a person drives. A web console writes under the browser's name.
_EDITORS = ("kubectl-edit", "kubectl-patch", "kubectl-set", "kubectl-replace", "oc", "k9s", "Mozilla")
_ITS_DOING = timedelta(seconds=30)


def workload_of(store: ObjectStore, ref: Ref) -> Ref | None:
    """The workload that a pod or a ReplicaSet belongs to. Without owner references, it is guessed from the name."""
    if ref.kind in WORKLOAD_KINDS:
        return ref
    entry = store.entries.get(ref)
    if entry and entry.has_body:
        for owner in entry.object.metadata.owner_references:
            if owner.kind in WORKLOAD_KINDS or (owner.kind, ref.kind) == ("ReplicaSet", "Pod"):
                return workload_of(store, Ref(owner.kind, ref.namespace, owner.name))
        return None
    stem = _SUFFIX.sub("", ref.name)
    if ref.kind == "ReplicaSet":
        return Ref("Deployment", ref.namespace, stem)
    guesses = [Ref(kind, ref.namespace, stem) for kind in sorted(WORKLOAD_KINDS - {"Deployment"})]
    guesses.append(Ref("Deployment", ref.namespace, _SUFFIX.sub("", stem)))
    return next((guess for guess in guesses if guess in store.entries), None) if ref.kind == "Pod" else None


def workload_or_self(store: ObjectStore, ref: Ref) -> Ref:
    """The workload of a pod or a ReplicaSet. Any other object, or a pod without a workload, is returned as it is."""
    return (ref.kind in ("Pod", "ReplicaSet") and workload_of(store, ref)) or ref


def each_pod(store: ObjectStore, workload: Ref, unready: bool = False) -> Iterator[tuple[Ref, Pod]]:
    """A workload's pods that are neither finished nor terminating. Given a pod, it yields that pod."""
    sets = [*store.owned_by(workload), *store.unseen_sets(workload)] if workload.kind == "Deployment" else []
    owned = store.not_ready_owned_by if unready else store.owned_by
    refs = iter([workload]) if workload.kind == "Pod" else (ref for each in (workload, *sets) for ref in owned(each))
    return ((ref, pod) for ref in refs if (pod := store.get(ref, Pod)) and pod.active)


def pods_of(store: ObjectStore, workload: Ref) -> dict[Ref, Pod]:
    return dict(each_pod(store, workload))


def images(workload: Workload) -> frozenset[str]:
    spec = workload.spec.template.spec
    return frozenset(container.image for container in spec.init_containers + spec.containers)


def rolled_at(store: ObjectStore, workload: Ref) -> datetime | None:
    """When a workload got its current template: as seen, or else as its newest ReplicaSet tells."""
    entry = store.entries.get(workload)
    if entry is None or entry.rolled:
        return entry.rolled if entry else None
    if entry.object.metadata.generation == 1:
        return entry.created
    sets = [each for ref in store.owned_by(workload) if (each := store.get(ref, ReplicaSet))]
    return max((each.metadata.creation_timestamp for each in sets if each.metadata.creation_timestamp), default=None)


def is_editor(manager: str) -> bool:
    return manager in _EDITORS


def spec_writers(workload: Object) -> list[tuple[datetime, str]]:
    """When each field manager last wrote a workload, leaving out its own controller."""
    return [
        (each.time, each.manager)
        for each in workload.metadata.managed_fields
        if each.time and each.manager != "kube-controller-manager" and each.subresource != "status"
    ]


def edited_by_hand(workload: Object, trouble_began: datetime | None = None) -> str:
    """The interactive tool, such as kubectl-edit, that wrote a workload last or just as the fault began.

    Empty if there is none, or if the workload is only ever managed with kubectl.
    """
    writes = sorted((at, is_editor(manager), manager) for at, manager in spec_writers(workload))
    if all(by_hand or manager.startswith("kubectl") for _, by_hand, manager in writes):
        return ""
    near = [each for each in writes if trouble_began and abs(each[0] - trouble_began) <= _ITS_DOING]
    return next((manager for _, by_hand, manager in (writes[-1], *near) if by_hand), "")


class Crash(NamedTuple):
    container: str
    at: datetime | None
    restarts: int
    reason: str
    words: str


def crashes(pod: Pod) -> Crash | None:
    """The latest failed run of the container that has restarted most."""
    for container in sorted(pod.containers, key=attrgetter("restart_count"), reverse=True):
        run = container.last_run
        if run and run.exit_code:
            words = f"container {container.name} exited with code {run.exit_code}"
            words += f" ({run.reason})" if run.reason not in ("", "Error") else ""
            words += f", after {counted(container.restart_count, 'restart')}" if container.restart_count else ""
            return Crash(container.name, run.finished_at, container.restart_count, run.reason, words)
    return None
