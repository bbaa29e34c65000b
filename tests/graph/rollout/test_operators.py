import pytest

from tests.support.bodies import (
    cluster_operator,
    cluster_version,
    csv,
    deployment,
    operator_deployment,
    settled_version,
    thing,
)
from tests.support.story import Story, seconds


def steps(report, name, machine="phase"):
    [operator] = [each for each in report.operators if each.name == name]
    return [(max(seconds(each.at), -1), each.after) for each in operator.transitions if each.machine == machine]


def update(target="4.2.0"):
    story = Story(
        settled_version(), *(make(name) for name in ("sky", "sea") for make in (cluster_operator, operator_deployment))
    )
    story.at(0).apply(cluster_version(target))
    story.at(10).apply(operator_deployment("sky", target, image="app:2", updated=0))
    story.at(20).apply(operator_deployment("sky", target, image="app:2"), cluster_operator("sky", progressing="busy"))
    story.at(30).apply(cluster_operator("sky", progressing="busy", degraded="a blip", down="a blip"))
    return story.at(50).apply(cluster_operator("sky", target))


def test_a_cluster_operator_goes_through_its_phases():
    report = update().report(until=60)
    assert steps(report, "sky")[-5:] == [
        (-1, "current"),
        (0, "waiting"),
        (10, "deploying"),
        (20, "updating"),
        (50, "current"),
    ]
    assert steps(report, "sky", "health") == [(-1, "healthy"), (30, "unavailable"), (50, "healthy")]
    assert [(each.name, each.phase) for each in report.operators] == [("sky", "current"), ("sea", "waiting")]


def test_the_update_waits_on_those_whose_turn_it_is():
    cluster = update().report(until=25).cluster
    assert (cluster.mode, cluster.state, cluster.waiting_on) == ("update", "progressing", ("ClusterOperator/sky",))


def test_the_same_version_alone_is_not_current():
    assert [each.phase for each in update("4.1.0").report(until=5).operators] == ["waiting", "waiting"]


def test_a_snapshot_gives_an_inferred_timeline():
    report = update().snapshot(60).report()
    assert steps(report, "sky")[-1] == (50, "current")
    assert all(step.inferred for each in report.operators for step in each.transitions)


def test_an_olm_package_is_one_operator_across_its_versions():
    subscription = thing("Subscription/shop/till", spec={"name": "till"}, status={"installedCSV": "till.v1"})
    story = Story(subscription, csv("shop/till.v1"))
    story.at(0).apply(csv("shop/till.v2", "till.v1", "Pending")).at(5).apply(
        csv("shop/till.v2", "till.v1", "Installing")
    )
    story.at(9).apply(csv("shop/till.v2", "till.v1")).delete("ClusterServiceVersion/shop/till.v1")
    assert steps(story.report(until=20), "till")[-3:] == [(0, "waiting"), (5, "deploying"), (9, "current")]


def test_a_plain_workload_that_loses_a_pod_is_not_rolling():
    story = Story(deployment("shop/api")).at(0).apply(deployment("shop/api", image="app:2", updated=0))
    story.at(8).apply(deployment("shop/api", image="app:2")).at(20).apply(
        deployment("shop/api", image="app:2", ready=0)
    )
    report = story.at(30).delete("Deployment/shop/api").report(until=40)
    assert steps(report, "shop/api")[-3:] == [(0, "deploying"), (8, "current"), (30, "removed")]
    assert steps(report, "shop/api", "health")[-1] == (20, "unavailable")


def timing(report, name):
    [operator] = [each for each in report.operators if each.name == name]
    return seconds(operator.started), seconds(operator.finished)


@pytest.mark.parametrize(("reported", "started"), [(101, 20), (900, 900)])
def test_a_short_lull_before_the_version_is_part_of_the_work(reported, started):
    story = Story(settled_version(), cluster_operator("sky")).at(0).apply(cluster_version("4.2.0"))
    story.at(20).apply(cluster_operator("sky", progressing="busy"))
    story.at(100).apply(cluster_operator("sky"))
    story.at(reported).apply(cluster_operator("sky", "4.2.0"))
    assert timing(story.report(until=1000), "sky") == (started, reported)


def rebooted():
    """sky updates early, and is Progressing again while machine-config reboots the nodes."""
    story = Story(settled_version(), *(cluster_operator(name) for name in ("sky", "machine-config")))
    story.at(0).apply(cluster_version("4.2.0"))
    story.at(10).apply(operator_deployment("sky", "4.2.0"), cluster_operator("sky", "4.2.0"))
    story.at(300).apply(operator_deployment("machine-config", "4.2.0"))
    story.at(310).apply(cluster_operator("machine-config", progressing="busy"))
    story.at(900).apply(cluster_operator("sky", "4.2.0", progressing="a pod moved"))
    story.at(950).apply(cluster_operator("sky", "4.2.0"))
    story.at(1000).apply(cluster_operator("machine-config", "4.2.0"), cluster_version("4.2.0", completed=1000))
    return story.snapshot(2000)


def test_in_a_snapshot_the_time_of_the_reboots_is_not_put_down_to_other_operators():
    report = rebooted().report()
    assert timing(report, "sky") == (10, 10)
    assert max(report.critical_path, key=lambda leg: leg.share).object == "ClusterOperator/machine-config"


def test_a_finished_update_has_no_path_in_a_snapshot_without_deployments():
    assert rebooted().without("Deployment").report().critical_path == ()
