"""Read plain manifests, such as the output of `helm template` or `kustomize build`."""

import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

import msgspec
from msgspec.structs import replace

from models.errors import InputError
from models.kinds import KINDS, kind_label, kind_spelled
from models.objects.meta import Named, Part
from models.release import DIRECTIVE_PREFIXES, Manifest
from streamer.sources.decode import KIND_NAME, NotAnObject, convert
from streamer.sources.files.archives import STDIN, label, read_members
from streamer.sources.files.limits import Damaged
from streamer.sources.files.lists import Items
from streamer.sources.manifests.fixed_fields import fingerprints, fixed_fields

SUFFIXES = (".yaml", ".yml", ".json")
_TEMPLATE = re.compile(
    rb"^(?:\xef\xbb\xbf)?---[ \t\r\n]{1,80}# Source: ([!-~]{1,253}\.(?:ya?ml|json|tpl))[ \t\r]*$", re.MULTILINE
)


def load_manifests(given: str, default_namespace: str = "default") -> tuple[Manifest, ...]:
    """The manifests of a file, a directory, an archive or `-`, in the order of `kubectl apply -R -f`."""
    files = read_members(given, lambda path: path.lower().endswith(SUFFIXES) or path == PurePath(given).name)
    found: list[Manifest] = []
    for path, data in sorted(files, key=lambda file: file[0].split("/")):
        alone = path == PurePath(given).name
        where = label(given) if alone else label(given, path)
        name = label(STDIN) if given == STDIN and alone else path
        found += _named_by_template(list(manifests_in(data, name, where, default_namespace)), data, default_namespace)
    if not found:
        raise InputError(f"{label(given)} holds no Kubernetes manifests")
    return tuple(found)


def _named_by_template(manifests: list[Manifest], data: bytes, default_namespace: str) -> list[Manifest]:
    """Name each document by the template in Helm's `# Source:` comment, as that is the file to fix."""
    _, *parts = _TEMPLATE.split(data)
    templates = {
        each.ref: each.file
        for name, part in zip(map(bytes.decode, parts[::2]), parts[1::2], strict=True)
        for each in manifests_in(part, name, name, default_namespace)
    }
    return [
        replace(each, file=templates[each.ref], from_chart=True) if each.ref in templates else each
        for each in manifests
    ]


def manifests_in(data: bytes, file: str, where: str, default_namespace: str = "") -> Iterator[Manifest]:
    """A damaged manifest is an error, as an order that lacks it could be wrong. Other YAML is skipped."""
    for number, document in enumerate(Items(data), 1):
        if isinstance(document, Damaged):
            hint = "; if it is a template, render it first" if b"{{" in data else ""
            raise InputError(f"cannot read {where}: {document}{hint}")
        if _is_manifest(document):
            try:
                yield manifest_of(file, document, default_namespace)
            except NotAnObject as error:
                raise InputError(f"cannot read document {number} of {where}: {error}") from None


def _is_manifest(document: object) -> bool:
    """A chart's values and a kustomization lie among manifests, and are not applied."""
    if not isinstance(document, dict) or str(document.get("apiVersion")).startswith("kustomize.config.k8s.io/"):
        return False
    return len(document.keys() & {"apiVersion", "kind", "metadata"}) >= 2


def manifest_of(file: str, document: object, default_namespace: str = "") -> Manifest:
    if not (isinstance(document, dict) and isinstance(document.get("metadata"), dict)):
        raise NotAnObject("it has no metadata")
    _check_type(str(document.get("apiVersion") or ""), str(document.get("kind") or ""))
    metadata = dict(document["metadata"])
    if not metadata.get("name") and isinstance(metadata.get("generateName"), str):
        metadata["name"] = metadata["generateName"] + "*"  # hooks are often named so
    # The server ignores a namespace on a cluster-scoped object, and many manifests state one.
    if known := KINDS.get(kind_label(str(document.get("apiVersion")), str(document.get("kind")))):
        metadata["namespace"] = (metadata.get("namespace") or default_namespace) if known.namespaced else ""
    ref, decoded = convert(document | {"metadata": metadata})
    annotations = metadata["annotations"] if isinstance(metadata.get("annotations"), dict) else {}
    directives = {
        key: str(value).lower() if isinstance(value, bool) else str(value)
        for key, value in (decoded.metadata.labels | annotations).items()  # Flux takes its marks from either
        if str(key).startswith(DIRECTIVE_PREFIXES) and isinstance(value, str | int)
    }
    gates = tuple(_enabled_gates(document)) if ref.kind == "FeatureGate.config.openshift.io" else ()
    has_ttl = isinstance(spec := document.get("spec"), dict) and spec.get("ttlSecondsAfterFinished") is not None
    fixed, withheld = fixed_fields(ref.kind, document), fingerprints(ref.kind, document)
    return Manifest(file, ref, decoded, directives, fixed, withheld, gates, has_ttl=has_ttl)


def _check_type(api_version: str, kind: str) -> None:
    """Refuse a type that the API server would refuse. Otherwise it would pass every check as a custom kind."""
    if not api_version:
        raise NotAnObject("it has no apiVersion")
    if not KIND_NAME.fullmatch(kind):
        raise NotAnObject("its kind is missing, or is not made of letters and digits")
    known = kind_spelled(kind)
    if known and known.name != kind and known.group == api_version.rpartition("/")[0]:
        raise NotAnObject(f"its kind must be written {known.name}")


class _GateDetails(Part, frozen=True):
    enabled: tuple[Named, ...] | None = None


class _GateStatus(Part, frozen=True):
    feature_gates: tuple[_GateDetails, ...] = ()


def _enabled_gates(document: dict[str, Any]) -> Iterator[str]:
    try:
        status = msgspec.convert(document.get("status") or {}, _GateStatus)
    except msgspec.ValidationError:
        raise NotAnObject("its list of feature gates is malformed") from None
    return (gate.name for details in status.feature_gates for gate in details.enabled or ())
