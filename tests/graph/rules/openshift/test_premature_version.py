import pytest

from tests.support.bodies import cluster_operator, cluster_version, deployment, operator_deployment, settled_version
from tests.support.story import Story, assert_survives_disguise, seconds


def agent(release="4.2.0", **fields):
    return deployment("openshift-net/agent", kind="DaemonSet", release=release, image=f"agent:{release}", **fields)


def update(rolls=20, reports=30, done=300, source="4.1.0"):
    story = Story(settled_version(), cluster_operator("net"), operator_deployment("net"), agent("4.1.0"))
    story.at(0).apply(cluster_version(source=source))
    story.at(10).apply(operator_deployment("net", "4.2.0"), cluster_operator("net", progressing="updating"))
    story.at(reports).apply(cluster_operator("net", "4.2.0"))
    story.at(rolls).apply(agent(updated=0))
    return story.at(done).apply(agent()) if done else story


@pytest.mark.parametrize("rolls", [20, 100], ids=["still rolling", "not yet begun"])
def test_a_version_that_is_reported_ahead_of_a_daemon_set(rolls):
    [found] = update(rolls).findings(400, "premature-version")
    assert (found.severity, found.outcome, found.certainty) == ("warning", "healed", "observed")
    assert (seconds(found.since), seconds(found.until)) == (30, 300)
    assert found.objects == ("ClusterOperator/net", "DaemonSet/openshift-net/agent")
    assert "reported 4.2.0 4 min 30 s before" in found.summary


def test_it_is_said_after_a_minute_while_the_workload_is_still_behind():
    assert update().findings(80) == []
    assert [each.outcome for each in update().findings(100)] == ["waiting"]


QUIET = {
    "in order": update(reports=301),
    "a few seconds early": update(reports=290),
    "an install": update(source=None),
    "no DaemonSets": update().without("DaemonSet"),
    "a second roll, for its configuration": update(done=25).at(28).apply(agent(updated=0, config="tuning")),
    "a second roll before the first is ready": (
        update(done=None).at(25).apply(agent(ready=0)).at(28).apply(agent(updated=0, ready=0, config="tuning"))
    ),
    "updated, but not ready": update(done=None).at(25).apply(agent(ready=0)),
}


@pytest.mark.parametrize("case", QUIET)
def test_it_is_quiet_unless_old_pods_outlast_the_report(case):
    assert QUIET[case].findings(400, "premature-version") == []


def test_it_ends_when_the_workload_is_deleted():
    [found] = update(done=None).at(200).delete("DaemonSet/openshift-net/agent").findings(400, "premature-version")
    assert (found.outcome, seconds(found.until)) == ("healed", 200)


@pytest.mark.parametrize(("first_roll", "found"), [(None, 1), (15, 0)])
def test_without_a_version_on_the_workload_only_its_first_new_image_is_the_release(first_roll, found):
    def unmarked(tag, **fields):
        return deployment("openshift-net/agent", kind="DaemonSet", image=f"agent:{tag}", **fields)

    story = Story(settled_version(), cluster_operator("net"), operator_deployment("net"), unmarked("a"))
    story.at(0).apply(cluster_version()).at(10).apply(operator_deployment("net", "4.2.0"))
    if first_roll:
        story.at(first_roll).apply(unmarked("b", updated=0)).at(first_roll + 5).apply(unmarked("b"))
    story.at(30).apply(cluster_operator("net", "4.2.0")).at(100).apply(unmarked("c", updated=0))
    assert len(story.findings(400, "premature-version")) == found


def test_a_snapshot_must_allow_for_the_time_that_it_took():
    assert update(done=None).snapshot(200).findings(rule="premature-version") == []
    [found] = update(done=None).snapshot(700).findings(rule="premature-version")
    assert (found.certainty, seconds(found.since)) == ("inferred", 30)


def test_in_a_snapshot_a_pod_that_a_drain_took_is_no_old_pod():
    story = update(done=25).at(690).apply(operator_deployment("net", "4.2.0", ready=0, updated=0))
    assert story.snapshot(700).findings(rule="premature-version") == []


def test_it_survives_disguise():
    assert_survives_disguise(update(), 400, {"agent": "zq", "openshift-net": "openshift-aa"})
