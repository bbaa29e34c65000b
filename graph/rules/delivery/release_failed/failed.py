"""A revision that failed, or was rolled back."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from graph.cluster_state import ClusterState
from graph.engine.claims import Claim, Duration, evidence
from graph.rollout.delivery.state import Release, Revision
from graph.rules.delivery.release_failed.wording import (
    ROLLBACK_COST,
    checks,
    culprit_words,
    culprits,
    member_evidence,
    rollback,
    title,
)
from models.delivery.machines import ROLLED_BACK
from models.delivery.names import short_revision
from models.objects.delivery import Application, FluxObject, HelmRelease
from models.refs import Ref
from models.report import Evidence, Outcome, Severity
from models.words import excerpt

# Helm's words, as a HelmRelease quotes them. A cluster-scoped object has an empty namespace.
_NOT_ADOPTED = re.compile(r'(\w+) "([^"\s]{1,253})" in namespace "([^"\s]{0,63})" exists and cannot be imported')
_PRESENT_OWNER = re.compile(r'release-name" must equal "[^"]{1,253}": current value is "([^"]{1,253})"')


class _Conflict(NamedTuple):
    object: Ref
    owner: str  # the release that it is marked for, if any


def claim(
    state: ClusterState, release: Release, revision: Revision, earlier: Sequence[Revision], ended: datetime | None
) -> Claim:
    later, conflict, blamed = release.after(revision), _conflict(state, revision), culprits(revision)
    # A workload that timed out has been at fault since it was applied.
    applied = [each.since for each in blamed.values() if each.since and not each.hook]
    since = min([revision.failed_at or (later[0].since if later else revision.since), *applied])
    retried = revision.is_running or revision.has_succeeded
    what, why = _what_happened(revision, later), _why(revision, conflict)

    def summary(duration: Duration) -> str:
        happened = f"was left pending-{revision.action or 'upgrade'}" if revision.abandoned else what
        return f"{title(release, revision)} {happened}" + (f": {why}" if why else ".")

    return Claim(
        subject=revision.record,
        cause=conflict and conflict.object,
        rollout=revision.since,
        since=since,
        until=ended and max(ended, since),
        severity=Severity.WARNING if retried or revision.abandoned else Severity.ERROR,
        outcome=Outcome.WAITING if _may_heal(state, release, revision) and not conflict else Outcome.WILL_NOT_HEAL,
        summary=summary,
        evidence=list(_evidence(revision, earlier, later, ended)),
        also=list(blamed),
        check=checks(state, release.ref, revision),
        remedy="" if ended else _remedy(state, release, revision, conflict),
        upstream=[*blamed, revision.record],
        cause_by=later[0].since if later else state.now,
    )


def _what_happened(revision: Revision, later: Sequence[Revision]) -> str:
    if revision.state is ROLLED_BACK:
        return "failed and was rolled back" if revision.failed_at else "was rolled back"
    if revision.has_succeeded:
        return "failed, and succeeded on a later attempt"
    if later and later[-1].is_running and later[-1].action == "rollback":
        return "failed, and is being rolled back"
    return "failed, and is being retried" if revision.is_running else "failed"


def _why(revision: Revision, conflict: _Conflict | None) -> str:
    if conflict:
        marked = f"is marked as part of release {conflict.owner}" if conflict.owner else "exists without Helm's marks"
        return f"Helm cannot adopt {conflict.object}, which {marked}."
    if blamed := culprits(revision):
        return culprit_words(revision, *next(iter(blamed.items()))) + "."
    if revision.degraded:
        return "it was applied, but Argo CD found it Degraded."
    if revision.tool == "helm" and revision.failed_at and not revision.abandoned:
        return "no hook or workload shows why, but `helm history` has Helm's error."
    return "" if revision.has_succeeded and revision.tool == "argocd" else excerpt(revision.message)


def _may_heal(state: ClusterState, release: Release, revision: Revision) -> bool:
    """Flux retries until it says Stalled. Argo CD does not sync a revision again once that sync has failed."""
    if release.latest and release.latest.is_running:
        return True
    if flux := state.store.get(revision.record, FluxObject):
        return flux.condition("Stalled", "True") is None and not flux.spec.suspend
    application = state.store.get(revision.record, Application)
    return application is not None and application.status.operation_state.phase == "Succeeded"


def _conflict(state: ClusterState, revision: Revision) -> _Conflict | None:
    if (found := _NOT_ADOPTED.search(revision.message)) is None:
        return None
    kind, name, namespace = found.groups()
    owner = _PRESENT_OWNER.search(revision.message)
    return _Conflict(Ref(state.store.catalog.label_near(kind, "") or kind, namespace, name), owner[1] if owner else "")


def _remedy(state: ClusterState, release: Release, revision: Revision, conflict: _Conflict | None) -> str:
    body = state.store.get(revision.record, HelmRelease)
    if conflict and body:
        home = body.spec.target_namespace or revision.record.namespace
        return (
            f"If no other release still uses {conflict.object}, annotate it with meta.helm.sh/release-name="
            f"{body.release_name} and meta.helm.sh/release-namespace={home}, and label it "
            "app.kubernetes.io/managed-by=Helm. Helm then adopts it, and overwrites it with the chart's version."
        )
    if revision.tool == "argocd":
        return "Fix the cause, then push a new commit or sync again by hand."
    if revision.tool == "flux":
        stalled = body and body.condition("Stalled", "True")
        reset = f" `flux -n {release.ref.namespace} reconcile helmrelease {release.ref.name} --reset` tries it again."
        return "Fix the cause. " + (
            "Flux has stopped retrying this revision;" + reset if stalled else "Flux retries by itself."
        )
    if (good := release.last_good) and any(not each.hook for each in revision.members.values()):
        return f"Fix the cause and upgrade again, or go back with `{rollback(release, good)}`. {ROLLBACK_COST}"
    return "Fix the cause and upgrade again."


def _evidence(
    revision: Revision, earlier: Sequence[Revision], later: Sequence[Revision], ended: datetime | None
) -> Iterator[Evidence]:
    for each in earlier[-3:]:
        yield evidence(each.failed_at, each.record, f"revision {short_revision(each.name)} failed before it")
    if revision.since != revision.failed_at:
        yield evidence(revision.since, revision.record, f"the {revision.action or 'rollout'} began")
    yield from member_evidence(revision)
    if revision.failed_at and not revision.abandoned:
        is_stale = revision.degraded or (revision.has_succeeded and revision.tool == "argocd")
        said = "" if is_stale else revision.message
        yield evidence(
            revision.failed_at if revision.has_succeeded else revision.until or revision.failed_at,
            revision.record,
            said or "failed",
        )
    if good := next((each for each in (revision, *later) if each.has_succeeded and each.until == ended), None):
        how = "the rollback" if good.action == "rollback" else "the rollout"
        yield evidence(ended, good.record, f"{how} succeeded, as revision {short_revision(good.name)}")
