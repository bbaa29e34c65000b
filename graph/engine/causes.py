"""Cause chains: a finding explains another if a path in the graph joins them, and their times fit."""

from collections import deque
from collections.abc import Iterator
from datetime import datetime, timedelta

from graph.cluster_state import ClusterState
from graph.engine.episodes import Episode
from models.refs import Ref
from models.report import Certainty, Link, Severity

_FURTHEST = 3  # edges
_SLACK = timedelta(minutes=2)  # a cause can be noticed after its symptom
_AFTERMATH = timedelta(minutes=15)  # and a symptom can outlast its cause, by a back-off or a retry


class Causes:
    def __init__(self, state: ClusterState) -> None:
        self._state = state
        self._harming: dict[Ref, dict[Episode, None]] = {}

    def add(self, episode: Episode) -> None:
        for ref in _victims(episode):
            self._harming.setdefault(ref, {})[episode] = None

    def remove(self, episode: Episode) -> None:
        for ref in _victims(episode):
            self._harming[ref].pop(episode)
            if not self._harming[ref]:
                del self._harming[ref]

    def links(self, symptom: Episode) -> tuple[Link, ...]:
        """The nearest causes: not those that explain it only by way of another."""
        found = self._candidates(symptom)
        indirect = {each for cause in found for each in self._candidates(cause)} if len(found) > 1 else set()
        direct = [cause for cause in found if cause not in indirect]
        # While a symptom lasts, a cause that lasts too explains it better than one that is over.
        lasting = [cause for cause in direct if cause.until is None] if symptom.until is None else []
        return tuple(found[cause] for cause in lasting or direct)

    def _candidates(self, symptom: Episode) -> dict[Episode, Link]:
        found: dict[Episode, Link] = {}
        for path, guessed in self._paths(symptom):
            for cause in self._harming.get(path[0], ()):
                if cause not in found and self._can_explain(cause, symptom):
                    inferred = guessed or cause.claim.certainty is not Certainty.OBSERVED
                    refs = dict.fromkeys([cause.claim.subject, *path, symptom.claim.subject])
                    certainty = Certainty.INFERRED if inferred else Certainty.OBSERVED
                    found[cause] = Link(cause.id, tuple(map(str, refs)), certainty)
        return found

    def _paths(self, symptom: Episode) -> Iterator[tuple[tuple[Ref, ...], bool]]:
        """Shortest first, each from an object to where the symptom says to look, and whether it rests on a guess."""
        starts = dict.fromkeys(symptom.claim.blames, True) | dict.fromkeys(symptom.claim.upstream, False)
        todo: deque[tuple[tuple[Ref, ...], bool]] = deque(((ref,), guessed) for ref, guessed in starts.items())
        seen = set(starts)
        while todo:
            path, guessed = todo.popleft()
            yield path, guessed
            for tie in self._state.graph.into(path[0]) if len(path) <= _FURTHEST else ():
                held = tie.until is None or tie.until >= (symptom.since or symptom.opened)
                if tie.edge.blocking and held and tie.edge.first not in seen:
                    seen.add(tie.edge.first)
                    todo.append(((tie.edge.first, *path), guessed or tie.edge.inferred))

    def _can_explain(self, cause: Episode, symptom: Episode) -> bool:
        if _rank(cause) >= _rank(symptom) or cause.severity(self._state) is Severity.INFO:
            return False
        latest = symptom.claim.cause_by or (symptom.since or symptom.opened) + _SLACK
        if cause.since and cause.since > latest:
            return False
        if cause.until is None:
            return True
        began, ended = symptom.since or symptom.opened, symptom.until or self._state.now
        return began <= cause.until + _SLACK and ended <= cause.until + _AFTERMATH


def _rank(episode: Episode) -> tuple[int, bool, datetime, str]:
    """Links only ever go up this order, so chains cannot loop."""
    is_operator = episode.claim.subject.kind == "ClusterOperator"
    return episode.depth, is_operator, episode.since or episode.opened, episode.id


def _victims(episode: Episode) -> set[Ref]:
    return set() if episode.claim.harmless else {episode.claim.subject, *episode.claim.harms}
