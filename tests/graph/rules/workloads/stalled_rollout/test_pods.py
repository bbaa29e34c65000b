import pytest

from models.facts import LogFound
from models.refs import Ref
from tests.support.bodies import (
    cluster_operator,
    cluster_version,
    condition,
    deployment,
    node,
    pod,
    replica_set,
    settled_version,
)
from tests.support.story import Story, assert_survives_disguise, merged, moment, seconds, stamp
from tests.support.stuck_pods import restarted

SET = "ReplicaSet/shop/api-5d7f"


def rollout(*given, pods=1, **state):
    story = Story(*given).at(0).apply(deployment("shop/api", ready=0), replica_set("shop/api"))
    return story.apply(*(pod(f"shop/api-5d7f-{number}", SET, **state) for number in range(pods)))


def crashing(back_off, at=0):
    return {"crashed_at": at, "restarts": 4, "waiting": ("CrashLoopBackOff", f"back-off {back_off} restarting failed")}


def test_an_error_that_waiting_cannot_cure_counts_at_once():
    [finding] = rollout(waiting=("InvalidImageName", "couldn't parse image name")).findings(until=3)
    assert (finding.rule, finding.severity, finding.outcome) == ("stalled-rollout", "error", "will-not-heal")


@pytest.mark.parametrize(
    "state",
    [{"ready": False}, {"waiting": ("CreateContainerConfigError", "failed to sync secret cache")}, crashing("20s")],
)
def test_other_troubles_get_five_minutes(state):
    assert rollout(**state).findings(until=290) == []
    assert [each.outcome for each in rollout(**state).findings(until=310)] == ["waiting"]


def test_a_long_back_off_counts_sooner():
    assert [each.rule for each in rollout(**crashing("1m20s")).findings(until=5)] == ["stalled-rollout"]


def test_a_crash_loop_is_not_healed_by_a_moment_of_readiness():
    story = rollout(**crashing("1m20s")).at(80).apply(restarted(pod("shop/api-5d7f-0", SET), 80, 5, (-5, 0)))
    assert [each.outcome for each in story.findings(until=100)] == ["waiting"]
    assert [each.outcome for each in story.findings(until=200)] == ["healed"]
    assert seconds(story.findings(until=200)[0].until) == 80


def test_a_volume_that_fails_while_a_container_crashes_is_evidence():
    story = rollout(**crashing("1m20s")).at(30).event("Pod/shop/api-5d7f-0", "FailedMount", "timed out on the token")
    [finding] = story.findings(until=100)
    assert "FailedMount: timed out on the token" in [each.fact for each in finding.evidence]


def test_many_pods_are_one_finding():
    [finding] = rollout(pods=40, ready=False).findings(until=400)
    assert finding.summary.startswith("40 pods of Deployment/shop/api")


def test_a_pod_on_a_node_that_is_being_updated_gets_longer():
    story = rollout(node("node-a", cordoned=True), ready=False)
    assert (len(story.findings(until=1000)), len(story.findings(until=1900))) == (0, 1)


def test_it_points_to_the_log_of_a_crashing_container():
    story = rollout(**crashing("5m0s")).add_facts(
        LogFound(moment(0), Ref("Pod", "shop", "api-5d7f-0"), "app", "a/b.log")
    )
    assert "its log is a/b.log" in [each.fact for each in story.findings(until=5)[0].evidence]


def test_without_pods_the_workloads_own_status_tells():
    story = rollout(ready=False).without("Pod")
    assert story.findings(until=290) == []
    assert "0 of its 1 pods are ready" in story.findings(until=310)[0].summary


def partly_ready(kind, ready):
    status = {"desiredNumberScheduled": 5, "updatedNumberScheduled": 5, "numberReady": ready}
    status = status if kind == "DaemonSet" else {"replicas": 5, "updatedReplicas": 5, "readyReplicas": ready}
    return merged(deployment("shop/db", kind=kind), {"spec": {"replicas": 5}, "status": status})


@pytest.mark.parametrize("kind", ["DaemonSet", "StatefulSet"])
def test_without_pods_a_partly_ready_set_is_stuck_once_its_status_stands_still(kind):
    story = Story(partly_ready(kind, 5)).at(0).apply(partly_ready(kind, 2)).at(200).apply(partly_ready(kind, 3))
    assert story.without("Pod").findings(until=490) == []
    [finding] = story.without("Pod").findings(until=510)
    assert (finding.subject, seconds(finding.since)) == (f"{kind}/shop/db", 200)
    assert "only 3 of its 5 pods are ready" in finding.summary
    assert story.given(node("node-a", cordoned=True)).without("Pod").findings(until=510) == []


@pytest.mark.parametrize(("written", "found"), [(-600, 1), (-60, 0), (None, 0)])
def test_a_snapshot_dates_a_partly_ready_set_by_its_controllers_last_write(written, found):
    writes = [{"manager": "kube-controller-manager", "time": stamp(written)}] if written else []
    body = merged(partly_ready("DaemonSet", 3), {"metadata": {"managedFields": writes}})
    assert len(Story(body).without("Pod").snapshot(0).findings()) == found


def test_a_lapsed_deadline_needs_no_more_time():
    lapsed = condition("Progressing", False, "timed out progressing", "ProgressDeadlineExceeded")
    story = Story().at(0).apply(deployment("shop/api", updated=0, conditions=[lapsed])).without("Pod")
    assert "timed out progressing" in story.findings(until=5)[0].summary


@pytest.mark.parametrize(("name", "patience"), [("sky", 1800), ("machine-config", 5400)])
def test_an_operator_that_holds_the_update(name, patience):
    story = Story(settled_version(), cluster_operator(name)).at(0).apply(cluster_version())
    story.at(5).apply(cluster_operator(name, progressing="Working towards 4.2.0"))
    assert story.findings(until=patience) == []
    assert [each.subject for each in story.findings(until=patience + 10)] == [f"ClusterOperator/{name}"]
    assert story.without("ClusterVersion").findings(until=patience + 10) == []
    assert_survives_disguise(story, patience + 10, {"sky": "sea", "4.2.0": "4.30.1"})


def test_it_survives_disguise():
    assert_survives_disguise(
        rollout(pods=3, **crashing("5m0s")), 400, {"shop": "depot", "api-": "web-", '"api"': '"web"', "/api": "/web"}
    )


def test_a_pod_that_a_finalizer_holds_stalls_a_statefulset_and_is_named_anywhere():
    held = {"deletionTimestamp": stamp(30), "finalizers": ["backup.example/flush"]}
    story = Story(deployment("shop/db", kind="StatefulSet"), pod("shop/db-0", "StatefulSet/shop/db"))
    story.at(0).patch("Pod/shop/db-0", metadata=held).apply(deployment("shop/db", 0, 0, kind="StatefulSet"))
    assert story.findings(300) == []
    assert "backup.example/flush" in story.findings(400)[0].summary
    alone = Story(pod("shop/tool")).at(0).patch("Pod/shop/tool", metadata=held)
    assert [len(alone.report(until).not_ready) for until in (60, 400)] == [0, 1]
