"""One workload's pods that are in trouble. A change to one of them costs the same, however many there are."""

import heapq
from dataclasses import dataclass, field
from datetime import datetime

from graph.queries.pod_trouble import Kind, Trouble
from graph.queries.pod_trouble.cause import Cause
from models.refs import Ref


@dataclass(slots=True, eq=False)
class FailingPod:
    ref: Ref
    kind: Kind
    since: datetime
    witnessed: bool  # its trouble was seen to begin
    due: datetime | None = None  # when to look at it again
    stall: "Stall | None" = None


@dataclass(frozen=True, slots=True)
class Stall:
    """A pod whose trouble has lasted long enough to report."""

    pod: Ref
    trouble: Trouble
    cause: Cause
    since: datetime

    @property
    def state(self) -> tuple[Kind, str]:
        return self.trouble.kind, self.cause.topic

    @property
    def rank(self) -> tuple[bool, datetime, Ref]:
        """The lowest is the best example."""
        return not self.cause.quotes_container, self.since, self.pod


@dataclass(slots=True)
class Alike:
    """The stalled pods that are in one state."""

    example: Stall
    pods: dict[Ref, Stall] = field(default_factory=dict)


class FailingPods:
    def __init__(self) -> None:
        self.pods: dict[Ref, FailingPod] = {}
        self.changed: dict[Ref, None] = {}
        self.unscheduled = 0
        self._deadlines: list[tuple[datetime, Ref]] = []
        self._stalled: dict[tuple[Kind, str], Alike] = {}

    @property
    def next_due(self) -> datetime | None:
        while self._deadlines:
            at, ref = self._deadlines[0]
            if ref in self.pods and self.pods[ref].due == at:
                return at
            heapq.heappop(self._deadlines)
        return None

    def worst(self) -> Alike | None:
        """The group of stalled pods with the most specific cause."""
        return max(
            self._stalled.values(),
            key=lambda each: (
                each.example.cause.needs_action,
                each.example.trouble.kind,
                len(each.pods),
                each.example.state,
            ),
            default=None,
        )

    def add(self, pod: FailingPod) -> None:
        self.remove(pod.ref)
        self.pods[pod.ref], self.changed[pod.ref] = pod, None
        self.unscheduled += pod.kind is Kind.UNSCHEDULED

    def remove(self, ref: Ref) -> None:
        if pod := self.pods.pop(ref, None):
            self.set_stall(pod, None)
            self.unscheduled -= pod.kind is Kind.UNSCHEDULED

    def take_work(self, now: datetime) -> list[FailingPod]:
        """The pods that have changed, or whose time has come."""
        while (due := self.next_due) and due <= now:
            ref = heapq.heappop(self._deadlines)[1]
            self.changed[ref] = self.pods[ref].due = None
        work, self.changed = self.changed, {}
        return [self.pods[ref] for ref in work if ref in self.pods]

    def look_again(self, pod: FailingPod, at: datetime) -> None:
        if pod.due is None or at < pod.due:
            pod.due = at
            heapq.heappush(self._deadlines, (at, pod.ref))

    def set_stall(self, pod: FailingPod, stall: Stall | None) -> None:
        old, pod.stall = pod.stall, stall
        if old and (stall is None or stall.state != old.state):
            alike = self._stalled[old.state]
            del alike.pods[pod.ref]
            if not alike.pods:
                del self._stalled[old.state]
            elif alike.example is old:
                alike.example = next(reversed(alike.pods.values()))
        if stall:
            alike = self._stalled.setdefault(stall.state, Alike(stall))
            alike.pods[pod.ref] = stall
            if alike.example is old or stall.rank < alike.example.rank:
                alike.example = stall
