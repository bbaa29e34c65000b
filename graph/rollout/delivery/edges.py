"""The edges that show what Helm, Argo CD or Flux is waiting for."""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice, pairwise

from graph.dependencies import Dependencies, Edge
from graph.rollout.delivery.members import waits_for_early_hook
from graph.rollout.delivery.state import Member, Revision
from models.delivery.machines import SUCCEEDED
from models.delivery.marks import Phase, is_hook
from models.kinds import WORKLOAD_KINDS
from models.objects.delivery import Kustomization
from models.references import Reference
from models.refs import Ref
from models.relations import Relation
from models.state.store import ObjectStore

_MOST_JOINED = 20  # objects of one step that get an edge to the next, as every pair would be too many


def takes_time(ref: Ref) -> bool:
    """Whether an object of this kind takes time to become ready. Other kinds are ready as soon as they exist."""
    return ref.kind in WORKLOAD_KINDS or ref.kind in ("Pod", "PersistentVolumeClaim", "APIService") or "." in ref.kind


def waits(store: ObjectStore, graph: Dependencies, revision: Revision, marked: Iterable[Ref]) -> Iterator[Reference]:
    """What the latest revision of a release waits for, and what waits for that."""
    for ref in _awaited(store, revision, marked):
        if takes_time(ref) and ref != revision.record:
            yield Reference(ref, revision.record, Relation.AWAITED_BY)
    if revision.state is not SUCCEEDED:
        yield from _held_back(store, graph, revision)


def _awaited(store: ObjectStore, revision: Revision, marked: Iterable[Ref]) -> list[Ref]:
    unfinished = list(revision.unfinished)
    if revision.tool == "argocd":
        done = revision.state is SUCCEEDED or all(each.state != "pending" for each in revision.members.values())
        return [ref for ref, each in revision.members.items() if each.is_unfinished or (done and not each.hook)]
    if waits_for_early_hook(revision):
        return unfinished
    # Helm waits for the objects that it left as they were, too.
    ordinary = [ref for ref in marked if (entry := store.present(ref)) and not is_hook(entry.object.metadata)]
    if (body := store.get(revision.record, Kustomization)) and not body.spec.wait:
        checked = {each.name for each in body.spec.health_checks}
        return [ref for ref in ordinary if ref.name in checked]
    return [*unfinished, *ordinary]


def _held_back(store: ObjectStore, graph: Dependencies, revision: Revision) -> Iterator[Reference]:
    """Objects that do not exist yet, that something needs, and that the tool applies only after what is not ready."""
    holding = list(islice(revision.unfinished.items(), _MOST_JOINED))
    if revision.tool != "argocd":
        # The chart is inside the release Secret, so we can only infer that it has what its hook needs.
        for hook, member in holding:
            if member.turn.phase is Phase.BEFORE and revision.action != "rollback":
                yield from (Reference(hook, need, Relation.EARLIER_STEP, True) for need in _unmade(store, graph, hook))
        return
    later = {ref: each for ref, each in revision.members.items() if each.state == "pending" and not store.present(ref)}
    for ref, member in holding if later else ():
        for each, waiting in later.items():
            if member.turn < waiting.turn and graph.is_needed(each):
                yield Reference(ref, each, Relation.EARLIER_STEP)
        if _waits_for_a_pod(store, graph, ref) and (user := _first_user(ref, member, later)):
            yield Reference(ref, user, Relation.EARLIER_STEP, True)
            yield Reference(user, ref, Relation.REQUIRES, True)
        for need in _unmade(store, graph, ref):
            if need not in revision.members and maker_of(revision, member, need):
                yield Reference(ref, need, Relation.EARLIER_STEP, True)


def _waits_for_a_pod(store: ObjectStore, graph: Dependencies, claim: Ref) -> bool:
    return "WaitForFirstConsumer" in store.events.about(claim) and not graph.after(claim, Relation.VOLUME)


def _first_user(claim: Ref, member: Member, later: dict[Ref, Member]) -> Ref | None:
    """A claim stays Pending until a pod uses it. We cannot read a workload that has not been applied, so we guess."""
    workloads = (ref for ref, each in later.items() if ref.kind in WORKLOAD_KINDS and member.turn < each.turn)
    return min(workloads, key=lambda ref: (ref.name not in claim.name, later[ref].turn, ref), default=None)


def maker_of(revision: Revision, member: Member, need: Ref) -> Ref | None:
    """The custom resource of a later wave that would make a Secret or a ConfigMap, going by its name."""
    for ref, each in revision.members.items() if need.kind in ("Secret", "ConfigMap") else ():
        is_namesake = ref.namespace == need.namespace and need.name in (
            ref.name,
            f"{ref.name}-tls",
            f"{ref.name}-secret",
        )
        if is_namesake and "." in ref.kind and each.state == "pending" and member.turn < each.turn:
            return ref
    return None


def _unmade(store: ObjectStore, graph: Dependencies, ref: Ref) -> list[Ref]:
    """What an object needs, that does not exist, and that no controller has been asked to make."""
    needs = [edge.first for edge in graph.into(ref) if edge.blocking and edge.until is None]
    return [
        need
        for need in dict.fromkeys(needs)
        if store.absent(need) and not graph.before(need, Relation.REQUESTS) and need.name != "default"
    ]


def order_edges(revision: Revision) -> Iterator[Edge]:
    """From each hook or wave to the next. For the whole graph only: once a step is over, it explains nothing."""
    ordered = sorted(revision.members.items(), key=lambda each: (each[1].turn, not takes_time(each[0]), each[0]))
    steps = [list(members) for _, members in groupby(ordered, lambda each: each[1].turn)]
    for earlier, later in pairwise(steps):
        slow = [ref for ref, _ in earlier if takes_time(ref)] or [ref for ref, _ in earlier]
        for then, member in later:
            for first in slow[:_MOST_JOINED]:
                yield Edge(first, then, Relation.EARLIER_STEP, False, revision.since, member.since)
