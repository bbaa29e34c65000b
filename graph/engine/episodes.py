"""One subject's fault, from its first claim to its end."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from graph.cluster_state import ClusterState
from graph.engine.claims import Claim, Duration
from models.report import Evidence, Severity
from models.words import spell_duration

MOST_EVIDENCE = 12
_RECURRENCE = timedelta(minutes=15)


def continues(state: ClusterState, ended: datetime | None, claim: Claim) -> bool:
    """Whether a claim continues the fault that ended at `ended`: it comes soon after, or within the same update."""
    began, in_update = claim.since or state.now, state.update.during_update
    return ended is None or began <= ended + _RECURRENCE or (in_update(ended) and in_update(began))


@dataclass(slots=True, eq=False)
class Episode:
    id: str
    rule: str
    claim: Claim
    since: datetime | None
    opened: datetime
    peak: Severity
    until: datetime | None = None
    removed: bool = False  # it ended because its subject was deleted
    earlier: list[Evidence] = field(default_factory=list)  # the evidence from before it came back
    times: int = 1
    well: timedelta = timedelta()  # the total time for which it was healed in between
    came_back: datetime | None = None

    @property
    def began(self) -> datetime:
        return self.since or self.opened

    @property
    def objects(self) -> tuple[str, ...]:
        claim = self.claim
        return tuple(dict.fromkeys(str(ref) for ref in (claim.subject, claim.cause, *claim.also) if ref))

    def carry_on(self, claim: Claim, now: datetime) -> None:
        if self.until and claim.until != self.until:
            self.earlier = [*self.earlier, *self.claim.evidence][: MOST_EVIDENCE // 2]
            back = claim.since or now
            if back > self.until and (self.came_back is None or back > self.came_back):
                self.times, self.well, self.came_back = self.times + 1, self.well + (back - self.until), back
        # A claim about a fault that has ended may lower its severity. Otherwise a finding keeps its worst severity.
        hindsight = claim.until is not None and self.times == 1
        self.peak = claim.severity if hindsight else max(self.peak, claim.severity, key=lambda each: each.rank)
        self.since = min(filter(None, (self.since, claim.since)), default=None)
        self.claim = claim

    def end(self, state: ClusterState, at: datetime | None) -> None:
        if at != self.until:
            entry = state.store.entries.get(self.claim.subject)
            gone = entry and (entry.deleted or entry.object.metadata.deletion_timestamp)
            self.until, self.removed = at, bool(at and gone and gone <= at + timedelta(seconds=2))

    def silence(self, state: ClusterState) -> str | None:
        return next((each.reason for each in state.settings.silences if each.covers(self.rule, self.objects)), None)

    def excused_until(self, state: ClusterState) -> datetime | None:
        """An install has no fixed order, so a fault that began during one is only `info` until this time."""
        return self.began + state.settings.install_patience if state.update.during_install(self.began) else None

    def severity(self, state: ClusterState) -> Severity:
        excused = self.excused_until(state)
        # Every install is Failing for a while. It has failed only if it is still Failing when it should be done.
        overdue = state.update.started and state.now >= state.update.started + state.settings.install_patience
        failed = state.ending and overdue and state.version_condition("Failing", "True")
        if self.silence(state) or (excused and (self.until or (state.now < excused and not failed))):
            return Severity.INFO
        return self.peak

    def time_down(self, state: ClusterState) -> timedelta | None:
        """How long the fault has lasted, without the periods in which it was healed."""
        return (self.until or self._last_seen(state)) - self.since - self.well if self.since else None

    def duration(self, state: ClusterState) -> Duration:
        over, down = self.until is not None, self.time_down(state)
        if down is None:
            return Duration(over, "an unknown time")
        if not over and down < timedelta(seconds=1) and self.times == 1:
            return Duration(over, "a moment")
        lasted = spell_duration(down) if over else f"at least {spell_duration(down)}"
        if self.times > 1:
            lasted += f" in all ({self.times} times in {spell_duration(down + self.well)})"
        return Duration(over, lasted)

    def _last_seen(self, state: ClusterState) -> datetime:
        """Now, or the start of an open gap in the watch: the fault may have healed during that gap."""
        kinds = {"", *(ref.kind for ref in (self.claim.subject, self.claim.cause) if ref)}
        return min([state.now, *(gap.since for kind, gap in state.store.coverage.open_gaps.items() if kind in kinds)])
