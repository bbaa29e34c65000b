"""A fault groups the episodes that have the same cause, and becomes one finding."""

from collections.abc import Iterable
from datetime import UTC, datetime
from itertools import chain

from msgspec.structs import replace

from graph.cluster_state import ClusterState
from graph.engine.claims import evidence
from graph.engine.episodes import MOST_EVIDENCE, Episode
from graph.triggers import trigger_of
from models.refs import Ref
from models.report import Evidence, Finding, Link, Outcome, Severity, Trigger
from models.words import counted, listing

_MOST_VICTIMS_NAMED = 50


class Fault:
    """Most have one episode. Two thousand workloads that lack one Secret are two thousand episodes of one fault."""

    def __init__(self, first: Episode) -> None:
        self.id = first.id
        self.lead = first  # the episode that the finding describes: an open one if possible, and the worst
        self.episodes: dict[Episode, None] = {}
        self.announced: object = None
        self.trigger: Trigger | None = None  # kept, as an object's history is short
        self._trigger_sought: object = None  # the stage at which that was last tried
        self._open: dict[Episode, None] = {}
        self._ended: datetime | None = None

    @property
    def is_open(self) -> bool:
        return bool(self._open)

    @property
    def until(self) -> datetime | None:
        return None if self._open else self._ended

    def note(self, episode: Episode) -> None:
        """Call when an episode joins this fault, changes or ends."""
        self.episodes[episode] = None
        if episode.until is None:
            self._open[episode] = None
            if self.lead.until or episode.peak.rank > self.lead.peak.rank:
                self.lead = episode
        else:
            self._open.pop(episode, None)
            self._ended = max(episode.until, self._ended or episode.until)
            if self.lead.until:
                self.lead = next(iter(self._open), self.lead)

    def remove(self, episode: Episode) -> None:
        del self.episodes[episode]
        self._open.pop(episode, None)
        if self.lead is episode:
            self.lead = next(iter(self._open or self.episodes), episode)

    def stage(self, state: ClusterState) -> tuple[object, ...]:
        """A change in these values is announced. New victims are announced each time that their number doubles."""
        claim = self.lead.claim
        return self.lead.severity(state), claim.outcome, claim.certainty, self.is_open, len(self.episodes).bit_length()

    def seek_trigger(self, state: ClusterState) -> None:
        """Look for the trigger once at each `stage`, until one is found."""
        if self.trigger is None and (stage := self.stage(state)) != self._trigger_sought:
            self._trigger_sought, first = stage, next(iter(self.episodes))
            if first.severity(state) is not Severity.INFO:
                self.trigger = trigger_of(state, first.claim, first.since)

    def finding(self, state: ClusterState, links: tuple[Link, ...]) -> Finding:
        members = sorted(
            self._open or self.episodes,
            key=lambda each: (-each.severity(state).rank, not each.claim.victim, each.began, _victim(each)),
        )
        lead, claim = members[0], members[0].claim
        others = [each for each in dict.fromkeys(map(_victim, members)) if each not in (claim.subject, claim.victim)]
        summary = claim.summary(lead.duration(state))
        if others:
            kinds = {each.bare_kind for each in others}
            more = counted(len(others), f"more {kinds.pop() if len(kinds) == 1 else 'object'}")
            alike = members[-1].severity(state) is lead.severity(state)
            also = "The same goes for" if alike else "It also affects"
            summary = f"{summary.rstrip('.')}. {also} {more}: {listing(each.name for each in others)}."
        times, down = claim.recurrence or (lead.times, lead.time_down(state) if lead.times > 1 else None)
        return Finding(
            id=self.id,
            rule=lead.rule,
            severity=lead.severity(state),
            outcome=Outcome.HEALED if lead.until else claim.outcome,
            certainty=claim.certainty,
            subject=str(claim.subject),
            objects=tuple(dict.fromkeys([*lead.objects, *map(str, others[:_MOST_VICTIMS_NAMED])])),
            since=_utc(min((each.since for each in self.episodes if each.since), default=None)),
            until=_utc(lead.until and max(each.until or lead.until for each in members)),
            summary=summary,
            evidence=_folded([*lead.earlier, *claim.evidence, *_alerts(state, lead)]),
            caused_by=tuple(link.finding for link in links),
            check=tuple(claim.check),
            cause=str(claim.cause) if claim.cause else None,
            remedy=claim.remedy,
            race=claim.race,
            links=links,
            silenced=lead.silence(state),
            trigger=self.trigger,
            victims=1 + len(others),
            ended=None if self._open else "removed" if all(each.removed for each in members) else "healed",
            times=times,
            seconds_down=None if down is None else round(down.total_seconds()),
        )


def _victim(episode: Episode) -> Ref:
    return episode.claim.victim or episode.claim.subject


def _alerts(state: ClusterState, episode: Episode) -> list[Evidence]:
    """The firing alerts that name an object of the episode. An episode that has ended has none."""
    objects = () if episode.until else chain(episode.objects, (each.object for each in episode.claim.evidence))
    return [evidence(each.first, each.about, each.message) for each in state.complaints.alerts(objects)]


def _folded(all_evidence: Iterable[Evidence]) -> tuple[Evidence, ...]:
    """In order of time. A message that an object repeats, or that several pods share, appears once with its count."""
    folded: dict[tuple[str, str], Evidence] = {}
    for each in sorted(dict.fromkeys(all_evidence), key=lambda each: (each.at is None, each.at)):
        key = ("Pod" if each.object.startswith("Pod/") else each.object, each.fact)
        known = folded.get(key)
        folded[key] = replace(known, count=known.count + each.count) if known else replace(each, at=_utc(each.at))
    facts = list(folded.values())
    if len(facts) > MOST_EVIDENCE:
        facts[MOST_EVIDENCE // 2 : -MOST_EVIDENCE // 2] = []
    return tuple(facts)


def _utc(at: datetime | None) -> datetime | None:
    return at and at.astimezone(UTC)
