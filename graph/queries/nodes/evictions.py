"""Which pods a drain has to evict from a node, and what the eviction API answers for each."""

from collections.abc import Iterator
from datetime import datetime
from enum import Enum, auto
from typing import NamedTuple

from graph.dependencies import Dependencies
from models.objects.cluster import Node, PodDisruptionBudget
from models.objects.meta import Object
from models.objects.pods import Pod
from models.refs import Ref
from models.relations import Relation
from models.state.store import ObjectStore


class Obstacle(Enum):
    OVERLAP = auto()  # the API refuses any pod that two budgets select
    TOO_STRICT = auto()  # the budget needs every one of its pods
    SPENT = auto()  # it allows no disruption until more pods are healthy


class Refusal(NamedTuple):
    obstacle: Obstacle
    budgets: tuple[Ref, ...]

    @property
    def lasting(self) -> bool:
        """Whether waiting will not help."""
        return self.obstacle is not Obstacle.SPENT


def refusal(pod: Pod, selecting: dict[Ref, PodDisruptionBudget]) -> Refusal | None:
    """Why the API server would not evict this pod now, given the budgets that select it."""
    if not pod.active or pod.status.phase == "Pending":
        return None
    if len(selecting) > 1:
        return Refusal(Obstacle.OVERLAP, tuple(sorted(selecting)))
    found = (obstacle(budget, pod.ready) for budget in selecting.values())
    return next((Refusal(each, tuple(selecting)) for each in found if each), None)


def obstacle(budget: PodDisruptionBudget, ready: bool) -> Obstacle | None:
    """Why this budget refuses to evict a running pod, if it does. No other budget selects the pod."""
    status = budget.status
    always = budget.spec.unhealthy_pod_eviction_policy == "AlwaysAllow"
    if not ready and (always or 0 < status.desired_healthy <= status.current_healthy):
        return None
    if status.disruptions_allowed > 0 and not 0 < status.observed_generation < budget.metadata.generation:
        return None
    # An operator that owns a budget may move the pod itself, as for a database's primary.
    needs_all = 0 < status.expected_pods <= status.desired_healthy
    return Obstacle.TOO_STRICT if needs_all and not budget.metadata.owner_references else Obstacle.SPENT


def drain_requested(node: Node) -> bool:
    """The machine-config daemon has asked for a drain, and not got it yet."""
    notes = node.metadata.annotations
    return notes.desired_drain.startswith("drain-") and notes.desired_drain != notes.applied_drain


def is_drained_away(pod: Object) -> bool:
    """Whether a drain evicts this pod. Static pods and DaemonSet pods stay."""
    return not any(owner.kind in ("DaemonSet", "Node") for owner in pod.metadata.owner_references)


def pods_on(store: ObjectStore, graph: Dependencies, node: Ref) -> Iterator[tuple[Ref, Pod]]:
    return ((ref, pod) for ref in graph.after(node, Relation.RUNS_ON) if (pod := store.get(ref, Pod)))


def pods_to_drain(store: ObjectStore, graph: Dependencies, node: Ref) -> dict[Ref, Pod]:
    """Those still to be evicted, and those that are terminating."""
    running = (
        (ref, pod) for ref, pod in pods_on(store, graph, node) if pod.status.phase not in ("Succeeded", "Failed")
    )
    return {ref: pod for ref, pod in running if is_drained_away(pod)}


def emptied_at(store: ObjectStore, graph: Dependencies, node: Ref) -> datetime | None:
    """When the last pod that a drain must evict was seen to leave, if none is left."""
    if pods_to_drain(store, graph, node):
        return None
    left = ((edge.until, store.entries.get(edge.then)) for edge in graph.out_of(node))
    return max((at for at, entry in left if at and entry and is_drained_away(entry.object)), default=None)
