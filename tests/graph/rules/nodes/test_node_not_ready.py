from tests.support.bodies import cluster_operator, node, settled_version
from tests.support.story import Story, assert_survives_disguise

OPERATORS = ["store", "gateway", "planner", "steward"]
SAID = (
    'The master nodes not ready: node "big-1" not ready since 2025-03-04 10:00:00 +0000 UTC because NodeStatusUnknown'
)


def dead_node(cordoned=False, said=SAID):
    story = Story(settled_version(), node("big-1"), node("big-10"), *map(cluster_operator, [*OPERATORS, "sky"]))
    story.at(0).apply(node("big-1", ready=False, cordoned=cordoned))
    return story.at(120).apply(*(cluster_operator(name, degraded=said) for name in OPERATORS if said))


def test_four_operators_degraded_by_one_node_are_one_chain():
    cause, *symptoms = dead_node().findings(until=600)
    assert (cause.rule, cause.subject, cause.certainty) == ("node-not-ready", "Node/big-1", "observed")
    assert [each.caused_by for each in symptoms] == [(cause.id,)] * 4


def test_an_unrelated_fault_stays_a_chain_of_its_own():
    story = dead_node().at(130).apply(cluster_operator("sky", degraded="the upload was refused"))
    roots = {each.subject for each in story.findings(until=600) if not each.caused_by}
    assert roots == {"Node/big-1", "ClusterOperator/sky"}


def test_a_reboot_gets_longer():
    story = dead_node(cordoned=True, said="")
    assert (len(story.findings(until=1700)), len(story.findings(until=1900))) == (0, 1)


def test_without_nodes_it_is_inferred_from_the_operators():
    assert dead_node().without("Node").findings(until=600)[0].certainty == "inferred"


def test_it_stops_without_either():
    assert dead_node(said="it is stuck").without("Node").findings(until=600, rule="node-not-ready") == []


def test_it_survives_disguise():
    assert_survives_disguise(dead_node(), 600, {"big-1": "rack-7", "gateway": "harbour"})
