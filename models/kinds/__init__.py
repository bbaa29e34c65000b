"""The kinds that have a profile, and how each is spelled. Any other kind is read by convention."""

from functools import lru_cache

from models.kinds import addons, core, delivery, olm, openshift
from models.kinds.profile import Keep as Keep
from models.kinds.profile import Kind as Kind

_TABLE = (*openshift.PROFILES, *olm.PROFILES, *core.PROFILES, *addons.PROFILES, *delivery.PROFILES)

KINDS: dict[str, Kind] = {kind.label: kind for kind in _TABLE}
WORKLOAD_KINDS = frozenset({"Deployment", "DaemonSet", "StatefulSet", "Job"})
LONG_RUNNING_KINDS = ("Deployment", "DaemonSet", "StatefulSet")
BINDING_KINDS = frozenset({"RoleBinding", "ClusterRoleBinding"})
RBAC_KINDS = BINDING_KINDS | {"Role", "ClusterRole"}
WEBHOOK_KINDS = ("MutatingWebhookConfiguration", "ValidatingWebhookConfiguration")
CRD = "CustomResourceDefinition"
DATA_KINDS = ("PersistentVolumeClaim", CRD)  # deleting one of these deletes data

# Groups that serve the same objects under another, or an older, name.
_ALIASES = {("Event", "events.k8s.io"): "Event"} | {
    (name, "extensions"): name for name in ("Deployment", "DaemonSet", "ReplicaSet")
}
_LABELS = {(kind.name, kind.group): kind.label for kind in _TABLE} | _ALIASES
_SPELLINGS = {
    f"{spelling}{suffix}": kind
    for kind in _TABLE
    for spelling in (kind.name.lower(), kind.plural, *kind.short)
    for suffix in ("", f".{kind.group}")
}


@lru_cache(maxsize=4096)
def kind_label(api_version: str, name: str) -> str:
    """The kind as a Ref writes it. Without an API version, a well-known name means the well-known kind."""
    group = api_version.rpartition("/")[0]
    return _LABELS.get((name, group)) or (f"{name}.{group}" if group else name)


def kind_spelled(spelling: str) -> Kind | None:
    """The kind that kubectl would take this for: `co`, `Deployment`, `deployments.apps`."""
    return _SPELLINGS.get(spelling.lower())
