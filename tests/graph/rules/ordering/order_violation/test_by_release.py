import pytest

from tests.support.bodies import (
    cluster_operator,
    cluster_version,
    deployment,
    operator_deployment,
    replica_set,
    settled_version,
)
from tests.support.manifests import order, workload
from tests.support.story import Story, assert_survives_disguise, seconds

DNS = "Deployment/openshift-dns/dns-operator"


def release(dns_level=70, version="4.2.0", first="etcd"):
    files = {
        f"0000_20_{first}_operator.yaml": [f"ClusterOperator/{first}"],
        f"0000_{dns_level}_dns_operator.yaml": [workload(DNS, image="dns:2"), "ClusterOperator/dns"],
    }
    return order(files, version)


def update(etcd_done=100, source="4.1.0"):
    story = Story(settled_version(), cluster_operator("etcd"), cluster_operator("dns"), operator_deployment("dns"))
    story.at(0).apply(cluster_version(source=source))
    story.at(20).apply(operator_deployment("dns", "4.2.0"), replica_set("openshift-dns/dns-operator"))
    story.at(50).apply(cluster_operator("dns", "4.2.0"))
    return story.at(etcd_done).apply(cluster_operator("etcd", "4.2.0")) if etcd_done else story


def test_an_operator_that_is_updated_out_of_turn_is_one_finding():
    [found] = update().findings(200, release=release())
    assert (found.rule, found.severity, found.outcome, found.certainty) == (
        "order-violation",
        "warning",
        "healed",
        "observed",
    )
    assert (seconds(found.since), seconds(found.until)) == (20, 100)
    assert found.objects == (DNS, "ClusterOperator/etcd", "ClusterOperator/dns")
    assert "(level 70) took 4.2.0 1 min 20 s ahead of ClusterOperator/etcd" in found.summary


def test_it_is_said_while_the_earlier_operator_is_still_behind():
    [found] = update(None).findings(35, release=release())
    assert found.outcome == "waiting"


def test_a_workload_without_a_version_is_known_by_the_releases_images():
    story = Story(cluster_version(), cluster_operator("etcd"), deployment("openshift-dns/dns-operator"))
    assert (
        story.at(20).apply(deployment("openshift-dns/dns-operator", image="dns:debug")).findings(60, release=release())
        == []
    )
    [found] = (
        story.at(70).apply(deployment("openshift-dns/dns-operator", image="dns:2")).findings(100, release=release())
    )
    assert seconds(found.since) == 70


QUIET = {
    "in order": (update(15), release()),
    "within the lag of a watch": (update(22), release()),
    "side by side": (update(), release(dns_level=20)),
    "no release": (update(), None),
    "another release": (update(), release(version="4.3.0")),
    "an install": (update(source=None), release()),
    "no ClusterOperators": (update().without("ClusterOperator"), release()),
    "a gap hides the order": (update().gap(15, 99), release()),
}


@pytest.mark.parametrize("case", QUIET)
def test_it_is_quiet_unless_the_order_is_shown_to_be_broken(case):
    story, given = QUIET[case]
    assert story.findings(200, "order-violation", release=given) == []


def test_a_snapshot_counts_only_if_the_operator_was_read_after_the_move():
    assert update(None).snapshot(90).findings(rule="order-violation", release=release()) == []
    later = update(None).at(80).apply(cluster_operator("etcd", progressing="rolling"))
    [found] = later.snapshot(90).findings(rule="order-violation", release=release())
    assert (found.certainty, seconds(found.since)) == ("inferred", 20)


def test_it_survives_disguise():
    assert_survives_disguise(update(), 200, {"5d7f": "9c4b"}, release=release())
    [found] = update().renamed({"etcd": "zq"}).findings(200, release=release(first="zq"))
    assert found.cause == "ClusterOperator/zq"
