"""What changed between two versions of an object, field by field. Both come from the redaction, as plain values."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import msgspec

Fields = dict[str, str]  # a value as text, by its path

# These change with every write, or with the clock.
_NOISE = frozenset({"resourceVersion", "managedFields", "lastHeartbeatTime", "lastProbeTime", "lastUpdateTime"})
_LIST_KEYS = ("name", "type")


class Difference(NamedTuple):
    path: str
    before: str | None
    after: str | None


def fields_of(values: dict[str, Any], other: dict[str, Any] | None = None) -> Fields:
    """The parts that are the same in `other` are left out. They are most of an object."""
    own = {name: each for name, each in values.items() if name not in ("apiVersion", "kind")}
    return dict(_flatten("", own, other))


def differences(before: Fields, after: Fields) -> list[Difference]:
    return [
        Difference(path, before.get(path), after.get(path))
        for path in after | before
        if before.get(path) != after.get(path)
    ]


def _flatten(path: str, value: Any, other: Any) -> Iterator[tuple[str, str]]:
    if (parts := _parts(value)) is None:
        yield path.removeprefix("."), (value or '""') if isinstance(value, str) else msgspec.json.encode(value).decode()
        return
    others = _parts(other) or {}
    for step, each in parts.items():
        if each is not None and each != others.get(step):
            yield from _flatten(path + step, each, others.get(step))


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
