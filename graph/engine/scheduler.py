"""Which keys each rule has to evaluate, and when."""

import heapq
from collections.abc import Hashable, Iterable
from datetime import datetime
from itertools import count
from typing import Any

from graph.cluster_state import ClusterState
from graph.engine.claims import Claim
from graph.engine.episodes import Episode
from graph.engine.findings import FindingStore
from graph.engine.followers import Followers
from graph.engine.hook_findings import ended_at, hook_of, in_its_release, outlasts_its_claim
from graph.engine.rule import Key, Rule
from graph.rollout.delivery.state import Release
from models.refs import Ref
from models.report import FindingStep
from models.state.changes import Change

WorkItem = tuple[Rule[Any], Hashable]


class RuleScheduler:
    def __init__(self, state: ClusterState, findings: FindingStore) -> None:
        self._state, self._findings = state, findings
        self.queued: dict[WorkItem, datetime] = {}
        self.followers = Followers[WorkItem](state)
        self._open: dict[WorkItem, list[Episode]] = {}
        self._reviews: dict[WorkItem, datetime] = {}
        self._deadlines: list[tuple[datetime, int, WorkItem]] = []
        self._sequence = count()
        self._held_by_gap: dict[WorkItem, datetime] = {}
        self._about_hooks: dict[Ref, dict[WorkItem, None]] = {}
        self._evaluating: WorkItem
        self._added: dict[WorkItem, datetime] = {}  # to the round under way
        self._withdrawing = False

    @property
    def next_deadline(self) -> datetime | None:
        return self._deadlines[0][0] if self._deadlines else None

    def enqueue(self, rule: Rule[Key], key: Key) -> None:
        self.queued[rule, key] = self._state.now

    def review(self, at: datetime) -> None:
        if self._evaluating not in self._reviews or at < self._reviews[self._evaluating]:
            self._reviews[self._evaluating] = at
            heapq.heappush(self._deadlines, (at, next(self._sequence), self._evaluating))

    def evaluate_too(self, rule: Rule[Key], key: Key) -> None:
        self._added[rule, key] = self._state.now

    def withdraw(self) -> None:
        self._withdrawing = True

    def evaluate_after_gap(self) -> None:
        self._held_by_gap[self._evaluating] = self._state.now

    def follow(self, refs: Iterable[Ref]) -> None:
        self.followers.add(self._evaluating, refs)

    def is_following(self, rule: Rule[Key], key: Key, ref: Ref) -> bool:
        return (rule, key) in self.followers.members.get(ref, ())

    def open_claims(self) -> list[Claim]:
        return [episode.claim for episode in self._open.get(self._evaluating, ())]

    def enqueue_followers(self, change: Change) -> None:
        for rule, key in self.followers.of(change):
            self.queued[rule, key] = self._state.now
            rule.on_followed(key, change)

    def resume_after_gap(self) -> None:
        """The watch has reconnected: evaluate the keys that were waiting for it."""
        self.queued = self._held_by_gap | self.queued
        self._held_by_gap = {}

    def review_release(self, release: Release) -> None:
        """The release has changed, which may end a finding that follows it or is about one of its hooks."""
        for case in self.followers.members.get(release.ref, ()):
            self.queued.setdefault(case, self._state.now)
        for ref in self._state.rollouts.objects_of(release) if self._about_hooks else ():
            for case in self._about_hooks.pop(ref, ()):
                self.queued.setdefault(case, self._state.now)

    def evaluate_queued(self) -> list[FindingStep]:
        queued, self.queued = self.queued, {}
        return self._evaluate_all(queued)

    def evaluate_due(self) -> list[FindingStep]:
        due = {}
        while self._deadlines and self._deadlines[0][0] <= self._state.now:
            at, _, case = heapq.heappop(self._deadlines)
            if self._reviews.get(case) == at:
                del self._reviews[case]
                due[case] = at
        # Skip the keys that are queued: they will be evaluated soon, when related changes have arrived.
        return self._evaluate_all({case: at for case, at in due.items() if case not in self.queued})

    def evaluate_at_end(self) -> list[FindingStep]:
        self.queued = dict.fromkeys([*self._open, *self._reviews], self._state.now) | self.queued
        return self.evaluate_queued()

    def _evaluate_all(self, cases: dict[WorkItem, datetime]) -> list[FindingStep]:
        steps: list[FindingStep] = []
        changed: dict[Episode, None] = {}
        rules = {rule for rule, _ in cases}
        in_gap, able = set(filter(self._is_in_gap, rules)), {rule for rule in rules if not rule.lacking()}
        for case, queued_at in cases.items():
            if case[0] in in_gap:
                self._held_by_gap[case] = queued_at
            elif case[0] in able:
                steps += self._evaluate(case, queued_at, changed)
        while self._added:
            case, queued_at = self._added.popitem()
            if case not in cases:
                cases[case] = queued_at
                steps += self._evaluate(case, queued_at, changed)
        # Announcing comes last, so that a symptom finds a cause that was evaluated in the same round.
        return steps + self._findings.announce(changed) if changed else steps

    def _evaluate(self, case: WorkItem, queued_at: datetime, changed: dict[Episode, None]) -> list[FindingStep]:
        rule, key = self._evaluating = case
        self._withdrawing = False
        self.followers.remove(case)
        claimed = []
        for claim in rule.evaluate(key):
            placed = in_its_release(self._state, claim)
            if placed and (recorded := self._findings.record(rule.about.name, placed)):
                claimed.append(recorded)
        if not claimed and case not in self._open:
            return []
        steps, kept = [], set(claimed)
        for episode in self._open.pop(case, ()):
            if episode in kept:
                continue
            if episode.until is None and not self._withdrawing and outlasts_its_claim(self._state, episode.claim):
                claimed.append(episode)
                continue
            # A finding that was opened during a gap in the watch rested on old data, so it is withdrawn, not healed.
            opened = episode.opened
            if self._withdrawing or not self._state.store.coverage.unbroken(rule.watched, opened, opened):
                steps += self._findings.withdraw(episode)
            else:
                self._findings.close(episode, ended_at(self._state, episode.claim, queued_at))
                changed[episode] = None
        changed.update(dict.fromkeys(claimed))
        if lasting := [episode for episode in claimed if episode.until is None]:
            self._open[case] = lasting
        for episode in lasting:
            if hook_of(self._state, episode.claim.subject):
                self._about_hooks.setdefault(episode.claim.subject, {})[case] = None
            if (excused := episode.excused_until(self._state)) and excused > self._state.now:
                self.review(excused)
        return steps

    def _is_in_gap(self, rule: Rule[Any]) -> bool:
        gaps = self._state.store.coverage.open_gaps
        return bool(gaps) and ("" in gaps or not rule.watched.isdisjoint(gaps))
