"""Who said what about an object, from first to last. A message that names an object is a complaint about it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

from graph.queries.mentions import Mention, Problem, mentions
from models.facts import Alerted, Refused
from models.objects.olm import InstallPlan
from models.objects.pods import Pod
from models.refs import Ref
from models.state.changes import Change, Entry, EventSummary
from models.state.store import ObjectStore
from models.status import READY


@dataclass(slots=True, eq=False)
class Complaint:
    about: Ref
    problem: Problem
    witness: Ref  # the object whose status, Event or refused request has the message
    message: str  # the newest
    first: datetime
    last: datetime
    count: int = 1
    witnessed: bool = False  # `first` is our own time, not a whole second from an object
    standing: bool = False  # the witness's status still says so


class Complaints:
    def __init__(self, store: ObjectStore) -> None:
        self._store = store
        self._about: dict[Ref, dict[tuple[Ref, Problem], Complaint]] = {}
        self._by: dict[Ref, dict[Mention, Complaint]] = {}
        self._statuses: dict[Ref, dict[str, datetime | None]] = {}  # what each object says now
        self._alerts: dict[str, dict[str, Complaint]] = {}  # by the object's name in a report, and the alert's
        self._unread: list[Complaint] = []

    def about(self, ref: Ref) -> list[Complaint]:
        """What other objects say of it, its own Warning Events, and the alerts about it."""
        own = [
            Complaint(ref, Problem.NAMED, ref, each.message, each.first, each.last, each.count)
            for each in self._store.events.about(ref).values()
            if each.warning
        ]
        return [*own, *self._about.get(ref, {}).values(), *self.alerts([ref])]

    def alerts(self, objects: Iterable[Ref | str]) -> list[Complaint]:
        if not self._alerts:
            return []
        return [alert for name in dict.fromkeys(map(str, objects)) for alert in self._alerts.get(name, {}).values()]

    def by(self, witness: Ref) -> list[Complaint]:
        """What this object says of others."""
        return list(self._by.get(witness, {}).values())

    def note_change(self, change: Change) -> None:
        ref, entry = change.ref, self._store.entries[change.ref]
        well = change.deleted or entry.health.status is READY
        if well and ref not in self._statuses:
            return
        said = {} if well else dict(statements(entry))
        before = self._statuses.pop(ref, {})
        if said:
            self._statuses[ref] = said
        for message in before:
            if message not in said:
                self._unread.append(Complaint(ref, Problem.NAMED, ref, message, change.at, change.at, 0))
        for message, since in said.items():
            if message not in before:
                first = change.at if change.witnessed else min(since or entry.health_since, change.at)
                news = Complaint(ref, Problem.NAMED, ref, message, first, change.at, 1, change.witnessed, True)
                self._unread.append(news)

    def note_event(self, event: EventSummary, witnessed: bool) -> None:
        ref = event.about
        if event.warning:
            news = Complaint(ref, Problem.NAMED, ref, event.message, event.first, event.last, event.count, witnessed)
            self._unread.append(news)

    def note_refusal(self, refusal: Refused) -> None:
        ref, at = refusal.ref, refusal.at
        self._unread.append(Complaint(ref, Problem.NAMED, ref, refusal.message, at, at, 1, True))

    def note_alert(self, alert: Alerted) -> None:
        if ref := alert.ref:
            message = f"alert {alert.name} is firing: {alert.message}".removesuffix(": ")
            complaint = Complaint(ref, Problem.NAMED, ref, message, alert.since or alert.at, alert.at, standing=True)
            self._alerts.setdefault(str(ref), {})[alert.name] = complaint

    def settle(self) -> list[Complaint]:
        """Read the new messages, and give the complaints that changed. A message can come before what it names."""
        changed: dict[Complaint, None] = {}
        for news in self._unread:
            for mention in mentions(news.message, news.witness, self._store):
                if complaint := self._merge(mention, news):
                    changed[complaint] = None
        self._unread.clear()
        for witness in {each.witness for each in changed}:
            said = self._statuses.get(witness, ())
            standing = {mention for message in said for mention in mentions(message, witness, self._store)}
            for mention, complaint in self._by[witness].items():
                complaint.standing = mention in standing
        return list(changed)

    def drop(self, witness: Ref) -> None:
        for complaint in self.by(witness):
            self._remove(complaint)

    def forget(self, before: datetime) -> None:
        for complaint in [each for said in self._by.values() for each in said.values()]:
            if not complaint.standing and complaint.last < before:
                self._remove(complaint)

    def _merge(self, mention: Mention, news: Complaint) -> Complaint | None:
        """News with a count of 0 says that a status no longer has the message."""
        known = self._by.get(news.witness, {}).get(mention)
        if known is None and news.count:
            known = Complaint(*mention, news.witness, news.message, news.first, news.last, 0, news.witnessed)
            self._by.setdefault(news.witness, {})[mention] = known
            self._about.setdefault(mention.about, {})[news.witness, mention.problem] = known
        if known:
            if news.first < known.first:
                known.first, known.witnessed = news.first, news.witnessed
            if news.last >= known.last:
                known.last, known.message = news.last, news.message if news.count else known.message
            known.count += news.count
        return known

    def _remove(self, complaint: Complaint) -> None:
        about, witness = complaint.about, complaint.witness
        del self._about[about][witness, complaint.problem], self._by[witness][Mention(about, complaint.problem)]
        if not self._about[about]:
            del self._about[about]
        if not self._by[witness]:
            del self._by[witness]


def statements(entry: Entry) -> Iterator[tuple[str, datetime | None]]:
    """Each message in an object's status, and since when it stands."""
    body = entry.object
    if isinstance(body, Pod):
        waits = (each.state.waiting for each in body.containers)
        yield from ((each.message, None) for each in waits if each and each.message)
        if unscheduled := body.condition("PodScheduled", "False"):
            yield unscheduled.message, unscheduled.last_transition_time
        return
    if entry.health.message:
        yield entry.health.message, entry.health.since
    for condition in body.status.conditions:
        # An operator lists its passing errors there, before it decides that they matter.
        if condition.message and (condition.type, condition.status) != ("Degraded", "False"):
            yield condition.message, condition.last_transition_time
    if isinstance(body, InstallPlan) and body.status.message:
        yield body.status.message, None
