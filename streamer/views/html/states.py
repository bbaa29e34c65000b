"""An object's state in a word or two, as its lane shows it. This describes; the rules judge."""

from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from models.objects.cluster import Node
from models.objects.meta import Condition, Object
from models.objects.olm import ClusterServiceVersion, InstallPlan, Subscription
from models.objects.openshift import ClusterVersion, MachineConfigPool
from models.objects.pods import Pod
from models.objects.workloads import Job, ReplicaSet, Workload


class Look(StrEnum):
    """How a stretch of a lane is drawn. Each has a shape of its own, as well as a colour."""

    EXISTS = "exists"
    WAITING = "waiting"
    SILENT = "silent"
    ROLLING = "rolling"
    WORKING = "working"
    READY = "ready"
    IMPAIRED = "impaired"
    BROKEN = "broken"


class State(NamedTuple):
    look: Look
    label: str
    since: datetime | None = None  # what the object's own timestamps say


EXISTS = State(Look.EXISTS, "exists")
_STARTING = ("", "ContainerCreating", "PodInitializing")
_OLM_LOOKS = dict.fromkeys(("Succeeded", "Complete", "AtLatestKnown"), Look.READY) | {
    "Failed": Look.BROKEN,
    "UpgradeFailed": Look.BROKEN,
    "RequiresApproval": Look.WAITING,
}


def state_of(body: Object) -> State:
    if body.metadata.deletion_timestamp:
        return State(Look.WAITING, "terminating")
    match body:
        case Pod():
            return _pod(body)
        case Job():
            return _job(body)
        case Workload() | ReplicaSet():
            return _workload(body)
        case Node():
            return _node(body)
        case ClusterVersion() | MachineConfigPool():
            return state_by_conditions({each.type: each for each in body.status.conditions})
        case ClusterServiceVersion():
            return _olm(body.status.phase, body.status.last_transition_time)
        case InstallPlan():
            return _olm(body.status.phase)
        case Subscription():
            return _olm(body.status.state)
    return EXISTS


def state_by_conditions(conditions: dict[str, Condition]) -> State:
    for type, look in (
        ("Failing", Look.BROKEN),
        ("Degraded", Look.IMPAIRED),
        ("Progressing", Look.WORKING),
        ("Updating", Look.WORKING),
        ("Available", Look.READY),
        ("Updated", Look.READY),
    ):
        if (condition := conditions.get(type)) and condition.status == "True":
            return _from(condition, look, type)
    return EXISTS


def _pod(pod: Pod) -> State:
    ready = pod.condition("Ready")
    waits = [each.state.waiting.reason for each in pod.containers if each.state.waiting]
    if pod.status.phase == "Succeeded":
        return _from(ready, Look.EXISTS, "completed")
    if pod.ready:
        return _from(ready, Look.READY, "ready")
    if trouble := next((reason for reason in waits if reason not in _STARTING), None):
        return _from(ready, Look.BROKEN, trouble)
    if pod.status.phase == "Failed":
        return _from(ready, Look.BROKEN, "failed")
    if any(each.state.terminated and each.state.terminated.exit_code for each in pod.containers):
        return _from(ready, Look.BROKEN, "crashed")
    if unscheduled := pod.condition("PodScheduled", "False"):
        return _from(unscheduled, Look.IMPAIRED, "unschedulable")
    return _from(ready, Look.ROLLING, "not ready" if pod.status.phase == "Running" else "starting")


def _job(job: Job) -> State:
    if failed := job.condition("Failed", "True"):
        return _from(failed, Look.BROKEN, "failed")
    done = job.condition("Complete", "True")
    return _from(done, Look.READY, "complete") if done else State(Look.ROLLING, "running")


def _workload(body: Workload | ReplicaSet) -> State:
    if refused := body.condition("ReplicaFailure", "True"):
        return _from(refused, Look.BROKEN, "pods refused")
    if isinstance(body, ReplicaSet):
        if not body.spec.replicas:
            return State(Look.EXISTS, "scaled to 0")
        ready = body.status.ready_replicas >= body.spec.replicas
        return State(Look.READY, "ready") if ready else State(Look.ROLLING, "not ready")
    if body.rolled_out:
        return State(Look.READY, "rolled out")
    if overdue := body.condition("Progressing", "False"):
        return _from(overdue, Look.IMPAIRED, "past its deadline")
    progressing = body.condition("Progressing", "True")
    seen = body.status.observed_generation >= body.metadata.generation
    settled = seen and body.updated >= body.wanted >= body.status.replicas
    if settled and progressing and progressing.reason == "NewReplicaSetAvailable":
        return State(Look.IMPAIRED, "not ready")  # its rollout had ended, so this is no part of one
    return State(Look.ROLLING, "not ready" if settled else "rolling")


def _node(node: Node) -> State:
    ready = node.condition("Ready")
    if ready and ready.status != "True":
        return _from(ready, Look.BROKEN, "not ready")
    return State(Look.ROLLING, "cordoned") if node.spec.unschedulable else _from(ready, Look.READY, "ready")


def _olm(phase: str, since: datetime | None = None) -> State:
    return State(_OLM_LOOKS.get(phase, Look.ROLLING), phase, since) if phase else EXISTS


def _from(condition: Condition | None, look: Look, label: str) -> State:
    return State(look, label, condition.last_transition_time if condition else None)
