"""The times that a workload's pods were refused, or could not start, for want of another object."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from graph.dependencies import Dependencies
from graph.queries.messages import missing_object
from graph.queries.workloads import workload_of
from models.facts import Refused
from models.kinds import WORKLOAD_KINDS
from models.objects.meta import Object
from models.objects.pods import Pod
from models.refs import Ref
from models.state.changes import Change, EventSummary
from models.state.store import ObjectStore

_REASONS = frozenset({"FailedCreate", "FailedMount", "Failed", "FailedScheduling"})
KINDS = frozenset({"Pod", "ReplicaSet", "Deployment"})
_ROUNDING = timedelta(seconds=1)


@dataclass(slots=True)
class Shortage:
    workload: Ref
    need: Ref
    witness: Ref  # the pod or the controller that complained last
    message: str
    first: datetime
    last: datetime
    count: int
    witnessed: bool  # `first` is our own time, not a whole second from an object
    had_it: bool = False  # a pod had started with it, so it was deleted, and is not late
    harmful: bool = True  # otherwise the kubelet only fails to refresh the volume of a pod that runs on


def complaints(body: Object) -> Iterator[tuple[str, datetime | None]]:
    """What an object's status says keeps its pods from starting, and since when."""
    if isinstance(body, Pod):
        if body.status.phase == "Pending" or not body.ready:
            for container in body.containers:
                if container.state.waiting and container.state.waiting.message:
                    yield container.state.waiting.message, None
            if unscheduled := body.condition("PodScheduled", "False"):
                yield unscheduled.message, unscheduled.last_transition_time
    elif failure := body.condition("ReplicaFailure", "True"):
        yield failure.message, failure.last_transition_time


class Shortages:
    def __init__(self, store: ObjectStore, graph: Dependencies) -> None:
        self._store, self._graph = store, graph
        self._by_need: dict[Ref, dict[Ref, Shortage]] = {}
        self._unplaced: list[tuple[Shortage, bool]] = []  # each with whether a volume is at fault

    def of(self, need: Ref) -> dict[Ref, Shortage]:
        """By workload."""
        return self._by_need.get(need, {})

    def note_change(self, change: Change) -> None:
        if not change.deleted:
            for message, since in complaints(change.object):
                if need := missing_object(message, change.ref.namespace):
                    began = change.at if change.witnessed else since or change.object.metadata.creation_timestamp
                    ref, first = change.ref, began or change.at
                    news = Shortage(ref, need, ref, message, first, change.at, 0, change.witnessed)
                    self._unplaced.append((news, False))

    def note_event(self, event: EventSummary, witnessed: bool) -> None:
        if event.reason in _REASONS and (need := missing_object(event.message, event.about.namespace)):
            ref = event.about
            news = Shortage(ref, need, ref, event.message, event.first, event.last, event.count, witnessed)
            self._unplaced.append((news, event.reason == "FailedMount"))

    def note_refusal(self, refusal: Refused) -> None:
        if refusal.lacking and (workload := self._who_needs(refusal.lacking, refusal.ref.namespace)):
            message = refusal.message or f"a pod was refused, as the API server did not find {refusal.lacking}"
            news = Shortage(workload, refusal.lacking, workload, message, refusal.at, refusal.at, 1, True)
            self._unplaced.append((news, False))

    def settle(self) -> list[Shortage]:
        """Put each new complaint to its workload. This waits because an Event can come before its object."""
        queued = []
        for news, mounting in self._unplaced:
            if (workload := workload_of(self._store, news.witness)) is None:
                continue
            news.workload = workload
            if pod := self._store.get(news.witness, Pod):
                news.had_it = _ran_before(pod, news.first) if mounting else _restarts_without(pod, news.need)
                news.harmful = not news.had_it or (pod.active and any(each.state.waiting for each in pod.containers))
            known = self.of(news.need).get(workload)
            entry = self._store.entries.get(news.need)
            # If it came in between and went again, this is another shortage.
            if known is None or (entry and entry.last_deleted and known.last < entry.last_deleted <= news.last):
                known = self._by_need.setdefault(news.need, {})[workload] = news
            else:
                _merge(known, news)
            queued.append(known)
        self._unplaced.clear()
        return queued

    def forget(self, before: datetime) -> None:
        """Drop what is over. One that lasts is kept, since its Events run out long before it does."""
        for need, shortages in list(self._by_need.items()):
            lasts = not self._store.present(need) and self._graph.dependents(need)
            if not lasts and all(shortage.last < before for shortage in shortages.values()):
                del self._by_need[need]

    def _who_needs(self, need: Ref, namespace: str) -> Ref | None:
        """An audit log does not say whose pod was refused: take what names the need, else what was last written."""
        named = [ref for ref in (*self._graph.dependents(need), *self.of(need)) if ref.kind in WORKLOAD_KINDS]
        unread = [e for kind in sorted(WORKLOAD_KINDS) for e in self._store.of_kind(kind, namespace) if not e.has_body]
        return named[0] if named else max(unread, key=lambda entry: entry.seen).ref if unread else None


def _merge(known: Shortage, news: Shortage) -> None:
    if news.first < known.first:
        known.first, known.witnessed = news.first, news.witnessed
    if (news.harmful, news.last) >= (known.harmful, known.last):
        known.witness, known.message = news.witness, news.message
    known.last = max(known.last, news.last)
    known.count += news.count
    known.had_it |= news.had_it
    known.harmful |= news.harmful


def _ran_before(pod: Pod, moment: datetime) -> bool:
    """The kubelet mounts every volume before it starts any container."""
    states = (state for each in pod.containers for state in (each.state, each.last_state))
    runs = [run for state in states if (run := state.running or state.terminated)]
    ready = pod.condition("Ready", "True")
    times = [*(run.started_at or run.finished_at for run in runs), ready.last_transition_time if ready else None]
    return any(at < moment - _ROUNDING for at in times if at)


def _restarts_without(pod: Pod, need: Ref) -> bool:
    """Its environment is each container's own, so the one that lacks it must be one that has run."""
    return any(
        each.last_state.terminated and missing_object(each.state.waiting.message, need.namespace) == need
        for each in pod.containers
        if each.state.waiting
    )
