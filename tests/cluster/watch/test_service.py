import json
import socket

from prometheus_client.parser import text_string_to_metric_families

from tests.cluster.watch.running import roll_without_account, set_operator


def metric(watcher, name, **labels):
    families = text_string_to_metric_families(watcher.get("/metrics")[1])
    samples = (sample for family in families for sample in family.samples if sample.name == name)
    return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())


def test_the_routes_follow_the_cluster_through_a_restart(watch, cluster, admin, namespace):
    set_operator(admin, "dns", "4.1.0")
    watcher = watch("--listen", "0", "--log-format", "json", "-o", "jsonl")
    roll_without_account(admin, namespace)
    watcher.wait_until(lambda: metric(watcher, "rolltrace_open_findings", rule="late-prerequisite"), "a finding")
    assert metric(watcher, "rolltrace_operator_health", operator="ClusterOperator/dns", health="healthy") == 1
    assert json.loads(watcher.get("/report.json")[1])["findings"][0]["subject"] == f"Deployment/{namespace}/api"
    assert f"ServiceAccount/{namespace}/api" in watcher.get("/")[1]
    assert watcher.get("/report.json", Host="elsewhere.example")[0] == 403
    watcher.wait_until(lambda: watcher.get("/readyz")[0] == 200, "it is ready")

    cluster.stop_api_server()
    try:
        watcher.wait_until(lambda: watcher.get("/readyz")[0] == 503, "it is unready")
        watcher.wait_until(lambda: metric(watcher, "rolltrace_watch_lag_seconds") > 1, "it lags")
        assert watcher.get("/healthz")[0] == 200
        assert metric(watcher, "rolltrace_watch_connected") == 0
    finally:
        cluster.start_api_server()
    watcher.wait_for_log("caught up")
    assert watcher.get("/readyz")[0] == 200
    assert metric(watcher, "rolltrace_watch_reconnects_total") > 0
    assert watcher.stop() == 0
    events = [json.loads(line)["event"] for line in watcher.err.splitlines()]
    assert events[:3] == ["listening", "watching", "changes are not arriving"]


def test_a_port_in_use_is_named(watch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        watcher = watch("--listen", taken.getsockname()[1], wait=False)
        assert watcher.wait() == 2
    assert "address already in use" in watcher.err
