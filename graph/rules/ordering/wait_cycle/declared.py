"""Objects that are not ready, in a ring of the graph's blocking edges."""

from collections.abc import Iterator
from datetime import datetime

import networkx as nx

from graph.engine.claims import Claim, evidence, race
from graph.engine.rule import Rule
from graph.rules.ordering.wait_cycle import ABOUT, HELD
from models.refs import Ref
from models.report import Outcome, Severity
from models.state.changes import Change
from models.words import listing

_LONGEST_TOLD = 6


class DeclaredCycle(Rule[None]):
    about = ABOUT
    variant = "Objects that are not Ready each declare that they need the next, as with Flux's `dependsOn`."
    needs = ()
    kinds = frozenset({"*"})
    thresholds = (HELD,)

    def prepare(self) -> None:
        self._unready: dict[Ref, datetime] = {}

    def on_change(self, change: Change) -> None:
        ref = change.ref
        if ref.kind in ("Pod", "Node"):  # they come in great numbers, and nothing declares that it needs a pod
            return
        ready = change.object.condition("Ready")
        if ready and ready.status != "True" and not change.deleted:
            self._unready.setdefault(ref, change.at if change.witnessed else ready.last_transition_time or change.at)
            self.enqueue(None)
        elif self._unready.pop(ref, None):
            self.enqueue(None)

    def evaluate(self, key: None) -> Iterator[Claim]:
        waits: nx.DiGraph[Ref] = nx.DiGraph()
        for ref in sorted(self._unready):
            waits.add_edges_from((each, ref) for each in sorted(self.graph.dependents(ref)) if each in self._unready)
        for members in nx.strongly_connected_components(waits):
            first = min(members)
            if len(members) > 1 or waits.has_edge(first, first):
                ring = [waiter for waiter, *_ in nx.find_cycle(waits.subgraph(members), first)]
                edges = [self.graph.edge(needed, waiter) for waiter, needed in _steps(ring)]
                since = max(
                    [*(self._unready[each] for each in ring), *(edge.since for edge in edges if edge and edge.since)]
                )
                if self.lasted(since, HELD):
                    yield self._claim(ring, since)

    def _claim(self, ring: list[Ref], since: datetime) -> Claim:
        first, second = _steps(ring)[0]
        others = ring[1:]
        chain = ", which waits for ".join([*map(str, others), "it"]) if others else "itself"
        if len(others) > _LONGEST_TOLD:
            chain = f"itself, by way of {listing(others)}"
        return Claim(
            subject=first,
            cause=second if others else None,
            since=since,
            severity=Severity.ERROR,
            outcome=Outcome.WILL_NOT_HEAL,
            summary=lambda duration: f"{first} {duration.was} deadlocked for {duration.lasted}: it waits for {chain}.",
            evidence=[
                evidence(self._unready[waiter], waiter, f"is not Ready, and needs {needed} ({edge.relation})")
                for waiter, needed in _steps(ring)
                if (edge := self.graph.edge(needed, waiter))
            ],
            also=others,
            check=[self.state.commands.get(each, "-o", "yaml") for each in ring[:_LONGEST_TOLD]],
            remedy="Remove one of these dependencies.",
            race=race(second, first, None, since),
            harms=others,
        )


def _steps(ring: list[Ref]) -> list[tuple[Ref, Ref]]:
    """Each member, and the one that it waits for."""
    return list(zip(ring, [*ring[1:], ring[0]], strict=True))
