"""The report and the connection, as Prometheus metrics."""

from collections import Counter
from collections.abc import Iterator

from prometheus_client import PROCESS_COLLECTOR, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from models.report import Outcome, Report
from streamer.sources.cluster.watches import Health


def metrics_text(report: Report, health: Health) -> bytes:
    return generate_latest(_Metrics(report, health))


class _Metrics(Collector):
    def __init__(self, report: Report, health: Health) -> None:
        self._report = report
        self._health = health

    def collect(self) -> Iterator[Metric]:
        yield from _verdicts(self._report)
        yield from _watching(self._report, self._health)
        yield from PROCESS_COLLECTOR.collect()


def _verdicts(report: Report) -> Iterator[Metric]:
    phase = GaugeMetricFamily("rolltrace_operator_phase", "1 for the phase it is in.", labels=["operator", "phase"])
    health = GaugeMetricFamily("rolltrace_operator_health", "1 for the health it has.", labels=["operator", "health"])
    for operator in report.operators:
        phase.add_metric([operator.object, operator.phase.value], 1)
        health.add_metric([operator.object, operator.health.value], 1)

    findings = GaugeMetricFamily("rolltrace_open_findings", "Findings not healed.", labels=["rule", "severity"])
    # A rule whose findings have healed reads 0, which a graph shows better than a series that ends.
    counts = Counter({(each.rule, each.severity.value): 0 for each in report.findings})
    counts.update((each.rule, each.severity.value) for each in report.findings if each.outcome is not Outcome.HEALED)
    for labels, count in sorted(counts.items()):
        findings.add_metric(labels, count)

    cluster = GaugeMetricFamily("rolltrace_cluster_state", "1 for the state it is in.", labels=["mode", "state"])
    cluster.add_metric([report.cluster.mode, report.cluster.state], 1)
    yield from (phase, health, findings, cluster)


def _watching(report: Report, health: Health) -> Iterator[Metric]:
    yield GaugeMetricFamily("rolltrace_watch_connected", "1 while the API server answers.", int(health.connected))
    yield GaugeMetricFamily("rolltrace_watch_lag_seconds", "How far the report may be behind.", health.lag)
    yield CounterMetricFamily("rolltrace_watch_reconnects", "Watches opened again after a failure.", health.reconnects)
    yield CounterMetricFamily("rolltrace_observations", "Objects and changes read.", report.coverage.observations)
    yield GaugeMetricFamily("rolltrace_unwatched_kinds", "Kinds that cannot be read.", len(report.coverage.unwatched))
