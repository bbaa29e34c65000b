"""A finding about a hook Job stays open while the hook blocks its release, even if the Job has been deleted."""

from dataclasses import replace
from datetime import datetime, timedelta

from graph.cluster_state import ClusterState
from graph.engine.claims import Claim
from graph.rollout.delivery.hooks import still_fails, superseded_at
from models.delivery.marks import runs_once
from models.refs import Ref
from models.state.changes import Entry

_AT_ONCE = timedelta(seconds=2)


def hook_of(state: ClusterState, subject: Ref) -> Entry | None:
    entry = state.store.entries.get(subject)
    return entry if entry and runs_once(subject, entry.object.metadata) else None


def in_its_release(state: ClusterState, claim: Claim) -> Claim | None:
    """Adjust a claim about a hook to its release. None if a later revision had succeeded before the evidence begins."""
    if (hook := hook_of(state, claim.subject)) is None:
        return claim
    if claim.until is None and (ended := superseded_at(state.rollouts, hook)):
        is_history = all(ended < each.first_seen for each in state.rollouts.releases_of(hook.ref))
        return None if is_history or (claim.since and ended < claim.since) else replace(claim, until=ended)
    by_deletion = claim.until and hook.deleted and abs(claim.until - hook.deleted) <= _AT_ONCE
    return replace(claim, until=None) if by_deletion and still_fails(state.rollouts, hook) else claim


def outlasts_its_claim(state: ClusterState, claim: Claim) -> bool:
    """Whether the claim is gone only because the tool has deleted the hook, or is running it again."""
    hook = hook_of(state, claim.subject)
    return hook is not None and hook.last_deleted is not None and still_fails(state.rollouts, hook)


def ended_at(state: ClusterState, claim: Claim, noticed: datetime) -> datetime:
    """When a fault that is no longer claimed came to its end."""
    hook = hook_of(state, claim.subject)
    return min((hook and superseded_at(state.rollouts, hook)) or noticed, noticed)
