"""The dependency graph: an edge says that one object must come before another, why, and during which period."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

import networkx as nx

from graph.needs import Edge, edges_of, same_edges
from models.refs import Ref
from models.state.changes import Change


@dataclass(slots=True)
class Tie:
    edge: Edge
    since: datetime | None  # None: it was there before we looked
    until: datetime | None = None


class Dependencies:
    def __init__(self) -> None:
        self._graph: nx.DiGraph[Ref] = nx.DiGraph()
        self._declared: dict[Hashable, dict[Edge, Tie]] = {}

    def note(self, change: Change) -> None:
        if change.deleted:
            self.declare(change.ref, (), change.at)
        elif change.before is None or not same_edges(change.before, change.object):
            self.declare(change.ref, edges_of(change.ref, change.object), change.at, known=not change.witnessed)

    def declare(self, declarer: Hashable, edges: Iterable[Edge], at: datetime, known: bool = False) -> None:
        """Replace the edges that one declarer stands for. `known` means that new ones date from before `at`."""
        old, new = self._declared.pop(declarer, {}), {}
        for edge in edges:
            if edge in new:
                continue
            new[edge] = tie = old.pop(edge, None) or Tie(edge, None if known else at)
            # Two objects can be tied in two ways; the one that blocks matters more.
            if edge.blocking or (other := self.tie(edge.first, edge.then)) is None or other.until:
                self._graph.add_edge(edge.first, edge.then, tie=tie)
        for tie in old.values():
            tie.until = at
        if new:
            self._declared[declarer] = new

    def tie(self, first: Ref, then: Ref) -> Tie | None:
        found = self._graph.get_edge_data(first, then)
        return found["tie"] if found else None

    def into(self, ref: Ref) -> list[Tie]:
        """The ties to what must come before this object, past ones too."""
        return [data["tie"] for data in self._graph.pred[ref].values()] if ref in self._graph else []

    def out_of(self, ref: Ref) -> list[Tie]:
        return [data["tie"] for data in self._graph.succ[ref].values()] if ref in self._graph else []

    def dependents(self, ref: Ref) -> list[Ref]:
        """What cannot do without this object now."""
        return [tie.edge.then for tie in self.out_of(ref) if tie.edge.blocking and tie.until is None]

    def ties(self) -> Iterator[Tie]:
        return (data["tie"] for _, _, data in self._graph.edges(data=True))

    def drop(self, ref: Ref) -> None:
        """Remove an object that is gone, unless something still waits for it."""
        if ref in self._graph and not self.dependents(ref):
            neighbours = {*self._graph.predecessors(ref), *self._graph.successors(ref)} - {ref}
            self._graph.remove_node(ref)
            self._graph.remove_nodes_from([each for each, degree in self._graph.degree(neighbours) if not degree])

    def forget(self, before: datetime) -> None:
        over = [tie.edge for tie in self.ties() if tie.until and tie.until < before]
        self._graph.remove_edges_from((edge.first, edge.then) for edge in over)
        self._graph.remove_nodes_from(list(nx.isolates(self._graph)))
