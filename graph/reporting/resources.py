"""The health of custom resources, and of whatever is not ready and has no finding."""

from collections.abc import Callable, Sequence
from datetime import timedelta

from msgspec.structs import replace

from graph.cluster_state import ClusterState
from graph.queries.platform import belongs_to_platform, is_operator_configuration
from graph.queries.workloads import workload_of, workload_or_self
from graph.rollout.delivery.hooks import superseded_at
from models.machines import NodeState
from models.objects.pods import Pod
from models.refs import CLUSTER_VERSION, Ref
from models.report import Finding, Resource, Severity
from models.state.changes import Entry
from models.state.ownership import owners
from models.status import FAILED, NO_CONDITIONS, NO_STATUS, PROGRESSING, TERMINATING

# Their progress is the update's, which the report gives already.
_OF_THE_UPDATE = frozenset({"ClusterVersion", "ClusterOperator", "MachineConfigPool", "Node"})
_RECENT = timedelta(hours=1)
_SLOW_TO_GO = timedelta(minutes=5)


def resource(entry: Entry) -> Resource:
    health = entry.health
    since = entry.health_since if health.since or entry.health_is_dated else None
    return Resource(str(entry.ref), health.status, health.reason or health.source, since, health.message)


def resources(state: ClusterState) -> tuple[Resource, ...]:
    entries = (entry for kind in state.store.coverage.kinds if "." in kind for entry in state.store.of_kind(kind))
    told = (entry for entry in entries if entry.has_body and entry.health.reason != NO_STATUS)
    return tuple(map(resource, sorted(told, key=lambda entry: entry.ref)))


def not_ready(
    state: ClusterState, findings: Sequence[Finding], has_finding: Callable[[Ref], bool]
) -> tuple[Resource, ...]:
    """What is not ready and has no finding, failed objects first.

    Pods are listed as their workload, with the worst message.
    """
    found: dict[Ref, Entry] = {}
    named = {
        name for each in findings if not each.until and each.severity is not Severity.INFO for name in each.objects
    }
    for ref, entry in state.store.not_ready.items():
        if _counts(state, entry) and not has_finding(ref) and str(ref) not in named:
            whole = workload_or_self(state.store, ref)
            if not has_finding(whole):
                found[whole] = min(found.get(whole, entry), entry, key=_how_telling)
    ordered = sorted(found.items(), key=lambda pair: (pair[1].health.status is not FAILED, pair[0]))
    return tuple(replace(resource(entry), object=str(ref)) for ref, entry in ordered)


def _how_telling(entry: Entry) -> tuple[bool, bool, Ref]:
    return entry.health.status is not FAILED, not entry.health.reason, entry.ref


def _counts(state: ClusterState, entry: Entry) -> bool:
    ref, body, health = entry.ref, entry.object, entry.health
    hook = state.store.entries.get(workload_of(state.store, ref) or ref) if state.rollouts.releases else None
    if hook and superseded_at(state.rollouts, hook):
        return False
    if isinstance(body, Pod):
        if body.status.phase == "Failed":
            return _is_last_run_of_unseen_job(state, entry)
        due = body.metadata.deletion_timestamp  # the end of its grace period
        return state.now > due + _SLOW_TO_GO if due else body.active and bool(body.status.phase)
    if ref.kind == "ReplicaSet":
        return health.status is FAILED
    if ref.kind == "Node" and state.node_updates.state(ref) is NodeState.REBOOTING:
        return False
    if ref.kind in _OF_THE_UPDATE or belongs_to_platform(state.store, entry):
        return health.status is FAILED and ref != CLUSTER_VERSION and not is_operator_configuration(ref)
    if ref.kind == "Job" and health.status is FAILED:
        return not _has_later_run(state, entry)
    # The last pods of what is being deleted take a moment to go.
    leaving = health.status is PROGRESSING and health.reason == TERMINATING and not health.message
    return not leaving and health.reason != NO_CONDITIONS


def _is_last_run_of_unseen_job(state: ClusterState, pod: Entry) -> bool:
    """A failed pod is usually history. Without its Job in the evidence, a recent one is all that shows a failed run."""
    store = state.store
    jobs = [each for each in owners(pod.ref, pod.object) if each.kind == "Job" and each not in store.entries]
    if not jobs or store.absent(jobs[0]) or state.now - pod.health_since > _RECENT:
        return False
    return all(store.entries[each].health.status is FAILED for each in store.owned_by(jobs[0]))


def _has_later_run(state: ClusterState, job: Entry) -> bool:
    store = state.store
    runs = (store.entries[ref] for owner in owners(job.ref, job.object) for ref in store.owned_by(owner))
    return any(each.ref.kind == "Job" and each.created and job.created and each.created > job.created for each in runs)
