"""Edges that follow from selectors and RBAC. They are computed on demand, as storing them would slow every change."""

from collections.abc import Iterator

from graph.cluster_state import ClusterState
from graph.dependencies import Edge
from graph.queries.needs.services import backend_pods, backend_workloads
from graph.rollout.nodes.pools import pool_of
from models.kinds import WORKLOAD_KINDS
from models.objects.cluster import Node, PodDisruptionBudget
from models.objects.workloads import Workload
from models.refs import Ref
from models.relations import Relation


def derived_edges(state: ClusterState, ref: Ref) -> Iterator[Edge]:
    """The edges into an object: from what its selector matches, or from the workload of its controller."""
    if "." in ref.kind:
        yield from (Edge(each, ref, Relation.MANAGES, True) for each in state.controllers.of(ref.kind))
    else:
        yield from (Edge(each, ref, Relation.SELECTS) for each in _selected(state, ref))


def _selected(state: ClusterState, ref: Ref) -> list[Ref]:
    store = state.store
    if ref.kind == "Service":
        return list(backend_workloads(store, ref) or backend_pods(store, ref))
    if ref.kind == "MachineConfigPool":
        return [each for each, node in store.all("Node", Node) if pool_of(store, node) == ref]
    if (budget := store.get(ref, PodDisruptionBudget)) and (selector := budget.spec.selector):
        workloads = (each for kind in sorted(WORKLOAD_KINDS) for each in store.all(kind, Workload, ref.namespace))
        return [each for each, workload in workloads if selector.matches(workload.spec.template.metadata.labels)]
    return []
