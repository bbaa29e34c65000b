"""The health of the built-in kinds that do not follow the conventions."""

from models.objects.cluster import CustomResourceDefinition, Node
from models.objects.meta import Object
from models.objects.pods import Pod
from models.objects.workloads import Job, ReplicaSet, Workload
from models.status import FAILED, PAUSED, PROGRESSING, READY, UNKNOWN, ObjectHealth, by_condition

_READY = ObjectHealth(READY)
_STARTING = ("ContainerCreating", "PodInitializing", "")


def exists(body: Object) -> ObjectHealth:
    """For kinds such as Secret, which are ready as soon as they exist."""
    return _READY


def of_pod(pod: Pod) -> ObjectHealth:
    phase, ready = pod.status.phase, pod.condition("Ready")
    if phase == "Succeeded" or (ready and ready.status == "True"):
        return _READY
    since = (ready.last_transition_time if ready else None) or pod.metadata.creation_timestamp
    if phase == "Failed":
        return ObjectHealth(FAILED, pod.status.reason, pod.status.message, since, source="phase=Failed")
    for container in pod.containers:
        if (wait := container.state.waiting) and wait.reason not in _STARTING:
            return ObjectHealth(FAILED, wait.reason, wait.message, since)
    if unscheduled := pod.condition("PodScheduled", "False"):
        return by_condition(PAUSED if unscheduled.reason == "SchedulingGated" else PROGRESSING, unscheduled)
    return by_condition(PROGRESSING, ready) if ready else ObjectHealth(PROGRESSING, phase or "Pending", since=since)


def of_workload(workload: Workload) -> ObjectHealth:
    if workload.rolled_out:
        return _READY
    if failure := workload.condition("ReplicaFailure", "True") or workload.condition("Progressing", "False"):
        return by_condition(FAILED, failure)
    pods = f"{workload.ready} of {workload.wanted} pods are ready"
    if workload.updated < workload.wanted or workload.status.replicas > workload.wanted:
        pods += f", and {workload.updated} updated"
    down = workload.condition("Available", "False")
    since = down.last_transition_time if down else None
    return ObjectHealth(PAUSED if workload.spec.paused else PROGRESSING, "", pods, since)


def of_replica_set(replica_set: ReplicaSet) -> ObjectHealth:
    if failure := replica_set.condition("ReplicaFailure", "True"):
        return by_condition(FAILED, failure)
    ready, wanted = replica_set.status.ready_replicas, replica_set.spec.replicas
    return _READY if ready >= wanted else ObjectHealth(PROGRESSING, "", f"{ready} of {wanted} pods are ready")


def of_job(job: Job) -> ObjectHealth:
    if failed := job.final_failure:
        return by_condition(FAILED, failed)
    if complete := job.condition("Complete", "True"):
        return by_condition(READY, complete)
    if job.spec.suspend:
        return ObjectHealth(PAUSED, source="spec.suspend=true")
    return ObjectHealth(PROGRESSING, "", "it has not completed", job.metadata.creation_timestamp)


def of_node(node: Node) -> ObjectHealth:
    if node.condition("Ready") is None:
        return ObjectHealth(UNKNOWN)
    if fault := node.fault:
        return by_condition(FAILED, fault)
    notes = node.metadata.annotations
    if node.config_has_failed:
        return ObjectHealth(FAILED, notes.config_state, notes.config_reason)
    if node.has_new_config:
        return ObjectHealth(PROGRESSING, "", f"it is being updated to {notes.desired_config}")
    return ObjectHealth(PAUSED, "", "it is cordoned") if node.spec.unschedulable else _READY


def of_definition(definition: CustomResourceDefinition) -> ObjectHealth:
    if conflict := definition.condition("NamesAccepted", "False"):
        return by_condition(FAILED, conflict)
    waiting = definition.condition("Established", "False")
    return by_condition(PROGRESSING, waiting) if waiting else _READY
