import pytest

from graph.rollout.nodes.pools import pools
from streamer.views.shared.nodes import idle
from tests.support.bodies import cluster_operator, cluster_version, condition, node, pod
from tests.support.nodes import config_node, configured, cordoned_since, pool, update_node, with_info
from tests.support.story import Story, merged, seconds


def steps(report):
    return {each.node: [(step.step, seconds(step.at)) for step in each.steps] for each in report.node_updates}


def only_pool(story):
    state = story.engine().state
    return pools(state.store, state.update)[0]


def rolled():
    return update_node(Story(pool(), configured("w-1"), configured("w-2"), pod("shop/api", node="w-1")), "w-1", 0)


def test_the_annotations_give_each_step():
    assert steps(rolled().at(50).delete("Pod/shop/api").report()) == {
        "Node/w-1": [("draining", 0), ("updating", 120), ("rebooting", 180), ("done", 360)]
    }


def test_without_a_cluster_update_the_critical_path_is_the_latest_run_of_nodes():
    story = update_node(update_node(rolled().given(configured("w-3")), "w-2", 5000, drain=840), "w-3", 6080)
    assert [(leg.object, leg.share) for leg in story.report().critical_path] == [("Node/w-2", 0.75), ("Node/w-3", 0.25)]


def test_a_drain_names_the_pods_that_are_left_but_not_those_of_daemonsets():
    story = rolled().given(pod("shop/agent", "DaemonSet/shop/agent", node="w-1"))
    [update] = story.report(until=60).node_updates
    assert (update.pool, update.until, update.pods_left, update.pods) == ("worker", None, 1, ("Pod/shop/api",))


def test_a_snapshot_takes_its_times_from_the_cordon_the_events_and_the_ready_condition():
    assert steps(rolled().snapshot(at=150).report()) == {"Node/w-1": [("draining", 2), ("updating", None)]}
    story = rolled().at(121).event("Node/w-1", "OSUpdateStarted", "Upgrading OS", "Normal")
    assert steps(story.snapshot(at=200).report()) == {
        "Node/w-1": [("draining", 2), ("updating", 121), ("rebooting", 180)]
    }


def test_a_snapshot_shows_a_finished_update_from_its_events():
    story = rolled()
    for at, reason in ((2, "Cordon"), (175, "Reboot"), (360, "NodeDone")):
        story.at(at).event("Node/w-1", reason, "", "Normal")
    story.event("Node/w-2", "NodeDone", "as at an install", "Normal")
    assert steps(story.snapshot(at=500).report()) == {"Node/w-1": [("draining", 2), ("rebooting", 175), ("done", 360)]}


def test_a_machineconfignode_tells_the_steps_without_the_node():
    story = Story(config_node("w-1", condition("Updated", True)))
    for at, running in ((10, "Drained"), (70, "AppliedFilesAndOS"), (100, "RebootedNode")):
        story.at(at).apply(config_node("w-1", condition("Updated", False), condition(running, "Unknown")))
    story.at(300).apply(config_node("w-1", condition("Updated", True)))
    assert steps(story.report()) == {
        "Node/w-1": [("draining", 10), ("updating", 70), ("rebooting", 100), ("done", 300)]
    }


def test_a_failed_node_keeps_its_words_and_a_daemon_that_retries_adds_few_steps():
    story = Story(configured("w-1"))
    for at in range(0, 6000, 60):
        story.at(at).apply(configured("w-1", desired="b", state="Working"))
        story.at(at + 5).apply(configured("w-1", desired="b", state="Degraded", reason="disk full"))
    [update] = story.report().node_updates
    assert (update.steps[-1].step, update.reason, seconds(update.since)) == ("failed", "disk full", 0)
    assert len(update.steps) < 30


def cordoned():
    story = Story(with_info(node("n-1"), bootID="1"), node("n-2"), pod("shop/api", node="n-1"))
    return story.at(0).patch("Node/n-1", spec={"unschedulable": True}).at(30).delete("Pod/shop/api")


@pytest.mark.parametrize(
    ("info", "expected"),
    [
        ({"kubeletVersion": "v1.31.0"}, [("draining", 0), ("updating", 30), ("done", 100)]),
        ({"bootID": "2"}, [("draining", 0), ("updating", 30), ("rebooting", 90), ("done", 100)]),
    ],
)
def test_on_plain_kubernetes_a_new_kubelet_or_boot_id_makes_a_cordon_an_update(info, expected):
    story = cordoned().at(90).patch("Node/n-1", status={"nodeInfo": info})
    assert steps(story.at(100).patch("Node/n-1", spec={"unschedulable": False}).report()) == {"Node/n-1": expected}


def test_a_cordon_alone_is_no_update():
    assert steps(cordoned().at(100).patch("Node/n-1", spec={"unschedulable": False}).report()) == {}
    assert steps(Story(cordoned_since(node("n-1"), -9000), node("n-2")).report()) == {}
    behind = Story(cordoned_since(node("n-1"), -90), node("n-2", kubelet="v1.31.0"))
    assert steps(behind.report()) == {"Node/n-1": [("draining", -90)]}


def test_a_deleted_node_was_replaced_only_if_a_newer_one_joined():
    story = cordoned().at(60).delete("Node/n-1")
    assert story.at(100).apply(node("n-3")).report().node_updates == ()
    [update] = story.at(200).apply(node("n-4", kubelet="v1.31.0")).report().node_updates
    assert (update.node, update.replaced, seconds(update.until)) == ("Node/n-1", True, 60)


def test_a_managed_clusters_node_group_is_its_pool():
    labelled = merged(node("n-1"), {"metadata": {"labels": {"eks.amazonaws.com/nodegroup": "batch"}}})
    [update] = Story(labelled).at(5).apply(with_info(labelled, kubeletVersion="v1.31.0")).report().node_updates
    assert update.pool == "batch"


@pytest.mark.parametrize(("stated", "nodes"), [(3, 3), ("25%", 2), ("1%", 1), (0, 1), ("many", 1)])
def test_max_unavailable_is_a_number_of_nodes(stated, nodes):
    assert only_pool(Story(pool(nodes=10, maxUnavailable=stated))).max_unavailable == nodes


def test_a_pool_is_not_updated_before_the_new_release_has_reached_it():
    story = Story(pool(conditions=[condition("Updated", True)]), cluster_operator("machine-config"))
    assert only_pool(story).updated == 2
    assert only_pool(story.at(0).apply(cluster_version())).updated == 0


def test_a_pool_names_its_pending_nodes_and_those_that_are_updated_but_cordoned():
    nodes = [configured("old"), configured("busy", desired="b"), configured("new", "b", "b")]
    story = Story(pool(nodes=4, updated=2, configuration={"name": "b"}), configured("held", "b", "b", cordoned=True))
    said = list(idle(story.given(*nodes).report(10), 3))
    assert said == ["worker, counted as done, but cordoned: held", "worker, pending: old"]


@pytest.mark.parametrize(("release", "pending"), [("4.1.0", ("Node/w-1",)), ("4.2.0", ())])
def test_a_pool_whose_configuration_is_the_old_releases_is_pending(release, pending):
    annotations = {"machineconfiguration.openshift.io/release-image-version": release}
    config = merged(config_node("a"), {"kind": "MachineConfig", "metadata": {"annotations": annotations}})
    settled = pool(nodes=1, updated=1, conditions=[condition("Updated", True)], configuration={"name": "a"})
    story = Story(cluster_version(), cluster_operator("machine-config"), config, configured("w-1"))
    assert story.at(60).apply(settled).report(100).pools[0].pending == pending
