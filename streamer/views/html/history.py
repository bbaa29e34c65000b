"""What happened to each object. The engine keeps only current state, so the page gathers this for itself."""

import zlib
from collections import OrderedDict
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple

import msgspec

from models import facts
from models.facts import ChangeType, Fact, Seen
from models.kinds import KINDS, WORKLOAD_KINDS, Keep, kind_label
from models.objects.events import Event
from models.objects.meta import Condition, Object
from models.objects.olm import ClusterServiceVersion
from models.refs import CLUSTER_VERSION, Ref, owner_namespace
from models.report import Finding
from models.state.differences import Difference, Fields, differences, fields_of
from models.state.ownership import owners
from models.words import excerpt
from streamer.redaction import redacted_values, scrub
from streamer.sources.decode import NotAnObject
from streamer.views.html.states import EXISTS, State, state_by_conditions, state_of

# Past these, the oldest go first, so that a watcher can keep a history for months.
MOST_OBJECTS = 20_000
MOST_MOMENTS = 1_000  # of one object
MOST_ENTRIES = 300_000  # moments, changed fields and stretches, of all objects
_WEIGH_EVERY = 5_000  # facts
_MOST_FIELDS = 60  # of one change

Sort = Literal["change", "event", "warning"]


class Moment(NamedTuple):
    at: datetime
    sort: Sort
    text: str
    fields: tuple[Difference, ...] = ()


class Stretch(NamedTuple):
    """It lasts until the next one begins."""

    since: datetime
    state: State | None  # None: the object was deleted


@dataclass(slots=True)
class Life:
    ref: Ref
    owner: Ref | None = None
    stretches: list[Stretch] = field(default_factory=list)
    moments: list[Moment] = field(default_factory=list)
    dropped: int = 0  # moments and stretches
    stirred: bool = False  # something happened to it, besides being listed
    has_body: bool = False
    generation: int = 0
    conditions: dict[str, Condition] = field(default_factory=dict)
    fields: Fields | None = None  # of its last body, if it is in a finding
    spec: bytes = b""  # a workload's, redacted and compressed

    @property
    def state(self) -> State | None:
        return self.stretches[-1].state if self.stretches else None

    def enter(self, at: datetime, state: State | None) -> bool:
        """Whether this is a new state."""
        state = state and State(state.look, excerpt(state.label, 60))
        if state == self.state:
            return False
        if self.stretches and at <= self.stretches[-1].since:
            at = self.stretches.pop().since
        self.stretches.append(Stretch(at, state))
        self.trim(MOST_MOMENTS)
        return True

    def note(self, at: datetime, sort: Sort, text: str, fields: tuple[Difference, ...] = ()) -> None:
        moment = Moment(at, sort, excerpt(scrub(text), 320), fields)
        if self.moments[-1:] != [moment]:
            self.moments.append(moment)
        self.trim(MOST_MOMENTS)

    def trim(self, most: int) -> None:
        self.dropped += len(self.moments[:-most]) + len(self.stretches[:-most])
        del self.moments[:-most], self.stretches[:-most]

    def weight(self) -> int:
        return len(self.stretches) + sum(1 + len(each.fields) for each in self.moments)


