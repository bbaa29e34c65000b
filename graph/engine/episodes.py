"""One fault, from its first claim to its end, and how it reads as a finding."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from msgspec.structs import replace

from graph.cluster_state import ClusterState
from graph.engine.claims import Claim, Duration
from graph.engine.rule import Depth
from models.report import Evidence, Finding, Link, Outcome, Severity
from models.words import spell_duration

MOST_EVIDENCE = 12


@dataclass(slots=True, eq=False)
class Episode:
    id: str
    rule: str
    depth: Depth
    claim: Claim
    since: datetime | None
    opened: datetime
    peak: Severity
    until: datetime | None = None
    earlier: list[Evidence] = field(default_factory=list)  # of the spells before a recurrence
    recurred: bool = False
    announced: object = None

    @property
    def objects(self) -> tuple[str, ...]:
        claim = self.claim
        return tuple(dict.fromkeys(str(ref) for ref in (claim.subject, claim.cause, *claim.also) if ref))

    def silence(self, state: ClusterState) -> str | None:
        return next((each.reason for each in state.settings.silences if each.covers(self.rule, self.objects)), None)

    def excused_until(self, state: ClusterState) -> datetime | None:
        """An install promises no order: what began during one counts only if it goes on and on."""
        since = self.since or self.opened
        return since + state.settings.install_patience if state.update.during_install(since) else None

    def severity(self, state: ClusterState) -> Severity:
        excused = self.excused_until(state)
        # Every install is Failing for a while. One that still is when it should be done has failed.
        overdue = state.update.started and state.now >= state.update.started + state.settings.install_patience
        failed = state.ending and overdue and state.version_condition("Failing", "True")
        if self.silence(state) or (excused and (self.until or (state.now < excused and not failed))):
            return Severity.INFO
        return self.peak

    def finding(self, state: ClusterState, links: tuple[Link, ...]) -> Finding:
        claim = self.claim
        facts = [replace(each, at=_utc(each.at)) for each in dict.fromkeys([*self.earlier, *claim.evidence])]
        facts.sort(key=lambda each: (each.at is None, each.at))
        if len(facts) > MOST_EVIDENCE:
            facts[MOST_EVIDENCE // 2 : -MOST_EVIDENCE // 2] = []
        return Finding(
            id=self.id,
            rule=self.rule,
            severity=self.severity(state),
            outcome=Outcome.HEALED if self.until else claim.outcome,
            certainty=claim.certainty,
            subject=str(claim.subject),
            objects=self.objects,
            since=_utc(self.since),
            until=_utc(self.until),
            summary=claim.summary(Duration(self.until is not None, self._lasted(self._last_seen(state)))),
            evidence=tuple(facts),
            caused_by=tuple(link.finding for link in links),
            check=tuple(claim.check),
            cause=str(claim.cause) if claim.cause else None,
            remedy=claim.remedy,
            race=claim.race,
            links=links,
            silenced=self.silence(state),
        )

    def _last_seen(self, state: ClusterState) -> datetime:
        """In a gap, it may have healed unseen."""
        kinds = {"", *(ref.kind for ref in (self.claim.subject, self.claim.cause) if ref)}
        return min([state.now, *(gap.since for kind, gap in state.store.coverage.open_gaps.items() if kind in kinds)])

    def _lasted(self, now: datetime) -> str:
        if self.since is None:
            return "an unknown time"
        if not self.until and now - self.since < timedelta(seconds=1):
            return "a moment"
        length = spell_duration((self.until or now) - self.since)
        return (length if self.until else f"at least {length}") + (" (on and off)" if self.recurred else "")


def _utc(at: datetime | None) -> datetime | None:
    return at and at.astimezone(UTC)
