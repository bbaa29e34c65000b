"""Complaints: the messages in Events, statuses and refused requests that name another object.

For example, a pod's FailedMount Event says `secret "tls" not found`. That is a complaint about the Secret. The pod is
its witness, and the pod's Deployment is its victim.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from graph.dependencies import Dependencies
from graph.queries.messages.mentions import Mention, Problem, mentions
from graph.queries.workloads import workload_or_self
from graph.queries.workloads.pod_inputs import had_input
from models.facts import Alerted, Refused
from models.kinds import WORKLOAD_KINDS
from models.objects.olm import InstallPlan
from models.objects.pods import Pod
from models.objects.workloads import ReplicaSet, Workload
from models.refs import Ref
from models.state.changes import Change, Entry, EventSummary
from models.state.indexes import discard
from models.state.store import ObjectStore
from models.status import READY

# A controller that is stuck tries again, and complains again, within this time. controller-runtime waits 16 min 40 s.
RETRY = timedelta(minutes=20)


@dataclass(slots=True, eq=False)
class Complaint:
    """The same message from a workload, its ReplicaSets and its pods is one complaint."""

    about: Ref
    problem: Problem
    victim: Ref  # the witness's workload, or else the witness
    witness: Ref  # the object whose status, Event or refused request had the message last
    message: str
    first: datetime
    last: datetime
    count: int = 1  # of Events and refusals
    witnessed: bool = False  # we saw it arrive, so `first` is exact and not rounded to a second
    in_status: int = 0  # the number of witnesses whose status still says so
    had_it: bool = False  # a pod had started with the object that is not found now
    harmful: bool = True  # False if the pod keeps running, and only a volume cannot be refreshed
    repeated: bool = False  # its latest change was only one more Event with the same meaning


class _Message(NamedTuple):
    witness: Ref
    text: str
    first: datetime
    last: datetime
    times: int
    witnessed: bool
    lacking: Ref | None = None


class Complaints:
    def __init__(self, store: ObjectStore, graph: Dependencies) -> None:
        self._store, self._graph = store, graph
        self._about: dict[Ref, dict[Complaint, None]] = {}
        self._by: dict[Ref, dict[Mention, Complaint]] = {}  # by victim
        self._statuses: dict[Ref, dict[str, datetime | None]] = {}  # what each object says now
        self._in_status: dict[Ref, list[Complaint]] = {}  # by witness: the complaints in its current status
        self._alerts: dict[str, dict[str, Complaint]] = {}  # by the object's name in a report, and the alert's
        self.firing: list[Alerted] = []  # every alert, whether or not it names an object
        self._unread: list[_Message] = []
        self._restated: dict[Ref, datetime] = {}

    def about(self, ref: Ref, problem: Problem | None = None) -> Iterator[Complaint]:
        """The complaints that name this object."""
        return (each for each in self._about.get(ref, ()) if problem in (None, each.problem))

    def alerts(self, objects: Iterable[Ref | str]) -> list[Complaint]:
        if not self._alerts:
            return []
        return [alert for name in dict.fromkeys(map(str, objects)) for alert in self._alerts.get(name, {}).values()]

    def by(self, witness: Ref, problem: Problem | None = None) -> list[Complaint]:
        """The complaints that this object makes. For a pod or a ReplicaSet, those of its whole workload."""
        said = self._by.get(witness) or self._by.get(workload_or_self(self._store, witness), {})
        return [each for each in said.values() if problem in (None, each.problem)]

    def note_change(self, change: Change) -> None:
        ref, entry = change.ref, self._store.entries[change.ref]
        well = change.deleted or entry.health.status is READY
        if well and ref not in self._statuses:
            return
        said = {} if well else dict(statements(entry))
        before = self._statuses.pop(ref, {})
        if said:
            self._statuses[ref] = said
        if said.keys() != before.keys():
            self._restated[ref] = change.at
        for text, since in said.items():
            if text not in before:
                first = change.at if change.witnessed else min(since or entry.health_since, change.at)
                self._unread.append(_Message(ref, text, first, change.at, 0, change.witnessed))

    def note_event(self, event: EventSummary, witnessed: bool) -> None:
        if event.warning:
            self._unread.append(_Message(event.about, event.message, event.first, event.last, event.count, witnessed))

    def note_alert(self, alert: Alerted) -> None:
        self.firing.append(alert)
        if ref := alert.ref:
            text = f"alert {alert.name} is firing: {alert.message}".removesuffix(": ")
            complaint = Complaint(ref, Problem.NAMED, ref, ref, text, alert.since or alert.at, alert.at, in_status=1)
            self._alerts.setdefault(str(ref), {})[alert.name] = complaint

    def note_refusal(self, refusal: Refused) -> None:
        ref, text, at, need = refusal.ref, refusal.message, refusal.at, refusal.lacking
        if need:
            ref = self._who_needs(need, ref.namespace) or ref
            text = text or f"a pod was refused, as the API server did not find {need}"
        self._unread.append(_Message(ref, text, at, at, 1, True, need))

    def settle(self) -> list[Complaint]:
        """Parse the new messages, and return the complaints that changed.

        It runs late, as a message can arrive before the object that it names.
        """
        changed: dict[Complaint, None] = {}
        for news in self._unread:
            found = [Mention(news.lacking, Problem.NOT_FOUND)] if news.lacking else []
            for mention in found or self._mentions(news.text, news.witness):
                complaint, same = self._merge(mention, news)
                complaint.repeated = same and (complaint.repeated or complaint not in changed)
                changed[complaint] = None
        for witness, at in self._restated.items():
            for complaint in self._in_status.pop(witness, ()):
                complaint.in_status, complaint.last = complaint.in_status - 1, max(complaint.last, at)
                complaint.repeated = False
                changed[complaint] = None
            if known := self._by.get(workload_or_self(self._store, witness)):
                said = {each for text in self._statuses.get(witness, ()) for each in self._mentions(text, witness)}
                for complaint in (known[each] for each in said if each in known):
                    complaint.in_status += 1
                    self._in_status.setdefault(witness, []).append(complaint)
        self._unread.clear()
        self._restated.clear()
        return list(changed)

    def drop(self, victim: Ref) -> None:
        for complaint in list(self._by.get(victim, {}).values()):
            self._remove(complaint)

    def forget(self, before: datetime) -> None:
        """Drop old complaints, except where the victim still waits: Events can stop long before the wait ends."""
        for each in [each for said in self._by.values() for each in said.values()]:
            waits = self._store.absent(each.about) and self._store.present(each.victim)
            if each.last < before and not each.in_status and not (waits and self._graph.is_needed(each.about)):
                self._remove(each)

    def _mentions(self, text: str, witness: Ref) -> Iterator[Mention]:
        """The objects that a message names. If it gives no namespace, take the one from the witness's own reference."""
        for mention in dict.fromkeys(mentions(text, witness, self._store)):
            if "." not in witness.kind:
                yield mention
                continue
            named = (edge.first for edge in self._graph.into(witness))
            same = [each for each in named if (each.kind, each.name) == (mention.about.kind, mention.about.name)]
            yield mention._replace(about=same[0]) if same and mention.about not in same else mention

    def _who_needs(self, need: Ref, namespace: str) -> Ref | None:
        """Guess whose pod was refused, because an audit log does not say.

        It is a workload that names `need`, or else the one that was written last.
        """
        store, refused = self._store, (each.victim for each in self._about.get(need, ()))
        for named in ((edge.then for edge in self._graph.out_of(need) if edge.until is None), refused):
            if workload := next((ref for ref in named if ref.kind in WORKLOAD_KINDS), None):
                return workload
        unread = [e for kind in sorted(WORKLOAD_KINDS) for e in store.of_kind(kind, namespace) if not e.has_body]
        return max(unread, key=lambda entry: entry.seen).ref if unread else None

    def _merge(self, mention: Mention, news: _Message) -> tuple[Complaint, bool]:
        """Returns the complaint, and whether the message only repeats it."""
        victim, had_it, harmful = workload_or_self(self._store, news.witness), False, True
        if mention.problem is Problem.NOT_FOUND and (pod := self._store.get(news.witness, Pod)):
            had_it = had_input(self._graph, news.witness, pod, mention.about, news.first)
            harmful = not had_it or (pod.active and any(each.state.waiting for each in pod.containers))
        known = self._by.get(victim, {}).get(mention)
        before = known and (known.first, known.had_it, known.harmful)
        if known is None or self._is_over(known, news):
            if known:
                self._remove(known)
            first = news.last if known and news.first <= known.last else news.first
            known = Complaint(*mention, victim, news.witness, news.text, first, news.last, 0, news.witnessed)
            known.harmful = harmful
            self._by.setdefault(victim, {})[mention] = known
            self._about.setdefault(mention.about, {})[known] = None
        elif news.first < known.first and not self._went_between(known.about, news.first, known.first):
            known.first, known.witnessed = news.first, news.witnessed
        if (harmful, news.last) >= (known.harmful, known.last):
            known.witness, known.message = news.witness, news.text
        known.last, known.count = max(known.last, news.last), known.count + news.times
        known.had_it, known.harmful = known.had_it or had_it, known.harmful or harmful
        return known, news.times > 0 and before == (known.first, known.had_it, known.harmful)

    def _is_over(self, known: Complaint, news: _Message) -> bool:
        """Whether the message starts a new complaint: after a long silence, or after the object was deleted again."""
        silent = not known.in_status and news.first > known.last + RETRY
        return silent or self._went_between(known.about, known.last, news.last)

    def _went_between(self, ref: Ref, since: datetime, until: datetime) -> bool:
        entry = self._store.entries.get(ref)
        return bool(entry and entry.last_deleted and since < entry.last_deleted <= until)

    def _remove(self, complaint: Complaint) -> None:
        discard(self._about, complaint.about, complaint)
        discard(self._by, complaint.victim, Mention(complaint.about, complaint.problem))


def statements(entry: Entry) -> Iterator[tuple[str, datetime | None]]:
    """Each message in an object's status, with the time at which it appeared."""
    body = entry.object
    if isinstance(body, Pod):
        waits = (each.state.waiting for each in body.containers)
        yield from ((each.message, None) for each in waits if each and each.message)
        if unscheduled := body.condition("PodScheduled", "False"):
            yield unscheduled.message, unscheduled.last_transition_time
        return
    # A workload's health only repeats a condition, or counts its pods.
    if entry.health.message and not isinstance(body, Workload | ReplicaSet):
        yield entry.health.message, entry.health.since
    for condition in body.status.conditions:
        # Operators list temporary errors under Degraded=False, before they decide that these matter.
        if condition.message and (condition.type, condition.status) != ("Degraded", "False"):
            yield condition.message, condition.last_transition_time
    if isinstance(body, InstallPlan) and body.status.message:
        yield body.status.message, None