class History:
    def __init__(self) -> None:
        self.lives: OrderedDict[str, Life] = OrderedDict()
        self.dropped = 0  # objects
        self._detailed: set[str] = set()
        self._facts = 0

    def detail(self, finding: Finding) -> None:
        """From now on, keep what each change did to this finding's objects."""
        self._detailed.update(objects_in(finding))

    def add(self, fact: Fact, body: bytes | None = None) -> None:
        self._facts += 1
        if self._facts % _WEIGH_EVERY == 0:
            self._shed()
        match fact:
            case Seen(object=Event() as event):
                if fact.how is not ChangeType.DELETED:
                    self._add_event(fact, event)
            case Seen(object=ClusterServiceVersion(copied=True)):
                pass
            case Seen():
                self._add_state(fact, body)
            case facts.Written() if fact.ref.name:
                self._add_write(fact)
            case facts.Refused() if fact.ref.name:
                words = f"{fact.verb}{_by(fact.actor)} refused" + (f" with {fact.code}" if fact.code else "")
                self._stir(fact.ref).note(fact.at, "warning", words + (f": {fact.message}" if fact.message else ""))
            case facts.Applied(done=True):
                self._stir(fact.ref).note(fact.at, "change", "synced by the cluster-version operator")
            case facts.ConditionChanged():
                self._add_condition(fact)
            case facts.VersionReported():
                self._stir(fact.ref).note(fact.at, "change", f"version of {fact.name}: {fact.old} → {fact.new}")

    def forget(self, before: datetime) -> None:
        for name, life in list(self.lives.items()):
            life.moments = [each for each in life.moments if each.at >= before]
            over = sum(each.since <= before for each in life.stretches[1:])
            del life.stretches[:over]
            if not life.moments and life.state is None and len(life.stretches) <= 1:
                del self.lives[name]
        self._detailed &= self.lives.keys()

    def _life(self, ref: Ref) -> Life:
        name = str(ref)
        if life := self.lives.get(name):
            self.lives.move_to_end(name)
            return life
        if len(self.lives) >= MOST_OBJECTS:
            self._make_room()
        life = self.lives[name] = Life(ref)
        return life

    def _make_room(self) -> None:
        for _ in range(len(self.lives)):
            name, life = self.lives.popitem(last=False)
            if name not in self._detailed:
                self.dropped += 1
                return
            self.lives[name] = life

    def _shed(self) -> None:
        """The busiest objects give up their earliest history."""
        most = MOST_MOMENTS
        while most > 1 and sum(life.weight() for life in self.lives.values()) > MOST_ENTRIES:
            most //= 2
            for life in self.lives.values():
                life.trim(most)

    def _stir(self, ref: Ref) -> Life:
        life = self._life(ref)
        life.stirred = True
        return life

    def _add_event(self, fact: Seen, event: Event) -> None:
        about = event.about
        if about.kind and about.name:
            kind = kind_label(about.api_version, about.kind)
            namespace = owner_namespace(kind, about.namespace or (fact.ref.namespace if kind in KINDS else ""))
            at = min(event.last or fact.at, fact.at) if fact.how is ChangeType.LISTED else fact.at
            words = event.reason + (f" (×{event.times})" if event.times > 1 else "") + f": {event.text}"
            self._stir(Ref(kind, namespace, about.name)).note(
                at, "warning" if event.type == "Warning" else "event", words
            )

    def _add_write(self, fact: facts.Written) -> None:
        life = self._stir(fact.ref)
        if not life.has_body and (fact.how is ChangeType.DELETED or life.state is None):
            life.enter(fact.at, None if fact.how is ChangeType.DELETED else EXISTS)
        life.note(fact.at, "change", f"{fact.how}{_by(fact.actor)}")

    def _add_condition(self, fact: facts.ConditionChanged) -> None:
        life, condition = self._stir(fact.ref), fact.condition
        if not life.has_body:
            life.conditions[condition.type] = condition
            if fact.ref == CLUSTER_VERSION:
                life.enter(fact.at, state_by_conditions(life.conditions))
        life.note(fact.at, "change", _told(condition))

    def _add_state(self, fact: Seen, body: bytes | None) -> None:
        life, metadata = self._life(fact.ref), fact.object.metadata
        life.owner = next(iter(owners(fact.ref, fact.object)), life.owner)
        known = life.has_body and life.state is not None
        news = _news(life, fact) if known or fact.how is ChangeType.DELETED else _first_sight(life, fact)
        respecified = fact.ref.kind in WORKLOAD_KINDS and (not known or metadata.generation != life.generation)
        life.has_body, life.generation = True, metadata.generation
        life.conditions = {each.type: each for each in fact.object.status.conditions}
        life.stirred |= known or fact.how is not ChangeType.LISTED
        fields: list[Difference] = []
        with suppress(NotAnObject, RecursionError):
            if body and respecified:
                fields = _changed_spec(life, body, known)
            if body and str(fact.ref) in self._detailed:
                fields = _changed_fields(life, fact, body, known) or fields
                news = news or (_lesser_news(fact, fields) if known else "first seen")
        if len(fields) > _MOST_FIELDS:
            fields[_MOST_FIELDS:] = [Difference(f"and {len(fields) - _MOST_FIELDS:,} more fields", None, None)]
        if news:
            life.note(fact.at, "change", news, tuple(fields))


