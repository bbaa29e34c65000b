"""Which pods a drain has to evict from a node, and which budgets forbid that."""

from graph.cluster_state import ClusterState
from models.objects.cluster import Node, PodDisruptionBudget
from models.objects.pods import Pod
from models.refs import Ref
from models.state.store import ObjectStore


def drain_requested(node: Node) -> bool:
    """The machine-config daemon has asked for a drain, and not got it yet."""
    notes = node.metadata.annotations
    return notes.desired_drain.startswith("drain-") and notes.desired_drain != notes.applied_drain


def pods_to_evict(state: ClusterState, node: Ref) -> dict[Ref, Pod]:
    """A drain leaves static pods, and those of DaemonSets."""
    return {
        ref: pod
        for ref in state.graph.dependents(node)
        if (pod := state.store.get(ref, Pod)) and pod.active
        if not any(owner.kind in ("DaemonSet", "Node") for owner in pod.metadata.owner_references)
    }


def forbidding_budget(store: ObjectStore, ref: Ref, pod: Pod) -> Ref | None:
    if pod.status.phase == "Pending":
        return None
    for budget_ref, budget in store.all("PodDisruptionBudget", PodDisruptionBudget, ref.namespace):
        status, selector = budget.status, budget.spec.selector
        # A pod that is not ready may go for as long as the others meet the budget.
        spare = status.disruptions_allowed > 0 or (not pod.ready and status.current_healthy >= status.desired_healthy)
        if selector and selector.matches(pod.metadata.labels) and not spare:
            return budget_ref
    return None


def never_allows(budget: PodDisruptionBudget) -> bool:
    """It would allow no eviction even with every pod healthy, and no operator owns it that may move the pod itself."""
    return not budget.metadata.owner_references and 0 < budget.status.expected_pods <= budget.status.desired_healthy
