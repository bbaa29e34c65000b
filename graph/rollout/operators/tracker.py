"""Routes each change to the operator that it concerns."""

from datetime import datetime, timedelta

from graph.dependencies import Dependencies
from graph.queries.platform import is_platform_namespace
from graph.rollout.operators.cluster_operators import awaited_by_cvo, read_cluster_operator
from graph.rollout.operators.conditions import changes_in
from graph.rollout.operators.packages import deployments_of, package_of, read_package
from graph.rollout.operators.plain_workloads import read_workload
from graph.rollout.operators.state import OperatorState, OperatorStatus
from graph.rollout.operators.workload_index import WorkloadIndex
from models.facts import ChangeType
from models.kinds import WORKLOAD_KINDS
from models.machines import Phase
from models.objects.events import Event
from models.objects.meta import Condition
from models.objects.olm import ClusterServiceVersion
from models.objects.openshift import ClusterOperator
from models.refs import CLUSTER_VERSION, Ref
from models.report import Operator, OperatorStep
from models.state.changes import Change
from models.state.ownership import owners
from models.state.store import ObjectStore
from models.state.update import Update

KINDS = WORKLOAD_KINDS | {"ClusterVersion", "ClusterOperator", "Subscription", "ClusterServiceVersion"}
_LONGEST_INSTALL = timedelta(hours=2)
_FEWEST_OPERATORS = 3  # an update can add an operator or two


