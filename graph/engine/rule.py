"""What a rule is made of."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import ClassVar, Generic, Protocol, TypeVar

from graph.cluster_state import ClusterState
from graph.complaints import Complaint
from graph.engine.claims import Claim
from graph.rollout.delivery.state import Release
from models.facts import Applied, Refused
from models.settings import Threshold
from models.state.changes import Change, EventSummary

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True, kw_only=True)
class Explanation:
    """What `rolltrace rules` and the reference page say."""

    name: str
    title: str
    mechanism: str
    evidence: str
    remedy: str
    false_alarms: str


class WorkQueue(Protocol):
    def enqueue(self, rule: "Rule[Key]", key: Key) -> None: ...
    def review(self, at: datetime) -> None: ...
    def withdraw(self) -> None: ...


class Rule(Generic[Key]):
    """A rule's hooks note what happens, and `enqueue` the keys that it bears on. A moment later, once what
    belongs together has arrived, `evaluate` says what is wrong with each key now. What it stops saying has healed.

    Several classes may share one Explanation, each for another form of the same fault.
    """

    about: ClassVar[Explanation]
    variant: ClassVar[str] = ""  # what this class adds to the explanation's mechanism
    needs: ClassVar[tuple[tuple[str, ...], ...]]  # it runs if the evidence has one kind of each group
    reads_writes: ClassVar[bool] = False  # an audit log's bare writes of those kinds will do
    kinds: ClassVar[frozenset[str]] = frozenset()  # for on_change; "*" is every kind but Event
    reasons: ClassVar[frozenset[str]] = frozenset()  # for on_event; "*" is every Warning
    thresholds: ClassVar[tuple[Threshold, ...]] = ()

    def __init__(self, state: ClusterState, queue: WorkQueue) -> None:
        self.state, self.store, self.graph = state, state.store, state.graph
        self._queue = queue
        self.prepare()

    def prepare(self) -> None:
        """Set up what the rule remembers."""

    def on_change(self, change: Change) -> None:
        pass

    def on_event(self, event: EventSummary) -> None:
        pass

    def on_complaint(self, complaint: Complaint) -> None:
        """A complaint began, was repeated, or no longer stands."""

    def on_rollout(self, release: Release) -> None:
        """A release of Helm, Argo CD or Flux has changed, or one of its objects has."""

    def on_request(self, request: Refused | Applied) -> None:
        pass

    def on_end(self) -> None:
        """Enqueue what the end of the evidence bears on. Keys with an open finding or a deadline need not be."""

    def forget(self, before: datetime) -> None:
        """Drop what it remembers of faults that were over by then."""

    def evaluate(self, key: Key) -> Iterable[Claim]:
        raise NotImplementedError

    def enqueue(self, key: Key) -> None:
        self._queue.enqueue(self, key)

    def limit(self, threshold: Threshold) -> timedelta:
        return self.state.settings.limit(self.about.name, threshold)

    def lasted(self, since: datetime, limit: Threshold | timedelta, until: datetime | None = None) -> bool:
        """In `evaluate`: whether this long has passed. If it is still to pass, the key is evaluated again then."""
        due = since + (self.limit(limit) if isinstance(limit, Threshold) else limit)
        if until is None and due > self.state.now:
            self._queue.review(due)
        return due <= (until or self.state.now)

    def withdraw(self) -> None:
        """In `evaluate`: what was claimed for this key, and is not claimed now, was wrong."""
        self._queue.withdraw()

    def lacking(self) -> tuple[str, ...]:
        """Kinds of which it needs one, if the evidence has none of them."""
        has = self.store.coverage.has if self.reads_writes else self.store.coverage.has_state
        for group in self.needs:
            if not any(map(has, group)):
                return group
        return ()
