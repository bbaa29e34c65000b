import pytest

from graph.release.preflight.readiness import READS
from tests.support.manifests import cluster, document, order, predicted


def having(name, **conditions):
    return document(name, status={"conditions": [{"type": key, "status": value} for key, value in conditions.items()]})


def budget(**status):
    return document("PodDisruptionBudget/shop/db", status=status)


def version(**spec):
    return document("ClusterVersion/version", spec=spec, status={"desired": {"version": "4.14.3"}})


def verdicts(*documents, target="4.15.0", complete=()):
    found = predicted(order({}, target), store=cluster(*documents, complete=complete), rules=READS)
    return [(each.rule, each.severity, each.subject.rpartition("/")[2]) for each in found]


def test_a_healthy_cluster_is_ready():
    operator = having("ClusterOperator/dns", Available="True", Degraded="False", Upgradeable="True")
    empty_pool = document("MachineConfigPool/spare", spec={"paused": True})
    budgets = [budget(expectedPods=3, disruptionsAllowed=1), document("PodDisruptionBudget/shop/unused")]
    assert verdicts(version(), operator, having("Node/a", Ready="True"), empty_pool, *budgets) == []


@pytest.mark.parametrize(
    ("trouble", "verdict"),
    [
        (having("ClusterOperator/dns", Available="False"), ("operator-unhealthy", "error", "dns")),
        (having("ClusterOperator/dns", Degraded="True"), ("operator-unhealthy", "warning", "dns")),
        (having("Node/a", Ready="Unknown"), ("node-not-ready", "warning", "a")),
        (having("MachineConfigPool/worker", Degraded="True"), ("update-blocked", "warning", "worker")),
        (
            document("MachineConfigPool/worker", spec={"paused": True}, status={"machineCount": 3}),
            ("update-blocked", "warning", "worker"),
        ),
        (budget(expectedPods=2, desiredHealthy=2), ("blocked-drain", "warning", "db")),
        (version(overrides=[{"name": "dns", "unmanaged": True}]), ("update-blocked", "error", "version")),
    ],
)
def test_each_trouble_is_named(trouble, verdict):
    assert verdicts(trouble) == [verdict]


@pytest.mark.parametrize(("target", "severity"), [("4.15.0", "error"), ("4.14.9", "info"), ("", "warning")])
def test_not_upgradeable_stops_only_a_minor_update_and_is_told_once(target, severity):
    repeating = version()
    repeating["status"]["conditions"] = [{"type": "Upgradeable", "status": "False"}]
    operator = having("ClusterOperator/dns", Upgradeable="False")
    assert verdicts(repeating, operator, target=target) == [("update-blocked", severity, "dns")]
    assert verdicts(repeating, target=target) == [("update-blocked", severity, "version")]


def test_a_single_node_is_not_drained():
    assert verdicts("Node/only", budget(expectedPods=1, desiredHealthy=1), complete=["Node"]) == []


@pytest.mark.parametrize(
    ("ready", "specs", "allowed", "blocked"),
    [
        ("True", [{}, {}], 1, True),
        ("False", [{}], 0, True),
        ("False", [{"unhealthyPodEvictionPolicy": "AlwaysAllow"}], 0, False),
    ],
)
def test_budgets_are_judged_as_the_eviction_api_judges_their_pods(ready, specs, allowed, blocked):
    status = {"expectedPods": 2, "desiredHealthy": 1, "disruptionsAllowed": allowed}
    budgets = [
        document(f"PodDisruptionBudget/shop/b{number}", spec={"selector": {}} | spec, status=status)
        for number, spec in enumerate(specs)
    ]
    assert verdicts(having("Pod/shop/db-0", Ready=ready), *budgets) == [("blocked-drain", "warning", "b0")] * blocked
