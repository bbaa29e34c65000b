"""Which fields of an unknown kind are kept. It is an allow-list, because a spec or a status can hold a secret."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from models.scrubbing import scrub

Json = dict[str, Any]
Paths = list[list[str]]  # what is left of each path that a profile declares

# A field that holds the name of an object, and that object's kind.
NAME_FIELDS = {
    "secretname": "Secret",
    "existingsecret": "Secret",
    "configmapname": "ConfigMap",
    "serviceaccountname": "ServiceAccount",
    "claimname": "PersistentVolumeClaim",
    "storageclassname": "StorageClass",
    "priorityclassname": "PriorityClass",
    "runtimeclassname": "RuntimeClass",
}
_REFERENCE_ENDINGS = ("Ref", "Refs", "Reference", "References", "dependsOn", "valuesFrom")
_REFERENCE_PARTS = ("apiVersion", "apiGroup", "group", "kind", "namespace", "name")
_OBJECT_NAME = re.compile(r"[a-z0-9](?:[a-z0-9.:-]{0,251}[a-z0-9])?")
_API_NAME = re.compile(r"[A-Za-z0-9./-]{1,253}")
_KUBERNETES_VERSION = re.compile(r"v?1\.[0-9]{1,3}(?:\.[0-9]{1,3}(?:[+-][a-z0-9.-]{1,20})?)?")
PAUSE_FIELDS = ("paused", "pause", "suspend", "suspended", "stopped", "hibernated", "disabled")
_SWITCHES = (*PAUSE_FIELDS, "replicas")
DURATION = re.compile(r"(?:[0-9]{1,4}[hms]){1,3}")
_FREE_FORM = ("values", "data", "stringData", "env", "annotations", "labels")  # users choose the keys below these

_CONDITION_PARTS = ("type", "status", "reason", "message", "severity", "observedGeneration", "lastTransitionTime")
# A status field with such a name holds a word for how the object is doing.
STATE_FIELD = re.compile(r"(?:^|(?<=[a-z_]))(?:[Pp]hase|[Ss]tate|[Ss]tatus|[Hh]ealth|[Rr]esult)$")
# These words say how the object is doing, whatever the field is called.
_VERDICT = re.compile(r"(?:un)?healthy|degraded|faulted|(?:non-?)?compliant", re.I)
MESSAGE_FIELD = re.compile(
    r"(?:(?:error|failure|status|state|phase)_?)?(?:reason|message|msg)|(?:last)?error(?:Description)?", re.I
)
MEMBER_COUNTS = ("replicas", "members", "nodes", "instances")
_COUNT_FIELD = re.compile(
    r"(?:eplicas|embers|odes|nstances|bservedGeneration|[Rr]eady\w*|[Ss]ucceeded|[Ff]ailed|[Hh]ealthy|[Pp]aused)$"
)
_WORDS = re.compile(r"[A-Za-z][A-Za-z ,._-]{0,79}")
_LONGEST_MESSAGE = 4000
_DEEPEST_SPEC, _DEEPEST_STATUS, _MOST_ITEMS = 8, 3, 100


def kept_fields(spec: Any, status: Any, paths: Iterable[str] = ()) -> Json:
    """What health and references read, at the same paths. `paths` are further fields that name an object."""
    kept: Json = {}
    if type(spec) is dict:
        switches = {key: spec[key] for key in _SWITCHES if type(spec.get(key)) in (bool, int)}
        if type(timeout := spec.get("timeout")) is str and DURATION.fullmatch(timeout):
            switches["timeout"] = timeout
        declared = [path.split(".")[1:] for path in paths if path.startswith("spec.")]
        kept["spec"] = _references(spec, _DEEPEST_SPEC, declared) | switches
    if type(status) is dict:
        kept["status"] = _status(status, _DEEPEST_STATUS)
    elif type(status) is str and _WORDS.fullmatch(status):
        kept["status"] = {"status": status}
    return {key: part for key, part in kept.items() if part}


@lru_cache(maxsize=4096)
def kind_named_by(key: str) -> str | None:
    """`Secret` for `secretName` or `tlsSecretName`, and `gatewayClass` for `gatewayClassName`."""
    lower, its_class = key.lower(), key.removesuffix("Name") if key.endswith("ClassName") else None
    return next((kind for end, kind in NAME_FIELDS.items() if lower.endswith(end)), its_class)


def is_state(key: str, value: str) -> bool:
    """Such as `phase: Running` or `robustness: degraded`."""
    return bool(STATE_FIELD.search(key) or _VERDICT.fullmatch(value))


def is_reference(key: str) -> bool:
    return key.endswith(_REFERENCE_ENDINGS)


def _is_name(value: Any) -> bool:
    return type(value) is str and _OBJECT_NAME.fullmatch(value) is not None


def _is_version(key: str, value: str) -> bool:
    """A version of Kubernetes, as Cluster API's machines and control planes state it."""
    return key in ("version", "kubernetesVersion") and _KUBERNETES_VERSION.fullmatch(value) is not None


