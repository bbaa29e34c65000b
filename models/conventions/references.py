"""The objects that an unknown spec names, going by the names of its fields."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from models.conventions.fields import Json, is_reference, kind_named_by

_SUFFIX = re.compile(r"(?:Key)?(?:Refs?|References?)$")
_COMMON_KINDS = ("Secret", "ConfigMap", "ServiceAccount", "Service")


class Named(NamedTuple):
    field: str
    kind: str  # as spelled there; empty where it is the object's own
    group: str | None  # None: not stated
    namespace: str
    name: str


def named_in(fields: Json) -> Iterator[Named]:
    """The references in a spec that `kept_fields` has filtered. Optional references are left out."""
    for key, value in fields.items():
        if type(value) is str and (kind := kind_named_by(key)):
            yield Named(key, kind, None, "", value)
        for part in value if type(value) is list else [value]:
            if type(part) is dict and not part.get("optional"):
                if is_reference(key) and "name" in part:
                    yield Named(
                        key, part.get("kind") or _kind_of(key), _group(part), part.get("namespace", ""), part["name"]
                    )
                yield from named_in(part)


def _kind_of(key: str) -> str:
    """`Secret` for `passwordSecretKeyRef`, and `cluster` for `clusterRef`."""
    stem = "" if key == "dependsOn" else _SUFFIX.sub("", key)
    return next((kind for kind in _COMMON_KINDS if stem.lower().endswith(kind.lower())), stem)


def _group(part: Json) -> str | None:
    if "apiVersion" in part:
        return str(part["apiVersion"]).rpartition("/")[0]
    group: str | None = part.get("apiGroup") or part.get("group")
    return group
