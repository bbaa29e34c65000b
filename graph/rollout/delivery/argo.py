"""Argo CD's syncs, read from an Application's status."""

from datetime import datetime, timedelta

from graph.rollout.delivery.members import follow_member, note_applied
from graph.rollout.delivery.state import SLACK, Member, Release, Revision, StepState
from models.delivery.machines import FAILED, Signal
from models.delivery.marks import Phase, Turn, argo_phase, argo_wave
from models.kinds import WORKLOAD_KINDS, kind_label
from models.kinds.delivery import is_reverted
from models.objects.delivery import Application, ArgoResource, ResourceResult
from models.refs import Ref, owner_namespace
from models.state.changes import Change
from models.state.store import ObjectStore

_SIGNALS = {
    "Running": Signal.SYNCING,
    "Terminating": Signal.SYNCING,
    "Failed": Signal.FAILS,
    "Error": Signal.FAILS,
}
_HEALTH_LAG = timedelta(seconds=10)  # so soon after a sync, Healthy may still be the old version's
_AFTERMATH = timedelta(minutes=15)  # trouble that begins later than this is not the sync's


def resource_ref(resource: ArgoResource) -> Ref:
    kind = kind_label(f"{resource.group}/", resource.kind)
    return Ref(kind, owner_namespace(kind, resource.namespace), resource.name)


def read_argo(release: Release, change: Change, application: Application) -> None:
    sync, revision = application.status.operation_state, release.latest
    if change.deleted:
        release.remove(change.at)
    # An automated sync first clears the state of the one before.
    if change.deleted or not sync.phase:
        return
    if revision is None or revision.key != sync.started_at or revision.removed:
        since = min(sync.started_at or change.at, change.at)
        if revision and revision.is_running:
            # Auto-sync does not wait for the sync before it to become healthy.
            was_applied = isinstance(change.before, Application) and _phase(change.before) not in _SIGNALS
            revision.follow(Signal.HEALTHY if was_applied else Signal.ABANDONED, since)
        revision = release.begin(change.ref, sync.started_at, "", "sync", since)
        revision.follow(Signal.SYNCING, since)
    result, wanted = sync.sync_result, application.status.sync
    revision.name = result.revision or ",".join(result.revisions) or wanted.revision or ",".join(wanted.revisions)
    revision.message = sync.message
    at = change.at if change.witnessed else min(sync.finished_at or change.at, change.at)
    if sync.retry_count and sync.phase != "Succeeded":
        revision.failed_at = revision.failed_at or (at if change.witnessed else revision.since)
    if signal := _SIGNALS.get(sync.phase):
        revision.follow(signal, at)
    if signal is Signal.FAILS and is_reverted(application):
        revision.removed = revision.removed or change.at


def _phase(application: Application) -> str:
    return application.status.operation_state.phase


def conclude_argo(release: Release, revision: Revision, application: Application, now: datetime) -> None:
    """A sync whose phase is Succeeded is over once what it applied is healthy."""
    sync, health = application.status.operation_state, application.status.health
    if sync.phase != "Succeeded" or revision.key != sync.started_at:
        return
    applied = min(sync.finished_at or revision.since, now)
    changed = health.last_transition_time
    workloads = [member for ref, member in revision.members.items() if ref.kind in WORKLOAD_KINDS and member.written]
    is_history = applied + _AFTERMATH < release.first_seen
    if is_history and not (health.status == "Degraded" and changed and applied <= changed <= applied + _AFTERMATH):
        if health.status != "Degraded" or revision.state is not FAILED:
            revision.follow(Signal.HEALTHY, applied if revision.is_running else now)
    elif health.status == "Degraded":
        # What was Degraded before the sync stays so until the new pods are ready.
        if (changed or now) >= revision.since or not any(each.state == "running" for each in workloads):
            revision.follow(Signal.DEGRADED, max(applied, min(changed or now, now)))
    elif health.status == "Progressing" or any(each.is_unfinished for each in workloads):
        if now <= applied + _HEALTH_LAG:
            revision.follow(Signal.APPLIED, applied)
    else:
        ends = [applied, *(each.until for each in workloads if each.until), min(changed or applied, now)]
        revision.follow(Signal.HEALTHY, min(max(ends), applied + _AFTERMATH) if revision.is_running else max(ends))


def follow_argo_members(store: ObjectStore, revision: Revision, application: Application, now: datetime) -> None:
    """The result lists what has been applied, about two seconds late. `resources` lists what is still to come."""
    status, members = application.status, revision.members
    sync = status.operation_state
    if revision.key != sync.started_at or not application.spec.destination.is_local:
        return
    results = {
        resource_ref(each): each for each in sync.sync_result.resources if each.status in ("", "Synced", "SyncFailed")
    }
    desired = {resource_ref(each): each for each in status.resources if not (each.hook or each.requires_pruning)}
    end = sync.finished_at + SLACK if sync.finished_at and sync.phase not in ("Running", "Terminating") else None
    for ref in desired | results:
        member, result, entry = members.setdefault(ref, Member()), results.get(ref), store.entries.get(ref)
        stated = desired[ref].sync_wave if ref in desired else 0
        # Before it is applied, an object has the annotation of the revision before.
        wave = stated or (argo_wave(entry.object.metadata) if entry and (result or member.written) else 0)
        member.turn = Turn(argo_phase(result.sync_phase) if result else Phase.MAIN, wave)
        member.hook = result.hook_type if result else ""
        if result and entry and entry.has_body:
            note_applied(store, member, entry, revision.since - SLACK, end)
        if member.written and entry:
            follow_member(member, entry, None)
        if result:
            _apply_result(member, result, sync.phase == "Succeeded", min(sync.finished_at or now, now))
    reached = max((each.turn for each in members.values() if each.state != "pending"), default=None)
    for ref, member in list(members.items()):
        # A selective sync, or one of only what is out of sync, skips the other objects.
        passed = sync.phase == "Succeeded" or ref not in desired or (reached is not None and member.turn < reached)
        if member.state == "pending" and passed:
            del members[ref]


def _apply_result(member: Member, result: ResourceResult, all_applied: bool, at: datetime) -> None:
    """Where we saw the object change, its own health is more reliable than the Application's view of it."""
    if not member.written:
        state: StepState = "running" if result.hook_phase == "Running" and not all_applied else "succeeded"
        member.state, member.has_failed = state, member.has_failed and state != "succeeded"
    if result.failed and not (member.written and member.hook and member.state == "running"):
        member.state, member.has_failed, member.until = "failed", True, member.until or at
        member.status = result.message or member.status
