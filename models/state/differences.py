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


def fields_of(values: dict[str, Any]) -> Fields:
    return dict(_flatten("", {name: each for name, each in values.items() if name not in ("apiVersion", "kind")}))


def differences(before: Fields, after: Fields) -> list[Difference]:
    return [
        Difference(path, before.get(path), after.get(path))
        for path in after | before
        if before.get(path) != after.get(path)
    ]


def _flatten(path: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for name, each in value.items():
            if name not in _NOISE:
                yield from _flatten(f"{path}.{name}" if path else name, each)
    elif isinstance(value, list | tuple) and all(isinstance(each, dict) for each in value):
        # Items are matched by name, so that one that is put in front does not make all the others differ.
        key = next((key for key in _LIST_KEYS if _tells_apart(key, value)), None)
        for index, each in enumerate(value):
            rest = {name: field for name, field in each.items() if name != key}
            yield from _flatten(f"{path}[{each[key] if key else index}]", rest or "present")
    elif value is not None:
        yield path, (value or '""') if isinstance(value, str) else msgspec.json.encode(value).decode()


def _tells_apart(key: str, items: Sequence[dict[str, Any]]) -> bool:
    return len({each[key] for each in items if isinstance(each.get(key), str)}) == len(items)
