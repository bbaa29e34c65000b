"""The current state of every object, after the facts so far."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import chain
from math import inf
from typing import TypeVar

from msgspec.structs import replace

from models.facts import CHANGED, CREATED, DELETED, LISTED, ConditionChanged, Listed, Seen, VersionReported, Written
from models.health import health
from models.kinds.catalog import Catalog
from models.objects.cluster import CustomResourceDefinition
from models.objects.meta import Object
from models.objects.workloads import Workload
from models.refs import Ref
from models.state.changes import Change, Entry
from models.state.coverage import Coverage
from models.state.deletions import Deletions
from models.state.events import EventLog
from models.state.history import History, Write, is_write, last_writer
from models.state.ownership import Ownership, owners
from models.state.sharing import SharedParts
from models.state.stubs import stub, with_condition, with_version
from models.state.template_labels import TemplateLabels
from models.status import NOT_READY

T = TypeVar("T", bound=Object)

# Sharing costs CPU for each change. With fewer objects than this, it saves too little memory to be worth that.
SHARE_FROM = 20_000


def revision(of: Object) -> int:
    """The resourceVersion as a number, or 0 where it is not one."""
    text = of.metadata.resource_version
    return int(text) if text.isdecimal() and len(text) < 20 else 0


class ObjectStore:
    def __init__(self) -> None:
        self.coverage = Coverage()
        self.events = EventLog()
        self.catalog = Catalog()
        self.entries: dict[Ref, Entry] = {}  # deleted objects too, for a while
        self._present: dict[str, dict[str, dict[Ref, Entry]]] = defaultdict(lambda: defaultdict(dict))
        self.not_ready: dict[Ref, Entry] = {}  # what is failed or progressing
        self._owning, self._owning_not_ready = Ownership(), Ownership()
        self.templates = TemplateLabels()
        self._deletions = Deletions(self.events)
        self._shared = SharedParts()

    def get(self, ref: Ref, struct: type[T]) -> T | None:
        """The object, if it exists and we have its body."""
        entry = self.entries.get(ref)
        if entry and entry.has_body and entry.deleted is None and isinstance(entry.object, struct):
            return entry.object
        return None

    def present(self, ref: Ref) -> Entry | None:
        entry = self.entries.get(ref)
        return entry if entry and entry.deleted is None else None

    def absent(self, ref: Ref) -> bool:
        """Whether the object is known not to exist. False if the evidence just does not cover it."""
        entry = self.entries.get(ref)
        return entry.deleted is not None if entry else self.coverage.complete(ref.kind, ref.namespace)

    def of_kind(self, kind: str, namespace: str | None = None) -> list[Entry]:
        by_namespace = self._present[kind]
        groups = by_namespace.values() if namespace is None else [by_namespace.get(namespace, {})]
        return [entry for group in groups for entry in group.values()]

    def all(self, kind: str, struct: type[T], namespace: str | None = None) -> Iterator[tuple[Ref, T]]:
        """The existing objects of a kind whose bodies we have."""
        for entry in self.of_kind(kind, namespace):
            if entry.has_body and isinstance(entry.object, struct):
                yield entry.ref, entry.object

    def owned_by(self, owner: Ref) -> list[Ref]:
        return list(self._owning.owned_by(owner))

    def not_ready_owned_by(self, owner: Ref) -> Iterable[Ref]:
        return self._owning_not_ready.owned_by(owner)

    def unseen_sets(self, deployment: Ref) -> list[Ref]:
        """The Deployment's ReplicaSets that are not in the evidence.

        They are known from their pods, and matched by name.
        """
        return [ref for ref in self._owning.sets_named_after(deployment) if ref not in self.entries]

    def see(self, fact: Seen) -> Sequence[Change]:
        """Apply an object's state. Old news or a heartbeat is no change, and a replacement that nobody saw is two."""
        entry = self.entries.get(fact.ref)
        if len(self.entries) >= SHARE_FROM and fact.how is not DELETED:
            fact = self._with_shared_parts(fact, entry)
        if entry is None or not entry.has_body:
            self.coverage.count_object(fact.ref.kind)
        if entry is None or entry.deleted:
            if entry and entry.object.metadata.uid == fact.object.metadata.uid != "":
                return ()
            born = self._create(fact)
            return (born, self._delete(self.entries[fact.ref], fact)) if fact.how is DELETED else (born,)
        old, new = entry.object.metadata, fact.object.metadata
        entry.seen = fact.at
        if old.uid != new.uid and old.uid and new.uid:
            if old.creation_timestamp and new.creation_timestamp and new.creation_timestamp < old.creation_timestamp:
                return ()
            return (self._delete_unseen(entry, fact.at), *self.see(fact))
        if fact.how is DELETED:
            return (self._delete(entry, fact),)
        if fact.how is not CHANGED and 0 < revision(fact.object) <= revision(entry.object):
            return ()
        if fact.how is CHANGED and entry.has_body and _reads_the_same(fact.ref.kind, entry.object, fact.object):
            entry.object, entry.actor = fact.object, fact.actor
            return ()
        return (self._update(entry, fact),)

    def apply_write(self, fact: Written) -> Sequence[Change]:
        """Apply a write that came without a body."""
        self.coverage.written.add(fact.ref.kind)
        if not fact.ref.name:
            return ()
        entry = self.present(fact.ref)
        if entry is None:
            entry = self._enter(fact.ref, stub(fact.ref), fact.at)
        before = None if fact.how is CREATED else entry.object
        entry.seen, entry.actor = fact.at, fact.actor
        if fact.how is DELETED:
            return (self._delete(entry, fact),)
        if fact.how is CREATED:
            entry.created, entry.witnessed = fact.at, True
        change = Change(fact.at, fact.ref, fact.how, before, entry.object, fact.precision, fact.actor)
        if is_write(fact.ref.kind, None, entry.object):
            entry.history.add(Write(fact.at, fact.how, fact.actor, before, entry.object, change.witnessed))
        change.turned = fact.how is CREATED and entry.history.enter(fact.at, entry.health)
        return (change,)

    def apply_status(self, fact: ConditionChanged | VersionReported) -> Sequence[Change]:
        """Apply a condition or version to an object that has no body. If we have the body, the fact is ignored."""
        self.coverage.told.add(fact.ref.kind)
        entry = self.present(fact.ref) or self._enter(fact.ref, stub(fact.ref), fact.at)
        if entry.has_body:
            return ()
        before = entry.object
        if isinstance(fact, VersionReported):
            entry.object = with_version(before, fact.name, fact.new)
        else:
            entry.object = with_condition(before, fact.condition, fact.at)
        return (self._note_health(entry, Change(fact.at, fact.ref, CHANGED, before, entry.object)),)

    def sweep(self, listed: Listed) -> list[Change]:
        """After a relist, delete the objects that the new list does not have."""
        entries = self.of_kind(listed.kind, listed.namespace or None)
        return [
            self._delete_unseen(entry, listed.at) for entry in entries if listed.began and entry.seen < listed.began
        ]

    def expire(self, now: datetime) -> list[Ref]:
        """Forget the Pods, ReplicaSets and EndpointSlices that were deleted a while ago."""
        return [self._drop(each.ref) for each in self._deletions.expired(now) if self.entries.get(each.ref) is each]

    def forget(self, before: datetime) -> list[Ref]:
        self.coverage.forget(before)
        self.events.forget(before, self.not_ready)
        for entry in self.entries.values():
            entry.history.forget(before)
        self._deletions.forget(before)
        return [self._drop(ref) for ref, entry in list(self.entries.items()) if (entry.deleted or before) < before]

    def _with_shared_parts(self, fact: Seen, entry: Entry | None) -> Seen:
        related = entry or self._relative(fact.ref, fact.object)
        self._shared.share(fact.object, related.object if related else None)
        metadata = fact.object.metadata
        ref = entry.ref if entry else Ref(fact.ref.kind, metadata.namespace, metadata.name)
        return replace(fact, ref=ref) if ref == fact.ref else fact

    def _relative(self, ref: Ref, body: Object) -> Entry | None:
        """The known object that is likely to have most in common with a new one."""
        parents = owners(ref, body)[:1]
        siblings = (each for owner in parents for each in self._owning.newest_of(owner))
        known = map(self.entries.get, chain(siblings, parents, self._owning.newest_of(ref)))
        return next(filter(None, known), None)

    def _enter(self, ref: Ref, body: Object, at: datetime) -> Entry:
        earlier = self.entries.get(ref)
        entry = Entry(ref, body, False, at, earlier.history if earlier else History())
        if earlier:
            entry.last_deleted, entry.deleted_by = earlier.last_deleted, earlier.deleted_by
        self.entries[ref] = self._present[ref.kind][ref.namespace][ref] = entry
        return entry

    def _create(self, fact: Seen) -> Change:
        entry = self._enter(fact.ref, fact.object, fact.at)
        how = CREATED if fact.how is CREATED else LISTED
        change = Change(fact.at, fact.ref, how, None, fact.object, fact.precision, fact.actor)
        stated = fact.object.metadata.creation_timestamp
        entry.has_body, entry.witnessed, entry.actor = True, change.witnessed, fact.actor
        entry.created = fact.at if entry.witnessed and not (stated and fact.precision >= 1) else stated
        entry.rolled = entry.created if entry.witnessed else None
        entry.rolled_generation = fact.object.metadata.generation
        self._owning.add(fact.ref, fact.object)
        self.templates.add(fact.ref, fact.object)
        self.catalog.see(fact.ref)
        if isinstance(fact.object, CustomResourceDefinition):
            self.catalog.define(fact.ref, fact.object)
        if how is CREATED:
            _note_write(entry, change)
        return self._note_health(entry, change)

    def _update(self, entry: Entry, fact: Seen) -> Change:
        before, after = entry.object, fact.object
        if not entry.has_body:
            entry.has_body, entry.created = True, entry.created or after.metadata.creation_timestamp
        elif fact.how is LISTED:
            fact = Seen(fact.at, fact.ref, after, CHANGED, inf)  # it changed at some time that we missed
        how = LISTED if fact.how is LISTED else CHANGED
        # The entry's Ref is the very key of every index, so each lookup saves comparing three strings.
        change = Change(fact.at, entry.ref, how, before, after, fact.precision, fact.actor)
        if before.metadata.owner_references != after.metadata.owner_references:
            self._clear_trouble(fact.ref, before)
            self._owning.remove(fact.ref, before)
            self._owning.add(fact.ref, after)
        if isinstance(after, Workload) and isinstance(before, Workload):
            _note_roll(entry, change, before, after)
            if before.spec.template.metadata.labels != after.spec.template.metadata.labels:
                self.templates.remove(fact.ref, before)
                self.templates.add(fact.ref, after)
        if how is CHANGED:
            _note_write(entry, change)
        entry.object, entry.actor = after, fact.actor
        return self._note_health(entry, change)

    def _delete_unseen(self, entry: Entry, at: datetime) -> Change:
        """It was deleted at some time that the evidence missed."""
        return self._delete(entry, Written(at, entry.ref, DELETED, precision=inf))

    def _delete(self, entry: Entry, fact: Seen | Written) -> Change:
        entry.deleted = entry.last_deleted = fact.at
        entry.deleted_by = fact.actor
        siblings = self._present[entry.ref.kind]
        del siblings[entry.ref.namespace][entry.ref]
        if not siblings[entry.ref.namespace]:
            del siblings[entry.ref.namespace]
        self._owning.remove(entry.ref, entry.object)
        self.templates.remove(entry.ref, entry.object)
        self._clear_trouble(entry.ref, entry.object)
        self._deletions.add(entry, fact.at)
        change = Change(fact.at, entry.ref, DELETED, entry.object, entry.object, fact.precision, fact.actor, True)
        entry.history.enter(fact.at, None)
        if is_write(entry.ref.kind, None, entry.object):
            entry.history.add(Write(fact.at, DELETED, fact.actor, entry.object, entry.object, change.witnessed))
        return change

    def _drop(self, ref: Ref) -> Ref:
        del self.entries[ref]
        self.events.drop(ref)
        return ref

    def _note_health(self, entry: Entry, change: Change) -> Change:
        ref, was_in_trouble = entry.ref, entry.health.status in NOT_READY
        entry.health = now = health(ref.kind, change.object)
        if now.status not in NOT_READY:
            if was_in_trouble and change.before:
                self._clear_trouble(ref, change.before)
        elif ref not in self.not_ready:
            self.not_ready[ref] = entry
            self._owning_not_ready.add(ref, change.object)
        stated = None if change.witnessed else now.since or (None if entry.history.periods else entry.created)
        change.turned = entry.history.enter(min(stated, change.at) if stated else change.at, now)
        return change

    def _clear_trouble(self, ref: Ref, body: Object) -> None:
        if self.not_ready.pop(ref, None):
            self._owning_not_ready.remove(ref, body)


def _reads_the_same(kind: str, before: Object, after: Object) -> bool:
    """Only what we do not read has changed in its status, such as a node's heartbeat or a pod's IP address."""
    if before.status != after.status or is_write(kind, before, after):
        return False
    old = before.metadata
    metadata = replace(after.metadata, resource_version=old.resource_version, managed_fields=old.managed_fields)
    return replace(after, metadata=metadata) == before


def _note_write(entry: Entry, change: Change) -> None:
    if is_write(change.ref.kind, change.before, change.object):
        actor = change.actor or last_writer(change.before, change.object)
        entry.history.add(Write(change.at, change.how, actor, change.before, change.object, change.witnessed))


def _note_roll(entry: Entry, change: Change, before: Workload, after: Workload) -> None:
    # If a field that we do not keep has changed, the only sign is that the controller starts to replace pods.
    started = entry.rolled_generation <= before.status.observed_generation < after.status.observed_generation
    scaled = after.wanted != before.status.replicas + before.status.desired_number_scheduled
    if before.spec.template != after.spec.template or (started and not scaled and after.updated < after.wanted):
        entry.rolled = change.at if change.witnessed else None
        entry.rolled_generation = after.metadata.generation
