"""The health of custom resources, and of whatever is not ready and has no finding."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta

from msgspec.structs import replace

from graph.cluster_state import ClusterState
from graph.queries.failures import repeated_failure
from graph.queries.platform import belongs_to_platform, is_operator_configuration
from graph.queries.pod_trouble.storage import waits_for_consumer
from graph.queries.workloads import workload_of, workload_or_self
from graph.rollout.delivery.hooks import superseded_at
from models.conventions.health import stated_timeout
from models.machines import NodeState
from models.objects.meta import Other
from models.objects.pods import Pod
from models.objects.storage import PersistentVolumeClaim
from models.refs import CLUSTER_VERSION, Ref
from models.report import Finding, Resource, Severity, StatusPeriod
from models.state.changes import Entry
from models.state.ownership import owners
from models.status import FAILED, NO_CONDITIONS, NO_STATUS, PROGRESSING, TERMINATING

# Their progress is the update's, which the report gives already.
_OF_THE_UPDATE = frozenset({"ClusterVersion", "ClusterOperator", "MachineConfigPool", "Node"})
_OVERDUE = timedelta(minutes=15)
_RECENT = timedelta(hours=1)
_SLOW_TO_GO = timedelta(minutes=5)


def resource(state: ClusterState, entry: Entry) -> Resource:
    health = entry.health
    since = entry.health_since if health.since or entry.health_is_dated else None
    overdue = health.status is PROGRESSING and _is_overdue(state, entry, since)
    return Resource(str(entry.ref), health.status, health.reason or health.source, since, health.message, overdue)


def _is_overdue(state: ClusterState, entry: Entry, since: datetime | None) -> bool:
    if since is None and isinstance(entry.object, Other):
        # A phase has no time of its own, but it is at least as old as the last write to the object.
        # kubectl leaves out managedFields. Then that write is dated only if the spec has never changed.
        metadata = entry.object.metadata
        writes = [each.time for each in metadata.managed_fields]
        since = max(filter(None, [entry.created if metadata.generation <= 1 else None, *writes]), default=None)
    return since is not None and state.now - since > max(_OVERDUE, stated_timeout(entry.object))


def resources(state: ClusterState) -> tuple[Resource, ...]:
    entries = (entry for kind in state.store.coverage.kinds if "." in kind for entry in state.store.of_kind(kind))
    told = (entry for entry in entries if entry.has_body and entry.health.reason != NO_STATUS)
    ordered = sorted(told, key=lambda entry: entry.ref)
    return tuple(replace(resource(state, entry), periods=_periods(state, entry)) for entry in ordered)


def _periods(state: ClusterState, entry: Entry) -> tuple[StatusPeriod, ...]:
    """OpenShift's own resources are left out: the timeline shows their ClusterOperators."""
    shown = entry.health_is_dated and not belongs_to_platform(state.store, entry)
    return tuple(StatusPeriod(each.since, each.status) for each in entry.history.periods) if shown else ()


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
                found[whole] = min(found.get(whole, entry), entry, key=_worst_first)
    listed = (replace(_with_events(state, found[ref]), object=str(ref)) for ref in sorted(found))
    return tuple(sorted(listed, key=lambda each: each.status is not FAILED))


def _with_events(state: ClusterState, entry: Entry) -> Resource:
    if event := repeated_failure(state.store, entry, state.now):
        return Resource(str(entry.ref), FAILED, event.reason, max(event.first, entry.health_since), event.message)
    return resource(state, entry)


def _worst_first(entry: Entry) -> tuple[bool, bool, Ref]:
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
    if isinstance(body, PersistentVolumeClaim) and waits_for_consumer(state.store, ref, body):
        return health.reason == TERMINATING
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
