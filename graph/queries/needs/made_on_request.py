"""Whether a controller creates an object on request, as cert-manager does a Secret. A short wait for one is normal."""

from collections.abc import Iterator

from graph.cluster_state import ClusterState
from graph.queries.messages.mentions import Problem
from graph.queries.needs import ADMISSION_KINDS, Need
from graph.queries.platform import is_platform_namespace, is_shipped
from models.kinds import KINDS
from models.objects.meta import Metadata
from models.refs import Ref
from models.relations import Relation
from models.status import PROGRESSING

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


def busy_maker(state: ClusterState, need: Need) -> Ref | None:
    """A custom resource that is still progressing, and whose operator may be about to make this Secret or ConfigMap.

    It owns the victim, or the object is named after it. If it names the object itself, that is an input from the user.
    """
    store, ref = state.store, need.ref
    if ref.kind not in ("Secret", "ConfigMap") or ref in store.entries:
        return None
    words = ref.name.split("-")
    stems = ["-".join(words[: count + 1]) for count in range(len(words))]
    namesakes = (Ref(kind, ref.namespace, stem) for kind in store.coverage.kinds if "." in kind for stem in stems)
    for each in (*_owners_above(state, need.victim), *namesakes):
        entry = store.not_ready.get(each)
        # The kinds that have a profile either say what they make, or only apply what the user wrote.
        if entry and entry.health.status is PROGRESSING and "." in each.kind and each.kind not in KINDS:
            asks = any(said.about == ref for said in state.complaints.by(each, Problem.NOT_FOUND))
            if not (asks or state.graph.edge(ref, each) or entry.object.metadata.deletion_timestamp):
                return each
    return None


def _owners_above(state: ClusterState, ref: Ref) -> Iterator[Ref]:
    """Its owners, and theirs."""
    for owner in state.graph.before(ref, Relation.OWNS):
        yield from (owner, *state.graph.before(owner, Relation.OWNS))


def _is_issued(metadata: Metadata) -> bool:
    """cert-manager sets no owner reference by default, so its labels and field manager count too."""
    return (
        any(owner.kind != "ClusterServiceVersion" for owner in metadata.owner_references)
        or any(each.manager.startswith("cert-manager") for each in metadata.managed_fields)
        or not _ISSUED_LABELS.isdisjoint(metadata.labels)
    )