class Operators:
    def __init__(self, store: ObjectStore, update: Update, graph: Dependencies) -> None:
        self._store, self._update, self._graph = store, update, graph
        self.states: dict[Ref, OperatorState] = {}
        self._unseen: dict[Ref, None] = {}  # objects whose past has to be inferred, once their lists are in
        self._index = WorkloadIndex(store)
        self._index_outdated: datetime | None = None
        self._aim: tuple[object, ...] = ("", False, None, False)  # the update's state that affects every operator
        self._past: dict[Ref, list[Condition]] = {}  # from listed Events, until the next catch_up
        self._installed = False

    @property
    def workload_index(self) -> WorkloadIndex:
        self._renew_index()
        return self._index

    def _renew_index(self) -> None:
        if at := self._index_outdated:
            earlier, self._index_outdated = self._index, None
            self._index = WorkloadIndex(self._store, earlier)
            for operator in self._index.differences(earlier):
                self._graph.declare((WorkloadIndex, operator), self._index.edges(operator), at, known=True)

    def note(self, change: Change) -> list[OperatorStep]:
        if self._may_reassign_workloads(change):
            self._index_outdated = change.at
        # Only the bodies and conditions of objects tell their state; a bare write does not.
        if not (self._store.entries[change.ref].has_body or change.ref.kind in self._store.coverage.told):
            return []
        if change.how is ChangeType.LISTED or change.precision > 5 or change.ref in self._unseen:
            self._unseen[change.ref] = None
            return []
        if change.ref.kind == "ClusterOperator":
            self._notice_install(change.at)
        return [
            OperatorStep(str(state.ref), step)
            for state in self._concerned(change.ref)
            if state.ref not in self._unseen
            for step in state.follow(self._read(state), change.at)
        ]

    def note_listed_event(self, event: Event) -> None:
        for operator, change in changes_in(event):
            self._past.setdefault(operator, []).append(change)

    def catch_up(self, now: datetime) -> list[OperatorStep]:
        self._renew_index()
        if any(ref.kind == "ClusterOperator" for ref in self._unseen):
            self._notice_install(now)
        unseen, self._unseen = self._unseen, {}
        states = {state.ref: state for ref in unseen if ref in self._store.entries for state in self._concerned(ref)}
        steps = [
            OperatorStep(str(ref), step)
            for ref, state in states.items()
            for step in state.catch_up(self._read(state), now)
        ]
        self._past = {}
        return sorted(steps, key=lambda step: step.transition.at)

    def _notice_install(self, now: datetime) -> None:
        """Without ClusterVersion, it is an install while every ClusterOperator is new and some are not available."""
        if self._installed or self._store.present(CLUSTER_VERSION) or self._update.target:
            return
        entries = self._store.of_kind("ClusterOperator")
        young = all(each.created and now - each.created <= _LONGEST_INSTALL for each in entries)
        up = all(each.object.condition("Available", "True") for each in entries)
        if young and not up and len(entries) >= _FEWEST_OPERATORS:
            self._update.assume_install(None)
        elif self._update.is_install:
            self._update.assume_install(now)
            self._installed = True

    def operator_of(self, workload: Ref) -> Ref | None:
        """The ClusterOperator or the OLM package that a workload belongs to."""
        entry = self._store.entries.get(workload)
        for owner in owners(workload, entry.object) if entry else ():
            if owner.kind == "ClusterServiceVersion":
                return package_of(self._store, owner)
        return self.workload_index.operator_of.get(workload)

    def known_operator_of(self, workload: Ref) -> Ref | None:
        """Like `operator_of`, but without rebuilding the index. This stays cheap while the first lists arrive."""
        return self._index.operator_of.get(workload)

    def workloads(self, operator: Ref) -> list[Ref]:
        if operator.kind == "ClusterOperator":
            return self.workload_index.workloads(operator)
        return [operator] if operator.kind in WORKLOAD_KINDS else deployments_of(self._store, operator)

    def summary(self) -> list[Operator]:
        """In rollout order, with those that have not begun last."""
        states = [state for state in self.states.values() if state.phase and self._stands_alone(state.ref)]
        begun = sorted((state.started, state.ref) for state in states if state.started)
        order = [ref for _, ref in begun] + sorted(state.ref for state in states if not state.started)
        order.sort(key=lambda ref: (ref.kind != "ClusterOperator", ref.kind in WORKLOAD_KINDS))
        return [self.states[ref].summary(self.workloads(ref)) for ref in order]

    def forget(self, before: datetime) -> None:
        for ref, state in list(self.states.items()):
            state.forget(before)
            if state.phase is None or (state.phase is Phase.REMOVED and state.phase_since < before):
                del self.states[ref]

    def _may_reassign_workloads(self, change: Change) -> bool:
        before, after = change.before, change.object
        if (
            isinstance(before, ClusterOperator)
            and isinstance(after, ClusterOperator)
            and change.how is ChangeType.CHANGED
        ):
            return before.status.related_objects != after.status.related_objects
        comes_or_goes = change.how is not ChangeType.CHANGED
        if change.ref.kind in WORKLOAD_KINDS:
            return comes_or_goes and change.ref.kind != "Job" and self._index.could_claim(change.ref, after)
        return comes_or_goes and change.ref.kind == "ClusterOperator"

    def _concerned(self, ref: Ref) -> list[OperatorState]:
        refs = [ref]
        if ref.kind == "ClusterVersion":
            update = self._update
            turn = update.under_way and update.source == update.target and awaited_by_cvo(self._store)
            aim, self._aim = self._aim, (update.target, update.under_way, update.started, turn)
            told = self._store.of_kind("ClusterOperator") if aim != self._aim else []
            refs = [entry.ref for entry in told if entry.has_body or "ClusterOperator" in self._store.coverage.told]
        elif isinstance(csv := self._store.entries[ref].object, ClusterServiceVersion):
            refs = [] if csv.copied else [package_of(self._store, ref)]
        elif ref.kind in WORKLOAD_KINDS:
            operator = self.operator_of(ref)
            if operator is None:
                refs = [ref] if self._stands_alone(ref) else []
            elif operator.kind == "ClusterOperator":
                refs = [operator] if self.workload_index.own.get(operator) == ref else []
            else:
                refs = [operator] if operator in self.states else []
        return [self.states.get(each) or self.states.setdefault(each, OperatorState(each)) for each in refs]

    def _stands_alone(self, ref: Ref) -> bool:
        if ref.kind == "ClusterServiceVersion":
            return package_of(self._store, ref) == ref
        if ref.kind not in WORKLOAD_KINDS:
            return True
        entry = self._store.entries.get(ref)
        if entry and any(owner.kind == "CronJob" for owner in entry.object.metadata.owner_references):
            return False
        on_openshift = "ClusterOperator" in self._store.coverage.kinds
        return self.operator_of(ref) is None and not (on_openshift and is_platform_namespace(ref.namespace))

    def _read(self, state: OperatorState) -> OperatorStatus:
        if state.ref.kind == "ClusterOperator":
            past = self._past.get(state.ref, ())
            return read_cluster_operator(self._store, self._update, state, self.workload_index, past)
        return (read_workload if state.ref.kind in WORKLOAD_KINDS else read_package)(self._store, state)
