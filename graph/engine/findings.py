"""The life of findings: opened, updated, closed or withdrawn."""

from collections import Counter
from collections.abc import Hashable, Iterable
from datetime import datetime, timedelta
from hashlib import sha256
from typing import Literal

from graph.cluster_state import BEGINNING, ClusterState
from graph.engine.causes import Causes
from graph.engine.claims import Claim
from graph.engine.episodes import MOST_EVIDENCE, Episode
from graph.engine.rule import Depth
from models.report import Finding, FindingStep, Outcome, Severity

_RECURRENCE = timedelta(minutes=15)


class FindingStore:
    def __init__(self, state: ClusterState) -> None:
        self._state = state
        self._causes = Causes(state)
        self._episodes: dict[Episode, None] = {}
        self._latest: dict[Hashable, Episode] = {}
        self._numbers: Counter[str] = Counter()
        self._horizon = BEGINNING

    def record(self, rule: str, depth: Depth, claim: Claim) -> Episode | None:
        if claim.until and claim.until < self._horizon:
            return None
        identity = (rule, claim.subject, claim.cause, claim.rollout)
        episode = self._latest.get(identity)
        if episode is None or (episode.until and (claim.since or self._state.now) > episode.until + _RECURRENCE):
            episode = self._latest[identity] = self._open(rule, depth, claim)
        else:
            self._causes.remove(episode)
            _carry_on(episode, claim)
        episode.until, episode.depth = claim.until, depth if claim.depth is None else Depth(claim.depth)
        self._causes.add(episode)
        return episode

    def close(self, episode: Episode, at: datetime) -> None:
        episode.until = episode.until or max(at, episode.since or at)

    def withdraw(self, episode: Episode) -> list[FindingStep]:
        if episode not in self._episodes:
            return []
        step = FindingStep(self._state.now, "withdrawn", episode.finding(self._state, ()))
        self._drop([episode])
        return [step] if episode.announced else []

    def announce(self, episode: Episode) -> list[FindingStep]:
        """A step, if the finding has changed in more than its duration and its evidence."""
        if episode not in self._episodes:
            return []
        claim, links = episode.claim, self._causes.links(episode)
        causes = [link.finding for link in links]
        state = (episode.severity(self._state), claim.outcome, claim.certainty, episode.until is None, causes)
        before, episode.announced = episode.announced, state
        if state == before:
            return []
        steps: list[Literal["opened", "updated", "closed"]] = [] if before else ["opened"]
        steps += ["closed"] if episode.until else ["updated"] if before else []
        finding = episode.finding(self._state, links)
        return [FindingStep(self._state.now, step, finding) for step in steps]

    def findings(self) -> tuple[Finding, ...]:
        return _in_chains([each.finding(self._state, self._causes.links(each)) for each in self._episodes])

    def forget(self, before: datetime) -> None:
        self._horizon = before
        self._drop([episode for episode in self._episodes if episode.until and episode.until < before])

    def _open(self, rule: str, depth: Depth, claim: Claim) -> Episode:
        name = f"{rule}|{claim.subject}|{claim.cause}"
        self._numbers[name] += 1
        digest = sha256(f"{name}|{self._numbers[name]}".encode(errors="replace")).hexdigest()[:10]
        episode = Episode(digest, rule, depth, claim, claim.since, self._state.now, claim.severity)
        self._episodes[episode] = None
        return episode

    def _drop(self, episodes: Iterable[Episode]) -> None:
        for episode in episodes:
            self._causes.remove(episode)
            del self._episodes[episode]
            identity = (episode.rule, episode.claim.subject, episode.claim.cause, episode.claim.rollout)
            if self._latest.get(identity) is episode:
                del self._latest[identity]


def _carry_on(episode: Episode, claim: Claim) -> None:
    if episode.until and claim.until != episode.until:
        episode.earlier = [*episode.earlier, *episode.claim.evidence][: MOST_EVIDENCE // 2]
        episode.recurred |= claim.since is None or claim.since > episode.until
    # Hindsight can show that a fault was milder than it looked. Otherwise a finding keeps its worst severity.
    hindsight = claim.until is not None and not episode.recurred
    episode.peak = claim.severity if hindsight else max(episode.peak, claim.severity, key=lambda each: each.rank)
    episode.since = min(filter(None, (episode.since, claim.since)), default=None)
    episode.claim = claim


def _in_chains(findings: list[Finding]) -> tuple[Finding, ...]:
    """Root causes, the most pressing first, each followed by its symptoms."""
    symptoms: dict[str, list[Finding]] = {}
    for finding in findings:
        symptoms.setdefault(finding.caused_by[0] if finding.caused_by else "", []).append(finding)

    def chain(root: Finding) -> list[Finding]:
        members, todo = [], [root]
        while todo:
            members.append(todo.pop())
            todo += sorted(symptoms.get(members[-1].id, ()), key=_urgency, reverse=True)
        return members

    chains = [chain(root) for root in symptoms.get("", ())]
    chains.sort(key=lambda members: (min(map(_urgency, members))[:3], -len(members), _urgency(members[0])))
    return tuple(finding for members in chains for finding in members)


def _urgency(finding: Finding) -> tuple[bool, bool, int, datetime, str]:
    quiet, healed = finding.severity is Severity.INFO, finding.outcome is Outcome.HEALED
    return quiet, healed, -finding.severity.rank, finding.since or BEGINNING, finding.id
