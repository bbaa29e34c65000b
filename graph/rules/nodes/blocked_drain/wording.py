"""What holds a drain, in words, with its fix."""

from collections.abc import Sequence
from typing import NamedTuple

from graph.cluster_state import ClusterState
from graph.engine.claims import evidence
from graph.queries.nodes.evictions import Obstacle, Refusal
from graph.queries.workloads import workload_of
from models.objects.cluster import PodDisruptionBudget
from models.objects.pods import Pod
from models.refs import Ref
from models.report import Evidence
from models.words import counted, listing


class Wording(NamedTuple):
    causes: Sequence[Ref]
    pods: Sequence[Ref]
    present: str  # the end of the summary while the drain is blocked
    past: str
    facts: Sequence[Evidence]
    check: Sequence[str]
    remedy: str
    lasting: bool = False


def of_refusal(state: ClusterState, refused: Refusal, pods: list[Ref]) -> Wording:
    budgets, named = refused.budgets, listing(pods, 2)
    if refused.obstacle is Obstacle.OVERLAP:
        both = f": {listing(budgets)} {'both' if len(budgets) == 2 else 'all'}"
        present = f"{both} select {named}, and the API server evicts no pod that has more than one budget"
        facts = [evidence(None, each, f"selects {named}") for each in budgets]
        check = [state.commands.get(each, "-o", "jsonpath={.spec.selector}") for each in budgets[:3]]
        remedy = "Narrow one budget's selector, or delete the budget that is not needed, so that each pod has one."
        return Wording(budgets, pods, present, f"{both} selected {named}", facts, check, remedy, True)
    [ref] = budgets
    status = (state.store.get(ref, PodDisruptionBudget) or PodDisruptionBudget()).status
    health = f"{status.current_healthy} of {counted(status.expected_pods, 'pod')} healthy"
    owner = listing(dict.fromkeys(filter(None, (workload_of(state.store, pod) for pod in pods)))) or "the application"
    if refused.lasting:
        present = f": {ref} needs every one of its pods, so it can never allow the eviction of {named}"
        remedy = f"Relax {ref}, or add a replica to {owner} if the budget's minAvailable is a number."
    else:
        present = f": {ref} allows no eviction of {named} ({health})"
        remedy = f"Get every pod of {owner} ready."
        if status.current_healthy >= status.expected_pods:
            remedy = f"Read the log of the operator that owns {ref}: it has to move the pod, or relax the budget."
        elif not any((pod := state.store.get(each, Pod)) and pod.ready for each in pods):
            remedy += f" Or set unhealthyPodEvictionPolicy: AlwaysAllow on {ref}, which lets unready pods go."
    facts = [evidence(None, ref, f"allows no disruption: {health}, {status.desired_healthy} needed")]
    past = f": {ref} allowed no eviction of {named}"
    return Wording(budgets, pods, present, past, facts, [state.commands.get(ref)], remedy, refused.lasting)


def of_terminating(state: ClusterState, pods: list[Ref]) -> Wording:
    first = state.store.entries[pods[0]].object.metadata
    held = f", held by the finalizer {listing(first.finalizers, 2)}" if first.finalizers else ""
    remedy = (
        "Get the controller of that finalizer running. Removing the finalizer skips its clean-up."
        if first.finalizers
        else "Read the kubelet's journal on the node. A forced delete can leave the container running on its data."
    )
    facts = [evidence(first.deletion_timestamp, pods[0], f"should have been gone{held}")]
    present, past = (f": {pods[0]} {verb} stuck in Terminating{held}" for verb in ("is", "was"))
    return Wording(pods[:1], pods, present, past, facts, [state.commands.describe(pods[0])], remedy)


def of_unknown_pods(state: ClusterState) -> Wording:
    words = "; the evidence does not show by which pods"
    controller = ("logs", "deployment/machine-config-controller", "-c", "machine-config-controller", "--tail=50")
    check = [
        state.commands.run("get", "poddisruptionbudgets", "--all-namespaces"),
        state.commands.run(*controller, namespace="openshift-machine-config-operator"),
    ]
    remedy = "Find the budget that allows no disruption, or the pod that does not terminate."
    return Wording((), (), words, words, (), check, remedy)
