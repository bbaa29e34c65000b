"""An object's health in a word or two, as its lane shows it."""

from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from models.health import health
from models.objects.cluster import Node
from models.objects.meta import Object
from models.objects.openshift import ClusterOperator, ClusterVersion, MachineConfigPool
from models.objects.pods import Pod
from models.objects.workloads import Job, ReplicaSet, Workload
from models.status import FAILED, PAUSED, PROGRESSING, READY, TERMINATING, UNKNOWN, ObjectHealth


class Look(StrEnum):
    """How a period of a lane is drawn. Each has a shape of its own, as well as a colour."""

    EXISTS = "exists"
    WAITING = "waiting"
    SILENT = "silent"
    ROLLING = "rolling"
    WORKING = "working"
    READY = "ready"
    IMPAIRED = "impaired"
    BROKEN = "broken"
    GONE = "gone"


class State(NamedTuple):
    look: Look
    label: str
    why: str = ""
    since: datetime | None = None  # what the object's own timestamps say


EXISTS = State(Look.EXISTS, "exists")
DELETED = State(Look.GONE, "deleted")
LOOKS = {READY: Look.READY, PROGRESSING: Look.ROLLING, FAILED: Look.BROKEN, PAUSED: Look.WAITING, UNKNOWN: Look.EXISTS}
_LONGEST_REASON = 30  # as a label


def state_of(kind: str, body: Object) -> State:
    found = health(kind, body)
    look, label = _named(found, body) or (LOOKS[found.status], _label(found))
    if found.status is not READY:
        return State(look, label, found.words, found.since)
    said = body.condition("Ready") or body.condition("Available") or body.condition("Updated")
    return State(look, label, since=found.since or (said.last_transition_time if said else None))


def _label(found: ObjectHealth) -> str:
    if found.status is UNKNOWN:
        return EXISTS.label
    telling = found.status is FAILED and 0 < len(found.reason) <= _LONGEST_REASON
    return found.reason if telling else found.status.value


def _named(found: ObjectHealth, body: Object) -> tuple[Look, str] | None:
    """A more familiar word for that health, such as "cordoned", and how to draw it. None if there is none."""
    if found.reason == TERMINATING:
        return Look.WAITING, "terminating"
    match body:
        case Pod():
            return _of_pod(found, body)
        case ReplicaSet() if found.status is READY and not body.spec.replicas:
            return Look.EXISTS, "scaled to 0"
        case Job() if found.status in (READY, PROGRESSING):
            return LOOKS[found.status], "complete" if found.status is READY else "running"
        case Workload() if found.status is PROGRESSING:
            return (Look.IMPAIRED, "not ready") if _rollout_had_ended(body) else (Look.ROLLING, "rolling")
        case Node() if found.status is PAUSED:
            return Look.ROLLING, "cordoned"
        case Node() if body.down:
            return Look.BROKEN, "not ready"
        case MachineConfigPool() if found.status is PROGRESSING:
            return Look.WORKING, "updating"
        case ClusterVersion() if body.condition("Failing", "True"):
            return Look.BROKEN, "Failing"
        case ClusterVersion() if body.condition("Progressing", "True"):  # an install is not Available until it ends
            return Look.WORKING, "Progressing"
        case ClusterOperator() if found.status is FAILED:
            return (Look.BROKEN, "unavailable") if body.condition("Available", "False") else (Look.IMPAIRED, "degraded")
    says_nothing = found == ObjectHealth(READY) and not isinstance(body, Workload | ReplicaSet | Node)
    return (EXISTS.look, EXISTS.label) if says_nothing and not body.status.conditions else None


def _of_pod(found: ObjectHealth, pod: Pod) -> tuple[Look, str] | None:
    if pod.status.phase == "Succeeded":
        return Look.EXISTS, "completed"
    if found.status is not PROGRESSING:
        return None
    if pod.condition("PodScheduled", "False"):
        return Look.IMPAIRED, "unschedulable"
    if any(each.state.terminated and each.state.terminated.exit_code for each in pod.containers):
        return Look.BROKEN, "crashed"
    return Look.ROLLING, "not ready" if pod.status.phase == "Running" else "starting"


def _rollout_had_ended(workload: Workload) -> bool:
    progressing = workload.condition("Progressing", "True")
    seen = workload.status.observed_generation >= workload.metadata.generation
    replaced = seen and workload.updated >= workload.wanted >= workload.status.replicas
    return bool(replaced and progressing and progressing.reason == "NewReplicaSetAvailable")
