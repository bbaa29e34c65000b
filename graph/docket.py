"""Which keys each rule has to judge, and when."""

import heapq
from collections.abc import Hashable
from datetime import datetime
from itertools import count
from typing import Any

from graph.episodes import Episode
from graph.ledger import Ledger
from graph.rule import Key, Rule
from graph.scene import Scene
from models.report import FindingStep

Case = tuple[Rule[Any], Hashable]


class Docket:
    def __init__(self, scene: Scene, ledger: Ledger) -> None:
        self._scene, self._ledger = scene, ledger
        self.touched: dict[Case, datetime] = {}
        self._open: dict[Case, list[Episode]] = {}
        self._reviews: dict[Case, datetime] = {}
        self._deadlines: list[tuple[datetime, int, Case]] = []
        self._sequence = count()
        self._blinded: dict[Case, datetime] = {}
        self._judging: Case
        self._withdrawing = False

    @property
    def next_deadline(self) -> datetime | None:
        return self._deadlines[0][0] if self._deadlines else None

    def touch(self, rule: Rule[Key], key: Key) -> None:
        self.touched[rule, key] = self._scene.now

    def review(self, at: datetime) -> None:
        if self._judging not in self._reviews or at < self._reviews[self._judging]:
            self._reviews[self._judging] = at
            heapq.heappush(self._deadlines, (at, next(self._sequence), self._judging))

    def withdraw(self) -> None:
        self._withdrawing = True

    def regain_sight(self) -> None:
        """A gap has closed, so take up what it held back."""
        self.touched = self._blinded | self.touched
        self._blinded = {}

    def judge_touched(self) -> list[FindingStep]:
        touched, self.touched = self.touched, {}
        return self._judge_all(touched)

    def judge_due(self) -> list[FindingStep]:
        due = {}
        while self._deadlines and self._deadlines[0][0] <= self._scene.now:
            at, _, case = heapq.heappop(self._deadlines)
            if self._reviews.get(case) == at:
                del self._reviews[case]
                due[case] = at
        # A key that was just touched is about to be judged, with all that belongs to the change.
        return self._judge_all({case: at for case, at in due.items() if case not in self.touched})

    def judge_at_end(self) -> list[FindingStep]:
        self.touched = dict.fromkeys([*self._open, *self._reviews], self._scene.now) | self.touched
        return self.judge_touched()

    def _judge_all(self, cases: dict[Case, datetime]) -> list[FindingStep]:
        steps: list[FindingStep] = []
        changed: dict[Episode, None] = {}
        for case, touched_at in cases.items():
            if self._blind(case[0]):
                self._blinded[case] = touched_at
            elif not case[0].lacking():
                steps += self._judge(case, touched_at, changed)
        # Announcing comes last, so that a symptom finds a cause that was judged in the same round.
        for episode in sorted(changed, key=lambda episode: episode.depth):
            steps += self._ledger.announce(episode)
        return steps

    def _judge(self, case: Case, touched_at: datetime, changed: dict[Episode, None]) -> list[FindingStep]:
        rule, key = self._judging = case
        self._withdrawing = False
        claimed = [
            each for claim in rule.judge(key) if (each := self._ledger.record(rule.about.name, rule.depth, claim))
        ]
        steps = []
        for episode in self._open.pop(case, ()):
            if episode in claimed:
                continue
            # A deadline can fire in a gap that nobody has noticed yet. If the fault is not there now, it never was.
            if self._withdrawing or not self._scene.world.coverage.unbroken(rule.kinds, episode.opened, episode.opened):
                steps += self._ledger.withdraw(episode)
            else:
                self._ledger.close(episode, touched_at)
                changed[episode] = None
        changed.update(dict.fromkeys(claimed))
        if lasting := [episode for episode in claimed if episode.until is None]:
            self._open[case] = lasting
        for episode in lasting:
            if (excused := episode.excused_until(self._scene)) and excused > self._scene.now:
                self.review(excused)
        return steps

    def _blind(self, rule: Rule[Any]) -> bool:
        gaps = self._scene.world.coverage.open_gaps
        return bool(gaps) and ("" in gaps or not rule.kinds.isdisjoint(gaps))
