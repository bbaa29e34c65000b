"""Where the cluster's install or update stands."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from graph.cluster_state import ClusterState
from graph.queries.messages import named_operators
from graph.rollout.operators.state import ACTIVE
from models.machines import Health, Phase
from models.objects.openshift import ClusterVersion, MachineConfigPool
from models.refs import CLUSTER_VERSION, Ref
from models.report import Cluster, Finding, Operator, Outcome, Pool, Severity
from models.words import in_full


def waiting_on(state: ClusterState) -> list[Ref]:
    """The ClusterOperators whose turn it is and that are not at the target, or are there but hold the update."""
    if not state.update.under_way:
        return []
    said = (state.version_condition(type) for type in ("Progressing", "Failing"))
    named = {ref for each in said if each and each.status != "False" for ref in named_operators(each.message)}
    tracks = state.operators.states
    active = {ref for ref, track in tracks.items() if ref.kind == "ClusterOperator" and track.phase in ACTIVE}
    done = {ref for ref in named & tracks.keys() if tracks[ref].phase is Phase.CURRENT}
    unwell = {ref for ref in done if tracks[ref].health in (Health.DEGRADED, Health.UNAVAILABLE)}
    return sorted(active | (named - done) | unwell)


def pools(state: ClusterState) -> tuple[Pool, ...]:
    return tuple(
        Pool(ref.name, pool.status.machine_count, pool.status.updated_machine_count, pool.spec.paused)
        for ref, pool in sorted(state.store.all("MachineConfigPool", MachineConfigPool), key=lambda pair: pair[0])
    )


def cluster(
    state: ClusterState, stream_began: datetime | None, operators: Sequence[Operator], findings: Sequence[Finding]
) -> Cluster:
    update = state.update
    mode = update.mode(stream_began)
    failing = state.version_condition("Failing")
    speaking = failing if failing and failing.status != "False" else state.version_condition("Progressing")
    behind = [
        f"MachineConfigPool/{pool.name}" for pool in pools(state) if pool.updated < pool.nodes and not pool.paused
    ]
    if update.target or update.under_way:
        waiting = [str(ref) for ref in waiting_on(state)] or behind
    else:
        waiting = [each.object for each in operators if each.phase in ACTIVE]
    is_failing = failing is not None and failing.status == "True"
    return Cluster(
        mode=mode,
        state=_state(state, is_failing, bool(waiting), bool(operators), findings),
        from_version=update.source if mode == "update" and update.source else None,
        to_version=update.target or None,
        failing=is_failing,
        waiting_on=tuple(waiting),
        id=_identity(state),
        started=None if mode == "steady" else update.started,
        completed=None if mode == "steady" else update.completed,
        message=in_full(speaking.message) if speaking else "",
    )


def _state(
    state: ClusterState, failing: bool, waiting: bool, has_operators: bool, findings: Sequence[Finding]
) -> Literal["progressing", "stalled", "complete", "unknown"]:
    broken = any(each.severity is Severity.ERROR and each.outcome is not Outcome.HEALED for each in findings)
    moving = state.update.under_way or waiting
    if failing or (broken and (moving or not state.update.target)):
        return "stalled"
    return "progressing" if moving else "complete" if state.update.target or has_operators else "unknown"


def _identity(state: ClusterState) -> str | None:
    version = state.store.get(CLUSTER_VERSION, ClusterVersion)
    system = state.store.present(Ref("Namespace", "", "kube-system"))
    return (version.spec.cluster_id if version else "") or (system.object.metadata.uid if system else "") or None
