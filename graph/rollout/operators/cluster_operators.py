"""Turn a ClusterOperator, and the Deployment that runs it, into signals for the state machines."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from graph.queries.messages import named_operators
from graph.queries.workloads import rolled_at
from graph.rollout.operators.conditions import health_signal, in_order, past_health, past_rollouts, rollout_signal
from graph.rollout.operators.state import OperatorState, OperatorStatus, Signal
from graph.rollout.operators.workload_index import WorkloadIndex
from graph.rollout.run_levels import LEVEL_OF
from models.machines import Phase, Progress, Symptom
from models.objects.meta import Condition
from models.objects.openshift import ClusterOperator
from models.objects.workloads import Deployment
from models.refs import CLUSTER_VERSION, NODE_OPERATOR, Ref
from models.state.changes import Entry
from models.state.store import ObjectStore
from models.state.update import Update
from models.status import FAILED, NOT_READY


def has_reported(operator: ClusterOperator) -> bool:
    return any(each.status != "Unknown" for each in operator.status.conditions) or bool(operator.status.versions)


def read_cluster_operator(
    store: ObjectStore, update: Update, state: OperatorState, index: WorkloadIndex, past: Sequence[Condition] = ()
) -> OperatorStatus:
    """`past` holds the condition changes that its Events tell of."""
    entry = store.entries[state.ref]
    operator = entry.object
    assert isinstance(operator, ClusterOperator)
    if entry.deleted:
        return OperatorStatus(state.ref.name, operator.version, [Signal(Progress.GONE, "deleted")])
    moved = _OwnRollout(store, update, index.own.get(state.ref))
    progress = _by_turn(store, update, state) or _progress(entry, operator, update, state, moved)
    if progress.value is Progress.ARRIVED and progress.since and moved.at and not update.is_install:
        # Nodes reboot last, and that sets operators Progressing again long after their own update.
        reboots = _OwnRollout(store, update, index.own.get(NODE_OPERATOR)).at
        if reboots and moved.at < reboots < progress.since:
            progress = progress._replace(since=moved.at)
    changes = in_order([*past, *operator.status.conditions]) if state.phase is None else []
    earlier = [*_earlier(entry, update, moved), *past_health(changes)]
    if progress.value is Progress.ARRIVED and not update.under_way:
        earlier += [progress, *past_rollouts(changes, update.completed)]
        if busy := operator.condition("Progressing", "True"):
            progress = rollout_signal(busy)
    message = entry.health.message if entry.health.status in NOT_READY else ""
    return OperatorStatus(state.ref.name, operator.version, [progress, _health(entry)], earlier, message)


def awaited_by_cvo(store: ObjectStore) -> list[Ref]:
    """The ClusterOperators that ClusterVersion says it waits on, or fails on."""
    version = store.present(CLUSTER_VERSION)
    conditions = (version.object.condition(type) for type in ("Progressing", "Failing")) if version else ()
    return [ref for each in conditions if each and each.status != "False" for ref in named_operators(each.message)]


def _by_turn(store: ObjectStore, update: Update, state: OperatorState) -> Signal | None:
    """The progress in a move to multi-arch, where every operator has the target version from the start.

    The run level that the cluster-version operator waits on shows which operators are done.
    """
    level = LEVEL_OF.get(state.ref.name)
    if not (update.under_way and update.source == update.target and update.started and level):
        return None
    if state.phase is Phase.CURRENT and state.finished and state.finished > update.started:
        return Signal(Progress.ARRIVED, "has had its turn")
    awaited = [ref for ref in awaited_by_cvo(store) if ref.name in LEVEL_OF]
    if not awaited:
        return None
    progressing = store.entries[state.ref].object.condition("Progressing")
    changed = progressing.last_transition_time if progressing else None
    if state.ref in awaited:
        busy = progressing and progressing.status == "True"
        return Signal(Progress.WORKING, "the cluster-version operator waits on it", changed if busy else None)
    if level > max(LEVEL_OF[ref.name] for ref in awaited):
        return Signal(Progress.BEHIND, "its turn has not come", update.started)
    return Signal(Progress.ARRIVED, "the cluster-version operator has passed it", changed or update.started)


class _OwnRollout:
    """What the operator's own Deployment did in this install or update."""

    def __init__(self, store: ObjectStore, update: Update, own: Ref | None) -> None:
        self.ref = own
        self.deployment = store.get(own, Deployment) if own else None
        self.at = rolled_at(store, own) if own else None
        if update.is_install and own in store.entries:
            self.at = store.entries[own].created
        timely = bool(self.at and (update.is_install or (update.started and self.at >= update.started)))
        release = self.deployment.release if self.deployment and update.source != update.target else ""
        self.begun = bool(self.deployment) and (release == update.target if release else timely)
        self.at = self.at if self.begun and timely else None


