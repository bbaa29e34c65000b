"""The alerts that were firing, and which of them bear on the update."""

from collections.abc import Iterable

from models.facts import Alerted
from models.report import Alert, Cluster
from models.report.alerts import Relevance
from models.words import in_full

# An update drains each node and waits for each operator, so trouble with one of these delays it, however old.
_IN_ITS_WAY = ("PodDisruptionBudget", "Node", "MachineConfigPool", "ClusterOperator", "ClusterVersion")


def alerts(firing: Iterable[Alerted], cluster: Cluster) -> tuple[Alert, ...]:
    """Prometheus and Alertmanager both list an alert, so the same one may have been read twice."""
    found = {(each.name, each.ref, each.namespace, each.message): _alert(each, cluster) for each in firing}
    return tuple(sorted(found.values(), key=_rank))


def _alert(alert: Alerted, cluster: Cluster) -> Alert:
    return Alert(
        name=alert.name,
        severity=alert.severity,
        since=alert.since,
        object=str(alert.ref) if alert.ref else None,
        namespace=alert.namespace,
        message=in_full(alert.message),
        runbook=alert.runbook,
        relevance=_relevance(alert, cluster),
    )


def _relevance(alert: Alerted, cluster: Cluster) -> Relevance | None:
    under_way = cluster.mode == "update" and cluster.state != "complete"
    if under_way and alert.since and cluster.started and alert.since >= cluster.started:
        return "began-in-update"
    in_its_way = alert.name.removeprefix("Kube").startswith(_IN_ITS_WAY) or (
        alert.ref and alert.ref.kind in _IN_ITS_WAY
    )
    if in_its_way and (under_way or cluster.requested):
        return "can-block-update"
    if alert.severity == "critical":
        return "critical"
    return "names-object" if alert.ref and not under_way else None


def _rank(alert: Alert) -> tuple[bool, bool, float, str, str]:
    """Critical ones first, then the newest."""
    age = -alert.since.timestamp() if alert.since else 0
    return not alert.relevance, alert.severity != "critical", age, alert.name, alert.object or ""
