"""How long an update still needs: what is left of a reference timeline, scaled by this update's own pace."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import accumulate
from math import ceil
from statistics import quantiles
from typing import NamedTuple

from graph.rollout.run_levels import LEVEL_OF, RUN_LEVELS
from models.machines import Phase
from models.refs import NODE_OPERATOR, ref_named
from models.report import Pool, Remaining, Report
from models.words import counted

_USUAL_PACE, _SAME_CLUSTER_PACE = (0.7, 1.4), (0.9, 1.15)
_OWN_PACE_MARGIN = (0.75, 1.35)
_USUAL_NODE = (300.0, 600.0)  # seconds; OpenShift's documentation says five minutes or more
_SHORTEST_SAMPLE = 60.0  # seconds; a shorter period says nothing about this update's pace
_LEAST_LEFT_OF_A_STEP = 0.15  # of a step that is taking longer than expected
_TELLING_SHARE = 0.15  # from this far into the reference, the range always includes going on at the same pace
_MOST_EARLIER_UPDATES = 5


class _Reference(NamedTuple):
    done_after: dict[str, float]  # each operator's seconds from the start
    total: float
    pace: tuple[float, float]  # how much faster or slower this update may be
    basis: str


class _Position(NamedTuple):
    """The update is in the reference's step that runs from `step_from` to `step_to`, and has spent this long in it."""

    step_from: float
    step_to: float
    spent: float

    def seconds_until(self, offset: float, pace: float) -> float:
        step = (self.step_to - self.step_from) * pace
        left = max(step - self.spent, step * _LEAST_LEFT_OF_A_STEP)
        return max(0.0, left + (offset - self.step_to) * pace)


def time_left(report: Report, earlier: Sequence[timedelta], baseline: Report | None) -> Remaining | None:
    """`earlier` holds the lengths of this cluster's completed updates, the newest first."""
    cluster, now = report.cluster, report.span.until
    if not (cluster.mode == "update" and cluster.state == "progressing" and cluster.started and now):
        return None
    reference = _from_baseline(baseline) if baseline else _from_run_levels(report, earlier)
    if cluster.completed:
        return _for_pools(report, baseline, now, _USUAL_NODE)
    if reference is None:
        return None
    position, own_pace = _locate(report, reference, cluster.started, now)
    # The further the update has come, the more its own pace counts.
    weight = min(1.0, 2.5 * position.step_from / reference.total) if own_pace else 0.0
    least, most = (
        prior ** (1 - weight) * ((own_pace or 1) * margin) ** weight
        for prior, margin in zip(reference.pace, _OWN_PACE_MARGIN, strict=True)
    )
    if own_pace and position.step_from >= _TELLING_SHARE * reference.total:
        least, most = min(least, own_pace * _OWN_PACE_MARGIN[0]), max(most, own_pace)
    basis = reference.basis + (" and this update's pace" if weight else "")
    soonest, latest = (round(position.seconds_until(reference.total, each)) for each in (least, most))
    control_plane = Remaining(soonest, latest, basis)
    return _with_pools(report, baseline, now, control_plane, position, reference, (least, most))


def _with_pools(
    report: Report,
    baseline: Report | None,
    now: datetime,
    control_plane: Remaining,
    position: _Position,
    reference: _Reference,
    paces: tuple[float, float],
) -> Remaining:
    """Every pool starts when the machine-config operator does, and a large one outlasts the control plane."""
    # Until a node is done, one is taken to be as much quicker or slower than usual as the rest of the update.
    scale = (paces[0] / reference.pace[0], paces[1] / reference.pace[1])
    usual = (_USUAL_NODE[0] * scale[0], _USUAL_NODE[1] * scale[1])
    if any(each.object == str(NODE_OPERATOR) and (each.started or each.finished) for each in report.operators):
        pools = _for_pools(report, baseline, now, usual)
        if pools and _node_seconds(report):
            return pools
    else:
        last = reference.done_after.get(NODE_OPERATOR.name, reference.total)
        turn = max((each for each in reference.done_after.values() if each < last), default=0.0)
        pools = _for_pools(report, baseline, now, usual, begun=False)
        if pools:
            least, most = (round(position.seconds_until(turn, each)) for each in paces)
            pools = Remaining(least + pools.least, most + pools.most, pools.basis)
    if pools is None or pools.least + pools.most <= control_plane.least + control_plane.most:
        return control_plane
    basis = f"{control_plane.basis}, and {pools.basis}"
    return Remaining(max(control_plane.least, pools.least), max(control_plane.most, pools.most), basis)


