"""What every view says of custom resources."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from models.report import Report, Resource
from models.status import FAILED, PROGRESSING, READY, UNKNOWN, HealthStatus
from models.words import counted

_ROUTINE = timedelta(seconds=30)  # many controllers are progressing for a moment at every interval


def how_many_ready(report: Report) -> str:
    """Empty on OpenShift, where most custom resources are the platform's own, and its operators speak for them."""
    statuses = [each.status for each in report.resources if each.status is not UNKNOWN]
    if not statuses or any(each.kind == "ClusterOperator" for each in report.operators):
        return ""
    return f"{statuses.count(READY):,} of {counted(len(statuses), 'custom resource')} ready"


def spans(resource: Resource, end: datetime) -> Iterator[tuple[HealthStatus | None, datetime, datetime]]:
    """Each period's status, start and end."""
    ends = [*(each.since for each in resource.periods[1:]), end]
    return ((each.status, each.since, until) for each, until in zip(resource.periods, ends, strict=False))


def had_trouble(resource: Resource, end: datetime) -> bool:
    """It was seen to fail, or to be progressing for longer than a routine reconcile."""
    return any(
        status is FAILED or (status is PROGRESSING and until - since > _ROUTINE)
        for status, since, until in spans(resource, end)
    )
