"""What an object needs, and whether it is waiting for it. late-prerequisite and removed-prerequisite both use this."""

import re
from datetime import datetime
from typing import NamedTuple

from graph.cluster_state import ClusterState
from graph.complaints import Complaint
from graph.dependencies import Edge
from graph.queries.messages.mentions import Problem
from graph.queries.workloads import each_pod
from models.conventions.health import names_a_lack
from models.facts import DELETED
from models.kinds import KINDS, WORKLOAD_KINDS
from models.kinds.core import POD_FIELDS
from models.objects.pods import Pod
from models.objects.times import ROUNDING
from models.objects.workloads import Workload
from models.references import pod_needs
from models.refs import Ref
from models.relations import Relation
from models.release import Manifest
from models.state.changes import Entry
from models.state.history import Write
from models.state.ownership import owners
from models.state.store import ObjectStore
from models.status import FAILED, NOT_READY, READY

# Without one of these the API server refuses the pod. Without the other kinds, the pod exists and waits.
ADMISSION_KINDS = frozenset(field.kind for field in POD_FIELDS)
POD_NEED_KINDS = ADMISSION_KINDS | {"Secret", "ConfigMap", "PersistentVolumeClaim"}
# A Service that a webhook calls, a CRD and a Node each have a rule of their own.
NEEDS = frozenset(field.relation for field in POD_FIELDS) | {
    Relation.VOLUME,
    Relation.ENVIRONMENT,
    Relation.DEPENDS_ON,
    Relation.REFERS_TO,
}
_MADE_BY_OPERATORS = WORKLOAD_KINDS | {"Pod", "Service", "Node"}
_MAKES_IT = re.compile(
    r"(?i)^(?:issuing|generating)\b|(?:not found|not exist)\W+(?:creating|generating|will be created)"
)
_WAITS = re.compile(r"(?i)wait|depend|referenc")


class Need(NamedTuple):
    victim: Ref  # a workload, a pod that has none, or any other object
    ref: Ref  # what it needs
    edge: Edge | None  # None if only a message names it, as for a volume that a webhook adds
    complaint: Complaint | None  # the message that says it was not found

    @property
    def of_pods(self) -> bool:
        return self.victim.kind in WORKLOAD_KINDS or self.victim.kind == "Pod"

    @property
    def is_named(self) -> bool:
        return self.edge is not None and self.edge.until is None


def needs_of(state: ClusterState, victim: Ref) -> list[Need]:
    """The victim's needs that are or may have been missing. Objects that always existed are left out."""
    said = {each.about: each for each in state.complaints.by(victim, Problem.NOT_FOUND)}
    edges = {edge.first: edge for edge in state.graph.into(victim) if edge.relation in NEEDS}
    found = []
    for ref in edges | said:
        entry, edge = state.store.present(ref), edges.get(ref)
        if ref in said or entry is None or entry.witnessed:
            need = Need(victim, ref, edge and (state.graph.edge(ref, victim) if edge.until else edge), said.get(ref))
            kind = state.store.catalog.profile(ref.kind)
            if (ref.namespace or not (kind and kind.namespaced)) and (edge or _is_believable(state, need)):
                found.append(need)
    return found


def _is_believable(state: ClusterState, need: Need) -> bool:
    """Whether to trust a "not found" message about an object that the victim's spec does not name."""
    assert need.complaint
    store, victim, ref = state.store, need.victim, need.ref
    entry = store.entries.get(victim)
    if need.of_pods:
        # A volume's driver or a network plugin looks up an object of its own kind, and the kubelet quotes it.
        if "." in ref.kind and need.complaint.witness.kind == "Pod":
            return ref in store.entries or store.absent(ref)
        if ref.kind not in POD_NEED_KINDS or not (entry and entry.has_body):
            return ref.kind in POD_NEED_KINDS and victim.kind != "Pod"
        # A webhook can add a class to a pod that is then refused. The API server itself adds the token.
        injected = state.graph.edge(ref, need.complaint.witness) or not ref.namespace
        return bool(injected) and not is_token(ref)
    if "." not in victim.kind or ref.kind in _MADE_BY_OPERATORS or state.graph.edge(victim, ref):
        return False
    # A HelmRelease or an Application quotes errors from other namespaces than its own.
    placed = victim.kind not in KINDS or ref.namespace != victim.namespace
    return placed and (ref in store.entries or store.absent(ref))


def is_token(ref: Ref) -> bool:
    """Until Kubernetes 1.24, each ServiceAccount had such a Secret."""
    return ref.kind == "Secret" and ref.name[:-5].endswith("-token-")


def was_removed(store: ObjectStore, need: Need) -> bool:
    """Whether the object was deleted after the victim began to need it. If not, it is missing or late."""
    if need.complaint and need.complaint.had_it:
        return True
    entry, victim = store.entries.get(need.ref), store.entries.get(need.victim)
    since = need.edge.since if need.edge else victim.created if victim else None
    return bool(entry and entry.last_deleted and not (since and since > entry.last_deleted))


