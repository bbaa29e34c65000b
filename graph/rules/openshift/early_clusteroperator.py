"""In an update, a new ClusterOperator was created long before its operator ran."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from graph.engine.claims import Claim, Duration, evidence, race, seen_if
from graph.engine.rule import Explanation, Rule
from graph.rollout.operators.cluster_operators import has_reported
from models.facts import ChangeType, SourceType
from models.objects.meta import Object
from models.objects.openshift import ClusterOperator
from models.refs import Ref
from models.report import Severity
from models.settings import Threshold
from models.state.changes import Change, Entry
from models.words import spell_duration

ABOUT = Explanation(
    name="early-clusteroperator",
    title="In an update, a new ClusterOperator was created long before its operator ran",
    mechanism="""A release adds a new component. The cluster-version operator creates its ClusterOperator early in the
    update, and its Deployment much later. In between, the ClusterOperator has no conditions. After ten minutes, the
    alerts ClusterOperatorDown and ClusterOperatorDegraded fire, although nothing is broken.""",
    evidence="""The creation times of the ClusterOperator and its Deployment, and its first conditions.""",
    remedy="""Let the update go on, and ignore those two alerts. Red Hat bug 1959238 has the fix.""",
    false_alarms="""This is normal in an install, so the rule is silent there. If the operator's pod cannot start, the
    alerts are true, and this finding is shown under that fault.""",
)
WARN = Threshold("warn_after", timedelta(minutes=2), "this long without conditions is a warning")
ERROR = Threshold("error_after", timedelta(minutes=10), "this long is an error, as the alerts fire then")


class EarlyClusterOperator(Rule[Ref]):
    about = ABOUT
    needs = (("ClusterOperator",), ("ClusterVersion",))
    kinds = frozenset({"ClusterOperator", "ClusterVersion"})
    thresholds = (WARN, ERROR)

    def prepare(self) -> None:
        # An operator's first report need not change its health, so its history does not show the time.
        self._spoke: dict[Ref, datetime] = {}

    def on_change(self, change: Change) -> None:
        if change.ref.kind == "ClusterVersion":
            for entry in self.store.of_kind("ClusterOperator"):
                if _is_silent(entry.object):
                    self.enqueue(entry.ref)
        elif _is_silent(change.before) and not _is_silent(change.object):
            self._spoke[change.ref] = change.at if change.witnessed else _oldest_condition(change.object) or change.at
            self.enqueue(change.ref)
        elif _is_silent(change.object) or change.how is ChangeType.LISTED:
            self.enqueue(change.ref)

    def evaluate(self, key: Ref) -> Iterator[Claim]:
        entry = self.store.entries.get(key)
        if entry is None or entry.created is None or not self._in_update(entry, entry.created):
            return
        created = entry.created
        own = self.state.operators.workload_index.own.get(key)
        deployed = self.store.entries[own].created if own else None
        spoke = self._spoke.get(key) or self._spoke_unseen(entry, created, deployed)
        until = entry.deleted if _is_silent(entry.object) else spoke
        if not self.lasted(created, WARN, until):
            self.withdraw()
            return
        alerts = self.lasted(created, ERROR, until)
        gap = deployed - created if deployed else None
        early = gap is None or gap >= self.limit(WARN)

        def summary(duration: Duration) -> str:
            silence = f"{'had' if duration.over else 'has had'} no conditions for {duration.lasted}"
            if not early:
                return f"{key} {silence}, although its operator, {own}, was there."
            firing = "fired" if duration.over else "are firing"
            alarm = (
                f"the alerts that {firing} for it are false"
                if alerts
                else "the alerts that fire at ten minutes would be false"
            )
            if gap:
                return f"{key} was created {spell_duration(gap)} before its operator, {own}, and {silence}; {alarm}."
            return f"{key} was created ahead of its operator, and {silence}; {alarm}."

        facts = [evidence(created, key, f"created without conditions, in the update to {self.state.update.target}")]
        facts += [evidence(deployed, own, "created")] if own else []
        facts += [evidence(until, key, "reported its first conditions")] if until and not entry.deleted else []
        yield Claim(
            subject=key,
            since=created,
            until=until,
            severity=Severity.ERROR if alerts else Severity.WARNING,
            certainty=seen_if(entry.witnessed or until is None),
            summary=summary,
            evidence=facts,
            also=[own] if own else [],
            check=[self.state.commands.get(key, "-o", "yaml"), self.state.commands.run("adm", "upgrade")],
            remedy="Nothing is broken: the operator's turn comes later in the update."
            if early
            else f"Find out why {own} does not report.",
            race=race(own, key, deployed, created) if own and early else None,
            upstream=[own] if own and not early else [],
        )

    def _in_update(self, entry: Entry, created: datetime) -> bool:
        coverage, update = self.store.coverage, self.state.update
        # An audit log shows the creation, but would not show the conditions that follow.
        if not (entry.has_body or "ClusterOperator" in coverage.told):
            return False
        history = entry.witnessed or update.under_way or SourceType.SNAPSHOT in coverage.source_types
        return history and update.during_update(created)

    def _spoke_unseen(self, entry: Entry, created: datetime, deployed: datetime | None) -> datetime:
        """Estimate when the first condition appeared.

        All may have changed since, so only the Deployment's age proves a delay.
        """
        oldest = _oldest_condition(entry.object)
        if not (deployed and oldest and oldest >= deployed and deployed - created >= self.limit(WARN)):
            return created
        return oldest if oldest - deployed <= self.limit(WARN) else deployed


def _is_silent(operator: Object | None) -> bool:
    return isinstance(operator, ClusterOperator) and not has_reported(operator)


def _oldest_condition(operator: Object) -> datetime | None:
    return min(filter(None, (each.last_transition_time for each in operator.status.conditions)), default=None)
