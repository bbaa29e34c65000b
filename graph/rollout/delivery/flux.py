"""Flux's revisions, read from the status of a HelmRelease or a Kustomization."""

from math import inf

from graph.rollout.delivery.state import Release, Revision
from models.delivery.machines import RUNNING, SUCCEEDED, Signal
from models.objects.delivery import FluxObject, HelmRelease
from models.objects.meta import Condition
from models.state.changes import Change

WAITS_FOR_DEPENDENCY = "DependencyNotReady"
# Ready is False for these reasons too, although nothing has failed. Older versions say Progressing.
_WAITING = (WAITS_FOR_DEPENDENCY, "SourceNotReady", "Progressing", "HealthCheckCanceled")
_AFTER_A_WAIT = "reconciliation in progress"
_NO_ARTIFACT_YET = ("artifact not found", "is not ready")


def read_flux(release: Release, change: Change, body: FluxObject) -> None:
    if change.deleted or body.metadata.deletion_timestamp:
        if release.latest and not release.latest.removed:
            release.remove(change.at)
        return
    if body.spec.suspend:
        _discard_if_routine(release)
        return
    signal, ready, revision = _signal(body), body.condition("Ready"), release.latest
    stated = ready.last_transition_time if ready else body.metadata.creation_timestamp
    at = change.at if change.witnessed else min(stated or change.at, change.at)
    key = (body.metadata.generation, body.status.last_attempted_revision or body.applied_revision)
    if revision is None or _is_over(revision, key, signal):
        deployed = (
            body.status.history[0].last_deployed if isinstance(body, HelmRelease) and body.status.history else None
        )
        since = min(deployed or at, at) if signal is Signal.READY and not change.witnessed else at
        action = "apply" if not isinstance(body, HelmRelease) else "upgrade" if body.applied_revision else "install"
        revision = release.begin(change.ref, key, "", "" if signal is Signal.READY else action, since)
        # A first list shows only when it failed. The objects were applied before then.
        revision.end_is_known = change.witnessed or signal is Signal.RECONCILING
    revision.key, revision.name = key, key[1]
    held = waits_for_dependency(body) and not revision.members
    revision.held, revision.released = held, at if revision.held and not held else revision.released
    if isinstance(body, HelmRelease) and ready and ready.status == "Unknown":
        # After a wait, it is Unknown for a moment whether or not there is anything to do.
        revision.acted |= _AFTER_A_WAIT not in ready.message
    if signal is Signal.READY:
        _discard_if_routine(release)
    elif signal is not Signal.RECONCILING or revision.is_running or revision.state is None:
        # After a rollback or an uninstall, Ready says only that this succeeded.
        said = (body.condition("Remediated", "True") and _failure(body)) or ready
        revision.message = said.message if said else ""
    revision.follow(signal, at)


def waits_for_dependency(body: FluxObject) -> bool:
    ready = body.condition("Ready", "False")
    return ready is not None and ready.reason == WAITS_FOR_DEPENDENCY


def retries_left(body: FluxObject) -> float:
    """How often Flux will still try a failed revision, where the user has asked for retries. It can be infinite."""
    if body.spec.suspend or body.condition("Stalled", "True"):
        return 0
    if not isinstance(body, HelmRelease):
        return inf if body.spec.retry_interval else 0
    spec, status = body.spec, body.status
    for action, failures in ((spec.upgrade, status.upgrade_failures), (spec.install, status.install_failures)):
        if failures:
            is_endless = action.remediation.retries < 0 or action.strategy.name == "RetryOnFailure"
            return inf if is_endless else max(0, action.remediation.retries + 1 - failures)
    return 0


def is_routine(release: Release, revision: Revision) -> bool:
    """Flux reconciles at every interval, and is not Ready for a moment although it has nothing new to apply."""
    at = release.revisions.index(revision)
    earlier = release.revisions[at - 1] if at and revision.tool == "flux" else None
    is_same = earlier is not None and earlier.state is SUCCEEDED and earlier.key == revision.key and not earlier.removed
    return is_same and not (revision.acted or revision.failed_at or revision.members)


def _discard_if_routine(release: Release) -> None:
    latest = release.latest
    if latest and latest.is_running and is_routine(release, latest):
        release.revisions.pop()
        release.revisions[-1].final = False


def _is_over(revision: Revision, key: tuple[int, str], signal: Signal) -> bool:
    """The generation changes first, and the revision once the controller has fetched it. Both are one rollout."""
    if revision.removed:
        return True
    if revision.state is RUNNING:
        return False
    return revision.key != key or (revision.state is SUCCEEDED and signal is not Signal.READY)


def _signal(body: FluxObject) -> Signal:
    ready, generation = body.condition("Ready"), body.metadata.generation
    observed = body.status.observed_generation
    if ready and ready.status == "True":
        return Signal.READY if observed >= generation or not observed else Signal.RECONCILING
    # While a HelmRelease fails, only its conditions say which generation they are about.
    conditions = body.kept.get("status", {}).get("conditions", ())
    about = next((each.get("observedGeneration") for each in conditions if each.get("type") == "Ready"), 0)
    if ready is None or ready.status != "False" or 0 < max(about or 0, observed) < generation or _only_waits(ready):
        return Signal.RECONCILING
    remediated = body.condition("Remediated", "True")
    return Signal.REMEDIATED if remediated and remediated.reason == "RollbackSucceeded" else Signal.FAILS


def _only_waits(ready: Condition) -> bool:
    no_artifact = ready.reason == "ArtifactFailed" and any(each in ready.message for each in _NO_ARTIFACT_YET)
    return no_artifact or ready.reason in _WAITING


def _failure(body: FluxObject) -> Condition | None:
    return body.condition("Released", "False") or body.condition("TestSuccess", "False")
