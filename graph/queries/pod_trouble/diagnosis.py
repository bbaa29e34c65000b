"""Find where a pod is stuck (scheduling, image pull, mount, start or probes), and diagnose that step."""

from dataclasses import replace

from graph.cluster_state import ClusterState
from graph.queries.pod_trouble.cause import Cause, Wait
from graph.queries.pod_trouble.image import PULL_FAILURES, image_cause, pull_cause
from graph.queries.pod_trouble.probes import readiness_cause
from graph.queries.pod_trouble.scc import with_scc
from graph.queries.pod_trouble.scheduling import scheduling_cause
from graph.queries.pod_trouble.start import crash_cause, creation_cause
from graph.queries.pod_trouble.storage import claim_cause, claims_of, mount_cause
from graph.queries.pod_trouble.symptom import NO_DETAIL, Kind, Trouble
from models.objects.cluster import Node
from models.objects.pods import Pod
from models.objects.storage import PersistentVolumeClaim
from models.refs import Ref
from models.relations import Relation
from models.words import gist

DEFAULT_SCHEDULER = "default-scheduler"


def cause_of(state: ClusterState, ref: Ref, pod: Pod, trouble: Trouble) -> Cause:
    if trouble.kind is Kind.UNSCHEDULED:
        return _before_a_node(state, ref, pod)
    node_ref = Ref("Node", "", pod.spec.node_name)
    node = state.store.get(node_ref, Node)
    if node and node.down and trouble.kind < Kind.CRASHING:
        # The pod's status is as old as its kubelet's last report.
        return Cause("node", f"{node_ref} is not ready", shared=node_ref, upstream=(node_ref,))
    cause = _on_its_node(state, ref, pod, trouble)
    if cause is None:
        incurable = trouble.kind is Kind.INCURABLE
        words = "" if trouble.words == NO_DETAIL else gist(trouble.words)
        return Cause("", words, wait=Wait.NONE if incurable else Wait.UNPROVEN, needs_action=incurable)
    return with_scc(state, ref, pod, cause) if trouble.kind >= Kind.CRASHING else cause


def _before_a_node(state: ClusterState, ref: Ref, pod: Pod) -> Cause:
    said = pod.condition("PodScheduled", "False")
    if cause := claim_cause(state.store, ref, pod, said.message if said else ""):
        return cause
    return scheduling_cause(state, ref, pod, said.message) if said else _no_scheduler(state, ref, pod)


def _no_scheduler(state: ClusterState, ref: Ref, pod: Pod) -> Cause:
    """A scheduler that cannot place a pod says so in its PodScheduled condition. This pod has none."""
    store, name = state.store, pod.spec.scheduler_name
    if name != DEFAULT_SCHEDULER:
        words = f"the scheduler that it names, {name}, has not looked at it"
        return Cause("scheduler", words, f"Start {name}, or correct schedulerName.", Wait.SCHEDULER, shared=name)
    static_pods = (Ref("Pod", "kube-system", f"kube-scheduler-{node.name}") for node in _control_plane(state))
    cause = Cause(
        "scheduler",
        "no scheduler has looked at it, so kube-scheduler is down or has no leader",
        "Check kube-scheduler's pods, its log and its Lease on the control plane.",
        Wait.SCHEDULER,
        shared=name,
        upstream=(Ref("ClusterOperator", "", "kube-scheduler"), *(each for each in static_pods if store.present(each))),
    )
    # The scheduler is also silent while a volume is made for the pod, and while an update moves its leader.
    claims = (store.get(each, PersistentVolumeClaim) for each in claims_of(ref, pod))
    excused = state.update.under_way or any(each and each.status.phase != "Bound" for each in claims)
    return replace(cause, wait=Wait.UNPROVEN) if excused else cause


def _control_plane(state: ClusterState) -> list[Ref]:
    return [ref for traits, nodes in state.node_groups.by_labels().items() if traits.control_plane for ref in nodes]


def _on_its_node(state: ClusterState, ref: Ref, pod: Pod, trouble: Trouble) -> Cause | None:
    store = state.store
    status = next((each for each in pod.containers if each.name == trouble.container), None)
    if status is None:
        initializing = [
            each.name for each in pod.status.init_container_statuses if each.state.running and not each.ready
        ]
        if initializing and pod.status.phase == "Pending":
            words = f"its init container {initializing[0]} has not finished"
            return Cause("init", words, "Read that container's log to see what it waits for.")
        return readiness_cause(store, ref, pod)
    if trouble.kind is Kind.CRASHING:
        return crash_cause(state, ref, pod, status)
    if (waiting := status.state.waiting) is None:
        return None
    if waiting.reason in PULL_FAILURES:
        return image_cause(store, ref, pod, status.name, waiting)
    return (
        creation_cause(store, ref, pod, status.name, waiting)
        or pull_cause(store, ref)
        or mount_cause(store, ref)
        or _absent_volume(state, ref)
    )


def _absent_volume(state: ClusterState, ref: Ref) -> Cause | None:
    """For evidence without the kubelet's Events."""
    need = next(filter(state.store.absent, state.graph.before(ref, Relation.VOLUME)), None)
    return need and Cause("mount", f"it mounts {need}, which does not exist", f"Create {need}.", shared=need)
