"""A ClusterOperator stays degraded or unavailable."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta

from graph.engine.claims import Claim, Duration, evidence
from graph.engine.rule import Explanation, Rule
from graph.queries.messages import named_operators, named_pools
from graph.queries.nodes.outages import outages
from graph.rollout.operators.state import OperatorState
from models.kinds.openshift import BAD_CONDITIONS
from models.machines import ACTIVE, UNHEALTHY, Health
from models.refs import CLUSTER_VERSION, Ref
from models.report import Severity
from models.settings import Threshold
from models.state.changes import Change, Entry
from models.status import FAILED, by_condition
from models.words import gist, spell_duration

ABOUT = Explanation(
    name="operator-unhealthy",
    title="A ClusterOperator stays Degraded or unavailable",
    mechanism="""A ClusterOperator reports Degraded=True or Available=False for five minutes. A shorter time counts if
    ClusterVersion is Failing because of it when the evidence ends. This is often a symptom, and is then shown under its
    cause. The warning becomes an error when ClusterVersion is Failing because of it, or after the same times as in `oc
    adm upgrade status`. It is also an error if an operator holds up an update, and fails briefly for the same reason
    three times over 40 minutes or more.""",
    evidence="""The conditions of the ClusterOperator and of ClusterVersion, from objects or from CI intervals.""",
    remedy="""Fix the cause, if one is named. Otherwise read the condition's message, and the operator's log.""",
    false_alarms="""On a single node, the API servers can be down for longer than the threshold while it reboots.""",
)
WARN = Threshold("warn_after", timedelta(minutes=5), "this long degraded or unavailable is a warning")
UNAVAILABLE = Threshold("unavailable_error_after", timedelta(minutes=20), "this long unavailable is an error")
DEGRADED = Threshold("degraded_error_after", timedelta(minutes=40), "this long degraded is an error")

_LOST_CAPACITY = re.compile(r"\b(?:replica|node|pod|member)s?\b", re.I)
_COINCIDENCE = timedelta(minutes=5)
_BLIP = timedelta(minutes=1)
_FEWEST_RETURNS = 3


class OperatorUnhealthy(Rule[Ref]):
    about = ABOUT
    needs = (("ClusterOperator",),)
    kinds = frozenset({"ClusterOperator", "ClusterVersion"})
    thresholds = (WARN, UNAVAILABLE, DEGRADED)

    def on_change(self, change: Change) -> None:
        if change.ref.kind == "ClusterOperator":
            self.enqueue(change.ref)
            return
        for entry in self.store.of_kind("ClusterOperator"):
            if entry.history.had_trouble(self.state.update.started or change.at, (FAILED,)):
                self.enqueue(entry.ref)

    def evaluate(self, key: Ref) -> Iterator[Claim]:
        entry, operator = self.store.present(key), self.state.operators.states.get(key)
        if entry and operator and (claim := self._lasting(entry, operator) or self._recurring(entry, operator)):
            yield claim

    def _lasting(self, entry: Entry, operator: OperatorState) -> Claim | None:
        key, health, since = entry.ref, entry.health, entry.health_since
        if health.status is not FAILED:
            return None
        failing = self.state.version_condition("Failing", "True")
        failing = failing if failing and key in named_operators(failing.message) else None
        if not (self.lasted(since, WARN) or (failing and self.state.ending)):
            return None
        state, state_since = operator.health, max(operator.health_since or since, since)
        overdue = self.lasted(since, DEGRADED) or (
            state is Health.UNAVAILABLE and self.lasted(state_since, UNAVAILABLE)
        )
        both = state_since - since > _BLIP
        words = gist(health.message or health.reason)

        def summary(duration: Duration) -> str:
            how = f"{'unhealthy' if both else state} for {duration.lasted}"
            how += f" ({state} after the first {spell_duration(state_since - since)})" if both else ""
            fails = ", and ClusterVersion is failing on it" if failing and not duration.over else ""
            return f"{key} {duration.was} {how}{fails}" + (f": {words}" if words else ".")

        bad = filter(None, (entry.object.condition(*each) for each in BAD_CONDITIONS))
        facts = [evidence(each.last_transition_time or since, key, by_condition(FAILED, each).words) for each in bad]
        if failing and (at := failing.last_transition_time):
            delay = f" ({spell_duration(at - since)} later)" if at > since else ""
            facts.append(evidence(at, CLUSTER_VERSION, failing.words + delay))
        return Claim(
            subject=key,
            since=since,
            severity=Severity.ERROR if failing or overdue else Severity.WARNING,
            summary=summary,
            evidence=facts,
            check=self._checks(key),
            upstream=[key],
            blames=self._suspects(since, health.message),
            cause_by=since + _COINCIDENCE,
        )

    def _recurring(self, entry: Entry, operator: OperatorState) -> Claim | None:
        """It retries, fails for a moment with the same reason, and retries again, while the update waits for it."""
        key, began, periods = entry.ref, operator.started, entry.history.periods
        if not (self.state.update.under_way and operator.phase in ACTIVE and began):
            return None
        ends = [*(each.since for each in periods[1:]), self.state.now]
        failed = [(each, end) for each, end in zip(periods, ends, strict=False) if each.status is FAILED]
        same = [(each, end) for each, end in failed if each.since >= began and each.reason == failed[-1][0].reason]
        if len(same) < _FEWEST_RETURNS or not self.lasted(same[0][0].since, DEGRADED, same[-1][0].since):
            return None
        (earliest, _), (latest, ended) = same[0], same[-1]
        first, last = earliest.since, latest.since
        interval = (last - first) / (len(same) - 1)
        if self.lasted(ended, 2 * interval):  # it has stopped coming back
            return None
        down = sum((end - each.since for each, end in same), timedelta())
        steps = [step for step in operator.transitions if step.at >= first and step.after in UNHEALTHY]
        words = gist(latest.message or latest.reason)
        how = f"{len(same)} times, about every {spell_duration(timedelta(minutes=round(interval / _BLIP)))}"

        def summary(duration: Duration) -> str:
            holds = "held the update, and failed" if duration.over else "holds the update, and keeps failing"
            return f"{key} {holds} ({how}, for {spell_duration(down)} in all)" + (f": {words}" if words else ".")

        return Claim(
            subject=key,
            since=first,
            severity=Severity.ERROR,
            summary=summary,
            evidence=[evidence(step.at, key, step.reason) for step in steps],
            recurrence=(len(same), down),
            check=self._checks(key),
            upstream=[key],
            blames=self._suspects(first, " ".join(each.message for each, _ in same)),
            cause_by=last,
        )

    def _checks(self, operator: Ref) -> list[str]:
        commands = self.state.commands
        return [commands.describe(operator), commands.run("adm", "inspect", f"co/{operator.name}")]

    def _suspects(self, since: datetime, message: str) -> list[Ref]:
        """The pools and nodes that it names, and nodes that went down as it lost replicas."""
        lost_capacity = _LOST_CAPACITY.search(message)
        return named_pools(message) + [
            node
            for node, outage in outages(self.store).items()
            if re.search(rf"(?<![\w.-]){re.escape(node.name)}(?![\w-])", message)
            or (lost_capacity and abs(outage.since - since) <= _COINCIDENCE)
        ]
