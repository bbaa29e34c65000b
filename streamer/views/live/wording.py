"""The phrases that the screen and the plain lines share."""

from datetime import datetime

from models.report import FindingStep, News, OperatorStep, Pool, Report, Severity
from models.words import excerpt, listing
from streamer.views.shared import trouble
from streamer.views.shared.findings import trigger
from streamer.views.shared.progress import how_many_done, time_range
from streamer.views.shared.rollouts import latest_outcomes
from streamer.views.shared.spelling import short_name


def title(report: Report) -> str:
    cluster = report.cluster
    if cluster.update_type == "multi-arch":
        return f"Move of {cluster.to_version} to multi-arch"
    if cluster.mode == "update":
        return f"{change(report)} {cluster.from_version or '?'} → {cluster.to_version}"
    if cluster.mode == "install":
        return f"Install of {cluster.to_version}" if cluster.to_version else "Install"
    return f"Version {cluster.to_version}" if cluster.to_version else "Rollouts"


def change(report: Report) -> str:
    return "Rollback" if report.cluster.update_type == "rollback" else "Update"


def state(report: Report) -> str:
    cluster = report.cluster
    if cluster.requested and cluster.state in ("complete", "stalled"):
        return f"{cluster.requested} requested, not started"
    if cluster.state == "complete" and cluster.mode in ("steady", "unknown"):
        return "not settled" if trouble.failed(report) or trouble.overdue(report) else "steady"
    return "no workloads" if cluster.state == "unknown" else cluster.state + (", Failing" if cluster.failing else "")


def outlook(report: Report) -> str:
    """Such as "78% complete, 20 to 35 min left"."""
    cluster = report.cluster
    percent = "" if cluster.percent is None or cluster.completed else f"{cluster.percent}% complete"
    left = f"{time_range(cluster.remaining)} left" if cluster.remaining else ""
    return ", ".join(filter(None, (percent, left)))


def pool_progress(pool: Pool) -> str:
    return f"{pool.name} {pool.updated}/{pool.nodes}" + (" paused" if pool.paused else "")


def headline(report: Report) -> str:
    parts = [f"{title(report)}: {state(report)}"]
    if latest := latest_outcomes(report):
        parts.append(latest)
    if report.operators:
        parts.append(f"{how_many_done(report)} current")
    if pools := [pool_progress(pool) for pool in report.pools if pool.nodes]:
        parts.append(f"nodes {', '.join(pools)}")
    if report.cluster.waiting_on:
        parts.append(f"waiting on {listing(map(short_name, report.cluster.waiting_on))}")
    if failed := trouble.failed(report):
        parts.append(f"failing: {listing(each.object for each in failed)}")
    return "; ".join(parts)


def time_of(step: News) -> datetime:
    return step.at if isinstance(step, FindingStep) else step.transition.at


def is_worth_printing(step: News, began: datetime | None) -> bool:
    """Whether to print a step. Past steps from the first lists are only in the report, or they would hide new ones."""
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
    what = "closed, as its subject was removed" if step.step == "closed" and finding.ended == "removed" else step.step
    cause = f" Trigger: {trigger(finding)}" if finding.trigger and step.step != "closed" else ""
    return f"{finding.severity} {what}: {finding.rule} [{finding.id}] {finding.summary}{cause}"
