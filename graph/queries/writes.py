"""A write in words, such as "helm changed the image from 1.1 to 1.4"."""

import re
from collections.abc import Sequence

from models.facts import CREATED, DELETED
from models.kinds import WORKLOAD_KINDS
from models.refs import Ref
from models.report import FieldChange, Trigger
from models.state.history import Write
from models.words import counted, listing

UNSEEN_FIELD = "a field that rolltrace does not keep (such as a variable's value or an argument)"
_MOST_FIELDS = 40
_LONGEST_VALUE = 60
_POD_PREFIX = re.compile(r"^spec\.(?:template\.spec\.)?(?:(?:initC|c)ontainers\[[^\]]*\]\.)?")
_ITEM = re.compile(r".*?\[[^\]]*\]")


def as_trigger(ref: Ref, write: Write, actions: str = "") -> Trigger:
    return Trigger(
        at=write.at,
        object=str(ref),
        actor=write.actor or None,
        fields=write.fields[:_MOST_FIELDS],
        summary=who_did(ref, write, actions),
    )


def who_did(ref: Ref, write: Write, actions: str = "") -> str:
    return f"{write.actor or 'someone'} {actions or action_of(ref, write)}"


def action_of(ref: Ref, write: Write, named: bool = False) -> str:
    """What a write did, without who did it. With `named`, it includes the object's name."""
    if write.how in (CREATED, DELETED):
        return f"{write.how} {ref if named else 'it'}"
    if words := changed(write.fields):
        return f"changed {words}" + (f" in {ref}" if named else "")
    if named or ref.kind not in WORKLOAD_KINDS or write.before is write.after:
        return f"wrote {ref if named else 'it'}"
    return f"changed {UNSEEN_FIELD}"


def changed(fields: Sequence[FieldChange]) -> str:
    """The spec first, as labels and annotations mostly follow it. Empty if there is nothing to tell."""
    telling = [each for each in fields if "metadata." not in each.field] or [
        each for each in fields if "deployment.kubernetes.io/revision" not in each.field
    ]
    telling = [each for each in telling if not each.field.endswith("spec.serviceAccount")]  # a copy of ...AccountName
    # An item that came or went is one change, however many fields it has.
    items: dict[str, FieldChange] = {}
    for each in sorted(telling, key=lambda each: not each.field.endswith(".image")):
        item = _ITEM.match(name := _POD_PREFIX.sub("", each.field))
        items.setdefault(item[0] if item and None in (each.old, each.new) else name, each)
    words = [_one(_POD_PREFIX.sub("", each.field), each.old, each.new) for each in items.values()]
    return listing([*words[:2], *([counted(len(words) - 2, "more field")] if words[2:] else [])])


def _one(name: str, old: str | None, new: str | None) -> str:
    if name == "image" and old and new:
        name, (old, new) = "the image", _tags(old, new)
    name = name.removeprefix("template.").removeprefix("metadata.")
    if old is None or new is None:
        value = old or new
        return f"{name} ({'removed' if new is None else 'added'}{'' if value == 'present' else f': {_short(value)}'})"
    return f"{name} from {_short(old)} to {_short(new)}"


def _tags(old: str, new: str) -> tuple[str, str]:
    """Only the tags, where the repository is the same."""
    (repository, _, before), (other, _, after) = old.rpartition(":"), new.rpartition(":")
    if repository != other or not repository or "/" in before + after:
        return old, new
    return (before[:12], after[:12]) if repository.endswith("@sha256") else (before, after)


def _short(value: str | None) -> str:
    text = value or ""
    return text if len(text) <= _LONGEST_VALUE else f"{text[: _LONGEST_VALUE // 2]}…{text[-_LONGEST_VALUE // 2 :]}"