def _references(fields: Json, depth: int, declared: Paths) -> Json:
    kept: Json = {}
    for key, value in fields.items():
        if type(key) is not str or key in _FREE_FORM:
            continue
        below = [path[1:] for path in declared if path[:1] == [key]] if declared else declared
        if type(value) is str:
            names_one = kind_named_by(key) or key == "clusterName" or [] in below
            if (names_one and _is_name(value)) or _is_version(key, value):
                kept[key] = value
        elif depth and type(value) is dict:
            if part := _part(key, value, depth, below):
                kept[key] = part
        elif depth and type(value) is list:
            items = value[:_MOST_ITEMS]
            names = list(filter(_is_name, items)) if [] in below else []
            parts = (_part(key, each, depth, below) for each in items if type(each) is dict)
            if found := names or list(filter(None, parts)):
                kept[key] = found
    return kept


def _part(key: str, value: Json, depth: int, declared: Paths) -> Json:
    kept = _references(value, depth - 1, declared)
    if (is_reference(key) or [] in declared) and _is_name(value.get("name")):
        kept |= {
            part: text
            for part in _REFERENCE_PARTS
            if type(text := value.get(part)) is str and _API_NAME.fullmatch(text)
        }
    if kept and value.get("optional") is True:
        kept["optional"] = True
    return kept


def _status(fields: Json, depth: int) -> Json:
    kept: Json = {}
    for key, value in fields.items():
        if type(key) is not str or key in _FREE_FORM:
            continue
        if key == "conditions":
            kept[key] = _conditions(value)  # an empty list says that a controller has yet to report
        elif type(value) is str:
            if MESSAGE_FIELD.fullmatch(key) and value:
                kept[key] = _message(value)
            elif (is_state(key, value) and _WORDS.fullmatch(value)) or _is_version(key, value):
                kept[key] = value
            elif _COUNT_FIELD.search(key) and value.lower() in ("true", "false"):
                kept[key] = value.lower() == "true"
            elif key == "observedGeneration" and value.isdecimal() and len(value) < 10:
                kept[key] = int(value)
        elif type(value) in (bool, int):
            if _COUNT_FIELD.search(key) or (value is True and key in PAUSE_FIELDS):
                kept[key] = value
        elif depth and type(value) is dict:
            if part := _status(value, depth - 1):
                kept[key] = part
        elif depth and type(value) is list:
            # One status for each parent or member, as in the Gateway API.
            # An item with a kind is a copy of another object's status.
            items = (each for each in value[:_MOST_ITEMS] if type(each) is dict and "kind" not in each)
            if found := [{"conditions": _conditions(each["conditions"])} for each in items if "conditions" in each]:
                kept[key] = found
    return kept


def _conditions(value: Any) -> list[Json]:
    if type(value) is dict:  # by type, instead of a list
        value = [{"type": key} | each for key, each in value.items() if type(each) is dict]
    items = [each for each in value[-_MOST_ITEMS:] if type(each) is dict] if type(value) is list else []
    return [
        {part: _plain(part, each[part]) for part in _CONDITION_PARTS if _is_scalar(each.get(part))} for each in items
    ]


def _message(text: str) -> str:
    """It is scrubbed before it is cut, as the cut could take the `@` that shows a password."""
    return scrub(text[: 4 * _LONGEST_MESSAGE])[:_LONGEST_MESSAGE]


def _is_scalar(value: Any) -> bool:
    return value is not None and type(value) not in (dict, list)


def _plain(part: str, value: Any) -> Any:
    if part == "observedGeneration":
        return value if type(value) is int else 0
    text = _message(str(value))
    return text.capitalize() if part == "status" and text.lower() in ("true", "false", "unknown") else text
