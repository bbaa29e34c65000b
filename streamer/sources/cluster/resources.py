"""A kind as the server serves it, and which kinds are followed without being asked for."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple

from models.kinds import kind_label

# These are made for each pod, run or scan: there are very many, and they say nothing of a rollout.
_LEFT_OUT_GROUPS = frozenset(
    {
        "aquasecurity.github.io",
        "custom.metrics.k8s.io",
        "external.metrics.k8s.io",
        "metrics.k8s.io",
        "reports.kyverno.io",
        "spdx.softwarecomposition.kubescape.io",
        "status.gatekeeper.sh",
        "wgpolicyk8s.io",
    }
)
_LEFT_OUT_KINDS = frozenset(
    {
        "apirequestcounts.apiserver.openshift.io",
        "ciliumendpoints.cilium.io",
        "ciliumidentities.cilium.io",
        "ephemeralrunners.actions.github.com",
        "imagestreams.image.openshift.io",
        "podnetworkconnectivitychecks.controlplane.operator.openshift.io",
        "podvolumebackups.velero.io",
        "taskruns.tekton.dev",
        "updaterequests.kyverno.io",
    }
)
_BUILT_IN_GROUPS = frozenset(
    {"admissionregistration", "apiextensions", "apiregistration", "authentication", "authorization", "certificates"}
    | {"coordination", "discovery", "events", "flowcontrol.apiserver", "internal.apiserver", "networking", "node"}
    | {"rbac.authorization", "resource", "scheduling", "storage", "storagemigration"}
)


class Resource(NamedTuple):
    kind: str
    api_version: str
    plural: str
    namespaced: bool
    spellings: tuple[str, ...] = ()
    has_status: bool = False  # it has the status subresource
    optional: bool = False  # only discovery asked for it: it has no profile, and no --kind names it

    @property
    def label(self) -> str:
        return kind_label(self.api_version, self.kind)

    @property
    def group(self) -> str:
        return self.api_version.rpartition("/")[0]

    @property
    def built_in(self) -> bool:
        return is_built_in(self.group)

    @property
    def name(self) -> str:
        """As its CRD is named."""
        return f"{self.plural}.{self.group}"

    @property
    def vendor(self) -> str:
        return ".".join(self.group.split(".")[-2:])

    def path(self, namespace: str = "") -> str:
        within = f"/namespaces/{namespace}" if namespace else ""
        return f"{root(self.api_version)}{within}/{self.plural}"


def root(api_version: str) -> str:
    return f"/apis/{api_version}" if "/" in api_version else f"/api/{api_version}"


def is_built_in(group: str) -> bool:
    """Kubernetes itself serves it. The Gateway API and volume snapshots are CRDs, though under k8s.io."""
    return "." not in group or group.removesuffix(".k8s.io") in _BUILT_IN_GROUPS


def is_searched(group: str) -> bool:
    return not is_built_in(group) and group not in _LEFT_OUT_GROUPS


def by_priority(candidates: Iterable[Resource], followed: Collection[str]) -> list[Resource]:
    """The kinds already followed, then small vendors first: a cloud provider's 900 must not crowd out an operator."""
    kept = [each for each in candidates if is_searched(each.group) and each.name not in _LEFT_OUT_KINDS]
    sizes = Counter(each.vendor for each in kept)
    return sorted(kept, key=lambda each: (each.label not in followed, sizes[each.vendor], each.label))
