"""Why the cluster-version operator would not start the update."""

from collections.abc import Iterator

from graph.engine.claims import Claim
from graph.release.cvo_preconditions import is_patch, overrides_hold, unsupported_move
from graph.release.preflight.status_claims import by_condition, by_field
from models.objects.openshift import ClusterOperator, ClusterVersion
from models.refs import CLUSTER_VERSION
from models.report import Severity
from models.state.store import ObjectStore
from models.words import counted, excerpt


def failed_preconditions(store: ObjectStore, target: str) -> Iterator[Claim]:
    version = store.get(CLUSTER_VERSION, ClusterVersion) or ClusterVersion()
    if move := unsupported_move(version, target):
        verdict = "will refuse the update" if move.refused else "does not support the update"
        severity = Severity.ERROR if move.refused else Severity.WARNING
        fact, summary = f"is {version.status.desired.version}", f"{verdict}: {move.why}"
        yield by_field(CLUSTER_VERSION, "status.desired.version", fact, severity, summary, move.remedy)
    if overridden := [each for each in version.spec.overrides if each.unmanaged]:
        hold = overrides_hold(version, target)
        fact = f"leaves {counted(len(overridden), 'object')} unmanaged, such as {overridden[0].name}"
        effect = "so the update will not start" if hold else "so the update will skip the objects that they name"
        remedy = "Remove spec.overrides before the update. The release then overwrites your changes to those objects."
        severity = Severity.ERROR if hold else Severity.INFO
        yield by_field(CLUSTER_VERSION, "spec.overrides", fact, severity, f"has overrides, {effect}", remedy)
    yield from _not_upgradeable(store, version, is_patch(version, target))


def _not_upgradeable(store: ObjectStore, version: ClusterVersion, patch: bool | None) -> Iterator[Claim]:
    blockers = {
        ref: condition
        for ref, operator in store.all("ClusterOperator", ClusterOperator)
        if (condition := operator.condition("Upgradeable", "False"))
    }
    # ClusterVersion repeats its operators' conditions, and adds reasons of its own, such as a missing acknowledgement.
    if own := version.condition("Upgradeable", "False"):
        unacknowledged = version.condition("UpgradeableAdminAckRequired", "False")
        if unacknowledged or not (blockers or any(each.unmanaged for each in version.spec.overrides)):
            blockers[CLUSTER_VERSION] = unacknowledged or own
    effect = "which does not stop a patch update" if patch else "so an update to another minor version will not start"
    severity = Severity.INFO if patch else Severity.WARNING if patch is None else Severity.ERROR
    remedy = "Do what its message asks. Forcing the update skips the check, not the harm that it guards against."
    for ref, condition in blockers.items():
        reason = f" ({excerpt(condition.reason, 80)})" if condition.reason else ""
        yield by_condition(ref, condition, severity, f"is Upgradeable=False{reason}, {effect}", remedy)
