"""The waits that the graph holds: its blocking edges between objects that are absent or not ready."""

from collections.abc import Iterator

from graph.cluster_state import ClusterState
from graph.dependencies import Edge
from graph.engine.claims import evidence
from graph.queries.workloads import each_pod
from graph.rules.ordering.wait_cycle.rings import Wait
from models.objects.workloads import Workload
from models.refs import Ref
from models.relations import NOT_BLOCKING, Relation
from models.state.store import ObjectStore
from models.status import NO_STATUS

# There are too many of these to search. Their workload or operator is in the cycle instead.
LEFT_OUT = frozenset({"Pod", "ReplicaSet", "Node"})
# Two resources often name each other while both are being set up, and neither waits.
_NO_WAIT = NOT_BLOCKING | {Relation.REFERS_TO, Relation.OPERAND}


def waits(state: ClusterState, ref: Ref) -> Iterator[Wait]:
    store = state.store
    if _is_absent_or_unready(store, ref):
        for edge in state.graph.into(ref):
            # A Certificate has no status until its controller has looked at it.
            unanswered = edge.relation is Relation.REQUESTS and _has_no_status(store, edge.first)
            if (
                edge.relation not in _NO_WAIT
                and not edge.until
                and (unanswered or _is_absent_or_unready(store, edge.first))
            ):
                yield _wait(store, edge)
    if "." in ref.kind and (ref in store.not_ready or _has_no_status(store, ref)) and state.graph.is_needed(ref):
        controllers = state.controllers.of(ref.kind)
        # A pod that waits for a Certificate's Secret can have the rights of its controller without being that.
        if all(has_no_pod(store, each) for each in controllers):
            yield from (_wait(store, Edge(each, ref, Relation.MANAGES, inferred=True)) for each in controllers)


def has_no_pod(store: ObjectStore, ref: Ref) -> bool:
    body = store.get(ref, Workload)
    if body is None or not body.wanted:
        return False
    return not (any(each_pod(store, ref)) if store.coverage.has("Pod") else body.ready)


def _is_absent_or_unready(store: ObjectStore, ref: Ref) -> bool:
    return ref.kind not in LEFT_OUT and (ref in store.not_ready or store.absent(ref))


def _has_no_status(store: ObjectStore, ref: Ref) -> bool:
    entry = store.present(ref)
    return entry is not None and "." in ref.kind and entry.health.reason == NO_STATUS


def _wait(store: ObjectStore, edge: Edge) -> Wait:
    entry = store.present(edge.then)
    began = entry.history.unbroken_since() if entry else None
    fact = f"{'is not ready' if entry else 'does not exist'}, and needs {edge.first} ({edge.relation})"
    since = max(filter(None, (began, edge.since)), default=None)
    return Wait(edge.first, edge.then, since, [evidence(began, edge.then, fact)], edge.inferred, relation=edge.relation)
