"""How a cycle reads when one of its edges is a hook or a sync wave, and which annotation breaks it."""

from dataclasses import replace

from graph.cluster_state import ClusterState
from graph.engine.claims import Claim, evidence, race
from graph.rollout.delivery.edges import maker_of
from graph.rollout.delivery.state import Member, Revision
from graph.rollout.delivery.summary import step_name
from graph.rules.ordering.wait_cycle.rings import Ring, by_way_of
from models.delivery.marks import Phase
from models.refs import Ref
from models.relations import Relation

_WAVE = "argocd.argoproj.io/sync-wave"


def in_rollout(state: ClusterState, cycle: Ring, claim: Claim) -> Claim:
    """Any other cycle's claim stays as it is."""
    for edge in cycle:
        revisions = (each.latest for each in state.rollouts.releases_of(edge.first))
        revision = next((each for each in revisions if each and edge.first in each.members), None)
        if revision and edge.relation is Relation.EARLIER_STEP:
            return _reworded(claim, revision, edge.first, edge.then, cycle)
    awaited = next((each for each in cycle if each.relation is Relation.AWAITED_BY), None)
    if awaited and all(each.relation for each in cycle):
        remedy = (
            f"Remove the dependsOn that leads back to {awaited.then}, or stop that from waiting for {awaited.first}."
        )
        return replace(claim, remedy=remedy)
    return claim


def _reworded(claim: Claim, revision: Revision, held: Ref, need: Ref, cycle: Ring) -> Claim:
    member = revision.members[held]
    later = need if need in revision.members else maker_of(revision, member, need)
    detour = [each for each in cycle if each.then not in (held, need)]
    between = [each.then for each in detour]
    place = f"a {member.hook} hook" if member.hook else f"in {step_name(revision, member)}"
    needs = f"{need}{by_way_of(detour)}"
    if revision.tool == "argocd" and later:
        what = "which Argo CD applies" if later == need else f"which would come from {later}, and Argo CD applies that"
        order = f"{what} only in {step_name(revision, revision.members[later])}"
        remedy = _argo_remedy(held, member, later, revision)
    else:
        order = "which does not exist, and Helm applies the chart's other objects only after the hook"
        remedy = (
            f"If the chart has {need}, make it a hook too: annotate it with helm.sh/hook: {member.hook} and "
            f'helm.sh/hook-weight: "{member.turn.wave - 1}". Helm then deletes and creates it again at every '
            "upgrade, which loses its data. "
            f"If the chart does not have it, create it before the {revision.action or 'upgrade'}."
        )
    return replace(
        claim,
        subject=held,
        cause=need,
        since=member.since or claim.since,
        summary=lambda duration: (
            f"{held}, {place}, {duration.was} deadlocked for {duration.lasted}: it needs {needs}, {order}."
        ),
        evidence=[
            evidence(member.since, held, f"{'started' if member.hook else 'applied'} ({step_name(revision, member)})"),
            *([evidence(None, held, f"its pod says {member.pod_status}")] if member.pod_status else []),
            *(fact for each in cycle if not each.relation for fact in each.evidence),
            evidence(None, need, "does not exist"),
        ],
        also=[*between, *([later] if later else [])],
        remedy=remedy,
        race=race(need, held, None, member.since),
        harms=[*between, need, revision.record],
    )


def _argo_remedy(held: Ref, member: Member, later: Ref, revision: Revision) -> str:
    wave, again = member.turn.wave, f"Then run `argocd app terminate-op {revision.record.name}` and sync again."
    if member.turn.phase is Phase.BEFORE:
        return (
            f'Annotate {later} with argocd.argoproj.io/hook: PreSync and {_WAVE}: "{wave - 1}". Argo CD then deletes '
            f"and creates it again at every sync, which loses its data. "
            f"Or make {held} a Sync hook, in a later wave. {again}"
        )
    if held.kind == "PersistentVolumeClaim":
        return (
            f'Its volume is made only for a pod. Set {_WAVE}: "{revision.members[later].turn.wave}" on {held}. {again}'
        )
    return f'Set {_WAVE}: "{wave - 1}" on {later}, so that it comes before {held}. {again}'
