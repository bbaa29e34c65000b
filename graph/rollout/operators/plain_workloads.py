"""How a workload that belongs to no operator reads as signs."""

from graph.queries.workloads import rolled_at
from graph.rollout.operators.track import Reading, Sign, Track
from models.machines import Health, Phase, Progress, Symptom
from models.objects.workloads import Job, Workload
from models.state.store import ObjectStore


def read_workload(store: ObjectStore, track: Track) -> Reading:
    name = f"{track.ref.namespace}/{track.ref.name}"
    workload = store.get(track.ref, Workload)
    if workload is None:
        return Reading(name, track.version, [Sign(Progress.GONE, "deleted")])
    rolled = rolled_at(store, track.ref)
    # Losing a pod, or scaling, is no rollout.
    done_before = track.phase is Phase.CURRENT and not (rolled and rolled > track.phase_since)
    settled = workload.condition("Complete") or workload.condition("Progressing")
    since = settled.last_transition_time if settled else None
    rolling = Sign(Progress.ROLLING, "its pod template changed" if track.phase else "it rolls", rolled)
    if workload.rolled_out or done_before or (track.phase is None and _lost_pods_only(workload)):
        done = "it has completed" if isinstance(workload, Job) else "every pod is of the current template"
        progress = Sign(Progress.ARRIVED, done, max(filter(None, (since, rolled)), default=None))
    else:
        progress = rolling
    health = _health(workload, track, progress is rolling)
    return Reading(name, _version(workload), [progress, health], [rolling])


def _lost_pods_only(workload: Workload) -> bool:
    progressing = workload.condition("Progressing")
    seen = workload.status.observed_generation >= workload.metadata.generation
    return seen and progressing is not None and progressing.reason == "NewReplicaSetAvailable"


def _health(workload: Workload, track: Track, rolling: bool) -> Sign:
    if isinstance(workload, Job):
        if failed := workload.condition("Failed", "True"):
            return Sign(Symptom.DOWN, failed.message or "it has failed", failed.last_transition_time)
        return Sign(Symptom.UNTOLD if rolling else Symptom.WELL, "it runs" if rolling else "it has completed")
    available = workload.condition("Available")
    since = available.last_transition_time if available else None
    pods = f"{workload.ready} of {workload.wanted} pods are ready"
    if rolling and not workload.ready and track.health is Health.UNKNOWN:
        return Sign(Symptom.UNTOLD, pods)
    if workload.wanted and not workload.ready:
        return Sign(Symptom.DOWN, pods, since)
    # A rolling update takes pods down on purpose.
    return Sign(Symptom.WELL if rolling or workload.ready >= workload.wanted else Symptom.IMPAIRED, pods, since)


def _version(workload: Workload) -> str:
    containers = workload.spec.template.spec.containers
    image = containers[0].image.rpartition("/")[2] if containers else ""
    tag = image.partition("@")[0].partition(":")[2]
    return workload.spec.template.metadata.labels.get("app.kubernetes.io/version") or tag
