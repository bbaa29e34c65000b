import json

import pytest

from models.facts import Alerted
from streamer.replay import Replay
from tests.streamer.sources.evidence import at, cluster_version, listing, only, operator, read, stamp

OBJECTS = listing(cluster_version("a"), operator("dns", True, -1800), operator("etcd", False, 0))
EXPORTER = {"job": "kube-state-metrics", "service": "kube-state-metrics", "namespace": "shop", "pod": "exporter-1"}


def alert(alertname, state="firing", severity="warning", **labels):
    return {
        "labels": {"alertname": alertname, "severity": severity} | labels,
        "annotations": {"description": "It cannot reach postgres://app:hunter2@db."},
        "state": state,
        "activeAt": stamp(-60),
    }


def prometheus(*alerts):
    return {"status": "success", "data": {"alerts": alerts}}


def rules(*alerts):
    return {"status": "success", "data": {"groups": [{"name": "a", "rules": [{"name": "b"}, {"alerts": alerts}]}]}}


def alertmanager(*alerts):
    states = {"firing": "active", "pending": "suppressed"}
    return [
        {"labels": each["labels"], "startsAt": each["activeAt"], "status": {"state": states[each["state"]]}}
        for each in alerts
    ]


@pytest.mark.parametrize(
    ("path", "shape"),
    [("alerts.json", prometheus), ("monitoring/prometheus/rules.json", rules), ("config/alerts.json", alertmanager)],
)
def test_only_alerts_that_fire_about_trouble_are_read(save, path, shape):
    alerts = shape(alert("Soon", "pending"), alert("Watchdog", severity="none"), alert("Down", severity="critical"))
    facts = read(save({"objects.json": OBJECTS, path: json.dumps(alerts)}))
    assert [(each.at, each.name, each.since) for each in only(Alerted, facts)] == [(at(0), "Down", at(-60))]


@pytest.mark.parametrize(
    ("firing", "about"),
    [
        (alert("ClusterOperatorDown", name="dns", namespace="x"), "ClusterOperator/dns"),
        (alert("KubeDeploymentReplicasMismatch", deployment="api", **EXPORTER), "Deployment/shop/api"),
        (alert("KubeContainerWaiting", node="a", **EXPORTER), "Pod/shop/exporter-1"),
        (alert("KubeJobFailed", job_name="migrate", **EXPORTER), "Job/shop/migrate"),
        (alert("MCDDrainError", exported_node="b", node="a", pod="controller-1"), "Node/b"),
        (alert("KubeCPUOvercommit", **EXPORTER), "None"),
    ],
)
def test_the_object_that_an_alert_is_about(save, firing, about):
    [found] = only(Alerted, read(save({"objects.json": OBJECTS, "alerts.json": json.dumps(prometheus(firing))})))
    assert str(found.ref) == about


def test_an_alert_is_evidence_of_the_finding_about_its_object(save):
    alerts = prometheus(alert("ClusterOperatorDegraded", name="dns"), alert("ClusterOperatorDown", name="other"))
    report = Replay([str(save(json.dumps(alerts), "a")), str(save(OBJECTS, "b"))]).run().report
    [finding] = report.findings
    assert [(each.at, each.fact) for each in finding.evidence if "alert" in each.fact] == [
        (at(-60), "alert ClusterOperatorDegraded is firing: It cannot reach postgres://db.")
    ]
