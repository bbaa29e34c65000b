from tests.support.bodies import cluster_operator, cluster_version, condition
from tests.support.field_bodies import grades
from tests.support.nodes import config_node, configured, pool
from tests.support.story import Story, assert_survives_disguise, seconds

RULE = "node-update-failed"
WORDS = 'unexpected on-disk state validating against rendered-7: content mismatch for file "/etc/hosts"'


def failed(words=WORDS, names=("w-1",)):
    story = Story(cluster_version(started=-600), cluster_operator("machine-config"), pool(), *map(configured, names))
    story.at(0).apply(*(configured(name, desired="b", state="Degraded", reason=words) for name in names))
    story.at(5).apply(pool(updated=0, reports=dict.fromkeys(names, words)))
    return story.at(300).apply(cluster_operator("machine-config", degraded="syncRequiredMachineConfigPools failed"))


def test_the_node_is_the_root_in_its_own_words_with_the_operator_under_it():
    root, symptom = failed().findings(until=900)
    assert (*grades(root), seconds(root.since)) == (RULE, "error", "will-not-heal", "observed", 0)
    assert root.objects == ("Node/w-1", "MachineConfigPool/worker")
    assert root.summary.endswith(WORDS)
    assert (symptom.subject, symptom.caused_by) == ("ClusterOperator/machine-config", (root.id,))


def test_the_node_or_its_pool_alone_is_enough_and_it_stops_without_both():
    for kind in ("Node", "MachineConfigPool"):
        [finding] = failed().without(kind).snapshot(at=900).findings(rule=RULE)
        assert "/etc/hosts" in finding.summary
    assert failed().without("Node", "MachineConfigPool").findings(until=900, rule=RULE) == []


def test_nodes_that_fail_alike_are_one_finding():
    [finding] = failed(names=("w-1", "w-2", "w-3")).findings(until=900, rule=RULE)
    assert finding.victims == 3


def test_a_failed_drain_stays_a_blocked_drain():
    rules = {each.rule for each in failed("failed to drain node: w-1 after 1 hour").findings(until=900)}
    assert "blocked-drain" in rules and RULE not in rules


def test_a_moment_of_degraded_is_no_fault():
    story = Story(configured("w-1")).at(0).apply(configured("w-1", desired="b", state="Degraded", reason="timeout"))
    assert story.at(30).apply(configured("w-1", "b", "b")).findings(until=900) == []


def test_a_machineconfignode_is_evidence_too():
    story = Story(config_node("w-1")).at(0).apply(config_node("w-1", condition("NodeDegraded", True, "no space left")))
    [finding] = story.findings(until=900)
    assert (finding.rule, finding.subject, finding.outcome) == (RULE, "Node/w-1", "will-not-heal")


def test_a_pool_that_cannot_render_its_configuration_is_the_subject():
    said = condition("RenderDegraded", True, "parsing Ignition config failed: invalid config version")
    [finding] = Story(pool()).at(0).apply(pool(conditions=[said, condition("Degraded", True)])).findings(until=100)
    assert (finding.rule, finding.subject) == (RULE, "MachineConfigPool/worker")
    assert "invalid config version" in finding.summary


def test_it_survives_disguise():
    assert_survives_disguise(failed(), 900, {"w-1": "rack-9", "worker": "edge"})