def objects_in(finding: Finding) -> list[str]:
    ends = (finding.race.first, finding.race.then) if finding.race else ()
    return list(dict.fromkeys([*ends, finding.subject, *finding.objects, *(each.object for each in finding.evidence)]))


def _first_sight(life: Life, fact: Seen) -> str:
    state, created = state_of(fact.object), fact.object.metadata.creation_timestamp
    if fact.how is ChangeType.CREATED:
        life.enter(fact.at, state)
        return f"created{_by(fact.actor or _last_writer(fact.object))}"
    # Only its own timestamps tell what came before we saw it.
    since = min(state.since or fact.at, fact.at)
    if created and created < since and not life.stretches:
        life.enter(created, EXISTS)
    life.enter(since, state)
    return ""


def _news(life: Life, fact: Seen) -> str:
    if fact.how is ChangeType.DELETED:
        life.enter(fact.at, None)
        return f"deleted{_by(fact.actor)}"
    body, state = fact.object, state_of(fact.object)
    news = []
    if body.metadata.generation != life.generation:
        news.append(f"spec changed{_by(fact.actor)}")
    if life.enter(fact.at, state):
        news.append(f"now {state.label}")
    turned = [
        each
        for each in body.status.conditions
        if each.type not in life.conditions or life.conditions[each.type].status != each.status
    ]
    if len(turned) == 1:
        return "; ".join([*news, _told(turned[0])])
    return "; ".join([*news, *(f"{each.type}={each.status}" for each in turned)])


def _changed_spec(life: Life, body: bytes, known: bool) -> list[Difference]:
    """Kept for every workload: a live page learns that a rollout is in a finding only after it began."""
    before, spec = life.spec, {"spec": redacted_values(body).get("spec")}
    life.spec = zlib.compress(msgspec.json.encode(spec), 1)
    if not (known and before):
        return []
    return differences(fields_of(msgspec.json.decode(zlib.decompress(before))), fields_of(spec))


def _changed_fields(life: Life, fact: Seen, body: bytes, known: bool) -> list[Difference]:
    before, life.fields = life.fields, fields_of(redacted_values(body))
    if not known:
        return differences({}, life.fields) if fact.how is not ChangeType.DELETED else []
    return [] if before is None else differences(before, life.fields)


def _lesser_news(fact: Seen, fields: list[Difference]) -> str:
    """Changes that earn a mark only on the objects of a finding."""
    if fields:
        parts = dict.fromkeys(each.path.partition(".")[0].partition("[")[0] for each in fields)
        return f"{' and '.join(parts)} changed{_by(fact.actor)}"
    kind = KINDS.get(fact.ref.kind)
    hidden = fact.how is ChangeType.CHANGED and kind and kind.keep is Keep.METADATA
    return f"written{_by(fact.actor or _last_writer(fact.object))}; its contents are never kept" if hidden else ""


def _last_writer(body: Object) -> str:
    writes = [(each.time, each.manager) for each in body.metadata.managed_fields if each.time]
    return max(writes)[1] if writes else ""


def _told(condition: Condition) -> str:
    reason = f" ({condition.reason})" if condition.reason else ""
    return f"{condition.type}={condition.status}{reason}" + (f": {condition.message}" if condition.message else "")


def _by(actor: str) -> str:
    return f" by {actor}" if actor else ""
