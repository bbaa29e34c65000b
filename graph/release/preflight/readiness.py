"""What is wrong with a cluster already, and would stall its update."""

from graph.release.preflight.drains import blocked_drains
from graph.release.preflight.plan import Plan, Predictions
from graph.release.preflight.preconditions import failed_preconditions
from graph.release.preflight.status_claims import by_condition, by_field
from models.objects.cluster import Node
from models.objects.openshift import ClusterOperator, MachineConfigPool
from models.report import Severity
from models.state.store import ObjectStore
from models.words import counted

# The kind that each check reads. Without it, the report says that the check was not run.
READS = {
    "update-blocked": "ClusterVersion",
    "operator-unhealthy": "ClusterOperator",
    "node-not-ready": "Node",
    "blocked-drain": "PodDisruptionBudget",
}


def unreadiness(plan: Plan) -> Predictions:
    if plan.store and plan.release:
        yield from (("update-blocked", each) for each in failed_preconditions(plan.store, plan.release.version))
        for check in (_unhealthy_operators, _held_pools, _unready_nodes, blocked_drains):
            yield from check(plan.store)


def _unhealthy_operators(store: ObjectStore) -> Predictions:
    for ref, operator in store.all("ClusterOperator", ClusterOperator):
        down = operator.condition("Available", "False")
        if condition := down or operator.condition("Degraded", "True"):
            summary = f"is {'unavailable' if down else 'degraded'}, and the update will wait for it to recover"
            severity = Severity.ERROR if down else Severity.WARNING
            remedy = "Restore it before the update; `rolltrace why` on the same input looks for the cause."
            yield "operator-unhealthy", by_condition(ref, condition, severity, summary, remedy)


def _held_pools(store: ObjectStore) -> Predictions:
    for ref, pool in store.all("MachineConfigPool", MachineConfigPool):
        nodes = counted(pool.status.machine_count, "node")
        if pool.spec.paused and pool.status.machine_count:
            summary = f"is paused, so its {nodes} will not be updated and the update will not finish"
            remedy = "Unpause it when its nodes may reboot, unless you mean to update them later."
            yield "update-blocked", by_field(ref, "spec.paused", "is true", Severity.WARNING, summary, remedy)
        elif degraded := pool.condition("Degraded", "True"):
            summary = f"is degraded, which can keep its {nodes} from being updated"
            remedy = "Repair the node or the MachineConfig that its message names before the update."
            yield "update-blocked", by_condition(ref, degraded, Severity.WARNING, summary, remedy)


def _unready_nodes(store: ObjectStore) -> Predictions:
    for ref, node in store.all("Node", Node):
        if down := node.down:
            summary = "is not ready, so it counts against its pool's maxUnavailable, and DaemonSets cannot roll on it"
            remedy = "Restore the node before the update. Or replace it, which loses the data on its local disks."
            yield "node-not-ready", by_condition(ref, down, Severity.WARNING, summary, remedy)
