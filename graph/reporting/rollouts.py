"""What the rollouts of Helm, Argo CD and Flux add to a report."""

from collections.abc import Sequence

from msgspec.structs import replace

from graph.cluster_state import ClusterState
from graph.rollout.delivery.critical_path import rollout_path
from graph.rollout.delivery.summary import rollouts_summary
from models.report import Operator, Report


def without_hooks(state: ClusterState, operators: Sequence[Operator]) -> list[Operator]:
    """Remove hook Jobs from the workloads. They are shown as rollout steps, and an old one would look stuck forever."""
    hooks = set(map(str, state.rollouts.hooks()))
    return [each for each in operators if each.object not in hooks]


def with_rollouts(state: ClusterState, report: Report) -> Report:
    if not state.rollouts.releases:
        return report
    rollouts, cluster = rollouts_summary(state.rollouts, report.findings), report.cluster
    if cluster.is_install_or_update:
        return replace(report, rollouts=rollouts)
    if cluster.state in ("complete", "unknown") and any(each.until is None for each in rollouts):
        cluster = replace(cluster, state="progressing")
    return replace(
        report, rollouts=rollouts, cluster=cluster, critical_path=report.critical_path or rollout_path(state)
    )
