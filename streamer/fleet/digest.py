"""A small extract of each report, so that thousands fit in memory and in the cache."""

from datetime import datetime

from msgspec import Struct

from models.machines import Phase
from models.report import Operator, Report, Severity
from streamer.fleet.signature import Signature, signature


class Length(Struct, frozen=True):
    seconds: float
    finished: bool  # if not, it took at least this long


class Run(Struct, frozen=True, kw_only=True):
    input: str
    mode: str
    state: str
    from_version: str | None
    to_version: str | None
    started: datetime | None
    length: Length | None
    warnings: int
    errors: int
    skipped: int  # damaged lines or files


class Hit(Struct, frozen=True):
    signature: Signature
    severity: Severity
    root: bool  # no other finding explains it
    summary: str
    since: datetime | None


class Digest(Struct, frozen=True):
    run: Run
    hits: tuple[Hit, ...]
    rollouts: dict[str, Length]  # by operator
    rules_not_run: tuple[str, ...]


class Failure(Struct, frozen=True):
    input: str
    reason: str


def digest_of(name: str, report: Report) -> Digest:
    hits = tuple(
        Hit(signature(each), each.severity, not each.caused_by, each.summary, each.since)
        for each in report.findings
        if each.severity is not Severity.INFO
    )
    rollouts = {operator_name(each): took for each in report.operators if (took := rollout_length(each, report))}
    return Digest(run_of(name, report), hits, rollouts, tuple(each.rule for each in report.coverage.rules_not_run))


def run_of(name: str, report: Report) -> Run:
    cluster, severities = report.cluster, [each.severity for each in report.findings]
    rolling = cluster.is_install_or_update
    return Run(
        input=name,
        mode=cluster.mode,
        state=cluster.state,
        from_version=cluster.from_version,
        to_version=cluster.to_version,
        started=(cluster.started if rolling else None) or report.span.since,
        length=_length(cluster.started, cluster.completed, report.span.until) if rolling else None,
        warnings=severities.count(Severity.WARNING),
        errors=severities.count(Severity.ERROR),
        skipped=len(report.coverage.skipped),
    )


def operator_name(operator: Operator) -> str:
    """Only a ClusterOperator's short name is sure to be unique."""
    return operator.name if operator.kind == "ClusterOperator" else operator.object


def rollout_length(operator: Operator, report: Report) -> Length | None:
    """None where the evidence shows no rollout, or only the moment at which one ended."""
    over = operator.phase in (Phase.CURRENT, Phase.REMOVED)
    return _length(operator.started, operator.finished, None if over else report.span.until)


def _length(start: datetime | None, end: datetime | None, now: datetime | None) -> Length | None:
    until = end or now
    return (
        Length(round((until - start).total_seconds(), 1), end is not None)
        if start and until and start < until
        else None
    )
