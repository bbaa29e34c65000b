"""Turn a workload that belongs to no operator into signals for the state machines."""

from graph.queries.workloads import rolled_at
from graph.queries.writes import who_did
from graph.rollout.operators.state import OperatorState, OperatorStatus, Signal
from models.machines import Health, Phase, Progress, Symptom
from models.objects.workloads import Job, Workload
from models.state.store import ObjectStore


def read_workload(store: ObjectStore, state: OperatorState) -> OperatorStatus:
    name = f"{state.ref.namespace}/{state.ref.name}"
    workload = store.get(state.ref, Workload)
    if workload is None:
        return OperatorStatus(name, state.version, [Signal(Progress.GONE, "deleted")])
    rolled = rolled_at(store, state.ref)
    # Losing a pod, or scaling, is no rollout.
    done_before = state.phase is Phase.CURRENT and not (rolled and rolled > state.phase_since)
    settled = workload.condition("Complete") or workload.condition("Progressing")
    since = settled.last_transition_time if settled else None
    rolling = Signal(Progress.ROLLING, _what_changed(store, state), rolled)
    if failed := workload.final_failure:
        progress = Signal(Progress.ARRIVED, "it has failed, and will not run again", failed.last_transition_time)
    elif workload.rolled_out or done_before or (state.phase is None and _lost_pods_only(workload)):
        done = "it has completed" if isinstance(workload, Job) else "every pod is of the current template"
        progress = Signal(Progress.ARRIVED, done, max(filter(None, (since, rolled)), default=None))
    else:
        progress = rolling
    health = _health(workload, state, progress is rolling)
    return OperatorStatus(name, _version(workload), [progress, health], [rolling])


def _what_changed(store: ObjectStore, state: OperatorState) -> str:
    """Why it starts to roll. The write is described only when the rollout begins."""
    if state.phase is not Phase.CURRENT:
        return "it rolls"
    entry = store.entries[state.ref]
    write = next((each for each in reversed(entry.history.writes) if each.at == entry.rolled), None)
    is_news = write is not None and write.at > state.phase_since
    return who_did(state.ref, write) if write and is_news else "its pod template changed"


def _lost_pods_only(workload: Workload) -> bool:
    progressing = workload.condition("Progressing")
    seen = workload.status.observed_generation >= workload.metadata.generation
    return seen and progressing is not None and progressing.reason == "NewReplicaSetAvailable"


def _health(workload: Workload, state: OperatorState, rolling: bool) -> Signal:
    if isinstance(workload, Job):
        if failed := workload.final_failure:
            return Signal(Symptom.DOWN, failed.message or "it has failed", failed.last_transition_time)
        return Signal(Symptom.UNTOLD if rolling else Symptom.WELL, "it runs" if rolling else "it has completed")
    available = workload.condition("Available")
    since = available.last_transition_time if available else None
    pods = f"{workload.ready} of {workload.wanted} pods are ready"
    if rolling and not workload.ready and state.health is Health.UNKNOWN:
        return Signal(Symptom.UNTOLD, pods)
    if workload.wanted and not workload.ready:
        return Signal(Symptom.DOWN, pods, since)
    # A rolling update takes pods down on purpose.
    return Signal(Symptom.WELL if rolling or workload.ready >= workload.wanted else Symptom.IMPAIRED, pods, since)


def _version(workload: Workload) -> str:
    containers = workload.spec.template.spec.containers
    image = containers[0].image.rpartition("/")[2] if containers else ""
    tag = image.partition("@")[0].partition(":")[2]
    return workload.spec.template.metadata.labels.get("app.kubernetes.io/version") or tag
