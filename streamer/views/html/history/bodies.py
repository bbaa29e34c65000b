"""Take an object's new body into its life: its state, and an entry that says what changed."""

import zlib
from contextlib import suppress
from datetime import datetime

import msgspec

from models.facts import ChangeType, Seen
from models.kinds import KINDS, WORKLOAD_KINDS, Keep
from models.state.differences import Difference, differences, fields_of
from models.state.history import last_writer
from models.state.ownership import owners
from streamer.redaction import redacted_values, scrub
from streamer.sources.decode import NotAnObject
from streamer.views.html.history import wording
from streamer.views.html.history.life import Identity, Life
from streamer.views.html.history.states import DELETED, EXISTS, Look, state_of

_MOST_FIELDS = 60  # of one change
# These follow from another field's change, and would hide it.
_ECHOES = (".lastTransitionTime", ".generation", ".observedGeneration")
_TROUBLE = (Look.IMPAIRED, Look.BROKEN)


def add_body(life: Life, fact: Seen, body: bytes | None, detailed: bool) -> None:
    """For a `detailed` object, every field that changed is kept. For others, only a workload's spec."""
    metadata = fact.object.metadata
    identity = Identity(metadata.uid, tuple(owners(fact.ref, fact.object)))
    if life.exists and life.identity.uid and identity.uid not in ("", life.identity.uid):
        end_unseen(life, min(metadata.creation_timestamp or fact.at, fact.at))
    known = life.seen is not None and life.exists
    life.seen = fact.at
    if known and fact.how is ChangeType.LISTED and metadata.resource_version == life.revision != "":
        return
    fields = _changed_fields(life, fact, body, known, detailed)
    if fact.how is ChangeType.DELETED:
        life.enter(fact.at, DELETED)
        news = f"deleted{wording.by(fact.actor)}"
    elif known:
        fields = fields or _changed_messages(life, fact)
        news = _change(life, fact, fields, detailed)
    elif life.identity.uid not in ("", identity.uid):
        renewed = _changed_identity(life.identity, identity)
        _enter_first_state(life, fact)
        news = f"created again{_by_writer(fact)}: {wording.of_fields(renewed)}"
        fields = [*renewed, *(each for each in fields if not each.path.startswith(("metadata.uid", "metadata.own")))]
    else:
        news = _first_sight(life, fact, detailed)
    life.has_activity |= known or fact.how is not ChangeType.LISTED
    life.identity = identity if identity.owners or not known else life.identity._replace(uid=identity.uid)
    life.revision, life.generation = metadata.resource_version, metadata.generation
    life.conditions = {each.type: each for each in fact.object.status.conditions}
    if len(fields) > _MOST_FIELDS:
        fields[_MOST_FIELDS:] = [Difference(f"and {len(fields) - _MOST_FIELDS:,} more fields", None, None)]
    if news:
        life.note(fact.at, "change", news, tuple(fields))


def end_unseen(life: Life, by: datetime) -> None:
    """It was deleted between two lists of its kind."""
    at = max(by, life.seen or by)
    life.enter(at, DELETED)
    life.note(at, "change", "deleted by this time, while it was not being watched")
    life.has_activity = True


def _first_sight(life: Life, fact: Seen, detailed: bool) -> str:
    _enter_first_state(life, fact)
    if fact.how is ChangeType.CREATED:
        return f"created{_by_writer(fact)}"
    if detailed or fact.ref.kind == "ClusterOperator" or (life.state and life.state.look in _TROUBLE):
        for each in fact.object.status.conditions:
            if each.message:
                life.note(min(each.last_transition_time or fact.at, fact.at), "change", wording.of_conditions([each]))
    return "first seen" if detailed else ""


def _enter_first_state(life: Life, fact: Seen) -> None:
    """Only its own timestamps tell what came before we saw it."""
    state, created = state_of(fact.ref.kind, fact.object), fact.object.metadata.creation_timestamp
    witnessed = fact.how is ChangeType.CREATED or life.state == DELETED
    since = fact.at if witnessed else min(state.since or fact.at, fact.at)
    if created and created < since and not witnessed and not life.periods:
        life.enter(created, EXISTS)
    life.enter(since, state)


def _change(life: Life, fact: Seen, fields: list[Difference], detailed: bool) -> str:
    body, state = fact.object, state_of(fact.ref.kind, fact.object)
    news, spec = [], [each for each in fields if each.path.startswith("spec")]
    if body.metadata.generation != life.generation:
        news.append(f"spec changed{_by_writer(fact)}" + (f": {wording.of_fields(spec)}" if spec else ""))
    if life.enter(fact.at, state):
        news.append(f"now {state.label}")
    turned = [
        each
        for each in body.status.conditions
        if each.type not in life.conditions or life.conditions[each.type].status != each.status
    ]
    if turned:
        news.append(wording.of_conditions(turned))
    elif fields and not (spec and body.metadata.generation != life.generation):
        news.append(wording.of_fields(fields) + wording.by(fact.actor))
    if news:
        return "; ".join(news)
    kind = KINDS.get(fact.ref.kind)
    withheld = detailed and fact.how is ChangeType.CHANGED and kind and kind.keep is Keep.METADATA
    return f"written{_by_writer(fact)}; its contents are never kept" if withheld else ""


def _changed_fields(life: Life, fact: Seen, body: bytes | None, known: bool, detailed: bool) -> list[Difference]:
    fields: list[Difference] = []
    respecified = not known or fact.object.metadata.generation != life.generation
    with suppress(NotAnObject, RecursionError):
        # Kept for every workload: a live page learns that a rollout is in a finding only after it began.
        if body and respecified and fact.ref.kind in WORKLOAD_KINDS:
            packed, spec = life.spec, {"spec": redacted_values(body).get("spec")}
            life.spec = zlib.compress(msgspec.json.encode(spec), 1)
            if packed:
                fields = differences(fields_of(msgspec.json.decode(zlib.decompress(packed))), fields_of(spec))
        if body and detailed:
            before, life.fields = life.fields, fields_of(redacted_values(body))
            if before is not None or not (known or fields or fact.how is ChangeType.DELETED):
                fields = differences(before or {}, life.fields)
    return [each for each in fields if not each.path.endswith(_ECHOES)]


def _changed_messages(life: Life, fact: Seen) -> list[Difference]:
    """A failing object may change only the message of a condition."""
    if not (life.state and life.state.look in _TROUBLE):
        return []
    return [
        Difference(f"status.conditions[{each.type}].message", scrub(old.message), scrub(each.message))
        for each in fact.object.status.conditions
        if (old := life.conditions.get(each.type)) and old.message != each.message
    ]


def _changed_identity(old: Identity, new: Identity) -> list[Difference]:
    before, after = (", ".join(f"{ref.kind}/{ref.name}" for ref in each.owners) or "none" for each in (old, new))
    return [*[Difference("owner", before, after)] * bool(old.owners or new.owners), Difference("UID", old.uid, new.uid)]


def _by_writer(fact: Seen) -> str:
    return wording.by(fact.actor or last_writer(None, fact.object))
