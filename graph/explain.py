"""The search from a symptom to its possible causes. Cause chains, `why` and the diagrams of a fault all use it."""

from collections import deque
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from itertools import islice
from typing import NamedTuple

from graph.cluster_state import ClusterState
from graph.dependencies import Edge
from graph.derived_edges import derived_edges
from graph.queries.messages import named_operators, named_resources
from graph.queries.workloads import workload_of
from graph.rollout import progress
from models.kinds import WORKLOAD_KINDS
from models.refs import CLUSTER_VERSION, Ref
from models.relations import Relation
from models.status import FAILED, NOT_READY

_LONGEST = 10  # objects in a path
_MOST_HEALTHY = 2  # healthy objects in a path: a ready Secret can come from a failed Certificate
_MOST_MEMBERS = 20  # of one owner or selector
_MOST_PATHS = 500
_STILL_MEANT = timedelta(minutes=10)  # a controller repeats an Event at least this often while it is stuck


class Path(NamedTuple):
    objects: tuple[Ref, ...]  # from the symptom on
    inferred: bool  # one of its steps is only known from a message or a naming convention


def explain(
    state: ClusterState, starts: Mapping[Ref, bool], since: datetime, longest: int = _LONGEST
) -> Iterator[Path]:
    """The shortest path to each object that `starts` have depended on since `since`. True marks a start as inferred."""
    todo = deque((Path((ref,), inferred), 0) for ref, inferred in starts.items())
    seen = set(starts)
    while todo:
        path, healthy = todo.popleft()
        yield path
        last = path.objects[-1]
        healthy += len(path.objects) > 1 and not in_trouble(state, last, since)
        if healthy <= _MOST_HEALTHY and len(path.objects) < longest and len(seen) < _MOST_PATHS:
            for lead, inferred in _next_objects(state, last, since):
                if lead not in seen:
                    seen.add(lead)
                    todo.append((Path((*path.objects, lead), path.inferred or inferred), healthy))


def in_trouble(state: ClusterState, ref: Ref, since: datetime) -> bool:
    """Whether the object is missing, or has been failed or progressing at any time since `since`."""
    entry = state.store.present(ref)
    return entry.history.had_trouble(since) if entry else state.store.absent(ref)


def _next_objects(state: ClusterState, ref: Ref, since: datetime) -> Iterator[tuple[Ref, bool]]:
    if ref == CLUSTER_VERSION:
        yield from ((each, False) for each in _holding_the_update(state))
        return
    if ref.kind in ("Pod", "ReplicaSet") and (workload := workload_of(state.store, ref)):
        yield workload, False
    yield from ((each, False) for each in islice(_members_in_trouble(state, ref, since), _MOST_MEMBERS))
    yield from ((edge.first, edge.inferred) for edge in state.graph.into(ref) if _blocks(state, edge, since))
    derived = sorted(derived_edges(state, ref), key=lambda edge: not in_trouble(state, edge.first, since))
    yield from ((edge.first, edge.inferred) for edge in derived[:_MOST_MEMBERS])
    for complaint in state.complaints.by(ref):
        is_current = complaint.in_status or complaint.last + _STILL_MEANT >= since
        if is_current and in_trouble(state, complaint.about, since):
            yield complaint.about, True


def _blocks(state: ClusterState, edge: Edge, since: datetime) -> bool:
    if not edge.blocking or (edge.until and edge.until < since):
        return False
    # A node that is only cordoned, or waits for its drain, still runs its pods.
    node = state.store.present(edge.first) if edge.relation is Relation.RUNS_ON else None
    return node is None or not node.has_body or node.history.had_trouble(since, (FAILED,))


def _members_in_trouble(state: ClusterState, owner: Ref, since: datetime) -> Iterator[Ref]:
    """The owned objects that are not ready. Ownership does not block, but an owner is not ready until they are."""
    store = state.store
    if owner.kind not in WORKLOAD_KINDS:
        yield from (each for each in store.owned_by(owner) if in_trouble(state, each, since))
        return
    sets = [each for each in store.owned_by(owner) if each.kind == "ReplicaSet"] if owner.kind == "Deployment" else []
    for each in (owner, *sets, *store.unseen_sets(owner)):
        yield from (member for member in store.not_ready_owned_by(each) if member.kind == "Pod")
    yield from (each for each in sets if store.entries[each].health.status is FAILED)


def _holding_the_update(state: ClusterState) -> Iterator[Ref]:
    if failing := state.version_condition("Failing", "True"):
        yield from (*named_operators(failing.message), *named_resources(failing.message))
    yield from progress.waiting_on(state)
    yield from (Ref("MachineConfigPool", "", each.name) for each in progress.pools(state) if each.updated < each.nodes)
    yield from (each.ref for each in state.store.of_kind("ClusterOperator") if each.health.status in NOT_READY)
