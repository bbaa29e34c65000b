"""Where an update's time went: the chain of operators and node updates that set its length."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from graph.rollout.stages import NOT_IN_RELEASE
from models.machines import Phase
from models.refs import CLUSTER_VERSION, NODE_OPERATOR
from models.report import Cluster, Leg, NodeUpdate, Operator, Stage

_CONTROL_PLANE_POOL = "master"  # the only pool that machine-config waits for
_HANDOVER = timedelta(seconds=5)  # the next node can be told to start just before the last one reports that it is done
_SAME_UPDATE = timedelta(minutes=10)  # a node that starts after a longer pause belongs to another change


class _Period(NamedTuple):
    object: str
    since: datetime
    until: datetime


def critical_path(
    cluster: Cluster,
    operators: Sequence[Operator],
    node_updates: Sequence[NodeUpdate],
    stages: Sequence[Stage],
    now: datetime | None,
) -> tuple[Leg, ...]:
    """The critical path, as legs that do not overlap. An install has none, because all operators start at once."""
    if now and cluster.mode in ("steady", "unknown"):
        return _of_nodes_alone(node_updates, now)
    if cluster.mode != "update" or now is None or (cluster.completed and _only_conditions(operators)):
        return ()
    end = cluster.completed or now
    periods: list[_Period] = []
    for period in _operator_chain(cluster, operators, stages, end):
        periods += _through_nodes(period, node_updates, now) if period.object == str(NODE_OPERATOR) else [period]
    if not periods:
        return ()
    if periods[-1].until < end:
        # An operator that has the new version can still hold the update, if it is degraded or unavailable.
        holder = next(iter(() if cluster.completed else cluster.waiting_on), str(CLUSTER_VERSION))
        periods.append(_Period(holder, periods[-1].until, end))
    if cluster.completed:
        periods += _node_chain(_trailing(node_updates, end, now), end, now)
    length = max(end, periods[-1].until) - periods[0].since
    return tuple(Leg(*each, round((each.until - each.since) / length, 4)) for each in periods)


def _of_nodes_alone(node_updates: Sequence[NodeUpdate], now: datetime) -> tuple[Leg, ...]:
    """The latest roll of a pool: a Kubernetes upgrade, or a new MachineConfig. One node alone is no chain."""
    chain = _node_chain(node_updates, min((each.since for each in node_updates), default=now), now)
    lulls = [n for n in range(1, len(chain)) if chain[n].since > chain[n - 1].until + _SAME_UPDATE]
    chain = chain[max(lulls, default=0) :]
    if len(chain) < 2:
        return ()
    length = chain[-1].until - chain[0].since
    return tuple(Leg(*each, round((each.until - each.since) / length, 4)) for each in chain)


def _only_conditions(operators: Sequence[Operator]) -> bool:
    """Whether the times come only from conditions.

    Those show when Progressing last changed, perhaps after the update.
    """
    steps = [step for each in operators if each.kind == "ClusterOperator" for step in each.transitions]
    return bool(steps) and all(step.inferred and step.after is not Phase.DEPLOYING for step in steps)


def _operator_chain(
    cluster: Cluster, operators: Sequence[Operator], stages: Sequence[Stage], end: datetime
) -> Iterator[_Period]:
    """Each stage lasts from the end of the one before until its slowest operator is done."""
    by_object = {each.object: each for each in operators}
    starts = [start for each in operators if (start := each.started or each.finished) and start <= end]
    starts = [start for start in starts if not cluster.started or start >= cluster.started]
    if not starts:
        return
    cursor = min(starts)
    if cluster.started and cluster.started < cursor:
        # Fetching the release, and replacing the cluster-version operator itself.
        yield _Period(str(CLUSTER_VERSION), cluster.started, cursor)
    for stage in stages:
        members = [by_object[name] for name in stage.operators if name in by_object and stage.name != NOT_IN_RELEASE]
        unfinished = [each for each in members if each.phase not in (Phase.CURRENT, Phase.REMOVED)]
        # Only the release's order shows that the update waits for an operator that has not started.
        holding = [each for each in unfinished if each.started or not stage.inferred]
        if holding and not cluster.completed:
            if cursor < end:
                yield _Period(min(holding, key=lambda each: each.started or end).object, cursor, end)
            return
        finishes = [(each.finished, each.object) for each in members if each.finished and cursor < each.finished <= end]
        if finishes:
            *others, (finished, slowest) = sorted(finishes)
            # An assumed run level can be two in this release: its last operator began after the others had finished.
            if stage.assumed and others and others[-1][0] <= (by_object[slowest].started or finished) < finished:
                yield _Period(others[-1][1], cursor, others[-1][0])
                cursor = others[-1][0]
            yield _Period(slowest, cursor, finished)
            cursor = finished


def _through_nodes(whole: _Period, node_updates: Sequence[NodeUpdate], now: datetime) -> Iterator[_Period]:
    """Give each control-plane node its part of the time for which machine-config waited on them."""
    awaited = [each for each in node_updates if each.pool == _CONTROL_PLANE_POOL and each.since < whole.until]
    cursor = whole.since
    for node in _node_chain(awaited, whole.since, now):
        if cursor == whole.since and cursor < node.since:
            yield whole._replace(until=node.since)
            cursor = node.since
        until = min(node.until, whole.until)
        if cursor < until:
            yield _Period(node.object, cursor, until)
            cursor = until
    if cursor < whole.until:
        yield whole._replace(since=cursor)


def _trailing(node_updates: Sequence[NodeUpdate], completed: datetime, now: datetime) -> Iterator[NodeUpdate]:
    """The node updates that continue, without a long pause, after the control plane is done."""
    busy_until = completed
    for update in sorted(node_updates, key=lambda each: each.since):
        if update.since > busy_until + _SAME_UPDATE:
            return
        busy_until = max(busy_until, update.until or now)
        yield update


def _node_chain(node_updates: Iterable[NodeUpdate], since: datetime, now: datetime) -> list[_Period]:
    """Walk back from the last node to finish: each had to wait for one of its pool to make room."""
    chain: list[_Period] = []
    later: NodeUpdate | None = None
    for update in sorted(node_updates, key=lambda each: (each.until or now, each.node), reverse=True):
        until = update.until or now
        if later and (update.pool != later.pool or until > later.since + _HANDOVER):
            continue
        period = _Period(update.node, max(since, update.since), min(until, chain[-1].since if chain else until))
        if period.since < period.until:
            chain.append(period)
            later = update
    return chain[::-1]
