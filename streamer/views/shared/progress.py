"""How far a rollout has come, and how long it may still take."""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from math import ceil

from models.kinds import WORKLOAD_KINDS
from models.machines import UNHEALTHY, Health, Phase
from models.report import Operator, Remaining, Report
from models.words import counted, listing, spell_duration
from streamer.views.shared.resources import how_many_ready
from streamer.views.shared.rollouts import latest_outcomes
from streamer.views.shared.spelling import short_name


def counted_operators(report: Report) -> list[Operator]:
    """The operators by which progress is measured. On OpenShift, these are the release's own."""
    present = [each for each in report.operators if each.phase is not Phase.REMOVED]
    return [each for each in present if each.kind == "ClusterOperator"] or present


def noun(operators: Sequence[Operator]) -> str:
    """The word for what rolls out: operators on OpenShift, workloads elsewhere."""
    workloads = sum(each.kind in WORKLOAD_KINDS for each in operators)
    return "workload" if workloads > len(operators) / 2 else "operator"


def done_of(report: Report) -> tuple[int, int]:
    """An operator that has the new version is not done while the update waits on it, nor is a Job that failed."""
    present, awaited = counted_operators(report), set(report.cluster.waiting_on)
    done = sum(each.phase is Phase.CURRENT and each.object not in awaited and not has_failed(each) for each in present)
    return done, len(present) + len(report.cluster.unseen)


def has_failed(operator: Operator) -> bool:
    return operator.kind == "Job" and operator.health is Health.UNAVAILABLE


def how_many_done(report: Report) -> str:
    done, total = done_of(report)
    return f"{done:,} of {'at least ' * bool(report.cluster.unseen)}{counted(total, noun(counted_operators(report)))}"


def progress(report: Report) -> list[str]:
    """How far it has come, in a few short phrases."""
    cluster, now, present = report.cluster, report.span.until, counted_operators(report)
    under_way = cluster.is_install_or_update and not cluster.completed
    phrases = [f"{cluster.percent}%"] if under_way and cluster.percent is not None else []
    if latest := latest_outcomes(report):
        phrases.append(latest)
    if cluster.started and cluster.completed and any(each.updated < each.nodes for each in report.pools):
        phrases.append(f"control plane done in {spell_duration(cluster.completed - cluster.started)}")
    elif present:
        phrases.append(f"{how_many_done(report)} {'done' if under_way else 'current'}")
    unhealthy = Counter("failed" if has_failed(each) else each.health for each in present if each.health in UNHEALTHY)
    if unhealthy:
        phrases.append(", ".join(f"{number:,} {state}" for state, number in sorted(unhealthy.items())))
    if ready := how_many_ready(report):
        phrases.append(ready)
    if cluster.started and now and (under_way or (cluster.mode == "update" and cluster.waiting_on)):
        phrases.append(f"running for {spell_duration(now - cluster.started)}")
    elif cluster.state == "complete" and cluster.completed and now and now - cluster.completed > timedelta(hours=1):
        phrases.append(f"no update in the {spell_duration(now - cluster.completed)} since")
    if cluster.waiting_on:
        phrases.append(f"waiting on {listing(map(short_name, cluster.waiting_on))}")
    if cluster.failing:
        phrases.append("ClusterVersion is Failing")
    if under_way and cluster.requested:
        phrases.append(f"{cluster.requested} is requested, and not accepted yet")
    return phrases + [
        f"pool {pool.name}: {pool.updated} of {counted(pool.nodes, 'node')} updated" + ", paused" * pool.paused
        for pool in report.pools
        if pool.updated < pool.nodes
    ]


def time_range(remaining: Remaining) -> str:
    """An estimate in whole minutes, or in steps of five from a quarter of an hour up."""
    step = 1 if remaining.most < 900 else 5
    least, most = round(remaining.least / 60 / step) * step, max(1, ceil(remaining.most / 60 / step)) * step
    longest = spell_duration(timedelta(minutes=most))
    if least in (0, most):
        return f"up to {longest}"
    return f"{least if most < 60 else spell_duration(timedelta(minutes=least))} to {longest}"


def time_left(report: Report) -> str:
    """The estimated time left. Empty if there is no estimate, as on a stalled update."""
    remaining = report.cluster.remaining
    if remaining is None:
        return ""
    words = time_range(remaining)
    return f"{words[0].upper()}{words[1:]} left, judging by {remaining.basis}"
