"""Remove from an object whatever may be a secret. Every recording, export and page goes through here."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import msgspec
from msgspec import Raw

from models import scrubbing
from models.kinds import KINDS, Keep, kind_label
from models.objects.documents import as_document
from models.objects.meta import Annotations
from models.objects.workloads import RELEASE_VARIABLES
from streamer.sources.decode import NotAnObject, convert

# Annotations are an allow-list: tools copy whole manifests, tokens and digests of Secrets into them.
_ANNOTATIONS = frozenset(field.encode_name for field in msgspec.structs.fields(Annotations)) | {
    "argocd.argoproj.io/sync-wave",
    "argocd.argoproj.io/tracking-id",
    "helm.sh/hook-weight",
    "kubernetes.io/config.source",
    "kubernetes.io/service-account.uid",
    "meta.helm.sh/release-namespace",
    "olm.operatorGroup",
    "olm.operatorNamespace",
    "olm.skipRange",
    "olm.targetNamespaces",
    "openshift.io/required-scc",
    "openshift.io/sa.scc.uid-range",
    "openshift.io/scc",
    "release.openshift.io/create-only",
    "release.openshift.io/delete",
}

# These fields are removed at any depth, so a pod template is cleaned wherever a kind embeds one.
_DROPPED = frozenset(
    {
        "command",  # of containers, probes and lifecycle hooks
        "args",
        "options",  # of a flexVolume
        "volumeAttributes",  # of an inline CSI volume
        "manifest",  # of an InstallPlan's step, which may be a Secret
        "openAPIV3Schema",
        "fieldsV1",  # half of an object's bytes, and its keys repeat values
        "icon",
    }
)

_PARTS = ("metadata", "spec", "status")
_LONGEST_REMEMBERED = 16384


class _Head(msgspec.Struct, rename="camel", gc=False):
    kind: str
    api_version: str = ""


_decode_head = msgspec.json.Decoder(_Head).decode
_decode_fields = msgspec.json.Decoder(dict[str, Raw]).decode
_encode = msgspec.json.Encoder().encode


def redact(body: bytes) -> bytes:
    """An object's JSON, on one line, without what may be a secret. It decodes to the same struct as before."""
    try:
        return _encode(_redacted_by_field(body) or redacted_values(body))
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        raise NotAnObject("it is not valid JSON") from None


def redacted_values(body: bytes) -> dict[str, Any]:
    """The same as plain values, to compare two versions of an object. Raises NotAnObject."""
    try:
        return _scrub_fields(_allowed(msgspec.json.decode(body)))
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        raise NotAnObject("it is not valid JSON") from None


def scrub(value: Any) -> Any:
    """Remove the fields and the parts of text that may be secret. This may change its argument."""
    if type(value) is str:
        return scrubbing.scrub(value) if " " in value or "=" in value or "://" in value else value  # names stay whole
    if type(value) is dict:
        return _scrub_fields(value)
    if type(value) in (list, tuple):
        return [scrub(each) for each in value]
    return value


def _redacted_by_field(body: bytes) -> dict[str, Any] | None:
    """Redact field by field, with a cache. Most fields are the same as in the last version, or in a sibling."""
    try:
        head = _decode_head(body)
        if not _is_kept_whole(head.api_version, head.kind):
            return None
        document = _decode_fields(body)
        parts = {name: _decode_fields(document.pop(name)) for name in _PARTS if name in document}
    except msgspec.ValidationError:
        return None
    return _redacted_fields(document) | {name: _redacted_fields(fields) for name, fields in parts.items()}


def _redacted_fields(fields: dict[str, Raw]) -> dict[str, Raw]:
    return {
        name: (_recent_field if len(raw) < _LONGEST_REMEMBERED else _redacted_field)(name, bytes(raw))
        for name, raw in fields.items()
        if name not in _DROPPED
    }


def _redacted_field(name: str, value: bytes) -> Raw:
    return Raw(_encode(_scrub_fields({name: msgspec.json.decode(value)})[name]))


_recent_field = lru_cache(maxsize=2048)(_redacted_field)


def _is_kept_whole(api_version: str, kind: str) -> bool:
    known = KINDS.get(kind_label(api_version, kind))
    return known is not None and known.keep is Keep.WHOLE


def _allowed(document: Any) -> dict[str, Any]:
    if not isinstance(document, dict):
        raise NotAnObject("it has no kind")
    if _is_kept_whole(str(document.get("apiVersion") or ""), str(document.get("kind"))):
        return document
    # No struct has a field for a secret. The struct of an unknown kind has only health and references.
    return as_document(convert(document)[1]) | {"metadata": document["metadata"]}


def _scrub_fields(fields: dict[str, Any]) -> dict[str, Any]:
    """Scrub in place. For speed, plain words and numbers are skipped without a call."""
    for name in _DROPPED.intersection(fields):
        del fields[name]
    for name, value in fields.items():
        if name in _SPECIAL:
            fields[name] = _SPECIAL[name](value)
        elif type(value) is dict:
            _scrub_fields(value)
        elif type(value) is str:
            if " " in value or "=" in value or "://" in value or scrubbing.is_text_field(name):
                fields[name] = scrubbing.scrub(value)
        elif type(value) in (list, tuple):
            fields[name] = [_scrub_fields(each) if type(each) is dict else scrub(each) for each in value]
    return fields


def _annotations(value: Any) -> Any:
    return _scrub_fields({name: value[name] for name in value if name in _ANNOTATIONS}) if type(value) is dict else None


def _variables(value: Any) -> Any:
    if type(value) is not list:
        return None
    return [
        each if each.get("name") in RELEASE_VARIABLES else {key: each[key] for key in each if key != "value"}
        for each in value
        if type(each) is dict
    ]


def _terminated(value: Any) -> Any:
    if type(value) is not dict:
        return None
    message = scrubbing.termination_message(str(value.pop("message", None) or ""), value.get("exitCode"))
    return _scrub_fields(value) | ({"message": message} if message else {})


def _http_get(value: Any) -> Any:
    """A probe can carry a credential in its headers or its query."""
    if type(value) is not dict:
        return None
    path = {"path": value["path"].partition("?")[0]} if type(value.get("path")) is str else {}
    return {name: value[name] for name in ("port", "scheme") if name in value} | path


def _labels(value: Any) -> Any:
    """Users choose these keys, so `env` or `command` here is no pod's field."""
    return value


_SPECIAL: dict[str, Callable[[Any], Any]] = {
    "annotations": _annotations,
    "env": _variables,
    "httpGet": _http_get,
    "terminated": _terminated,
} | dict.fromkeys(("labels", "matchLabels", "selector", "nodeSelector"), _labels)
