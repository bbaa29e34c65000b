"""Keep one copy of the parts that objects have in common.

A field is only ever replaced by an equal value, so nothing that reads an object can tell the difference.
"""

from datetime import datetime
from functools import cache
from itertools import chain, repeat
from types import SimpleNamespace
from typing import Any

from msgspec import Struct, json
from msgspec.structs import fields, force_setattr

from models.objects.meta import Object, Other
from models.objects.pods import Pod
from models.objects.workloads import ReplicaSet, Workload

MOST_CACHED = 50_000
_NOT_WORTH_SHARING = frozenset({int, bool})
_LEFT_ALONE = frozenset({"resource_version", "kept"})  # one never repeats, and the other can hold any value
_NOTHING_KEPT: dict[str, Any] = {}
_encode = json.Encoder().encode


class SharedParts:
    """Takes each part from a related object if that has it, or else from a cache of recent values.

    The cache alone would not do: lists come kind by kind, so a pod arrives long after its template.
    """

    def __init__(self) -> None:
        self._cache: dict[object, Any] = {}

    def __len__(self) -> int:
        return len(self._cache)

    def share(self, body: Object, related: Object | None) -> None:
        """`related` is its previous version, an object with the same owner, its owner, or one that it owns."""
        self._share_fields(body, _in_shape_of(body, related))
        if isinstance(body, Other) and not body.kept:
            force_setattr(body, "kept", _NOTHING_KEPT)
        if len(self._cache) > MOST_CACHED:
            self._cache.clear()

    def _share_fields(self, part: Struct, like: object) -> None:
        for name, default in _shareable_fields(type(part)):
            if (value := getattr(part, name)) and value is not default:
                force_setattr(part, name, self._shared(value, getattr(like, name, None)))

    def _shared(self, value: Any, like: Any) -> Any:
        kind = type(value)
        if value == like and kind is type(like):
            return like
        if kind is str or kind is datetime:
            return self._cache.setdefault(value, value)
        if like:
            return self._with_shared_members(value, like)
        # An encoding leaves out the types of structs, so a match has to be compared.
        known = self._cache.get(key := _encode(value))
        if known != value:
            known = self._cache[key] = self._with_shared_members(value, None)
        return known

    def _with_shared_members(self, value: Any, like: Any) -> Any:
        if isinstance(value, Struct):
            self._share_fields(value, like)
        elif type(value) is tuple:
            return tuple(map(self._shared, value, chain(like if type(like) is tuple else (), repeat(None))))
        elif type(value) is dict:
            text = self._cache.setdefault
            return {text(key, key): text(each, each) if type(each) is str else each for key, each in value.items()}
        return value


def _in_shape_of(body: Object, related: Object | None) -> object:
    """A pod's labels and spec are its owner's template."""
    if type(body) is Pod and isinstance(related, Workload | ReplicaSet):
        return related.spec.template
    if type(related) is Pod and isinstance(body, Workload | ReplicaSet):
        return SimpleNamespace(metadata=related.metadata, spec=SimpleNamespace(template=related))
    return related


@cache
def _shareable_fields(struct: type[Struct]) -> tuple[tuple[str, object], ...]:
    """Each one's name and default."""
    wanted = (each for each in fields(struct) if each.type not in _NOT_WORTH_SHARING)
    return tuple((each.name, each.default) for each in wanted if each.name not in _LEFT_ALONE)
