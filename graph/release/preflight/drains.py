"""The PodDisruptionBudgets that would block a drain, if the update began now."""

from graph.engine.claims import Claim
from graph.queries.nodes.budgets import Budgets
from graph.queries.nodes.evictions import Obstacle, Refusal, is_drained_away, obstacle, refusal
from graph.release.preflight.plan import Predictions, sentence
from graph.release.preflight.status_claims import OC
from models.objects.cluster import PodDisruptionBudget
from models.objects.pods import Pod
from models.refs import Ref
from models.report import Evidence, Outcome, Severity
from models.state.store import ObjectStore
from models.words import listing

_CONSEQUENCE = "so a node that runs them cannot be drained"


def blocked_drains(store: ObjectStore) -> Predictions:
    if len(store.of_kind("Node")) == 1 and store.coverage.complete("Node", ""):
        return  # a single node is rebooted without a drain
    budgets, unseen = Budgets(store), dict(store.all("PodDisruptionBudget", PodDisruptionBudget))
    held: dict[Refusal, list[Ref]] = {}
    for ref, pod in store.all("Pod", Pod):
        selecting = budgets.selecting(ref.namespace, pod.metadata.labels)
        for each in selecting:
            unseen.pop(each, None)
        if is_drained_away(pod) and (refused := refusal(pod, selecting)):
            held.setdefault(refused, []).append(ref)
    for ref, budget in unseen.items():  # without its pods, its status tells whether one is ready
        if budget.status.expected_pods and (found := obstacle(budget, ready=budget.status.current_healthy > 0)):
            held[Refusal(found, (ref,))] = []
    for refused, pods in held.items():
        yield "blocked-drain", _claim(store, refused, pods)


def _claim(store: ObjectStore, refused: Refusal, pods: list[Ref]) -> Claim:
    ref, *others = refused.budgets
    status = (store.get(ref, PodDisruptionBudget) or PodDisruptionBudget()).status
    fact = f"{status.current_healthy} of {status.expected_pods} pods are healthy; {status.desired_healthy} must be"
    flags: tuple[str, ...] = ()
    if refused.obstacle is Obstacle.OVERLAP:
        fact, flags = f"selects {listing(pods, 2)}", ("-o", "jsonpath={.spec.selector}")
        summary = f"{listing(refused.budgets)} select the same pods, which the API server does not evict"
        remedy = "Narrow one budget's selector, or delete the budget that is not needed, so that each pod has one."
    elif refused.obstacle is Obstacle.TOO_STRICT:
        summary = f"{ref} allows no disruption even with every pod healthy"
        remedy = "Loosen the budget, or add a replica if its minAvailable is a number."
    elif status.current_healthy >= status.expected_pods:
        summary = f"{ref} allows no disruption until the operator that owns it moves its pods"
        remedy = "Check that this operator runs, and that it acts when a node is cordoned."
    else:
        summary = f"{ref} allows no disruption while some of its pods are unhealthy"
        remedy = "Restore its pods before the update."
    return Claim(
        since=None,
        rollout=refused,
        severity=Severity.WARNING,
        outcome=Outcome.WILL_NOT_HEAL if refused.lasting else Outcome.WAITING,
        subject=ref,
        also=others,
        summary=sentence(f"{summary}, {_CONSEQUENCE}"),
        evidence=tuple(Evidence(None, str(each), fact) for each in refused.budgets),
        remedy=remedy,
        check=tuple(OC.get(each, *flags) for each in refused.budgets[:3]),
    )