def last_deletion(entry: Entry | None) -> Write | None:
    return next((each for each in reversed(entry.history.writes) if each.how is DELETED), None) if entry else None


def went_with_namespace(store: ObjectStore, ref: Ref, deleted: datetime) -> bool:
    """Its whole namespace is being deleted, or has been since then."""
    if (entry := store.entries.get(Ref("Namespace", "", ref.namespace))) is None:
        return False
    went_since = entry.last_deleted and entry.last_deleted >= deleted
    return bool(entry.deleted or entry.object.metadata.deletion_timestamp or went_since)


def pods_wait(state: ClusterState, need: Need, appeared: datetime | None = None) -> bool:
    """Whether the workload's pods are still waiting for the object, going by their status and the workload's."""
    store, victim = state.store, need.victim
    body, seen = store.get(victim, Workload), store.coverage.has("Pod")
    if need.ref.kind not in ADMISSION_KINDS:
        waiting = (ref for ref, pod in each_pod(store, victim, unready=True) if _is_starting(pod))
        if any("." in need.ref.kind or state.graph.edge(need.ref, ref) for ref in waiting):
            return True
        if body is None or store.coverage.complete("Pod", victim.namespace) or any(each_pod(store, victim)):
            return False
        return not (body.rolled_out or body.final_failure)
    if body is None:
        return False
    if victim.kind == "Job":
        return not (any(each_pod(store, victim)) or body.status.conditions) and (seen or not appeared)
    if appeared and body.updated < body.wanted:
        born = (store.entries[ref].created for ref, _ in each_pod(store, victim))
        return not any(at and at >= appeared - ROUNDING for at in born) if seen else not body.updated
    return body.updated < body.wanted


def pods_need(state: ClusterState, need: Need) -> bool:
    """Whether one of the victim's pods refers to the object, even if the current pod template does not."""
    return any(state.graph.edge(need.ref, ref) for ref, _ in each_pod(state.store, need.victim))


def resource_waits(store: ObjectStore, need: Need) -> bool:
    """Whether a victim that is not a workload is unready, with a sign that the missing object is the reason."""
    entry = store.present(need.victim)
    if entry is None or entry.health.status not in NOT_READY or entry.object.metadata.deletion_timestamp:
        return False
    if not (need.edge and need.is_named):
        return bool(need.edge is None and need.complaint and need.complaint.in_status)
    if need.complaint or need.edge.relation is Relation.DEPENDS_ON:
        return True
    if "." in need.ref.kind:  # the reference may be optional, and the object busy with other work
        words = entry.health.words
        lacks = entry.health.status is FAILED or names_a_lack(entry.health)
        return lacks or need.ref.bare_kind in words or bool(_WAITS.search(words))
    # A field that names a Secret or a ConfigMap can be an output, which is absent because the object failed.
    return entry.health.status is FAILED and need.ref.name in entry.health.message


def is_output_or_optional(store: ObjectStore, need: Need) -> bool:
    """A custom resource makes this object itself, or has become ready without it. A field's name cannot tell."""
    victim, made = store.entries.get(need.victim), store.entries.get(need.ref)
    if need.of_pods or victim is None or (need.edge and need.edge.relation is Relation.DEPENDS_ON):
        return False
    if need.complaint and _MAKES_IT.search(need.complaint.message):
        return True
    if made is None:
        return need.is_named and victim.health.status is READY and store.absent(need.ref)
    controllers = {each.manager for each in victim.object.metadata.managed_fields if each.subresource == "status"}
    # Most programs that are built with controller-runtime write as "manager".
    by_controller = any(each.manager in controllers - {"manager"} for each in made.object.metadata.managed_fields)
    is_output = (
        by_controller and need.is_named and need.ref.kind in ("Secret", "ConfigMap") and need.victim.kind not in KINDS
    )
    return is_output or need.victim in owners(need.ref, made.object)


def manifest_without(state: ClusterState, need: Need) -> Manifest | None:
    """The workload's manifest in the OpenShift release, if that manifest does not refer to the object."""
    manifest = state.release.manifest(need.victim) if state.release else None
    if not (manifest and isinstance(manifest.object, Workload)):
        return None
    return None if need.ref in pod_needs(manifest.object.spec.template.spec, need.victim.namespace) else manifest


def _is_starting(pod: Pod) -> bool:
    """Whether the pod is in ContainerCreating, PodInitializing or CreateContainerConfigError."""
    reasons = [each.state.waiting.reason if each.state.waiting else "" for each in pod.containers]
    if "CreateContainerConfigError" in reasons:
        return True
    return pod.status.phase == "Pending" and all(each in ("ContainerCreating", "PodInitializing") for each in reasons)
