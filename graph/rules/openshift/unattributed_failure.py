"""ClusterVersion is Failing, and no ClusterOperator is the cause."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from msgspec.structs import replace

from graph.engine.claims import Claim, Duration, evidence
from graph.engine.rule import Explanation, Rule
from graph.queries.messages import failures, is_outage, named_operators, named_resources
from models.facts import REQUESTS, Applied, Refused
from models.kinds import WORKLOAD_KINDS
from models.objects.meta import Condition
from models.refs import CLUSTER_VERSION, Ref
from models.report import Evidence, Severity
from models.settings import Threshold
from models.state.changes import Change
from models.status import FAILED
from models.words import counted, gist

ABOUT = Explanation(
    name="unattributed-failure",
    title="ClusterVersion is Failing, and no ClusterOperator is the cause",
    mechanism="""The cluster-version operator (CVO) cannot apply one of its own manifests, and says "Could not update
    ...". Every ClusterOperator may be healthy, so their alerts do not fire. The finding names the resource in the CVO's
    message. The Failing condition appears minutes late, and can clear during a retry although nothing was fixed. So all
    Failing periods for one resource make one finding.""",
    evidence="""ClusterVersion's Failing condition, an audit log or the CVO's log. The logs date the fault earlier.""",
    remedy="""Find the API server's answer in the CVO's log. If the release changes an immutable field, delete the
    object, and the CVO creates it again. Check first what is lost with it: a CRD's objects, a PersistentVolumeClaim's
    data, or all of a workload's pods.""",
    false_alarms="""Failing flickers in healthy updates. Under a minute in all is `info`, if the update gets
    further.""",
)
BLIP = Threshold("error_after", timedelta(minutes=1), "Failing for this long in total, for one resource, is an error")

_RETURN = timedelta(minutes=15)  # the CVO tries again more often than this
_MOST_RESOURCES = 5
_SETTLED_REFUSALS = 3
_FINAL_CODES = (400, 422)  # others come and go as API servers restart and RBAC is applied

Key = Ref | str  # the resource or, where the message names none, the condition's reason


@dataclass(slots=True)
class FailingPeriod:
    since: datetime
    condition: Condition
    before: timedelta  # how long it was Failing for the same resource, the times before
    until: datetime | None = None


@dataclass(slots=True)
class Refusals:
    first: datetime
    last: Refused
    count: int = 0


