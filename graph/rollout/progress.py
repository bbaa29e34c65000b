"""Where the cluster's install or update stands."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from graph.cluster_state import ClusterState
from graph.rollout.nodes.pools import pools as node_pools
from graph.rollout.operators.cluster_operators import awaited_by_cvo
from graph.rollout.run_levels import ALWAYS_INSTALLED, LEVEL_OF
from models.machines import ACTIVE, UNHEALTHY, Phase
from models.objects.openshift import ClusterVersion, MachineConfigPool
from models.refs import CLUSTER_VERSION, Ref
from models.report import Cluster, Finding, Operator, Outcome, Pool, Severity
from models.report.update import INSTALL_OR_UPDATE
from models.words import in_full

_RECOUNT = 25  # points; the CVO's percentage is this far behind the operators only while it starts a pass again


def waiting_on(state: ClusterState) -> list[Ref]:
    """The ClusterOperators whose turn it is and that are not at the target, or are there but hold the update."""
    if not state.update.under_way:
        return []
    named = set(awaited_by_cvo(state.store))
    tracks = state.operators.states
    active = {ref for ref, track in tracks.items() if ref.kind == "ClusterOperator" and track.phase in ACTIVE}
    done = {ref for ref in named & tracks.keys() if tracks[ref].phase is Phase.CURRENT}
    unwell = {ref for ref in done if tracks[ref].health in UNHEALTHY}
    return sorted(active | (named - done) | unwell)


def pools(state: ClusterState) -> tuple[Pool, ...]:
    return node_pools(state.store, state.update)


def cluster(
    state: ClusterState, stream_began: datetime | None, operators: Sequence[Operator], findings: Sequence[Finding]
) -> Cluster:
    update = state.update
    mode = update.mode(stream_began)
    failing = state.version_condition("Failing")
    speaking = failing if failing and failing.status != "False" else state.version_condition("Progressing")
    # By a pool's own count: until machine-config has had its turn, the update does not wait on any pool.
    every_pool = state.store.all("MachineConfigPool", MachineConfigPool)
    behind = sorted(str(ref) for ref, pool in every_pool if pool.behind and not pool.spec.paused)
    if update.target or update.under_way:
        waiting = [str(ref) for ref in waiting_on(state)] or behind
    else:
        waiting = [each.object for each in operators if each.phase in ACTIVE]
    is_failing = failing is not None and failing.status == "True"
    unseen = _unseen(state)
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
        percent=_percent(state, operators, len(unseen)) if mode in INSTALL_OR_UPDATE else None,
        update_type=update.type if mode == "update" else None,
        from_partial=mode == "update" and update.from_partial,
        requested=update.requested or None,
        unseen=unseen,
    )


def _unseen(state: ClusterState) -> tuple[str, ...]:
    """A list of changes, such as CI's, shows no operator before its turn."""
    coverage = state.store.coverage
    if not state.update.under_way or "ClusterOperator" not in coverage.told or coverage.complete("ClusterOperator", ""):
        return ()
    seen = state.operators.states
    usual = [Ref("ClusterOperator", "", name) for name in ALWAYS_INSTALLED]
    # An operator of an earlier run level was updated before the list of changes began.
    reached = max((LEVEL_OF.get(ref.name, 0) for ref, each in seen.items() if each.phase is Phase.CURRENT), default=0)
    expected = state.release.operators if state.release else usual
    return tuple(str(ref) for ref in expected if ref not in seen and LEVEL_OF.get(ref.name, reached) >= reached)


def _percent(state: ClusterState, operators: Sequence[Operator], unseen: int) -> int | None:
    """The CVO's own figure. Where it gives none, or has started to count again, the share of operators updated."""
    update = state.update
    if not update.under_way:
        return 100 if update.completed else None
    phases = [each.phase for each in operators if each.kind == "ClusterOperator" and each.phase is not Phase.REMOVED]
    share = min(99, round(100 * phases.count(Phase.CURRENT) / (len(phases) + unseen))) if phases else None
    return share if update.percent is None or (share or 0) > update.percent + _RECOUNT else update.percent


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
