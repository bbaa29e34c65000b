"""A revision that neither fails nor moves."""

from datetime import datetime

from graph.cluster_state import ClusterState
from graph.engine.claims import Claim, evidence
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
from models.refs import Ref
from models.relations import Relation
from models.report import Certainty, Outcome, Severity
from models.status import PAUSED, READY
from models.words import excerpt


def left_pending(state: ClusterState, release: Release, revision: Revision, quiet: datetime) -> Claim:
    status, blamed, name = f"pending-{revision.action}", culprits(revision), release.ref.name
    if good := release.last_good:
        way_out = f"run `{rollback(release, good)}`, which applies revision {good.name} again, and upgrade."
        way_out += f" {ROLLBACK_COST}"
    else:
        way_out = f"delete {revision.record}, which is only Helm's record of the attempt, and upgrade."
    why = "Helm was probably killed" if blamed else "it has nothing left to wait for, so Helm was probably killed"
    labels = ("-l", f"owner=helm,name={name}", "--show-labels")
    return Claim(
        subject=revision.record,
        rollout=revision.since,
        since=revision.since,
        severity=Severity.ERROR,
        outcome=Outcome.WILL_NOT_HEAL,
        certainty=Certainty.INFERRED,
        summary=lambda duration: (
            f"{title(release, revision)} {duration.was} {status} for {duration.lasted}: {why}. "
            "Until that is cleared, Helm refuses every upgrade."
        ),
        evidence=[
            evidence(revision.since, revision.record, f"has the label status={status}"),
            *member_evidence(revision),
            *(
                [evidence(quiet, revision.record, "nothing in this revision has changed since")]
                if quiet > revision.since
                else []
            ),
        ],
        also=list(blamed),
        check=[state.commands.run("get", revision.record.kind.lower(), *labels, namespace=release.ref.namespace)],
        remedy=f"Make sure that no helm is still running for it. Then {way_out}",
        upstream=list(blamed),
        cause_by=state.now,
    )


def hook_is_gone(state: ClusterState, revision: Revision, hook: Ref, since: datetime) -> Claim:
    record, member, entry = revision.record, revision.members.get(hook), state.store.entries.get(hook)
    named = f"{member.hook} hook {hook}" if member else f"hook {hook}"
    completed = [evidence(member.until, hook, "completed")] if member and member.state == "succeeded" else []
    return Claim(
        subject=record,
        cause=hook,
        rollout=revision.since,
        since=since,
        severity=Severity.ERROR,
        outcome=Outcome.WILL_NOT_HEAL,
        summary=lambda duration: (
            f"The sync of Argo CD Application {record.namespace}/{record.name} {duration.was} waiting for "
            f"{duration.lasted} for its {named}, which was deleted before Argo CD saw its result."
        ),
        evidence=[
            evidence(revision.since, record, revision.message or "the sync began"),
            *completed,
            evidence(entry.deleted if entry else None, hook, "deleted" if entry else "does not exist"),
        ],
        check=[*checks(state, record, revision), state.commands.get(hook)],
        remedy=(
            f"Run `argocd app terminate-op {record.name}` and sync again, which runs the hook again. If the hook sets "
            "ttlSecondsAfterFinished, remove that and use the annotation argocd.argoproj.io/hook-delete-policy."
        ),
    )


def keeps_waiting(state: ClusterState, release: Release, revision: Revision, quiet: datetime) -> Claim:
    blamed, store = culprits(revision), state.store
    needs = state.graph.before(revision.record, Relation.DEPENDS_ON) if revision.held else []
    unready = [each for each in needs if not (entry := store.present(each)) or entry.health.status is not READY]
    why = culprit_words(revision, *next(iter(blamed.items()))) if blamed else excerpt(revision.message)
    if unready:
        entry = store.present(unready[0])
        how = (
            "does not exist"
            if store.absent(unready[0])
            else "is suspended"
            if entry and entry.health.status is PAUSED
            else "is not Ready"
        )
        why = f"it depends on {unready[0]}, which {how}"
    why = why or (store.entries[revision.record].health.words if revision.record in store.entries else "")
    return Claim(
        subject=revision.record,
        rollout=revision.since,
        shared_cause=unready[0] if unready else None,
        since=quiet,
        fallback=True,
        severity=Severity.WARNING,
        summary=lambda duration: (
            f"{title(release, revision)} {duration.was} waiting for {duration.lasted}"
            + (f": {why.rstrip('.')}." if why else ".")
        ),
        evidence=[evidence(revision.since, revision.record, revision.message or "began"), *member_evidence(revision)],
        also=[*blamed, *unready],
        check=checks(state, release.ref, revision),
        upstream=[*blamed, revision.record],
        cause_by=state.now,
    )
