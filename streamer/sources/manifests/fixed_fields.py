"""The fields of a manifest that the API server will not let an update change."""

from base64 import b64encode
from typing import Any

import msgspec

from models.objects.meta import Object
from models.objects.quantities import canonical_size
from models.release import SERVER_ASSIGNED

_ROLE_REF = {"roleRef.apiGroup": "rbac.authorization.k8s.io", "roleRef.kind": None, "roleRef.name": None}
_SELECTOR = {"spec.selector": None}
_CLAIM_SIZES = "spec.volumeClaimTemplates.spec.resources.requests.storage"

# Each field's path and the server's default. Where that is None, a field that is left out is not compared.
FIXED_FIELDS: dict[str, dict[str, Any]] = {
    "RoleBinding": _ROLE_REF,
    "ClusterRoleBinding": _ROLE_REF,
    "Deployment": _SELECTOR,
    "DaemonSet": _SELECTOR,
    "ReplicaSet": _SELECTOR,
    "StatefulSet": {
        **_SELECTOR,
        "spec.serviceName": "",
        "spec.podManagementPolicy": "OrderedReady",
        "spec.volumeClaimTemplates.metadata.name": [],
        "spec.volumeClaimTemplates.spec.storageClassName": [],
        _CLAIM_SIZES: [],
    },
    "Job": {"spec.template.spec.containers.image": None},
    "Service": {"spec.clusterIP": SERVER_ASSIGNED},
    "Secret": {"type": "Opaque"},
    "PersistentVolumeClaim": {"spec.storageClassName": None, "spec.accessModes": None, "spec.volumeMode": "Filesystem"},
    "CustomResourceDefinition": {"spec.scope": "Namespaced", "spec.names.kind": None},
    "PriorityClass": {"value": 0, "preemptionPolicy": "PreemptLowerPriority"},
    "StorageClass": {
        "provisioner": None,
        "parameters.type": "",  # other parameters can be credentials
        "reclaimPolicy": "Delete",
        "volumeBindingMode": "Immediate",
    },
    "CSIDriver.storage.k8s.io": {"spec.attachRequired": True},
    "IngressClass.networking.k8s.io": {"spec.controller": None},
    "RuntimeClass": {"handler": None},
}


def fixed_fields(kind: str, document: object) -> dict[str, str]:
    """A manifest's fields, as the server would store them."""
    defaults = {path: _spelled(value) for path, value in FIXED_FIELDS.get(kind, {}).items() if value is not None}
    return defaults | _stated(kind, document)


def fingerprints(kind: str, document: dict[str, Any]) -> dict[str, int]:
    """The fixed fields whose values are only compared, and never kept or shown."""
    if kind == "Job":
        return {"spec.template": hash(_spelled(_pruned(_at(document, ["spec", "template"]))))}
    if kind not in ("ConfigMap", "Secret") or document.get("immutable") is not True:
        return {}
    values: dict[object, str] = {}
    for name in ("data", "binaryData", "stringData"):
        for key, value in part.items() if isinstance(part := document.get(name), dict) else ():
            values[key] = (
                b64encode(str(value).encode(errors="replace")).decode() if name == "stringData" else str(value)
            )
    return {"data": hash(frozenset(values.items()))}


def observed_fixed_fields(kind: str, observed: Object) -> dict[str, str]:
    """The fields that we keep of a cluster's object. No default applies, as one that is absent was not read."""
    return _stated(kind, msgspec.to_builtins(observed)) if kind in FIXED_FIELDS else {}


def _stated(kind: str, document: object) -> dict[str, str]:
    values = {path: _pruned(_at(document, path.split("."))) for path in FIXED_FIELDS.get(kind, ())}
    if isinstance(sizes := values.get(_CLAIM_SIZES), list):
        values[_CLAIM_SIZES] = [canonical_size(str(size)) for size in sizes]
    return {path: _spelled(value) for path, value in values.items() if value is not None}


def _at(value: object, path: list[str]) -> object:
    """A path leads through a list to the field of each of its items."""
    if not path:
        return value
    if isinstance(value, list | tuple):
        return [_at(each, path) for each in value]
    return _at(value.get(path[0]), path[1:]) if isinstance(value, dict) else None


def _pruned(value: object) -> object:
    """To the server, a field that is empty is one that is absent. A label's empty value is a value, though."""
    if isinstance(value, dict):
        pruned = {str(key): each if each == "" else _pruned(each) for key, each in value.items()}
        return {key: each for key, each in pruned.items() if each is not None} or None
    if isinstance(value, list | tuple):
        return [kept for each in value if (kept := _pruned(each)) is not None] or None
    return None if value == "" else value


def _spelled(value: object) -> str:
    return value if isinstance(value, str) else msgspec.json.encode(value, order="sorted").decode()
