"""The base class of all rules."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import ClassVar, Generic, Protocol, TypeVar

from graph.cluster_state import ClusterState
from graph.complaints import Complaint
from graph.engine.claims import Claim
from graph.rollout.delivery.state import Release
from models.facts import Applied, Refused
from models.refs import Ref
from models.settings import Threshold
from models.state.changes import Change, EventSummary

Key = TypeVar("Key", bound=Hashable)
CUSTOM_KINDS = "*.*"  # in `Rule.kinds`: every kind whose name includes its group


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
    def evaluate_too(self, rule: "Rule[Key]", key: Key) -> None: ...
    def withdraw(self) -> None: ...
    def evaluate_after_gap(self) -> None: ...
    def follow(self, refs: Iterable[Ref]) -> None: ...
    def is_following(self, rule: "Rule[Key]", key: Key, ref: Ref) -> bool: ...
    def open_claims(self) -> list[Claim]: ...


class Rule(Generic[Key]):
    """A rule works in two steps.

    Its `on_` methods see each change, and `enqueue` the keys that it affects. A moment later, when related changes have
    arrived too, `evaluate` returns the current claims for each key. A claim that it no longer returns has healed.

    Several classes may share one Explanation, each for another form of the same fault.
    """

    about: ClassVar[Explanation]
    variant: ClassVar[str] = ""  # what this class adds to the explanation's mechanism
    needs: ClassVar[tuple[tuple[str, ...], ...]]  # it runs if the evidence has one kind of each group
    wants: ClassVar[tuple[tuple[str, ...], ...]] = ()  # like `needs`, for only some of what it finds
    reads_writes: ClassVar[bool] = False  # writes without a body, as in an audit log, satisfy `needs` too
    kinds: ClassVar[frozenset[str]] = frozenset()  # for on_change; "*" is every kind but Event
    follows: ClassVar[frozenset[str]] = frozenset()  # other kinds that `evaluate` reads
    reasons: ClassVar[frozenset[str]] = frozenset()  # for on_event; "*" is every Warning
    thresholds: ClassVar[tuple[Threshold, ...]] = ()

    def __init__(self, state: ClusterState, queue: WorkQueue) -> None:
        self.state, self.store, self.graph = state, state.store, state.graph
        self.watched = self.kinds | self.follows  # no key is evaluated during a gap in one of these
        self._queue = queue
        self.prepare()

    def prepare(self) -> None:
        """Set up what the rule remembers."""

    def on_change(self, change: Change) -> None:
        pass

    def on_delete(self, change: Change) -> None:
        """Called when an object of any kind is deleted."""

    def on_followed(self, key: Key, change: Change) -> None:
        """Called when a change of an object that the key follows has queued the key."""

    def on_event(self, event: EventSummary) -> None:
        pass

    def on_complaint(self, complaint: Complaint) -> None:
        """Called when a complaint begins, is repeated or ends."""

    def on_rollout(self, release: Release) -> None:
        """A release of Helm, Argo CD or Flux has changed, or one of its objects has."""

    def on_request(self, request: Refused | Applied) -> None:
        pass

    def on_end(self) -> None:
        """Enqueue the keys to evaluate at the end of the evidence.

        Keys with an open finding or a deadline always are.
        """

    def forget(self, before: datetime) -> None:
        """Drop the rule's state about faults that ended before this time."""

    def evaluate(self, key: Key) -> Iterable[Claim]:
        raise NotImplementedError

    def enqueue(self, key: Key) -> None:
        self._queue.enqueue(self, key)

    def evaluate_too(self, key: Key) -> None:
        """In `evaluate`: have another key evaluated in this round, unless it already is."""
        self._queue.evaluate_too(self, key)

    def follow(self, *refs: Ref) -> None:
        """In `evaluate`: evaluate this key again when one of these objects changes, or one of its pods does.

        This lasts until the next evaluation. So an `on_` method need only notice how a fault begins.
        """
        self._queue.follow(refs)

    def waits_for_watch(self, kinds: Iterable[str]) -> bool:
        """In `evaluate`: whether the watch of one of these kinds has a gap now.

        If so, the key is evaluated again when the gap closes.
        """
        if waits := not self.store.coverage.open_gaps.keys().isdisjoint(kinds):
            self._queue.evaluate_after_gap()
        return waits

    def is_following(self, key: Key, ref: Ref) -> bool:
        return self._queue.is_following(self, key, ref)

    def open_claims(self) -> list[Claim]:
        """In `evaluate`: this key's claims that are still open, for a fault that outlasts its evidence."""
        return self._queue.open_claims()

    def limit(self, threshold: Threshold) -> timedelta:
        return self.state.settings.limit(self.about.name, threshold)

    def lasted(self, since: datetime, limit: Threshold | timedelta, until: datetime | None = None) -> bool:
        """In `evaluate`: whether `limit` has passed since `since`.

        If not yet, the key is evaluated again when it has.
        """
        due = since + (self.limit(limit) if isinstance(limit, Threshold) else limit)
        if until is None and due > self.state.now:
            self._queue.review(due)
        return due <= (until or self.state.now)

    def withdraw(self) -> None:
        """In `evaluate`: the earlier claims for this key that are not repeated were wrong.

        They are withdrawn, not healed.
        """
        self._queue.withdraw()

    def lacking(self, groups: Iterable[tuple[str, ...]] | None = None) -> tuple[str, ...]:
        """The first group, by default in `needs`, of which the evidence has no kind. Empty if there is none."""
        has = self.store.coverage.has if self.reads_writes else self.store.coverage.has_state
        for group in self.needs if groups is None else groups:
            if not any(map(has, group)):
                return group
        return ()
