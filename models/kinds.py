"""The kinds that rolltrace knows: how each is spelled, decoded and kept."""

from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from models.objects import addons, cluster, events, olm, openshift, pods, workloads
from models.objects.meta import Object


class Keep(Enum):
    """How much of an object may be written to a recording, an export or a page."""

    WHOLE = auto()
    STRUCT = auto()  # only the fields of its struct, because the rest of its spec can hold secrets
    METADATA = auto()


class Kind(NamedTuple):
    name: str
    group: str
    plural: str
    namespaced: bool
    struct: type[Object] | None = None  # None: metadata and conditions are all that we read
    short: tuple[str, ...] = ()
    keep: Keep = Keep.WHOLE

    @property
    def label(self) -> str:
        """The kind as a Ref writes it. Add-ons carry their group, as their names are not unique."""
        return f"{self.name}.{self.group}" if self.keep is Keep.STRUCT else self.name


_CONFIG = "config.openshift.io"
_OLM = "operators.coreos.com"
_RBAC = "rbac.authorization.k8s.io"
_ADMISSION = "admissionregistration.k8s.io"

_TABLE = (
    Kind("ClusterVersion", _CONFIG, "clusterversions", False, openshift.ClusterVersion, ("cv",)),
    Kind("ClusterOperator", _CONFIG, "clusteroperators", False, openshift.ClusterOperator, ("co",)),
    Kind(
        "MachineConfigPool",
        "machineconfiguration.openshift.io",
        "machineconfigpools",
        False,
        openshift.MachineConfigPool,
        ("mcp",),
    ),
    Kind(
        "CredentialsRequest", "cloudcredential.openshift.io", "credentialsrequests", True, openshift.CredentialsRequest
    ),
    Kind("Subscription", _OLM, "subscriptions", True, olm.Subscription, ("sub", "subs")),
    Kind("InstallPlan", _OLM, "installplans", True, olm.InstallPlan, ("ip",)),
    Kind("ClusterServiceVersion", _OLM, "clusterserviceversions", True, olm.ClusterServiceVersion, ("csv", "csvs")),
    Kind("Deployment", "apps", "deployments", True, workloads.Deployment, ("deploy",)),
    Kind("ReplicaSet", "apps", "replicasets", True, workloads.ReplicaSet, ("rs",)),
    Kind("DaemonSet", "apps", "daemonsets", True, workloads.DaemonSet, ("ds",)),
    Kind("StatefulSet", "apps", "statefulsets", True, workloads.StatefulSet, ("sts",)),
    Kind("Job", "batch", "jobs", True, workloads.Job),
    Kind("Pod", "", "pods", True, pods.Pod, ("po",)),
    Kind("ServiceAccount", "", "serviceaccounts", True, cluster.ServiceAccount, ("sa",)),
    Kind("Role", _RBAC, "roles", True, cluster.Role),
    Kind("ClusterRole", _RBAC, "clusterroles", False, cluster.ClusterRole),
    Kind("RoleBinding", _RBAC, "rolebindings", True, cluster.RoleBinding),
    Kind("ClusterRoleBinding", _RBAC, "clusterrolebindings", False, cluster.ClusterRoleBinding),
    Kind("Namespace", "", "namespaces", False, None, ("ns",)),
    Kind("Node", "", "nodes", False, cluster.Node, ("no",)),
    Kind("Service", "", "services", True, cluster.Service, ("svc",)),
    Kind("EndpointSlice", "discovery.k8s.io", "endpointslices", True, cluster.EndpointSlice),
    Kind("PodDisruptionBudget", "policy", "poddisruptionbudgets", True, cluster.PodDisruptionBudget, ("pdb",)),
    Kind("PersistentVolumeClaim", "", "persistentvolumeclaims", True, None, ("pvc",)),
    Kind("PriorityClass", "scheduling.k8s.io", "priorityclasses", False, None, ("pc",)),
    Kind("APIService", "apiregistration.k8s.io", "apiservices", False, cluster.APIService),
    Kind(
        "MutatingWebhookConfiguration",
        _ADMISSION,
        "mutatingwebhookconfigurations",
        False,
        cluster.MutatingWebhookConfiguration,
    ),
    Kind(
        "ValidatingWebhookConfiguration",
        _ADMISSION,
        "validatingwebhookconfigurations",
        False,
        cluster.ValidatingWebhookConfiguration,
    ),
    Kind(
        "CustomResourceDefinition",
        "apiextensions.k8s.io",
        "customresourcedefinitions",
        False,
        cluster.CustomResourceDefinition,
        ("crd", "crds"),
    ),
    Kind("Event", "", "events", True, events.Event, ("ev",)),
    Kind("Secret", "", "secrets", True, keep=Keep.METADATA),
    Kind("ConfigMap", "", "configmaps", True, None, ("cm",), Keep.METADATA),
    Kind("Certificate", "cert-manager.io", "certificates", True, addons.Certificate, ("cert",), Keep.STRUCT),
    Kind("ExternalSecret", "external-secrets.io", "externalsecrets", True, addons.ExternalSecret, ("es",), Keep.STRUCT),
    Kind("HelmRelease", "helm.toolkit.fluxcd.io", "helmreleases", True, addons.HelmRelease, ("hr",), Keep.STRUCT),
    Kind(
        "Kustomization",
        "kustomize.toolkit.fluxcd.io",
        "kustomizations",
        True,
        addons.Kustomization,
        ("ks",),
        Keep.STRUCT,
    ),
    Kind("Application", "argoproj.io", "applications", True, addons.Application, ("app",), Keep.STRUCT),
)

KINDS: dict[str, Kind] = {kind.label: kind for kind in _TABLE}
WORKLOAD_KINDS = frozenset({"Deployment", "DaemonSet", "StatefulSet", "Job"})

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
