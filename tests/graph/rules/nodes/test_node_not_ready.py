from datetime import timedelta

import pytest

from models.settings import Settings
from tests.support.bodies import cluster_operator, condition, deployment, node, pod, replica_set, settled_version
from tests.support.nodes import configured, update_node, with_conditions, with_info
from tests.support.story import Story, assert_survives_disguise, merged, seconds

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


def under_its_pods(broken):
    owner = "ReplicaSet/shop/api-5d7f"
    story = Story(node("node-a"), deployment("shop/api"), replica_set("shop/api"), pod("shop/api-5d7f-x", owner))
    story.at(0).apply(with_info(broken, containerRuntimeVersion="containerd://2.0.1"))
    return story.at(2).apply(pod("shop/api-5d7f-x", owner, ready=False), deployment("shop/api", ready=0))


def saying(message):
    return with_conditions(node("node-a"), condition("Ready", False, message, "KubeletNotReady"))


def having(type):
    return with_conditions(node("node-a"), condition("Ready", True), condition(type, True))


@pytest.mark.parametrize(
    ("broken", "words"),
    [
        (node("node-a", ready=False), "kubelet stopped"),
        (saying("[container runtime is down, PLEG is not healthy: 3m]"), "runtime (containerd) is down"),
        (saying("PLEG is not healthy: pleg was last seen active 3m ago"), "does not answer"),
        (saying("container runtime network not ready: NetworkReady=false"), "network plugin"),
        (saying("CSINode is not yet initialized"), "CSINode"),
        (having("NetworkUnavailable"), "network is down"),
        (having("DiskPressure"), "DiskPressure"),
        (having("MemoryPressure"), "MemoryPressure"),
        (having("PIDPressure"), "PIDPressure"),
    ],
)
def test_a_node_that_fails_under_its_pods_says_why_within_25_s_and_is_the_root(broken, words):
    story = under_its_pods(broken)
    assert story.findings(until=15) == []
    assert words in story.findings(until=25)[0].summary
    root, *symptoms = story.findings(until=900)
    assert (root.subject, [each.caused_by for each in symptoms]) == ("Node/node-a", [(root.id,)])


def test_a_silent_kubelet_that_could_not_reach_the_runtime_points_to_the_runtime():
    story = under_its_pods(node("node-a", ready=False))
    story.at(-5).event(
        "Node/node-a", "ContainerGCFailed", "dial unix /run/containerd/containerd.sock: connection refused"
    )
    assert "runtime (containerd) is down" in story.findings(until=25)[0].summary


def test_a_threshold_that_the_user_has_set_wins():
    settings = Settings({"node-not-ready": {"warn_after": timedelta(minutes=2)}})
    story = under_its_pods(node("node-a", ready=False))
    assert [len(story.findings(until, "node-not-ready", settings=settings)) for until in (100, 130)] == [0, 1]


def test_updates_autoscalers_and_empty_nodes_stay_quiet():
    leaving = merged(node("node-a", ready=False), {"spec": {"taints": [{"key": "ToBeDeletedByClusterAutoscaler"}]}})
    stories = [
        update_node(Story(configured("node-a"), pod("shop/api")), "node-a", 0),
        Story(node("node-a"), pod("shop/api")).at(0).apply(leaving),
        Story().at(0).apply(saying("container runtime network not ready"), pod("shop/api")),
        Story().at(0).apply(having("NetworkUnavailable")),
        Story(node("node-a"), pod("shop/agent", "DaemonSet/shop/agent")).at(0).apply(node("node-a", ready=False)),
    ]
    assert [story.findings(until=290, rule="node-not-ready") for story in stories] == [[]] * len(stories)


def test_a_new_node_gets_time_for_its_network_to_start():
    def without_network(since):
        story = Story().at(0).apply(saying("container runtime network not ready"))
        return story.at(15).apply(node("node-a"), pod("shop/api")).at(since).apply(having("NetworkUnavailable"))

    assert without_network(40).at(130).apply(node("node-a")).findings(600, "node-not-ready") == []
    assert [len(without_network(40).findings(until, "node-not-ready")) for until in (600, 1900)] == [0, 1]
    assert len(without_network(900).findings(925, "node-not-ready")) == 1


def test_a_node_that_goes_from_false_to_unknown_stays_one_fault():
    story = under_its_pods(saying("container runtime is down")).at(2000).apply(node("node-a", ready=False))
    [finding] = story.findings(until=2100, rule="node-not-ready")
    assert (seconds(finding.since), finding.times) == (0, 1)


def test_nodes_that_go_down_together_are_one_root_and_an_older_outage_is_another():
    names = [f"n-{number}" for number in range(500)]
    story = Story(node("old", ready=False), *map(node, names))
    for number, name in enumerate(names):
        story.at(number / 5).apply(node(name, ready=False))
    assert sorted(each.victims for each in story.findings(until=500)) == [1, 500]


def test_it_survives_disguise():
    assert_survives_disguise(dead_node(), 600, {"big-1": "rack-7", "gateway": "harbour"})


def test_a_node_that_is_deleted_soon_after_it_went_silent_was_only_taken_away():
    silent = node("node-a", ready=False)
    for deleted, found in ((70, 0), (400, 1)):
        story = under_its_pods(silent).at(deleted).delete("Node/node-a")
        assert story.findings(until=60, rule="node-not-ready")
        assert len(story.findings(until=600, rule="node-not-ready")) == found


def test_a_spot_node_gets_time_to_be_deleted():
    story = under_its_pods(
        merged(node("node-a", ready=False), {"metadata": {"labels": {"karpenter.sh/capacity-type": "spot"}}})
    )
    assert [len(story.findings(until, "node-not-ready")) for until in (200, 400)] == [0, 1]
