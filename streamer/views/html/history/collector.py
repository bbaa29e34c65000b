"""Sort the facts into the lives of their objects, within bounds."""

from collections import OrderedDict, defaultdict
from datetime import datetime

from msgspec.structs import replace

from models import facts
from models.facts import ChangeType, Fact, Seen
from models.kinds import KINDS, kind_label
from models.objects.events import Event
from models.objects.olm import ClusterServiceVersion
from models.objects.openshift import ClusterVersion
from models.refs import CLUSTER_VERSION, Ref, owner_namespace
from models.report import Finding
from streamer.views.html.history import wording
from streamer.views.html.history.bodies import add_body, end_unseen
from streamer.views.html.history.life import MOST_MOMENTS, Life
from streamer.views.html.history.states import DELETED, EXISTS, state_of

# Past these, the oldest go first, so that a watcher can keep a history for months.
MOST_OBJECTS = 20_000
MOST_ENTRIES = 300_000  # moments, changed fields and periods, of all objects
_WEIGH_EVERY = 5_000  # facts


class History:
    def __init__(self) -> None:
        self.lives: OrderedDict[str, Life] = OrderedDict()
        self.dropped = 0  # objects
        self._of_kind: defaultdict[str, dict[str, Life]] = defaultdict(dict)
        self._detailed: set[str] = set()
        self._facts = 0

    def detail(self, finding: Finding) -> None:
        """From now on, keep what each change did to this finding's objects."""
        self._detailed.update(objects_in(finding))

    def add(self, fact: Fact, body: bytes | None = None) -> None:
        self._facts += 1
        if self._facts % _WEIGH_EVERY == 0:
            self._trim_to_budget()
        match fact:
            case Seen(object=Event() as event):
                if fact.how is not ChangeType.DELETED:
                    self._add_event(fact, event)
            case Seen(object=ClusterServiceVersion(copied=True)):
                pass
            case Seen():
                add_body(self._life(fact.ref), fact, body, str(fact.ref) in self._detailed)
            case facts.Listed(began=datetime() as began):
                self._end_unlisted(fact, began)
            case facts.Written() if fact.ref.name:
                self._add_write(fact)
            case facts.Refused() if fact.ref.name:
                words = f"{fact.verb}{wording.by(fact.actor)} refused" + (f" with {fact.code}" if fact.code else "")
                self._mark_active(fact.ref).note(
                    fact.at, "warning", words + (f": {fact.message}" if fact.message else "")
                )
            case facts.Applied(done=True):
                self._mark_active(fact.ref).note(fact.at, "change", "synced by the cluster-version operator")
            case facts.ConditionChanged():
                self._add_condition(fact)
            case facts.VersionReported():
                self._mark_active(fact.ref).note(fact.at, "change", f"version of {fact.name}: {fact.old} → {fact.new}")

    def forget(self, before: datetime) -> None:
        for name, life in list(self.lives.items()):
            life.forget(before)
            if not life.moments and not life.exists and len(life.periods) <= 1:
                self._drop(name)
        self._detailed &= self.lives.keys()

    def _life(self, ref: Ref) -> Life:
        name = str(ref)
        if life := self.lives.get(name):
            self.lives.move_to_end(name)
            return life
        if len(self.lives) >= MOST_OBJECTS:
            self._make_room()
        life = self.lives[name] = self._of_kind[ref.kind][name] = Life(ref)
        return life

    def _make_room(self) -> None:
        for _ in range(len(self.lives)):
            name = next(iter(self.lives))
            if name not in self._detailed:
                self.dropped += 1
                self._drop(name)
                return
            self.lives.move_to_end(name)

    def _drop(self, name: str) -> None:
        del self._of_kind[self.lives.pop(name).ref.kind][name]

    def _trim_to_budget(self) -> None:
        """Drop the earliest history of the objects that have the most."""
        most = MOST_MOMENTS
        while most > 1 and sum(life.weight() for life in self.lives.values()) > MOST_ENTRIES:
            most //= 2
            for life in self.lives.values():
                life.trim(most)

    def _mark_active(self, ref: Ref) -> Life:
        life = self._life(ref)
        life.has_activity = True
        return life

    def _end_unlisted(self, listed: facts.Listed, began: datetime) -> None:
        for life in self._of_kind[listed.kind].values():
            if life.exists and life.seen and life.seen < began and listed.namespace in ("", life.ref.namespace):
                end_unseen(life, listed.at)

    def _add_event(self, fact: Seen, event: Event) -> None:
        about = event.about
        if not (about.kind and about.name):
            return
        kind = kind_label(about.api_version, about.kind)
        namespace = owner_namespace(kind, about.namespace or (fact.ref.namespace if kind in KINDS else ""))
        life, last = self._mark_active(Ref(kind, namespace, about.name)), event.last or fact.at
        if life.is_new_event(hash((fact.ref, event.reason, event.text)), event.times, last):
            at = min(last, fact.at) if fact.how is ChangeType.LISTED else fact.at
            words = event.reason + (f" (×{event.times})" if event.times > 1 else "") + f": {event.text}"
            life.note(at, "warning" if event.type == "Warning" else "event", words)

    def _add_write(self, fact: facts.Written) -> None:
        life = self._mark_active(fact.ref)
        if not life.seen and (fact.how is ChangeType.DELETED or not life.exists):
            life.enter(fact.at, DELETED if fact.how is ChangeType.DELETED else EXISTS)
        life.note(fact.at, "change", f"{fact.how}{wording.by(fact.actor)}")

    def _add_condition(self, fact: facts.ConditionChanged) -> None:
        life, condition = self._mark_active(fact.ref), fact.condition
        if not life.seen:
            life.conditions[condition.type] = condition
            if fact.ref == CLUSTER_VERSION:
                blank = ClusterVersion()
                status = replace(blank.status, conditions=tuple(life.conditions.values()))
                life.enter(fact.at, state_of(fact.ref.kind, replace(blank, status=status)))
        life.note(fact.at, "change", wording.of_conditions([condition]))


def objects_in(finding: Finding) -> list[str]:
    ends = (finding.race.first, finding.race.then) if finding.race else ()
    changed = (finding.trigger.object,) if finding.trigger else ()
    named = (each.object for each in finding.evidence)
    return list(dict.fromkeys([*ends, finding.subject, *finding.objects, *changed, *named]))
