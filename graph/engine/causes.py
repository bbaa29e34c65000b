"""Cause chains: a finding explains another if `explain` leads from the one to the other, and their times fit."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from graphlib import CycleError, TopologicalSorter
from itertools import islice

from graph.cluster_state import ClusterState
from graph.complaints import RETRY
from graph.engine.episodes import Episode
from graph.engine.faults import Fault
from graph.explain import explain
from models.objects.times import ROUNDING
from models.refs import Ref
from models.report import Certainty, Link, Severity

_SLACK = timedelta(minutes=2)  # a cause can be noticed after its symptom
_MOST_TRIED = 20  # of one fault's episodes that harm the same object

Links = dict[Fault, dict[Fault, Link]]  # by symptom, then by cause


class Causes:
    def __init__(self, state: ClusterState) -> None:
        self._state = state
        self._harming: dict[Ref, dict[Fault, dict[Episode, None]]] = {}

    def add(self, fault: Fault, episode: Episode) -> None:
        for ref in _victims(episode):
            self._harming.setdefault(ref, {}).setdefault(fault, {})[episode] = None

    def remove(self, fault: Fault, episode: Episode) -> None:
        for ref in _victims(episode):
            faults = self._harming[ref]
            del faults[fault][episode]
            if not faults[fault]:
                del faults[fault]
            if not faults:
                del self._harming[ref]

    def concerns(self, ref: Ref) -> bool:
        faults = (each for each in self._harming.get(ref, ()) if each.is_open)
        return any(each.lead.severity(self._state) is not Severity.INFO for each in faults)

    def is_covered(self, fault: Fault) -> bool:
        """Whether this is a fallback finding, and another rule reports the same subject in the same period."""
        lead = fault.lead
        return lead.claim.fallback and any(
            not other.lead.claim.fallback
            and other.lead.severity(self._state) is not Severity.INFO
            and (other.is_open or (fault.until is not None and other.until is not None and other.until >= lead.began))
            for other in self._harming.get(lead.claim.subject, ())
        )

    def links(self, symptoms: Iterable[Fault]) -> dict[Fault, tuple[Link, ...]]:
        """The direct causes of each fault, and of those causes in turn.

        In the result, a cause comes before its symptoms.
        """
        found: Links = {}
        todo = list(symptoms)[::-1]
        while todo:
            if (symptom := todo.pop()) not in found:
                found[symptom] = self._candidates(symptom)
                todo += found[symptom]
        if not any(found.values()):
            return dict.fromkeys(found, ())
        return {symptom: _nearest(symptom, found) for symptom in _causes_first(found)}

    def _candidates(self, fault: Fault) -> dict[Fault, Link]:
        symptom, found = fault.lead, dict[Fault, Link]()
        starts = dict.fromkeys(symptom.claim.blames, True) | dict.fromkeys(symptom.claim.upstream, False)
        for path in explain(self._state, starts, symptom.began):
            for other, episodes in self._harming.get(path.objects[-1], {}).items():
                if other is fault or other in found or self.is_covered(other):
                    continue
                fitting = (each for each in islice(episodes, _MOST_TRIED) if self._can_explain(each, symptom))
                if cause := next(fitting, None):
                    inferred = path.inferred or cause.claim.certainty is not Certainty.OBSERVED
                    refs = dict.fromkeys([cause.claim.subject, *reversed(path.objects), symptom.claim.subject])
                    certainty = Certainty.INFERRED if inferred else Certainty.OBSERVED
                    found[other] = Link(other.id, tuple(map(str, refs)), certainty)
        return found

    def _can_explain(self, cause: Episode, symptom: Episode) -> bool:
        if cause.severity(self._state) is Severity.INFO:
            return False
        if cause.since and cause.since > (symptom.claim.cause_by or symptom.began + _SLACK):
            return False
        if cause.since and symptom.until and cause.since > symptom.until + _SLACK:
            return False
        if cause.until is None:
            return True
        if cause.claim.refuses_pods and self._has_pod_created_since(symptom, cause.until):
            return False
        # A symptom lasts until the next retry.
        ended = symptom.until or self._state.now
        return symptom.began <= cause.until + _SLACK and ended <= cause.until + RETRY

    def _has_pod_created_since(self, symptom: Episode, since: datetime) -> bool:
        pods = (self._state.store.entries.get(ref) for ref in symptom.claim.upstream if ref.kind == "Pod")
        return any(each and each.created and each.created >= since - ROUNDING for each in pods)


def _causes_first(found: Links) -> list[Fault]:
    try:
        return list(TopologicalSorter(found).static_order())
    except CycleError:
        _break_loops(found)
        return list(TopologicalSorter(found).static_order())


def _break_loops(found: Links) -> None:
    """If faults explain each other, keep only the link from the earlier to the later."""
    import networkx as nx  # it is slow to import, and loops are rare

    graph: nx.DiGraph[Fault] = nx.DiGraph()
    graph.add_edges_from((cause, symptom) for symptom, causes in found.items() for cause in causes)
    for loop in [each for each in nx.strongly_connected_components(graph) if len(each) > 1]:
        for symptom in loop:
            for cause in [each for each in found[symptom] if each in loop and _age(each) > _age(symptom)]:
                del found[symptom][cause]


def _age(fault: Fault) -> tuple[bool, datetime, str]:
    """A finding that only reports the state of its subject comes after one that names a cause."""
    claim = fault.lead.claim
    return claim.subject in claim.upstream, fault.lead.began, fault.id


def _nearest(symptom: Fault, found: Links) -> tuple[Link, ...]:
    """The direct causes: if A causes B and B causes C, then A is left out for C."""
    indirect = {each for cause in found[symptom] for each in found[cause]}
    direct = [cause for cause in found[symptom] if cause not in indirect]
    # For an open symptom, prefer a cause that is still open.
    lasting = [cause for cause in direct if cause.is_open] if symptom.is_open else []
    return tuple(found[symptom][cause] for cause in lasting or direct)


def _victims(episode: Episode) -> set[Ref]:
    return set() if episode.claim.harmless else {episode.claim.subject, *episode.claim.harms}
