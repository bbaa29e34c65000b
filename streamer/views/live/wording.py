"""The phrases that the screen and the plain lines share."""

from datetime import datetime

from models.machines import Phase
from models.report import FindingStep, News, OperatorStep, Pool, Report, Severity
from models.words import counted, excerpt, listing
from streamer.views.digest import counting


def short_name(name: str) -> str:
    """An operator's object, without the kind where that goes without saying."""
    kind, _, rest = name.partition("/")
    return f"pool {rest}" if kind == "MachineConfigPool" else rest


def title(report: Report) -> str:
    cluster = report.cluster
    if cluster.mode == "update":
        return f"Update {cluster.from_version or '?'} → {cluster.to_version}"
    if cluster.mode == "install":
        return f"Install of {cluster.to_version}"
    return f"Version {cluster.to_version}" if cluster.to_version else "Rollouts"


def state(report: Report) -> str:
    cluster = report.cluster
    if cluster.state == "complete" and cluster.mode in ("steady", "unknown"):
        return "steady"
    return "no operators" if cluster.state == "unknown" else cluster.state + (", Failing" if cluster.failing else "")


def progress(report: Report) -> str:
    operators = counting(report)
    return f"{sum(each.phase is Phase.CURRENT for each in operators):,} of {counted(len(operators), 'operator')}"


def pool_progress(pool: Pool) -> str:
    return f"{pool.name} {pool.updated}/{pool.nodes}" + (" paused" if pool.paused else "")


def headline(report: Report) -> str:
    parts = [f"{title(report)}: {state(report)}"]
    if report.operators:
        parts.append(f"{progress(report)} current")
    if pools := [pool_progress(pool) for pool in report.pools if pool.nodes]:
        parts.append(f"nodes {', '.join(pools)}")
    if report.cluster.waiting_on:
        parts.append(f"waiting on {listing(map(short_name, report.cluster.waiting_on))}")
    return "; ".join(parts)


def time_of(step: News) -> datetime:
    return step.at if isinstance(step, FindingStep) else step.transition.at


def worth_telling(step: News, began: datetime | None) -> bool:
    """What the first lists say of the past is in the report. As news, it would bury the present."""
    if isinstance(step, FindingStep):
        return step.finding.severity is not Severity.INFO
    change = step.transition
    if step.operator.startswith("ClusterOperator/") and (change.before, change.after) == ("current", "waiting"):
        return False  # all of them take this step as an update starts, which the headline says once
    if change.inferred:
        return began is not None and change.at >= began and change.before not in (None, "unknown")
    return (change.before, change.after) != ("unknown", "healthy")


def sentence(step: News) -> str:
    if isinstance(step, OperatorStep):
        change = step.transition
        move = f"{change.before} → {change.after}" if change.before else str(change.after)
        said = [f"{short_name(step.operator)}: {move}", f" ({excerpt(change.reason)})" if change.reason else ""]
        return "".join(said) + (" [inferred]" if change.inferred else "")
    finding = step.finding
    return f"{finding.severity} {step.step}: {finding.rule} [{finding.id}] {finding.summary}"
