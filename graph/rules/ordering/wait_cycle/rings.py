"""The search for rings of waits. It knows no kind of object: the other modules here say what waits for what."""

from collections.abc import Callable, Container, Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from graph.engine.claims import Claim
from models.refs import Ref
from models.relations import Relation
from models.report import Evidence
from models.words import listing


class Wait(NamedTuple):
    """An edge that blocks now: `then` cannot go on until `first` does."""

    first: Ref
    then: Ref
    since: datetime | None
    evidence: Sequence[Evidence]
    inferred: bool = False
    via: Sequence[Ref] = ()  # other objects that have a part in it, such as a webhook's configuration
    relation: Relation | None = None  # if it is an edge of the graph
    reword: "Callable[[Claim, Ring], Claim] | None" = None  # the summary and remedy of a ring that starts here
    rank: int = 0  # if several waits of a ring have `reword`, the ring starts at the highest


Ring = list[Wait]  # each wait's `first` is the next one's `then`; the finding is about the first wait
_Waits = dict[tuple[Ref, Ref], Wait]  # by waiter and need


def rings(starts: Sequence[Ref], waits_of: Callable[[Ref], Iterable[Wait]], not_ready: Container[Ref]) -> list[Ring]:
    """The rings that can be reached from the starts.

    Each wait with `reword` gives the shortest ring that starts with it. The other waits give one ring for each strongly
    connected component, however many cycles that has.
    """
    waits = _reachable(starts, waits_of)
    if not waits or not _has_ring(waits):
        return []
    import networkx as nx  # it is slow to import

    whole: nx.DiGraph[Ref] = nx.DiGraph(list(waits))
    plain: nx.DiGraph[Ref] = nx.DiGraph([pair for pair, wait in waits.items() if not wait.reword])
    found, reworded = [], []
    for members in nx.strongly_connected_components(plain):
        head = min((each for each in members if each in not_ready), default=None)
        if head and (ways := [nx.shortest_path(plain, each, head) for each in plain[head] if each in members]):
            found.append(_ring(waits, min(ways, key=lambda way: (len(way), way))))
    for lead in (each for each in waits.values() if each.reword):
        with suppress(nx.NetworkXNoPath):
            reworded.append(_ring(waits, nx.shortest_path(whole, lead.first, lead.then)))
    return found + _distinct(reworded)


def by_way_of(waits: Sequence[Wait]) -> str:
    """For a summary: the waiters between the two ends that it names."""
    return f" (by way of {listing(each.then for each in waits)})" if waits else ""


def _reachable(starts: Sequence[Ref], waits_of: Callable[[Ref], Iterable[Wait]]) -> _Waits:
    waits, seen, todo = {}, set(starts), sorted(starts)
    while todo:
        for wait in waits_of(todo.pop()):
            waits[wait.then, wait.first] = wait
            if wait.first not in seen:
                seen.add(wait.first)
                todo.append(wait.first)
    return waits


def _has_ring(waits: _Waits) -> bool:
    order = TopologicalSorter[Ref]()
    for waiter, need in waits:
        order.add(waiter, need)
    try:
        order.prepare()
    except CycleError:
        return True
    return False


def _ring(waits: _Waits, way: list[Ref]) -> Ring:
    return [waits[pair] for pair in zip([way[-1], *way], way, strict=False)]


def _distinct(reworded: list[Ring]) -> list[Ring]:
    """Leave out a ring that is found again from another of its waits, or that shares an object with a shorter one."""
    kept: dict[frozenset[Ref], Ring] = {}
    shortest: dict[Ref, int] = {}
    for ring in sorted(reworded, key=lambda ring: (len(ring), -ring[0].rank, ring[0].then, ring[0].first)):
        members = frozenset(each.then for each in ring)
        if all(shortest.get(each, len(ring)) == len(ring) for each in members):
            kept.setdefault(members, ring)
            shortest.update(dict.fromkeys(members, len(ring)))
    return list(kept.values())