def _progress(
    entry: Entry, operator: ClusterOperator, update: Update, state: OperatorState, moved: _OwnRollout
) -> Signal:
    progressing = operator.condition("Progressing")
    changed = progressing.last_transition_time if progressing else None
    fresh = bool(changed and (update.started is None or changed >= update.started))
    busy = progressing if progressing and progressing.status == "True" and fresh else None
    if _arrived(entry, operator, update, settled=fresh and not busy, moved=moved):
        since = _arrival(operator, update, changed if fresh and not busy else None, moved)
        return Signal(Progress.ARRIVED, f"reports {operator.version or update.target}", since)
    if moved.begun and moved.deployment:
        if busy and not (moved.at and changed and changed < moved.at.replace(microsecond=0)):
            return Signal(Progress.WORKING, busy.words, changed)
        if moved.deployment.rolled_out or state.phase is Phase.UPDATING:
            return Signal(Progress.WORKING, f"{moved.ref} has rolled out", moved.at)
        return Signal(Progress.ROLLING, f"{moved.ref} rolls", moved.at)
    if (entry.witnessed or entry.has_body) and not has_reported(operator):
        return Signal(Progress.SILENT, "has no conditions", entry.created)
    # Before its turn, an operator can be Progressing for reasons of its own. Its Deployment tells those apart.
    if busy and (moved.deployment is None or update.is_install):
        return Signal(Progress.WORKING, busy.words, changed)
    if update.source != update.target and any(each.version == update.target for each in operator.status.versions):
        return Signal(Progress.WORKING, f"reports {update.target} for some of its parts", changed if fresh else None)
    reason = f"still at {operator.version}" if operator.version else "has not reported the target version"
    return Signal(Progress.BEHIND, reason, update.started)


def _arrived(entry: Entry, operator: ClusterOperator, update: Update, settled: bool, moved: _OwnRollout) -> bool:
    if not operator.version:
        # A source with only changes, such as CI intervals, has no version for an operator that was created with it.
        born_ready = entry.witnessed and settled and operator.condition("Available", "True") is not None
        return not entry.has_body and (born_ready or update.completed is not None)
    if update.under_way and update.source == update.target:
        return settled or bool(moved.begun and moved.deployment and moved.deployment.rolled_out)
    return operator.version == update.target or not (update.target or update.under_way)


def _arrival(
    operator: ClusterOperator, update: Update, settled: datetime | None, moved: _OwnRollout
) -> datetime | None:
    """When the operator reached the version. `status.versions` has no timestamp, so use the closest one available."""
    available = operator.condition("Available", "True")
    since = available.last_transition_time if available and update.is_install else settled or moved.at
    if update.completed and (since is None or since > update.completed):
        return update.completed
    return since or update.started


def _health(entry: Entry) -> Signal:
    available, degraded = entry.object.condition("Available"), entry.object.condition("Degraded")
    # A list of changes leaves out the condition that never changed.
    well = available.status == "True" if available else degraded and not entry.has_body
    if well or entry.health.status is FAILED:
        return health_signal(available, degraded)
    return Signal(Symptom.UNTOLD, "does not say whether it is available")


def _earlier(entry: Entry, update: Update, moved: _OwnRollout) -> Iterator[Signal]:
    if not (update.started and entry.created):
        return
    if update.is_install or entry.created >= update.started:
        yield Signal(Progress.SILENT, "created", min(entry.created, moved.at or entry.created))
    else:
        yield Signal(Progress.BEHIND, f"the update to {update.target} began", update.started)
    yield Signal(Progress.ROLLING, f"{moved.ref} rolls", moved.at)
