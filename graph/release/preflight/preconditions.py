"""Why the cluster-version operator would not start the update."""

from collections.abc import Iterator

from graph.engine.claims import Claim, evidence
from graph.release.cvo_preconditions import unsupported_move
from graph.release.preflight.plan import Plan, Predictions, sentence
from models.objects.openshift import ClusterVersion
from models.refs import CLUSTER_VERSION
from models.report import Outcome, Severity


def failed_preconditions(plan: Plan) -> Predictions:
    if plan.store and plan.release:
        version = plan.store.get(CLUSTER_VERSION, ClusterVersion) or ClusterVersion()
        for check in (_move,):
            yield from (("update-blocked", claim) for claim in check(plan, version, plan.release.version))


def _move(plan: Plan, version: ClusterVersion, target: str) -> Iterator[Claim]:
    if move := unsupported_move(version, target):
        effect = "so the update will not start" if move.refused else "and such an update is not supported"
        yield Claim(
            subject=CLUSTER_VERSION,
            rollout=target,
            since=None,
            severity=Severity.ERROR if move.refused else Severity.WARNING,
            outcome=Outcome.WILL_NOT_HEAL,
            summary=sentence(f"{move.why}, {effect}"),
            evidence=[evidence(None, CLUSTER_VERSION, f"is at {version.status.desired.version}")],
            remedy=move.remedy,
            check=[plan.commands.run("adm", "upgrade")],
        )
