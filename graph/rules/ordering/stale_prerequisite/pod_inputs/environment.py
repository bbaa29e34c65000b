"""The variables that a container takes from a Secret or a ConfigMap as it starts."""

from collections.abc import Iterator
from datetime import timedelta

from graph.cluster_state import ClusterState
from graph.engine.claims import evidence
from graph.rules.ordering.stale_prerequisite.pod_inputs import PodGroup, StaleInput, created_before
from models.objects.pods import Pod
from models.objects.times import ROUNDING
from models.refs import Ref
from models.relations import Relation
from models.report import Severity

_FOLLOWS = timedelta(minutes=5)  # a pod that turns unready this soon after the write may have done so because of it
_BLIP = timedelta(minutes=2)


def from_environment(state: ClusterState, group: PodGroup) -> Iterator[StaleInput]:
    return (stale for ref, pod in group.pods.items() for stale in _variables(state, ref, pod))


def _variables(state: ClusterState, ref: Ref, pod: Pod) -> Iterator[StaleInput]:
    """Old variables are ordinary. They count only if the pod turns unready after the write, and does not restart."""
    runs = [each.state.running for each in pod.status.container_statuses if not each.ready]
    starts = [run.started_at for run in runs if run and run.started_at]
    entry = state.store.entries[ref]
    if not starts or len(starts) < len(runs) or not entry.health_changed:
        return
    unready = entry.health_since
    for source in state.graph.before(ref, Relation.ENVIRONMENT):
        written = state.store.present(source)
        for write in written.history.writes[-1:] if written else ():
            if write.witnessed and max(starts) + ROUNDING < write.at <= unready <= write.at + _FOLLOWS:
                facts = [
                    evidence(max(starts), ref, f"started, with variables from {source}"),
                    evidence(write.at, source, f"written by {write.actor}" if write.actor else "written"),
                    evidence(unready, ref, "turned unready, and has not restarted"),
                ]
                yield StaleInput(
                    ref,
                    source,
                    "variables",
                    created_before(entry.created or max(starts), source, "was written", write.at),
                    "has been unready since just after",
                    Severity.WARNING,
                    facts,
                    since=unready,
                    changed=write.at,
                    counts_from=unready + _BLIP,
                    fields=("metadata.managedFields[*].time", "status.containerStatuses[*].state"),
                )
