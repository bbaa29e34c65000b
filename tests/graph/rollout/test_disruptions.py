from models.facts import Disrupted
from tests.support.bodies import cluster_operator, cluster_version, condition, deployment, settled_version, thing
from tests.support.story import Story, moment, seconds


def periods(report):
    return [(each.object, seconds(each.since), seconds(each.until)) for each in report.disruptions]


def totals(report):
    return [(each.object, each.times, each.seconds, each.ongoing) for each in report.downtime]


def test_healed_periods_count_and_being_degraded_does_not():
    story = Story(settled_version(), cluster_operator("sky"))
    for at, messages in ((0, {"down": "no quorum"}), (50, {"degraded": "slow"}), (100, {}), (200, {"down": "again"})):
        story.at(at).apply(cluster_operator("sky", **messages))
    report = story.report(until=210)
    assert periods(report) == [("ClusterOperator/sky", 0, 50), ("ClusterOperator/sky", 200, None)]
    assert totals(report) == [("ClusterOperator/sky", 2, 60, True)]
    assert report.downtime[0].reason.endswith("no quorum")


def test_an_install_disrupts_nothing():
    story = Story(cluster_version(source=None, started=-5)).at(0).apply(cluster_operator("sky", down="starting"))
    assert story.report(until=100).disruptions == ()


def test_a_workload_without_a_ready_pod_is_one_until_it_is_deleted():
    story = Story(deployment("shop/api")).at(10).apply(deployment("shop/api", ready=0))
    assert periods(story.at(40).delete("Deployment/shop/api").report(until=100)) == [("Deployment/shop/api", 10, 40)]


def test_an_api_is_disrupted_only_once_it_has_served():
    story = Story()
    for at, available in ((0, False), (20, True), (50, False), (80, True)):
        status = {"conditions": [condition("Available", available, reason="MissingEndpoints")]}
        story.at(at).apply(thing("APIService/v1.metrics.example.com", status=status))
    assert periods(story.report(until=100)) == [("APIService/v1.metrics.example.com", 50, 80)]


def test_overlapping_failures_of_a_probe_count_once():
    failures = [Disrupted(moment(since), "ingress", moment(until)) for since, until in ((0, 10), (2, 4), (8, 14))]
    assert totals(Story(settled_version()).add_facts(*failures).report(until=60)) == [("Probe/ingress", 3, 14, False)]
