"""Objects that are absent or not ready, in a cycle of the graph's blocking edges."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from graphlib import CycleError, TopologicalSorter

from graph.dependencies import Edge
from graph.engine.claims import Claim, evidence, race, seen_if
from graph.engine.rule import Rule
from graph.rollout.delivery.state import Release
from graph.rules.ordering.wait_cycle import ABOUT, HELD
from graph.rules.ordering.wait_cycle.in_rollout import in_rollout
from models.refs import Ref
from models.relations import NOT_BLOCKING, Relation
from models.report import Evidence, Outcome, Severity
from models.state.changes import Change
from models.words import listing

_LONGEST_TOLD = 6
# These are too many, and their workload or operator is in the cycle instead.
_LEFT_OUT = frozenset({"Pod", "ReplicaSet", "Node"})
# Two resources often name each other while both are being set up, and neither waits.
_NO_WAIT = NOT_BLOCKING | {Relation.REFERS_TO, Relation.OPERAND}

Cycle = list[Edge]  # each edge's `first` is the next one's `then`


class DeclaredCycle(Rule[None]):
    about = ABOUT
    variant = """Objects of any kind that are missing or not ready need each other: through `dependsOn`, a reference, or
    the order of hooks or sync waves. For example, a pre-install hook needs a Secret that Helm creates only after the
    hook."""
    needs = ()
    kinds = frozenset({"*"})
    thresholds = (HELD,)

    def prepare(self) -> None:
        self._starts: set[Ref] = set()  # what has changed, and the members of the cycles found so far

    def on_change(self, change: Change) -> None:
        if change.ref.kind not in _LEFT_OUT and (change.turned or change.ref in self.store.not_ready):
            if change.ref in self.store.not_ready:
                self._starts.add(change.ref)
            if self._starts:
                self.enqueue(None)

    def on_rollout(self, release: Release) -> None:
        """A tool's waits become edges after the change that shows them."""
        if release.latest and release.latest.unfinished:
            self._starts.update(release.latest.unfinished)
            self.enqueue(None)

    def evaluate(self, key: None) -> Iterator[Claim]:
        cycles = list(self._cycles(self._starts))
        self._starts = {edge.then for cycle in cycles for edge in cycle}
        for cycle in cycles:
            waiting = (self.store.not_ready.get(edge.then) for edge in cycle)
            times = [*(entry.health_since for entry in waiting if entry), *(edge.since for edge in cycle if edge.since)]
            if self.lasted(max(times), HELD):
                yield in_rollout(self.state, cycle, self._claim(cycle, max(times)))

    def _cycles(self, starts: set[Ref]) -> Iterator[Cycle]:
        waits = self._waits(starts)
        if not waits or not _has_ring(waits):
            return
        import networkx as nx  # it is slow to import

        graph: nx.DiGraph[Ref] = nx.DiGraph(list(waits))
        for members in nx.strongly_connected_components(graph):
            first = min((each for each in members if each in self.store.not_ready), default=None)
            if first and (len(members) > 1 or graph.has_edge(first, first)):
                needed = (each for each in graph.successors(first) if each in members)
                way = min((nx.shortest_path(graph, each, first) for each in needed), key=lambda way: (len(way), way))
                yield [waits[pair] for pair in zip([first, *way], way, strict=False)]

    def _waits(self, starts: set[Ref]) -> dict[tuple[Ref, Ref], Edge]:
        """By waiter and need: the edges between held objects that can be reached from the starts."""
        waits, seen, todo = {}, set(starts), sorted(filter(self._is_held, starts))
        while todo:
            for edge in self.graph.into(todo.pop()):
                if edge.relation not in _NO_WAIT and not edge.until and self._is_held(edge.first):
                    waits[edge.then, edge.first] = edge
                    if edge.first not in seen:
                        seen.add(edge.first)
                        todo.append(edge.first)
        return waits

    def _is_held(self, ref: Ref) -> bool:
        return ref.kind not in _LEFT_OUT and (ref in self.store.not_ready or self.store.absent(ref))

    def _claim(self, cycle: Cycle, since: datetime) -> Claim:
        first, *others = members = [edge.then for edge in cycle]
        chain = ", which waits for ".join([*map(str, others), "it"]) if others else "itself"
        if len(others) > _LONGEST_TOLD:
            chain = f"itself, by way of {listing(others)}"
        return Claim(
            subject=first,
            cause=others[0] if others else None,
            since=since,
            severity=Severity.ERROR,
            outcome=Outcome.WILL_NOT_HEAL,
            certainty=seen_if(not any(edge.inferred for edge in cycle)),
            summary=lambda duration: f"{first} {duration.was} deadlocked for {duration.lasted}: it waits for {chain}.",
            evidence=[self._step(edge) for edge in cycle],
            also=others,
            check=[self.state.commands.get(each) for each in members[:_LONGEST_TOLD]],
            remedy="Remove one of these dependencies.",
            race=race(cycle[0].first, first, None, since),
            harms=others,
        )

    def _step(self, edge: Edge) -> Evidence:
        entry = self.store.not_ready.get(edge.then)
        state = "is not ready" if entry else "does not exist"
        return evidence(
            entry.health_since if entry else None, edge.then, f"{state}, and needs {edge.first} ({edge.relation})"
        )


def _has_ring(waits: Iterable[tuple[Ref, Ref]]) -> bool:
    order = TopologicalSorter[Ref]()
    for waiter, need in waits:
        order.add(waiter, need)
    try:
        order.prepare()
    except CycleError:
        return True
    return False
