"""When to search for a ring, and the claim that any ring makes."""

from collections.abc import Iterator
from datetime import datetime
from heapq import heappop, heappush

from graph.cluster_state import BEGINNING
from graph.complaints import Complaint
from graph.engine.claims import Claim, race, seen_if
from graph.engine.rule import CUSTOM_KINDS, Rule
from graph.queries.messages.mentions import Problem
from graph.queries.workloads import workload_or_self
from graph.rollout.delivery.state import Release
from graph.rules.ordering.wait_cycle import ABOUT, HELD, KEPT_OUT, declared, in_release, old_pod, webhook
from graph.rules.ordering.wait_cycle.in_rollout import in_rollout
from graph.rules.ordering.wait_cycle.rings import Ring, Wait, rings
from models.kinds import KINDS, WEBHOOK_KINDS, WORKLOAD_KINDS
from models.kinds.core_health import exists
from models.refs import CLUSTER_VERSION, Ref
from models.relations import Relation
from models.report import Outcome, Severity
from models.state.changes import Change, EventSummary
from models.status import READY
from models.words import listing

_MOST_NAMED = 6
_CAN_BE_UNREADY = frozenset(label for label, kind in KINDS.items() if kind.health is not exists)
_SHOW_POD_WAITS = (*WEBHOOK_KINDS, "Pod", "Service", "EndpointSlice")  # the kinds that show why a workload waits


class WaitCycle(Rule[Ref | None]):
    """The key None is one search from all that has changed. Each ring is then claimed under its first waiter."""

    about = ABOUT
    needs = ()
    wants = (WEBHOOK_KINDS, ("Service",), ("Deployment",), ("Pod",))
    kinds = _CAN_BE_UNREADY - declared.LEFT_OUT | {CUSTOM_KINDS}
    reasons = frozenset(old_pod.REASONS)
    thresholds = (HELD, KEPT_OUT)

    def prepare(self) -> None:
        # A gap can last for days, as when a CRD's conversion webhook is down. It delays only the rings of that kind.
        self.watched = frozenset()
        self._starts: set[Ref] = set()  # what has changed, and is still to be searched from
        self._by_age: list[tuple[datetime, Ref]] = []  # the same, as a heap

    def on_change(self, change: Change) -> None:
        if change.ref in self.store.not_ready:
            self._search_from(change.ref)

    def on_event(self, event: EventSummary) -> None:
        if self.is_following(workload := workload_or_self(self.store, event.about), workload):
            self.enqueue(workload)

    def on_complaint(self, complaint: Complaint) -> None:
        refuses = complaint.problem is Problem.CALL_FAILED
        if complaint.victim.kind in WORKLOAD_KINDS and (refuses or self.state.release):
            self._search_from(complaint.victim)

    def on_rollout(self, release: Release) -> None:
        """A tool's waits become edges after the change that shows them."""
        for ref in release.latest.unfinished if release.latest else ():
            self._search_from(ref)

    def evaluate(self, key: Ref | None) -> Iterator[Claim]:
        if key and key.kind in WORKLOAD_KINDS and self.waits_for_watch(_SHOW_POD_WAITS):
            yield from self.open_claims()
            return
        if key and (old_pod.is_stalled(self.state, key, self._is_long_ago) or in_release.may_hold(self.state, key)):
            self.follow(key)
        for ring in rings([key] if key else self._due_starts(), self._waits_of, self.store.not_ready):
            if ring[0].then != key:
                self.evaluate_too(ring[0].then)
                continue
            self._follow(ring)
            since = max((each.since for each in ring if each.since), default=None)
            if self.waits_for_watch(ref.kind for each in ring for ref in (each.then, *each.via)):
                yield from self.open_claims()
            elif since is None or self.lasted(since, HELD):
                claim, reword = self._claim(ring, since), ring[0].reword
                yield in_rollout(self.state, ring, reword(claim, ring) if reword else claim)

    def _search_from(self, ref: Ref) -> None:
        if ref not in self._starts:
            entry = self.store.not_ready.get(ref)
            self._starts.add(ref)
            heappush(self._by_age, ((entry and entry.history.unbroken_since()) or BEGINNING, ref))
            if self._by_age[0][1] == ref:
                self.enqueue(None)

    def _due_starts(self) -> list[Ref]:
        """Most rollouts are over before a ring could be reported, and are never searched from."""
        due, limit = [], min(self.limit(HELD), self.limit(KEPT_OUT))
        while self._by_age and (self.state.ending or self.lasted(self._by_age[0][0], limit)):
            _, ref = heappop(self._by_age)
            self._starts.remove(ref)
            if not (entry := self.store.present(ref)) or entry.health.status is not READY:
                due += in_release.starts(self.state) if ref == CLUSTER_VERSION else [ref]
        for ref in due:
            # Its pods decide, so it may have to follow them, or wait for their watch.
            in_gap = self.store.coverage.open_gaps and ref.kind in WORKLOAD_KINDS
            if in_gap or old_pod.keeps_old_pods(self.state, ref) or in_release.may_hold(self.state, ref):
                self.evaluate_too(ref)
        return due

    def _waits_of(self, ref: Ref) -> Iterator[Wait]:
        """Of two waits for the same object, the later one counts."""
        yield from declared.waits(self.state, ref)
        yield from webhook.waits(self.state, ref)
        yield from old_pod.waits(self.state, ref, self._is_long_ago)
        yield from in_release.waits(self.state, ref)

    def _follow(self, ring: Ring) -> None:
        """A wait can also end with a change of the tool that imposes it."""
        self.follow(*[CLUSTER_VERSION] if self.state.release else ())
        for each in ring:
            self.follow(each.then, *each.via, *(it.ref for it in self.state.rollouts.releases_of(each.first)))

    def _is_long_ago(self, at: datetime) -> bool:
        return self.lasted(at, KEPT_OUT)

    def _check(self, wait: Wait) -> str:
        commands = self.state.commands
        if wait.relation is Relation.DEPENDS_ON:
            return commands.fields(wait.then, "spec.dependsOn", "status.conditions")
        return commands.get(wait.then)

    def _claim(self, ring: Ring, since: datetime | None) -> Claim:
        first, *others = [each.then for each in ring]
        involved = [*others, *(ref for each in ring for ref in each.via)]
        chain = ", which waits for ".join([*map(str, others), "it"]) if others else "itself"
        if len(others) > _MOST_NAMED:
            chain = f"itself, by way of {listing(others)}"
        return Claim(
            subject=first,
            cause=others[0] if others else None,
            since=since,
            severity=Severity.ERROR,
            outcome=Outcome.WILL_NOT_HEAL,
            certainty=seen_if(not any(each.inferred for each in ring)),
            summary=lambda duration: f"{first} {duration.was} deadlocked for {duration.lasted}: it waits for {chain}.",
            evidence=[fact for each in ring for fact in each.evidence],
            also=involved,
            check=[self._check(each) for each in ring[:_MOST_NAMED]],
            remedy="Remove one of these dependencies.",
            race=race(ring[0].first, first, None, since),
            harms=involved,
        )
