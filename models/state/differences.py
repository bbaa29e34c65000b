"""What changed between two versions of an object, field by field. Both come from the redaction, as plain values."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from msgspec import json

Fields = dict[str, str]  # a value as text, by its path

# These change with every write, or with the clock.
_NOISE = frozenset({"resourceVersion", "managedFields", "lastHeartbeatTime", "lastProbeTime", "lastUpdateTime"})
_LIST_KEYS = ("name", "type")


class Difference(NamedTuple):
    path: str
    before: str | None
    after: str | None


def fields_of(values: dict[str, Any]) -> Fields:
    fields: Fields = {}
    _flatten("", _own(values), None, fields, {})
    return fields


def differences_of(before: dict[str, Any], after: dict[str, Any]) -> list[Difference]:
    """Quicker than to compare all fields, as it skips the parts that are the same, which is most of an object."""
    old: Fields = {}
    new: Fields = {}
    _flatten("", _own(before), _own(after), old, new)
    return differences(old, new)


def differences(before: Fields, after: Fields) -> list[Difference]:
    return [
        Difference(path, before.get(path), after.get(path))
        for path in after | before
        if before.get(path) != after.get(path)
    ]


def _own(values: dict[str, Any]) -> dict[str, Any]:
    return {name: each for name, each in values.items() if name not in ("apiVersion", "kind")}


def _flatten(path: str, one: Any, other: Any, ones: Fields, others: Fields) -> None:
    """Add the fields in which two values differ, each to its own side."""
    mine, theirs = _parts_or_field(path, one, ones), _parts_or_field(path, other, others)
    for step in theirs | mine:
        if mine.get(step) != theirs.get(step):
            _flatten(path + step, mine.get(step), theirs.get(step), ones, others)


def _parts_or_field(path: str, value: Any, fields: Fields) -> dict[str, Any]:
    if value is None:
        return {}
    if (parts := _parts(value)) is None:
        fields[path.removeprefix(".")] = (value or '""') if isinstance(value, str) else json.encode(value).decode()
    return parts or {}


def _parts(value: Any) -> dict[str, Any] | None:
    """What it holds, by the step that each adds to a path. None for a single value."""
    if isinstance(value, dict):
        return {f".{name}": each for name, each in value.items() if name not in _NOISE}
    if not (isinstance(value, list | tuple) and all(isinstance(each, dict) for each in value)):
        return None
    # Items are matched by name, so that one that is put in front does not make all the others differ.
    key = next((key for key in _LIST_KEYS if _tells_apart(key, value)), None)
    return {
        f"[{each[key] if key else index}]": {name: field for name, field in each.items() if name != key} or "present"
        for index, each in enumerate(value)
    }


def _tells_apart(key: str, items: Sequence[dict[str, Any]]) -> bool:
    return len({each[key] for each in items if isinstance(each.get(key), str)}) == len(items)
