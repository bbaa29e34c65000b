"""Where the time of the latest rollout went: the slowest object of each hook and wave, after its dependencies."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from graph.cluster_state import ClusterState
from graph.rollout.delivery.state import Release, Revision
from graph.rollout.delivery.summary import shown, steps_of
from models.refs import Ref
from models.relations import Relation
from models.report import Leg

_SHORTEST = timedelta(seconds=1)


def rollout_path(state: ClusterState) -> tuple[Leg, ...]:
    """Empty unless a rollout was seen to run, and had more than one leg."""
    seen = [
        (each, each.latest)
        for each in shown(state.rollouts)
        if each.latest and _end(each.latest, state.now) > each.first_seen
    ]
    if not seen:
        return ()
    release, last = max(seen, key=lambda each: (_end(each[1], state.now), each[0].ref))
    chain = [last, *_dependencies(state, release, last)][::-1]
    start = cursor = min(each.since for each in chain)
    legs: list[tuple[Ref, datetime, datetime]] = []
    for revision in chain:
        for ref, until in _slowest(revision, state.now):
            if until - cursor >= _SHORTEST:
                legs.append((ref, cursor, until))
                cursor = until
    return (
        tuple(Leg(str(ref), since, until, round((until - since) / (cursor - start), 4)) for ref, since, until in legs)
        if legs[1:]
        else ()
    )


def _end(revision: Revision, now: datetime) -> datetime:
    return max([revision.until or now, *(at for _, at in _slowest(revision, now))])


def _slowest(revision: Revision, now: datetime) -> Iterator[tuple[Ref, datetime]]:
    given_up = revision.until if revision.failed_at else None
    for members in steps_of(revision):
        if ends := [(each.until or given_up or now, ref) for ref, each in members.items() if each.since]:
            yield max(ends)[::-1]
    if not revision.members:
        yield revision.record, revision.until or now


def _dependencies(state: ClusterState, release: Release, revision: Revision) -> Iterator[Revision]:
    """The dependency that it waited for longest, then the one that this waited for, and so on."""
    visited = {release.ref}
    while True:
        needs = [each for each in state.graph.before(release.ref, Relation.DEPENDS_ON) if each not in visited]
        found = ((each, each.latest) for each in filter(None, map(state.rollouts.releases.get, needs)) if each.latest)
        awaited = [each for each in found if (each[1].until or state.now) > revision.since]
        if not awaited:
            return
        release, revision = max(awaited, key=lambda each: each[1].until or state.now)
        visited.add(release.ref)
        yield revision
