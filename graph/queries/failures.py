"""What controllers say that they failed to do, in a status or an Event, kept by what each message blames."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Generic, TypeVar

from graph.engine.claims import evidence
from models.facts import Refused
from models.kinds import KINDS
from models.objects.delivery import Application
from models.objects.meta import Object
from models.objects.olm import InstallPlan
from models.refs import Ref
from models.report import Evidence
from models.state.changes import Change, EventSummary

Blamed = TypeVar("Blamed", bound=Hashable)

# The kinds whose status quotes the API server's answer to a controller.
REPORTING_KINDS = frozenset(
    {"ReplicaSet", "Deployment", "Namespace", "InstallPlan", "ClusterVersion", "ClusterOperator"}
    | {label for label, kind in KINDS.items() if kind.qualified}
)


@dataclass(slots=True)
class Failure:
    witness: Ref
    message: str
    first: datetime
    last: datetime
    standing: bool = False  # the witness's status still says so

    @property
    def evidence(self) -> Evidence:
        return evidence(self.first, self.witness, self.message)


def statements(body: Object) -> Iterator[tuple[str, datetime | None]]:
    """Each message in an object's status, and since when it stands."""
    for condition in body.status.conditions:
        # An operator lists its passing errors there, before it decides that they matter.
        if condition.message and (condition.type, condition.status) != ("Degraded", "False"):
            yield condition.message, condition.last_transition_time
    if isinstance(body, InstallPlan) and body.status.message:
        yield body.status.message, None
    elif isinstance(body, Application) and body.status.operation_state.phase != "Succeeded":
        yield body.status.operation_state.message, body.status.operation_state.started_at


class Failures(Generic[Blamed]):
    """Each `note` gives what it bore on."""

    def __init__(self, blamed_in: Callable[[str], list[Blamed]]) -> None:
        # A status repeats its messages with every change.
        self._blamed_in = lru_cache(maxsize=1024)(blamed_in)
        self._by_blamed: dict[Blamed, dict[Ref, Failure]] = {}
        self._standing: dict[Ref, set[Blamed]] = {}

    def __iter__(self) -> Iterator[Blamed]:
        return iter(self._by_blamed)

    def of(self, blamed: Blamed) -> list[Failure]:
        return list(self._by_blamed.get(blamed, {}).values())

    def note_change(self, change: Change) -> list[Blamed]:
        said = () if change.deleted else statements(change.object)
        blames = [(message, since, each) for message, since in said for each in self._blamed_in(message)]
        if not blames and change.ref not in self._standing:
            return []
        before = self._standing.pop(change.ref, set())
        now: set[Blamed] = set()
        for message, since, blamed in blames:
            if blamed not in now:
                now.add(blamed)
                began = change.at if change.witnessed or blamed in before else since or change.at
                self._note(blamed, change.ref, message, began, began).standing = True
        for blamed in before - now:
            failure = self._by_blamed[blamed][change.ref]
            failure.standing, failure.last = False, change.at
        if now:
            self._standing[change.ref] = now
        return sorted(before | now, key=str)

    def note_event(self, event: EventSummary) -> list[Blamed]:
        found = list(self._blamed_in(event.message))
        for blamed in found:
            self._note(blamed, event.about, event.message, event.first, event.last)
        return found

    def note_refusal(self, refusal: Refused) -> list[Blamed]:
        found = list(self._blamed_in(refusal.message))
        for blamed in found:
            self._note(blamed, refusal.ref, refusal.message, refusal.at, refusal.at)
        return found

    def forget(self, before: datetime, only: Iterable[Blamed] | None = None) -> None:
        for blamed in list(self._by_blamed if only is None else only):
            kept = {each.witness: each for each in self.of(blamed) if each.standing or each.last >= before}
            if kept:
                self._by_blamed[blamed] = kept
            else:
                self._by_blamed.pop(blamed, None)

    def _note(self, blamed: Blamed, witness: Ref, message: str, first: datetime, last: datetime) -> Failure:
        failure = self._by_blamed.setdefault(blamed, {}).setdefault(witness, Failure(witness, message, first, last))
        failure.first = min(failure.first, first)
        if last >= failure.last:
            failure.last, failure.message = last, message
        return failure