def _from_baseline(baseline: Report) -> _Reference | None:
    started, completed = baseline.cluster.started, baseline.cluster.completed
    if not (started and completed and started < completed):
        return None
    done_after = {
        each.name: (each.finished - started).total_seconds()
        for each in baseline.operators
        if each.kind == "ClusterOperator" and each.finished and started <= each.finished <= completed
    }
    return _Reference(done_after, (completed - started).total_seconds(), _SAME_CLUSTER_PACE, "the baseline")


def _from_run_levels(report: Report, earlier: Sequence[timedelta]) -> _Reference | None:
    present = set(LEVEL_OF) if report.cluster.unseen else {each.name for each in report.operators}
    levels = [each for each in RUN_LEVELS if not present.isdisjoint(each.operators.split())]
    if not levels:
        return None
    ends = dict(zip((each.level for each in levels), accumulate(60.0 * each.minutes for each in levels), strict=True))
    done_after, total = {name: ends[LEVEL_OF[name]] for name in present & LEVEL_OF.keys()}, max(ends.values())
    lengths = [each.total_seconds() for each in earlier[:_MOST_EARLIER_UPDATES]]
    if not lengths:
        return _Reference(done_after, total, _USUAL_PACE, "a typical OpenShift update")
    # An update that once stalled overnight says nothing of this one.
    usual = [each for each in lengths if each <= 2.5 * min(lengths)]
    pace = (min(usual) / total * _SAME_CLUSTER_PACE[0], max(usual) / total * _SAME_CLUSTER_PACE[1])
    return _Reference(done_after, total, pace, f"{counted(len(usual), 'earlier update')} of this cluster")


def _locate(report: Report, reference: _Reference, started: datetime, now: datetime) -> tuple[_Position, float | None]:
    """Also gives this update's pace so far, as a multiple of the reference's time."""
    offsets = reference.done_after
    known = [each for each in report.operators if each.kind == "ClusterOperator" and each.name in offsets]
    behind = [each.name for each in known if each.phase not in (Phase.CURRENT, Phase.REMOVED)]
    behind += [ref.name for ref in map(ref_named, report.cluster.unseen) if ref.name in offsets]
    step_to = min((offsets[name] for name in behind), default=reference.total)
    passed = [each for each in known if offsets[each.name] < step_to]
    step_from = max((offsets[each.name] for each in passed), default=0.0)
    # A snapshot may not show when the last step ended, but does show when this one's operators began.
    begun = [each.started for each in known if each.name in behind and offsets[each.name] == step_to and each.started]
    ended = [each.finished for each in passed if each.finished]
    reached = max(started, min(begun, default=started), *ended) if passed else started
    took = (reached - started).total_seconds()
    own_pace = took / step_from if step_from and took >= _SHORTEST_SAMPLE else None
    return _Position(step_from, step_to, (now - reached).total_seconds()), own_pace


def _for_pools(
    report: Report, baseline: Report | None, now: datetime, usual: tuple[float, float], begun: bool = True
) -> Remaining | None:
    """The pool with the most rounds of `maxUnavailable` nodes to go sets the time."""

    def left(pool: Pool) -> int:
        return pool.nodes - pool.updated if begun else pool.nodes

    def rounds(pool: Pool) -> int:
        return ceil(left(pool) / max(1, pool.max_unavailable))

    pool = max((each for each in report.pools if not each.paused and left(each) > 0), key=rounds, default=None)
    if pool is None:
        return None
    own, before = _node_seconds(report, pool.name), _node_seconds(baseline, pool.name) if baseline else None
    per_node = own or before or sorted(usual)
    busy = [each.since for each in report.node_updates if begun and each.pool == pool.name and each.until is None]
    spent = max(0.0, (now - max(busy)).total_seconds()) if busy else 0.0
    least, most = (round(rounds(pool) * each - min(spent, each * (1 - _LEAST_LEFT_OF_A_STEP))) for each in per_node)
    pace = "their pace so far" if own else "the baseline's pace" if before else "a typical pace"
    nodes = f"{counted(left(pool), 'node')} of pool {pool.name}, {max(1, pool.max_unavailable)} at a time"
    return Remaining(least, most, f"{nodes}, at {pace}")


def _node_seconds(report: Report, pool: str | None = None) -> tuple[float, float] | None:
    """How long a node has taken in this update: in this pool if one of its nodes is done, otherwise in any."""
    started = report.cluster.started
    done = [
        (each.pool, (each.until - each.since).total_seconds())
        for each in report.node_updates
        if each.until and started and started <= each.since < each.until
    ]
    lengths = [length for name, length in done if name == pool] or [length for _, length in done]
    if not lengths:
        return None
    quartiles = quantiles(lengths * 2, method="inclusive")
    return quartiles[0] * _SAME_CLUSTER_PACE[0], quartiles[-1] * _OWN_PACE_MARGIN[1]
