"""Decode each pod spec once. It is most of a pod or a workload, and every change of their status repeats it.

Such an object is first decoded with its pod spec left as JSON. `FINISHERS` then turn it into its real struct.
"""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import msgspec
from msgspec import Raw
from msgspec.structs import astuple, fields

from models.objects.meta import Object
from models.objects.pods import Pod
from models.objects.workloads import ReplicaSet, Workload

# Together these bound the memory of the cache.
_MOST_SPECS, _LONGEST_SPEC_BYTES = 2048, 32 * 1024

_PATHS = {Pod: ("spec",), Workload: ("spec", "template", "spec"), ReplicaSet: ("spec", "template", "spec")}

Finisher = Callable[[Any], Any]
FINISHERS: dict[type, Finisher] = {}


def with_raw_pod_spec(struct: type[Object]) -> type:
    """The struct to decode in place of this one. It is the same, unless it holds a pod spec."""
    for holder, path in _PATHS.items():
        if issubclass(struct, holder):
            unfinished, finish = _unfinished(struct, path)
            FINISHERS[unfinished] = finish
            return unfinished
    return struct


def _unfinished(struct: Any, path: tuple[str, ...]) -> tuple[Any, Finisher]:
    """A subclass that has JSON at the end of the path, and the function that makes the struct from it."""
    if not path:
        return Raw, partial(_decoded, struct)
    position = struct.__struct_fields__.index(path[0])
    inner, finish_inner = _unfinished(fields(struct)[position].type, path[1:])
    default = msgspec.field(default_factory=partial(Raw, b"{}") if inner is Raw else inner)

    def finish(unfinished: Any) -> Any:
        values = list(astuple(unfinished))
        values[position] = finish_inner(values[position])
        return struct(*values)

    # The subclass has the same name, and so the same tag.
    return msgspec.defstruct(struct.__name__, [(path[0], inner, default)], bases=(struct,)), finish


def _decoded(struct: type, text: Raw) -> Any:
    return _decode_once(struct, bytes(text)) if len(text) <= _LONGEST_SPEC_BYTES else _decode(struct, text)


def _decode(struct: type, text: bytes | Raw) -> Any:
    return msgspec.json.decode(text, type=struct)


_decode_once = lru_cache(_MOST_SPECS)(_decode)
