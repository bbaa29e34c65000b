"""Alerts that were saved beside a snapshot.

Prometheus' /api/v1/alerts and /api/v1/rules (which a must-gather holds), and Alertmanager's /api/v2/alerts (which an
Insights archive holds, and `amtool alert query -o json` prints).
"""

import re
from collections.abc import Iterator

from models.facts import Alerted
from models.kinds import kind_spelled
from models.objects.meta import Part
from models.refs import Ref
from models.scrubbing import scrub
from streamer.sources.files.documents import load_json
from streamer.sources.files.limits import Damaged
from streamer.sources.files.pasted import without_framing
from streamer.sources.files.times import UNDATED, parse_time
from streamer.sources.lenient import lenient

_PROMETHEUS = re.compile(rb'"data"\s*:\s*\{\s*"(?:alerts|groups)"\s*:\s*\[')
_ALERTMANAGER = re.compile(rb'^\s*\[\s*\{\s*"(?:labels|annotations|status|\w+At|fingerprint)"(?s:.*?)"alertname"', re.M)
_START_BYTES = 16 * 1024
_NO_TROUBLE = ("none", "info")
_LABEL_KINDS = {"job_name": "job", "pool": "machineconfigpool"}
# Prometheus gives these to whatever it scrapes, so they name the exporter and not the object in trouble.
_TARGET_LABELS = ("job", "service", "namespace", "role")


class _State(Part, frozen=True):
    state: str = ""


class _Alert(Part, frozen=True):
    labels: dict[str, str] = {}
    annotations: dict[str, str] = {}
    state: str = ""
    status: _State = _State()
    active_at: str = ""
    starts_at: str = ""


class _Holder(Part, frozen=True):
    """Any level of Prometheus' answer."""

    alerts: tuple[_Alert, ...] = ()
    groups: "tuple[_Holder, ...]" = ()
    rules: "tuple[_Holder, ...]" = ()

    def all_alerts(self) -> Iterator[_Alert]:
        yield from self.alerts
        for each in (*self.groups, *self.rules):
            yield from each.all_alerts()


def has_alerts(head: bytes) -> bool:
    if not any(word in head[:_START_BYTES] for word in (b'"alert', b'"groups"')):
        return False
    found = _PROMETHEUS.search(head, 0, _START_BYTES) or _ALERTMANAGER.search(head, 0, _START_BYTES)
    return bool(found and b"apiVersion" not in head[: found.end()])


def firing_alerts(data: bytes) -> Iterator[Alerted]:
    """The alerts that are firing, without those that are silenced or only for information."""
    answer = load_json(without_framing(data))
    holder = lenient(answer.get("data") if isinstance(answer, dict) else {"alerts": answer}, _Holder)
    if holder is None:
        raise Damaged("it is not a list of alerts")
    for alert in holder.all_alerts():
        name, severity = alert.labels.get("alertname", ""), alert.labels.get("severity", "").strip().lower()
        if name and (alert.state or alert.status.state).lower() in ("firing", "active") and severity not in _NO_TROUBLE:
            message = next(filter(None, map(alert.annotations.get, ("description", "message", "summary"))), "")
            since = parse_time(alert.active_at or alert.starts_at)
            namespace = alert.labels.get("exported_namespace") or alert.labels.get("namespace", "")
            runbook = scrub(alert.annotations.get("runbook_url", ""))
            yield Alerted(UNDATED, name, severity, message, since, _object_of(name, alert.labels), namespace, runbook)


def _object_of(alert: str, labels: dict[str, str]) -> Ref | None:
    labels = labels | {key.removeprefix("exported_"): labels[key] for key in labels if key.startswith("exported_")}
    if alert.startswith("ClusterOperator"):
        labels["clusteroperator"] = labels.get("name", "")
    named = [
        Ref(kind.label, labels.get("namespace", "") if kind.namespaced else "", name)
        for key, name in labels.items()
        if name and key not in _TARGET_LABELS
        if (kind := kind_spelled(spelled := _LABEL_KINDS.get(key, key))) and kind.name.lower() == spelled
    ]
    # The alert's name says which it is about, as in KubeNodeNotReady. Otherwise `pod` may be the exporter's.
    in_name = [ref for ref in named if ref.kind in alert.replace("Container", "Pod")]
    others = [ref for ref in named if ref.kind != "Pod" or labels.get("job") != "kube-state-metrics"]
    return min(in_name or others, key=lambda ref: (ref.kind == "Pod", ref.kind == "Node"), default=None)
