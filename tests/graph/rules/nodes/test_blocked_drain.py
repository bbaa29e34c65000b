import pytest

from tests.support.bodies import cluster_operator, condition, deployment, node, pod, replica_set, thing
from tests.support.field_bodies import grades, labelled
from tests.support.story import Story, assert_survives_disguise, merged, seconds, stamp

RULE = "blocked-drain"
BUDGET = "PodDisruptionBudget/shop/ledger"
FAILED = "failed to drain node: {} after 1 hour. Please see machine-config-controller logs for more information"


def budget(expected=1, healthy=1, desired=1, name=BUDGET, **spec):
    status = {"expectedPods": expected, "currentHealthy": healthy, "desiredHealthy": desired}
    status["disruptionsAllowed"] = max(0, healthy - desired)
    return thing(name, spec={"selector": {"matchLabels": {"app": "ledger"}}} | spec, status=status)


def draining(name, reason=""):
    notes = {"currentConfig": "a", "desiredConfig": "b", "desiredDrain": "drain-b", "reason": reason}
    annotations = {f"machineconfiguration.openshift.io/{key}": value for key, value in notes.items()}
    return merged(node(name, cordoned=True), {"metadata": {"annotations": annotations}})


def pool(*failed):
    message = ", ".join(f'Node {name} is reporting: "{FAILED.format(name)}"' for name in failed)
    status = {"conditions": [condition("NodeDegraded", bool(failed), message)]}
    return thing("MachineConfigPool/worker", spec={"nodeSelector": {}}, status=status)


def guarded(*given):
    findings = labelled(pod("shop/ledger-5d7f-x", "ReplicaSet/shop/ledger-5d7f"), app="ledger")
    agent = pod("shop/agent-x", "DaemonSet/shop/agent")
    return Story(node("node-a"), deployment("shop/ledger"), replica_set("shop/ledger"), findings, agent, *given)


def held():
    return guarded(budget(), pool()).at(0).apply(draining("node-a"))


def test_a_budget_that_can_never_allow_an_eviction_is_found_long_before_the_pool_degrades():
    [finding] = held().findings(until=90)
    assert grades(finding) == (RULE, "warning", "will-not-heal", "observed")
    assert finding.objects == ("Node/node-a", BUDGET, "MachineConfigPool/worker", "Pod/shop/ledger-5d7f-x")
    assert seconds(finding.since) == 0


def test_it_explains_the_degraded_operator():
    story = held().given(cluster_operator("machine-config"))
    story.at(3600).apply(draining("node-a", FAILED.format("node-a")), pool("node-a"))
    story.at(3700).apply(cluster_operator("machine-config", degraded="pool worker is not ready"))
    root, *symptoms = story.findings(until=4500)
    assert (root.rule, root.severity, root.cause) == (RULE, "error", BUDGET)
    assert [each.caused_by for each in symptoms] == [(root.id,)]


def test_it_stops_without_the_budget():
    assert held().without("PodDisruptionBudget").findings(until=1000) == []


def test_evicting_the_pod_heals_it():
    story = held().at(200).apply(budget(2, 2)).delete("Pod/shop/ledger-5d7f-x")
    [finding] = story.findings(until=300)
    assert (finding.outcome, seconds(finding.until)) == ("healed", 200)


def test_waiting_for_another_replica_is_ordinary_for_a_while():
    story = guarded(budget(expected=2), pool()).at(0).apply(draining("node-a"))
    assert story.findings(until=500) == []
    assert [each.outcome for each in story.findings(until=700)] == ["waiting"]


def test_on_plain_kubernetes_a_cordon_is_a_drain_once_only_guarded_pods_are_left():
    story = guarded(budget(), pod("shop/web")).at(0).apply(node("node-a", cordoned=True))
    assert story.findings(until=1000) == []
    [finding] = story.at(1000).delete("Pod/shop/web").findings(until=1100)
    assert (finding.subject, finding.cause, finding.certainty) == ("Node/node-a", BUDGET, "inferred")


def test_the_pools_report_alone_gives_one_finding_for_all_its_nodes():
    [finding] = Story().at(3600).apply(pool("node-a", "node-b")).snapshot(at=4000).findings()
    assert finding.objects == ("Node/node-a", "MachineConfigPool/worker", "Node/node-b")
    assert (finding.severity, seconds(finding.since)) == ("error", 0)


@pytest.mark.parametrize(
    "selector", [{}, {"matchExpressions": [{"key": "app", "operator": "In", "values": ["cart", "ledger"]}]}]
)
def test_a_pod_that_two_budgets_select_is_refused_though_both_allow_it(selector):
    story = guarded(budget(3, 3)).at(0).apply(draining("node-a"))
    assert story.findings(until=900) == []
    story.at(900).apply(budget(3, 3, name="PodDisruptionBudget/shop/all", selector=selector))
    [finding] = story.at(2000).delete("PodDisruptionBudget/shop/all").findings(until=2100)
    assert {BUDGET, "PodDisruptionBudget/shop/all"} < set(finding.objects)
    assert (finding.outcome, seconds(finding.until)) == ("healed", 2000)


@pytest.mark.parametrize(
    ("guard", "blocked"),
    [
        (budget(3, 1, 2), True),
        (budget(3, 1, 2, unhealthyPodEvictionPolicy="AlwaysAllow"), False),
        (budget(3, 2, 2), False),
        (budget(1, 0, 0), True),
    ],
)
def test_a_pod_that_is_not_ready_is_held_as_the_eviction_api_holds_it(guard, blocked):
    unready = labelled(pod("shop/ledger-0", ready=False), app="ledger")
    story = Story(node("node-a"), unready, guard).at(0).apply(draining("node-a"))
    assert bool(story.findings(until=700, rule=RULE)) == blocked


def test_a_budget_that_allows_an_eviction_now_and_then_holds_the_drain_from_its_last_turn():
    story = guarded(budget(2, 2)).at(0).apply(draining("node-a"))
    for at, healthy in ((100, 1), (400, 2), (401, 1)):
        said = {"status": {"conditions": [condition("DisruptionAllowed", healthy == 2)]}}
        story.at(at).apply(merged(budget(2, healthy), said))
    assert (len(story.findings(until=990)), len(story.findings(until=1010))) == (0, 1)


def test_a_pod_that_does_not_terminate_holds_the_drain():
    story = guarded().at(0).apply(draining("node-a"))
    story.at(5).patch("Pod/shop/ledger-5d7f-x", metadata={"deletionTimestamp": stamp(35), "finalizers": ["a.io/b"]})
    assert story.findings(until=600, rule=RULE) == []
    [finding] = story.findings(until=700, rule=RULE)
    assert "Terminating, held by the finalizer a.io/b" in finding.summary


def test_the_nodes_that_one_budget_holds_are_one_finding():
    names = [f"node-{number}" for number in range(20)]
    pods = [labelled(pod(f"shop/ledger-{name}", node=name), app="ledger") for name in names]
    [finding] = Story(budget(20, 20, 20), *pods).at(0).apply(*map(draining, names)).findings(until=90)
    assert (finding.cause, finding.victims) == (BUDGET, 20)


def test_it_survives_disguise():
    assert_survives_disguise(held(), 100, {"ledger": "vault", "node-a": "box-7"})