class UnattributedFailure(Rule[Key]):
    about = ABOUT
    needs = (("ClusterVersion", REQUESTS),)
    reads_writes = True
    kinds = frozenset({"ClusterVersion"})
    thresholds = (BLIP,)

    def prepare(self) -> None:
        # Failing names other resources as it lasts, and a history keeps only the message with which it began.
        self._periods: dict[Key, FailingPeriod] = {}
        # A complaint keeps no status code, and an audit log often gives nothing else.
        self._refusals: dict[Ref, Refusals] = {}

    def on_change(self, change: Change) -> None:
        failing = change.object.condition("Failing", "True")
        keys = self._subjects(failing) if failing else {}
        for key, period in self._periods.items():
            if period.until is None and key not in keys:
                period.until = change.at
                self.enqueue(key)
        for key, failing in keys.items():
            earlier = self._periods.get(key)
            if earlier is None or earlier.until:
                since = change.at if change.witnessed else failing.last_transition_time or change.at
                before = timedelta()
                if earlier and earlier.until and since - earlier.until <= _RETURN:
                    before = earlier.before + (earlier.until - earlier.since)
                self._periods[key] = FailingPeriod(since, failing, before)
            self._periods[key].condition = failing
            self.enqueue(key)

    def on_request(self, request: Refused | Applied) -> None:
        if isinstance(request, Applied):
            if request.done and request.ref in self._refusals:
                del self._refusals[request.ref]
                self.enqueue(request.ref)
        elif _is_the_cvos(request) and request.ref.kind not in ("ClusterOperator", "ClusterVersion"):
            known = self._refusals.get(request.ref)
            if known is None or request.at - known.last.at > _RETURN or self._got_through(known):
                known = self._refusals[request.ref] = Refusals(request.at, request)
            known.count += 1
            known.last = request if request.message or not known.last.message else known.last
            self.enqueue(request.ref)

    def forget(self, before: datetime) -> None:
        self._periods = {key: each for key, each in self._periods.items() if (each.until or before) >= before}
        self._refusals = {ref: each for ref, each in self._refusals.items() if each.last.at + _RETURN >= before}

    def _subjects(self, failing: Condition) -> dict[Key, Condition]:
        """The resources that Failing names, each with its line of the message.

        Outage errors are skipped if an operator is down.
        """
        down = any(entry.object.condition("Available", "False") for entry in self.store.of_kind("ClusterOperator"))
        lines = failures(failing.message)
        own: dict[Key, Condition] = {
            named_resources(line)[0]: replace(failing, message=line)
            for line in lines[:_MOST_RESOURCES]
            if not (is_outage(line) and (down or named_operators(failing.message)))
        }
        return own if own or (lines and not named_operators(failing.message)) else {failing.reason: failing}

    def evaluate(self, key: Key) -> Iterator[Claim]:
        period = self._periods.get(key)
        period = period if period and period.until is None else None
        resource = key if isinstance(key, Ref) else None
        refusals = self._persistent_refusals(resource) if resource else None
        operators = named_operators(period.condition.message) if period and not resource else []
        if not (period or refusals) or (operators and not self._none_accounts_for_it(operators)):
            return
        since = refusals.first if refusals else period.since if period else self.state.now
        # A failure that has come back, and is still there when the evidence ends, is blocking the update.
        lasting = refusals is not None or bool(
            period and (self.lasted(period.since - period.before, BLIP) or (period.before and self.state.ending))
        )
        words = (refusals.last.message if refusals else "") or (period.condition.message if period else "")

        def summary(duration: Duration) -> str:
            if resource:
                start = f"The cluster-version operator {duration.was} failing on {resource} for {duration.lasted}"
            else:
                start = (
                    f"{CLUSTER_VERSION} {duration.was} Failing for {duration.lasted}, and no operator accounts for it"
                )
            refusal = f"the API server refuses it with status {refusals.last.code}" if refusals else "no reason given"
            return f"{start}: {gist(_reason_in(words)) or refusal}"

        commands = self.state.commands
        harmed = self._complaining_of(resource) if resource and resource.kind not in WORKLOAD_KINDS else []
        yield Claim(
            subject=CLUSTER_VERSION,
            cause=resource,
            rollout=None if resource else key,
            since=since,
            severity=Severity.ERROR if lasting else Severity.WARNING if self.state.ending else Severity.INFO,
            summary=summary,
            evidence=list(_evidence(period, refusals)),
            also=operators,
            check=[
                commands.run("logs", "deployment/cluster-version-operator", namespace="openshift-cluster-version"),
                *([commands.get(resource, "-o", "yaml")] if resource else []),
            ],
            # A manifest that the API server refuses is where things start. A workload that fails has its own cause.
            harmless=not harmed,
            harms=harmed,
            blames=[resource] if resource else operators,
            cause_by=self.state.now,
        )

    def _persistent_refusals(self, resource: Ref) -> Refusals | None:
        refusals = self._refusals.get(resource)
        if refusals is None or self._got_through(refusals) or self.lasted(refusals.last.at, _RETURN):
            return None
        self.follow(resource)
        settled = refusals.count >= _SETTLED_REFUSALS and self.lasted(refusals.first, BLIP, refusals.last.at)
        return refusals if settled else None

    def _got_through(self, refusals: Refusals) -> bool:
        """The resource has been written since."""
        entry = self.store.entries.get(refusals.last.ref)
        return entry is not None and any(each.at > refusals.first for each in entry.history.writes)

    def _complaining_of(self, resource: Ref) -> list[Ref]:
        names = [f'"{name}"' for name in resource[1:] if name]
        return [
            entry.ref
            for entry in self.store.of_kind("ClusterOperator")
            if entry.health.status is FAILED and all(name in entry.health.message for name in names)
        ]

    def _none_accounts_for_it(self, operators: list[Ref]) -> bool:
        """Failing clears one sync after the operator recovers, so this is decided only when the evidence ends."""
        entries = [entry for ref in operators if (entry := self.store.present(ref))]
        return self.state.ending and not any(entry.health.status is FAILED for entry in entries)


def _is_the_cvos(request: Refused) -> bool:
    if request.verb == "sync":
        return not is_outage(request.message)
    return "cluster-version" in request.actor and request.code in _FINAL_CODES


def _reason_in(message: str) -> str:
    """The message, less the name and the position that the summary gives already."""
    return message.partition("): ")[2] if message.startswith("Could not update") and "): " in message else message


def _evidence(period: FailingPeriod | None, refusals: Refusals | None) -> Iterator[Evidence]:
    if refusals:
        last = refusals.last
        words = last.message or f"{last.verb} was refused with status {last.code}"
        yield evidence(refusals.first, last.ref, f"{words} ({counted(refusals.count, 'time')})")
    if period:
        yield evidence(period.since, CLUSTER_VERSION, period.condition.words)
