"""A ClusterOperator stays degraded or unavailable."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta

from graph.engine.claims import Claim, Duration, evidence
from graph.engine.rule import Explanation, Rule
from graph.queries.messages import named_operators, named_pools
from graph.queries.node_outages import outages
from graph.rollout.operators.cluster_operators import bad_conditions, said
from models.objects.meta import Condition
from models.refs import CLUSTER_VERSION, Ref
from models.report import Severity
from models.settings import Threshold
from models.state.changes import Change
from models.words import excerpt, spell_duration

ABOUT = Explanation(
    name="operator-unhealthy",
    title="An operator stays degraded or unavailable",
    mechanism="""A ClusterOperator reports Degraded=True or Available=False for five minutes, or ClusterVersion is
    failing on it as the evidence ends. This is often a symptom, and is then shown under its cause. It is an error
    once ClusterVersion fails on it, and at the times at which `oc adm upgrade status` calls it one.""",
    evidence="""The conditions of the ClusterOperator and of ClusterVersion, from objects or from CI intervals.""",
    remedy="""Mend the cause, if one is named. Otherwise read the condition's message, and the operator's log.""",
    false_alarms="""Operators blip in a healthy update, which the threshold is there for. On a single node, the API
    servers and what depends on them can be down for longer than it while the node reboots.""",
)
WARN = Threshold("warn_after", timedelta(minutes=5), "this long degraded or unavailable is a warning")
UNAVAILABLE = Threshold("unavailable_error_after", timedelta(minutes=20), "this long unavailable is an error")
DEGRADED = Threshold("degraded_error_after", timedelta(minutes=40), "this long degraded is an error")

_LOST_CAPACITY = re.compile(r"\b(?:replica|node|pod|member)s?\b", re.I)
_COINCIDENCE = timedelta(minutes=5)


class OperatorUnhealthy(Rule[Ref]):
    about = ABOUT
    needs = (("ClusterOperator",),)
    kinds = frozenset({"ClusterOperator", "ClusterVersion"})
    thresholds = (WARN, UNAVAILABLE, DEGRADED)

    def prepare(self) -> None:
        self._unwell_since: dict[Ref, datetime] = {}

    def on_change(self, change: Change) -> None:
        if change.ref.kind == "ClusterVersion":
            for ref in self._unwell_since:
                self.enqueue(ref)
        elif not change.deleted and (bad := bad_conditions(change.object)):
            stated = min(each.last_transition_time or change.at for each in bad)
            self._unwell_since.setdefault(change.ref, change.at if change.witnessed and change.before else stated)
            self.enqueue(change.ref)
        elif self._unwell_since.pop(change.ref, None):
            self.enqueue(change.ref)

    def evaluate(self, key: Ref) -> Iterator[Claim]:
        if (since := self._unwell_since.get(key)) is None:
            return
        bad = bad_conditions(self.store.entries[key].object)
        failing = self.state.version_condition("Failing", "True")
        failing = failing if failing and key in named_operators(failing.message) else None
        if not (self.lasted(since, WARN) or (failing and self.state.ending)):
            return
        overdue = [
            self.lasted(_began(each, since), UNAVAILABLE if each.type == "Available" else DEGRADED) for each in bad
        ]
        state = "unavailable" if bad[0].type == "Available" else "degraded"
        words = excerpt(bad[0].message or bad[0].reason, 140)

        def summary(duration: Duration) -> str:
            fails = ", and ClusterVersion is failing on it" if failing and not duration.over else ""
            return f"{key} {duration.was} {state} for {duration.lasted}{fails}" + (f": {words}" if words else ".")

        facts = [evidence(each.last_transition_time, key, said(each)) for each in bad]
        if failing and (at := failing.last_transition_time):
            delay = f" ({spell_duration(at - since)} later)" if at > since else ""
            facts.append(evidence(at, CLUSTER_VERSION, said(failing) + delay))
        yield Claim(
            subject=key,
            since=since,
            severity=Severity.ERROR if failing or any(overdue) else Severity.WARNING,
            summary=summary,
            evidence=facts,
            check=[self.state.commands.describe(key), self.state.commands.run("adm", "inspect", f"co/{key.name}")],
            upstream=[key],
            blames=self._suspects(since, " ".join(each.message for each in bad)),
            cause_by=since + _COINCIDENCE,
        )

    def _suspects(self, since: datetime, message: str) -> list[Ref]:
        """The pools and nodes that it names, and nodes that went down as it lost replicas."""
        lost_capacity = _LOST_CAPACITY.search(message)
        return named_pools(message) + [
            node
            for node, outage in outages(self.store).items()
            if re.search(rf"(?<![\w.-]){re.escape(node.name)}(?![\w-])", message)
            or (lost_capacity and abs(outage.since - since) <= _COINCIDENCE)
        ]


def _began(condition: Condition, unwell_since: datetime) -> datetime:
    return max(condition.last_transition_time or unwell_since, unwell_since)
