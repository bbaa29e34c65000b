"""Whether a controller creates an object on request, as cert-manager does a Secret. A short wait for one is normal."""

from graph.cluster_state import ClusterState
from graph.queries.needs import ADMISSION_KINDS
from graph.queries.platform import is_platform_namespace, is_shipped
from models.objects.meta import Metadata
from models.refs import Ref
from models.relations import Relation

_PUBLISHED = frozenset({"kube-root-ca.crt", "openshift-service-ca.crt", "istio-ca-root-cert"})
_ISSUED_LABELS = frozenset(
    {"controller.cert-manager.io/fao", "trust.cert-manager.io/bundle", "reconcile.external-secrets.io/managed"}
)


def made_on_request(state: ClusterState, need: Ref) -> bool:
    if need.kind in ADMISSION_KINDS:
        return (need.kind, need.name) == ("ServiceAccount", "default")
    if need.name in _PUBLISHED or any(edge.relation is Relation.REQUESTS for edge in state.graph.into(need)):
        return True
    entry = state.store.entries.get(need)
    metadata = entry.object.metadata if entry else None
    if metadata and is_shipped(metadata):
        return False
    # OpenShift's operators make their operands' Secrets and ConfigMaps as they go, and do not mark them.
    if is_platform_namespace(need.namespace):
        return not (state.release and state.release.manifest(need))
    return metadata is not None and _is_issued(metadata)


def _is_issued(metadata: Metadata) -> bool:
    """cert-manager sets no owner reference by default, so its labels and field manager count too."""
    return (
        any(owner.kind != "ClusterServiceVersion" for owner in metadata.owner_references)
        or any(each.manager.startswith("cert-manager") for each in metadata.managed_fields)
        or not _ISSUED_LABELS.isdisjoint(metadata.labels)
    )
