"""What is wrong with a cluster already, and would stop or stall its update."""

import re
from collections.abc import Iterator

from graph.engine.commands import Commands
from graph.release.preflight.drains import blocked_drains
from graph.release.preflight.plan import Plan
from graph.release.preflight.prediction import Prediction
from models.objects.cluster import Node
from models.objects.meta import Condition
from models.objects.openshift import ClusterOperator, ClusterVersion, MachineConfigPool
from models.refs import CLUSTER_VERSION, Ref
from models.report import Evidence, Outcome, Severity
from models.state.store import ObjectStore
from models.words import counted, excerpt

_MINOR = re.compile(r"\d+\.\d+")

# The kind that each check reads. Without it, the report says that the check was not run.
READS = {
    "update-blocked": "ClusterVersion",
    "operator-unhealthy": "ClusterOperator",
    "node-not-ready": "Node",
    "blocked-drain": "PodDisruptionBudget",
}


def unreadiness(plan: Plan) -> Iterator[Prediction]:
    if plan.store is None or plan.release is None:
        return
    yield from _not_upgradeable(plan.store, plan.release.version)
    yield from _unhealthy_operators(plan.store)
    yield from _held_pools(plan.store)
    yield from _unready_nodes(plan.store)
    yield from blocked_drains(plan.store)


def _said(ref: Ref, condition: Condition) -> Evidence:
    words = excerpt(condition.message or condition.reason)
    fact = f"{condition.type}={condition.status}" + (f": {words}" if words else "")
    return Evidence(condition.last_transition_time, str(ref), fact)


def _standing(
    rule: str, severity: Severity, outcome: Outcome, ref: Ref, evidence: Evidence, summary: str, remedy: str
) -> Prediction:
    return Prediction(
        rule=rule,
        severity=severity,
        outcome=outcome,
        subject=ref,
        since=evidence.at,
        summary=f"{ref} {summary}",
        evidence=(evidence,),
        remedy=remedy,
        check=(Commands("oc").get(ref),),
    )


def _not_upgradeable(store: ObjectStore, target: str) -> Iterator[Prediction]:
    """Upgradeable=False stops only a move to another minor version, and overrides stop any."""
    version = store.get(CLUSTER_VERSION, ClusterVersion)
    minors = {
        found[0] if (found := _MINOR.match(each)) else None
        for each in (version.status.desired.version if version else "", target)
    }
    patch = len(minors) == 1 and None not in minors
    overridden = [each for each in version.spec.overrides if each.unmanaged] if version else []
    if overridden:
        fact = f"spec.overrides leaves {counted(len(overridden), 'object')} unmanaged, such as {overridden[0].name}"
        evidence = Evidence(None, str(CLUSTER_VERSION), fact)
        summary, remedy = "has overrides, so no update will start", "Remove spec.overrides before the update."
        yield _standing(
            "update-blocked", Severity.ERROR, Outcome.WILL_NOT_HEAL, CLUSTER_VERSION, evidence, summary, remedy
        )
    blockers = {
        ref: condition
        for ref, operator in store.all("ClusterOperator", ClusterOperator)
        if (condition := operator.condition("Upgradeable", "False"))
    }
    # ClusterVersion repeats its operators' conditions, and adds reasons of its own, such as a missing acknowledgement.
    if version and not overridden and (own := version.condition("Upgradeable", "False")):
        unacknowledged = version.condition("UpgradeableAdminAckRequired", "False")
        if unacknowledged or not blockers:
            blockers[CLUSTER_VERSION] = unacknowledged or own
    for ref, condition in blockers.items():
        effect = (
            "which does not stop a patch update" if patch else "so an update to another minor version will not start"
        )
        summary = f"is Upgradeable=False{f' ({excerpt(condition.reason, 80)})' if condition.reason else ''}, {effect}"
        severity = Severity.INFO if patch else Severity.WARNING if None in minors else Severity.ERROR
        remedy = "Do what its message asks. Forcing the update skips the check, not the harm that it guards against."
        yield _standing("update-blocked", severity, Outcome.WAITING, ref, _said(ref, condition), summary, remedy)


def _unhealthy_operators(store: ObjectStore) -> Iterator[Prediction]:
    for ref, operator in store.all("ClusterOperator", ClusterOperator):
        down = operator.condition("Available", "False")
        if condition := down or operator.condition("Degraded", "True"):
            summary = f"is {'unavailable' if down else 'degraded'}, and the update will wait for it to recover"
            severity = Severity.ERROR if down else Severity.WARNING
            remedy = "Restore it before the update; `rolltrace why` on the same input looks for the cause."
            yield _standing(
                "operator-unhealthy", severity, Outcome.WAITING, ref, _said(ref, condition), summary, remedy
            )


def _held_pools(store: ObjectStore) -> Iterator[Prediction]:
    for ref, pool in store.all("MachineConfigPool", MachineConfigPool):
        nodes = counted(pool.status.machine_count, "node")
        if pool.spec.paused and pool.status.machine_count:
            evidence = Evidence(None, str(ref), "spec.paused is true")
            summary = f"is paused, so its {nodes} will not be updated and the update will not finish"
            remedy = "Unpause it, unless you mean to update its nodes later."
            yield _standing("update-blocked", Severity.WARNING, Outcome.WILL_NOT_HEAL, ref, evidence, summary, remedy)
        elif degraded := pool.condition("Degraded", "True"):
            summary = f"is degraded, which can keep its {nodes} from being updated"
            remedy = "Repair the node or the MachineConfig that its message names before the update."
            evidence = _said(ref, degraded)
            yield _standing("update-blocked", Severity.WARNING, Outcome.WAITING, ref, evidence, summary, remedy)


def _unready_nodes(store: ObjectStore) -> Iterator[Prediction]:
    for ref, node in store.all("Node", Node):
        if (ready := node.condition("Ready")) and ready.status != "True":
            summary = "is not ready, so it counts against its pool's maxUnavailable, and DaemonSets cannot roll on it"
            remedy = "Restore or remove the node before the update."
            yield _standing(
                "node-not-ready", Severity.WARNING, Outcome.WAITING, ref, _said(ref, ready), summary, remedy
            )
