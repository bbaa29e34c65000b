"""A controller started before one of its CRDs existed, and ignores that kind until it restarts."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from graph.engine.claims import Claim, Duration, evidence, race
from graph.engine.rule import CUSTOM_KINDS, Rule
from graph.queries.workloads import pods_of, rolled_at
from graph.rules.ordering.late_prerequisite import ABOUT
from models.objects.cluster import CustomResourceDefinition
from models.objects.times import ROUNDING
from models.refs import Ref
from models.report import Certainty, Outcome, Severity
from models.settings import Threshold
from models.state.changes import Change, Entry
from models.status import NO_STATUS
from models.words import counted, spell_duration

IGNORED = Threshold("ignored_after", timedelta(minutes=2), "resources with no status for this long are reported")


class EarlyController(Rule[str]):
    about = ABOUT
    variant = """Many controllers look for their CRDs only when they start. If a CRD is created later, its resources get
    no status until the controller restarts, and nothing reports an error. rolltrace infers this if the CRD has a status
    subresource, none of its resources has a status, and every pod of the controller is older than the CRD. The finding
    is withdrawn if a status appears without a restart, or if a restart does not help."""
    needs = (("CustomResourceDefinition",), ("Deployment", "StatefulSet", "DaemonSet"))
    kinds = frozenset({CUSTOM_KINDS})
    thresholds = (IGNORED,)

    def prepare(self) -> None:
        self._answered: set[str] = set()  # one resource has had a status, so the controller knows the kind

    def on_change(self, change: Change) -> None:
        kind = change.ref.kind
        if kind not in self._answered:
            entry = self.store.entries[change.ref]
            if entry.has_body and entry.health.reason != NO_STATUS:
                self._answered.add(kind)
            if change.turned or kind in self._answered:
                self.enqueue(kind)

    def evaluate(self, key: str) -> Iterator[Claim]:
        definition, reported = self._definition(key), self.open_claims()
        if not (definition and definition.created):
            return
        answered = key in self._answered
        controllers = self.state.controllers.of(key) if reported or not answered else []
        starts = [at for each in controllers for at in self._starts(each)]
        restarted = max((at for at in starts if at >= definition.created - ROUNDING), default=None)
        if answered and not restarted:
            self.withdraw()  # it was only slow
        if answered or not controllers:
            return
        if restarted and (not reported or self.lasted(restarted, IGNORED)):
            self.withdraw()  # a controller that saw the CRD writes no status either
            return
        if not (ignored := [each for each in self.store.of_kind(key) if each.has_body]):
            return
        first = min(ignored, key=lambda each: each.created or each.seen)
        since = max(first.created or first.seen, definition.created)
        self.follow(first.ref, *controllers)
        if restarted or not starts:
            yield from reported  # the pod that started too early is gone
        elif self.lasted(since, IGNORED):
            yield self._claim(controllers[0], definition, max(starts), first, len(ignored), since)

    def _definition(self, kind: str) -> Entry | None:
        """The kind's CRD, if it promises a status."""
        ref = self.store.catalog.definitions.get(kind)
        body = self.store.get(ref, CustomResourceDefinition) if ref else None
        return self.store.entries[ref] if ref and body and body.has_status else None

    def _starts(self, workload: Ref) -> Iterator[datetime]:
        """When each of its containers that is running started."""
        if not self.store.coverage.has("Pod"):
            yield from filter(None, [rolled_at(self.store, workload)])
        for ref, pod in pods_of(self.store, workload).items():
            runs = (each.state.running for each in pod.status.container_statuses)
            yield from filter(None, (run.started_at or self.store.entries[ref].created for run in runs if run))

    def _claim(
        self, controller: Ref, crd: Entry, started: datetime, first: Entry, count: int, since: datetime
    ) -> Claim:
        assert crd.created
        early, commands = spell_duration(crd.created - started), self.state.commands
        resources = counted(count, f"{first.ref.bare_kind} object")

        def summary(duration: Duration) -> str:
            start = f"{controller} started {early} before {crd.ref} existed"
            if duration.over:
                return f"{start}; {resources} got no status for {duration.lasted}."
            return f"{start}, and seems to ignore that kind: no status on {resources} for {duration.lasted}."

        return Claim(
            subject=controller,
            cause=crd.ref,
            since=since,
            severity=Severity.WARNING,
            outcome=Outcome.WILL_NOT_HEAL,
            certainty=Certainty.INFERRED,
            summary=summary,
            evidence=[
                evidence(started, controller, "its pod started"),
                evidence(crd.created, crd.ref, "created"),
                evidence(first.created, first.ref, "created, and given no status"),
            ],
            also=[first.ref],
            check=[commands.get(first.ref, "-o", "jsonpath={.status}"), commands.logs(controller)],
            remedy=f"Restart {controller}, so that it finds the CRD. Next time, apply CRDs before their controller.",
            race=race(crd.ref, controller, crd.created, started),
            harms=[first.ref],
        )
