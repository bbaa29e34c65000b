"""Put facts from separate watches back into the order in which they were written."""

from collections import deque
from datetime import timedelta

from msgspec.structs import replace

from models.facts import LISTED, Fact, Seen
from models.kinds import KINDS
from models.state.store import revision

# Watches of different kinds have been seen to arrive up to 2.1 s apart.
HOLD_BACK = timedelta(seconds=2.2)
_FURTHEST_MOVE = 2000  # places; this limits the work if two kinds do not share a revision counter after all

# These share an etcd, and so a revision counter. Events and aggregated APIs may live elsewhere.
_ONE_COUNTER = frozenset(KINDS) - {"Event"}


class Reorder:
    """Holds facts briefly, and sorts changes of different kinds by resourceVersion.

    A change moves at most HOLD_BACK.
    """

    def __init__(self) -> None:
        self._held: deque[tuple[int, Fact]] = deque()
        self._highest = 0

    def push(self, fact: Fact) -> list[Fact]:
        """Add a fact. Returns the facts whose place in the order is now final."""
        held, settled = self._held, []
        horizon = fact.at - HOLD_BACK
        # The first lists come all at once. No fact moves further than _FURTHEST_MOVE, so no more need be held.
        while held and (held[0][1].at <= horizon or len(held) > _FURTHEST_MOVE):
            settled.append(held.popleft()[1])
        if type(fact) is not Seen or fact.how is LISTED or fact.ref.kind not in _ONE_COUNTER:
            held.append((0, fact))
        elif (number := revision(fact.object)) >= self._highest or not number:
            self._highest = number or self._highest
            held.append((number, fact))
        else:
            self._insert(number, fact)
        return settled

    def drain(self) -> list[Fact]:
        facts = [fact for _, fact in self._held]
        self._held.clear()
        return facts

    def _insert(self, number: int, fact: Seen) -> None:
        moved, at = 0, fact.at
        for distance, (other_number, other) in enumerate(reversed(self._held), 1):
            same_watch = getattr(other, "kind", None) in (fact.ref.kind, "") or (
                isinstance(other, Seen) and other.ref.kind == fact.ref.kind
            )
            if same_watch or 0 < other_number <= number or distance > _FURTHEST_MOVE:
                break
            if other_number:
                moved, at = distance, other.at
        self._held.insert(len(self._held) - moved, (number, replace(fact, at=at) if moved else fact))
