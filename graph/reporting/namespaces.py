"""Narrow a report to some namespaces. The diagnosis has seen everything, so a cause outside them is kept."""

from collections.abc import Collection

from msgspec.structs import replace

from models.report import Alert, Report


def in_namespaces(report: Report, namespaces: Collection[str]) -> Report:
    def inside(name: str) -> bool:
        parts = name.split("/")
        return len(parts) < 3 or parts[1] in namespaces

    def concerns(objects: tuple[str, ...]) -> bool:
        return inside(objects[0]) or any(inside(name) for name in objects if name.count("/") > 1)

    causes = {finding.id: finding.caused_by for finding in report.findings}
    kept = [finding.id for finding in report.findings if concerns(finding.objects)]
    for finding in kept:
        kept += [cause for cause in causes[finding] if cause not in kept]
    wanted = set(kept)
    return replace(
        report,
        findings=tuple(finding for finding in report.findings if finding.id in wanted),
        operators=tuple(operator for operator in report.operators if inside(operator.object)),
        disruptions=tuple(each for each in report.disruptions if inside(each.object)),
        downtime=tuple(each for each in report.downtime if inside(each.object)),
        resources=tuple(each for each in report.resources if inside(each.object)),
        alerts=tuple(each for each in report.alerts if each.namespace in namespaces or _is_global(each)),
        not_ready=tuple(each for each in report.not_ready if inside(each.object)),
    )


def _is_global(alert: Alert) -> bool:
    """An alert about a node or an operator has its exporter's namespace."""
    return not alert.namespace or (alert.object or "").count("/") == 1
