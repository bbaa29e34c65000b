"""The life of findings: opened, updated, closed or withdrawn."""

from collections import Counter
from collections.abc import Hashable, Iterable
from datetime import datetime
from hashlib import sha256
from typing import Literal

from graph.cluster_state import BEGINNING, ClusterState
from graph.engine.causes import Causes
from graph.engine.claims import Claim
from graph.engine.episodes import Episode, continues
from graph.engine.faults import Fault
from models.refs import Ref
from models.report import Certainty, Finding, FindingStep, Link, Outcome, Severity


class FindingStore:
    def __init__(self, state: ClusterState) -> None:
        self._state = state
        self._causes = Causes(state)
        self._faults: dict[Episode, Fault] = {}
        self._latest: dict[Hashable, Episode] = {}
        self._shared: dict[Hashable, Fault] = {}
        self._numbers: Counter[str] = Counter()
        self._horizon = BEGINNING
        self.gives_news = True  # if False, no steps are announced, and causes are traced only at the end

    def record(self, rule: str, claim: Claim) -> Episode | None:
        if claim.until and claim.until < self._horizon:
            return None
        episode = self._latest.get(_identity(rule, claim))
        if episode and continues(self._state, episode.until, claim):
            self._causes.remove(self._faults[episode], episode)
            episode.carry_on(claim, self._state.now)
        else:
            episode = self._latest[_identity(rule, claim)] = self._open(rule, claim)
        episode.end(self._state, claim.until)
        self._faults[episode].note(episode)
        self._causes.add(self._faults[episode], episode)
        return episode

    def close(self, episode: Episode, at: datetime) -> None:
        if episode in self._faults:
            episode.end(self._state, episode.until or max(at, episode.since or at))
            self._faults[episode].note(episode)

    def withdraw(self, episode: Episode) -> list[FindingStep]:
        if (fault := self._faults.get(episode)) is None:
            return []
        is_last = fault.announced and len(fault.episodes) == 1
        steps = [FindingStep(self._state.now, "withdrawn", fault.finding(self._state, ()))] if is_last else []
        self._drop([episode])
        return steps or self.announce([fault.lead])

    def announce(self, episodes: Iterable[Episode]) -> list[FindingStep]:
        """A step for each finding that has changed in more than its duration and its evidence. Causes come first."""
        faults = {self._faults[each]: None for each in episodes if each in self._faults}
        for fault in faults:
            fault.seek_trigger(self._state)
        linked = self._causes.links(faults) if self.gives_news else {}
        return [step for fault, links in linked.items() if fault in faults for step in self._steps(fault, links)]

    def findings(self) -> tuple[Finding, ...]:
        linked = self._causes.links(dict.fromkeys(self._faults.values()))
        return _in_chains(
            [fault.finding(self._state, links) for fault, links in linked.items() if not self._causes.is_covered(fault)]
        )

    def concerns(self, ref: Ref) -> bool:
        """Whether an open warning or error reports this object, or harms it."""
        return self._causes.concerns(ref)

    def forget(self, before: datetime) -> None:
        self._horizon = before
        self._drop([episode for episode in self._faults if episode.until and episode.until < before])
        self._shared = {key: fault for key, fault in self._shared.items() if fault.episodes}

    def _steps(self, fault: Fault, links: tuple[Link, ...]) -> list[FindingStep]:
        if self._causes.is_covered(fault):
            was_said, fault.announced = fault.announced, None
            return [FindingStep(self._state.now, "withdrawn", fault.finding(self._state, ()))] if was_said else []
        state = (fault.stage(self._state), [link.finding for link in links])
        before, fault.announced = fault.announced, state
        if state == before:
            return []
        steps: list[Literal["opened", "updated", "closed"]] = [] if before else ["opened"]
        steps += ["closed"] if not fault.is_open else ["updated"] if before else []
        finding = fault.finding(self._state, links)
        return [FindingStep(self._state.now, step, finding) for step in steps]

    def _open(self, rule: str, claim: Claim) -> Episode:
        name = f"{rule}|{claim.subject}|{claim.cause}"
        self._numbers[name] += 1
        # Scripts hold the ids of predictions, which have had this form since the first release.
        is_prediction = claim.certainty is Certainty.PREDICTED and self._numbers[name] == 1
        number = "predicted" if is_prediction else self._numbers[name]
        digest = sha256(f"{name}|{number}".encode(errors="replace")).hexdigest()[:10]
        episode = Episode(digest, rule, claim, claim.since, self._state.now, claim.severity)
        # A silence is for one object, and must not hide the others.
        key = None if claim.shared_cause is None else (rule, claim.shared_cause, episode.silence(self._state))
        fault = self._shared.get(key)
        if not (fault and fault.episodes and continues(self._state, fault.until, claim)):
            fault = Fault(episode)
        if key:
            self._shared[key] = fault
        self._faults[episode] = fault
        return episode

    def _drop(self, episodes: Iterable[Episode]) -> None:
        for episode in episodes:
            fault = self._faults.pop(episode)
            self._causes.remove(fault, episode)
            fault.remove(episode)
            if self._latest.get(identity := _identity(episode.rule, episode.claim)) is episode:
                del self._latest[identity]


def _identity(rule: str, claim: Claim) -> Hashable:
    return rule, claim.subject, claim.cause, claim.rollout, claim.shared_cause, claim.victim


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
    # Equal predictions keep the order of their manifests. Other findings must not depend on the order of arrival.
    last_resort = "" if finding.certainty is Certainty.PREDICTED else finding.id
    return quiet, healed, -finding.severity.rank, finding.since or BEGINNING, last_resort
