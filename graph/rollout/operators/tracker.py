"""Routes each change to the operator that it concerns."""

from datetime import datetime

from graph.dependencies import Dependencies
from graph.queries.platform import is_platform_namespace
from graph.rollout.operators.cluster_operators import read_cluster_operator
from graph.rollout.operators.packages import deployments_of, package_of, read_package
from graph.rollout.operators.plain_workloads import read_workload
from graph.rollout.operators.roster import Roster
from graph.rollout.operators.track import Reading, Track
from models.facts import ChangeType
from models.kinds import WORKLOAD_KINDS
from models.machines import Phase
from models.objects.olm import ClusterServiceVersion
from models.objects.openshift import ClusterOperator
from models.refs import Ref
from models.report import Operator, OperatorStep
from models.state.changes import Change
from models.state.ownership import owners
from models.state.store import ObjectStore
from models.state.update import Update

KINDS = WORKLOAD_KINDS | {"ClusterVersion", "ClusterOperator", "Subscription", "ClusterServiceVersion"}


class Operators:
    def __init__(self, store: ObjectStore, update: Update, graph: Dependencies) -> None:
        self._store, self._update, self._graph = store, update, graph
        self.tracks: dict[Ref, Track] = {}
        self._unseen: dict[Ref, None] = {}  # objects whose past has to be inferred, once their lists are in
        self._roster = Roster(store)
        self._roster_outdated: datetime | None = None
        self._aim: tuple[str, bool, datetime | None] = ("", False, None)

    @property
    def roster(self) -> Roster:
        self._renew_roster()
        return self._roster

    def _renew_roster(self) -> None:
        if at := self._roster_outdated:
            earlier, self._roster, self._roster_outdated = self._roster, Roster(self._store), None
            for operator in self._roster.differences(earlier):
                self._graph.declare((Roster, operator), self._roster.edges(operator), at, known=True)

    def note(self, change: Change) -> list[OperatorStep]:
        if self._reshuffles(change):
            self._roster_outdated = change.at
        # Only the bodies and conditions of objects tell their state; a bare write does not.
        if not (self._store.entries[change.ref].has_body or change.ref.kind in self._store.coverage.told):
            return []
        if change.how is ChangeType.LISTED or change.precision > 5 or change.ref in self._unseen:
            self._unseen[change.ref] = None
            return []
        return [
            OperatorStep(str(track.ref), step)
            for track in self._concerned(change.ref)
            if track.ref not in self._unseen
            for step in track.follow(self._read(track), change.at)
        ]

    def catch_up(self, now: datetime) -> list[OperatorStep]:
        self._renew_roster()
        unseen, self._unseen = self._unseen, {}
        tracks = {track.ref: track for ref in unseen if ref in self._store.entries for track in self._concerned(ref)}
        steps = [
            OperatorStep(str(ref), step)
            for ref, track in tracks.items()
            for step in track.catch_up(self._read(track), now)
        ]
        return sorted(steps, key=lambda step: step.transition.at)

    def operator_of(self, workload: Ref) -> Ref | None:
        """The ClusterOperator or the OLM package that a workload belongs to."""
        entry = self._store.entries.get(workload)
        for owner in owners(workload, entry.object) if entry else ():
            if owner.kind == "ClusterServiceVersion":
                return package_of(self._store, owner)
        return self.roster.operator_of.get(workload)

    def known_operator_of(self, workload: Ref) -> Ref | None:
        """By the roster as it was last drawn up. This is cheap while lists are still coming in."""
        return self._roster.operator_of.get(workload)

    def workloads(self, operator: Ref) -> list[Ref]:
        if operator.kind == "ClusterOperator":
            return self.roster.workloads(operator)
        return [operator] if operator.kind in WORKLOAD_KINDS else deployments_of(self._store, operator)

    def summary(self) -> list[Operator]:
        """In rollout order, with those that have not begun last."""
        tracks = [track for track in self.tracks.values() if track.phase and self._stands_alone(track.ref)]
        begun = sorted((track.started, track.ref) for track in tracks if track.started)
        order = [ref for _, ref in begun] + sorted(track.ref for track in tracks if not track.started)
        order.sort(key=lambda ref: (ref.kind != "ClusterOperator", ref.kind in WORKLOAD_KINDS))
        return [self.tracks[ref].summary(self.workloads(ref)) for ref in order]

    def forget(self, before: datetime) -> None:
        for ref, track in list(self.tracks.items()):
            track.forget(before)
            if track.phase is None or (track.phase is Phase.REMOVED and track.phase_since < before):
                del self.tracks[ref]

    def _reshuffles(self, change: Change) -> bool:
        before, after = change.before, change.object
        if (
            isinstance(before, ClusterOperator)
            and isinstance(after, ClusterOperator)
            and change.how is ChangeType.CHANGED
        ):
            return before.status.related_objects != after.status.related_objects
        comes_or_goes = change.how is not ChangeType.CHANGED
        if change.ref.kind in WORKLOAD_KINDS:
            return comes_or_goes and change.ref.kind != "Job" and self._roster.could_claim(change.ref, after)
        return comes_or_goes and change.ref.kind == "ClusterOperator"

    def _concerned(self, ref: Ref) -> list[Track]:
        refs = [ref]
        if ref.kind == "ClusterVersion":
            aim, self._aim = self._aim, (self._update.target, self._update.under_way, self._update.started)
            told = self._store.of_kind("ClusterOperator") if aim != self._aim else []
            refs = [entry.ref for entry in told if entry.has_body or "ClusterOperator" in self._store.coverage.told]
        elif isinstance(csv := self._store.entries[ref].object, ClusterServiceVersion):
            refs = [] if csv.copied else [package_of(self._store, ref)]
        elif ref.kind in WORKLOAD_KINDS:
            operator = self.operator_of(ref)
            if operator is None:
                refs = [ref] if self._stands_alone(ref) else []
            elif operator.kind == "ClusterOperator":
                refs = [operator] if self.roster.own.get(operator) == ref else []
            else:
                refs = [operator] if operator in self.tracks else []
        return [self.tracks.get(each) or self.tracks.setdefault(each, Track(each)) for each in refs]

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

    def _read(self, track: Track) -> Reading:
        if track.ref.kind == "ClusterOperator":
            return read_cluster_operator(self._store, self._update, track, self.roster)
        return (read_workload if track.ref.kind in WORKLOAD_KINDS else read_package)(self._store, track)
