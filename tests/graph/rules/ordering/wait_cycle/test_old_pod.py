import pytest

from tests.support.bodies import condition, deployment, pod, replica_set, thing
from tests.support.story import Story, assert_survives_disguise, merged, seconds

OLD, NEW = "Pod/net/agent-5d7f-a", "Pod/net/agent-9c4b-b"
CROWDED = "0/1 nodes are available: 1 node(s) didn't match pod anti-affinity rules."
ATTACHED = 'Multi-Attach error for volume "pvc-1" Volume is already used by pod(s) '


def new_pod(**fields):
    return pod("net/agent-9c4b-b", "ReplicaSet/net/agent-9c4b", **fields)


def unscheduled(message=CROWDED):
    status = {"phase": "Pending", "conditions": [condition("PodScheduled", False, message)], "containerStatuses": []}
    return merged(new_pod(node=""), {"status": status})


def rolling(new, *given, unavailable=None):
    story = Story(
        deployment("net/agent"), replica_set("net/agent"), pod("net/agent-5d7f-a", "ReplicaSet/net/agent-5d7f"), *given
    )
    surge = {"spec": {"strategy": {"rollingUpdate": {"maxUnavailable": unavailable}}}, "status": {"replicas": 2}}
    return story.at(0).apply(
        merged(deployment("net/agent", image="app:2"), surge), replica_set("net/agent", "9c4b"), new
    )


def locked():
    return rolling(new_pod(ready=False), thing("ConfigMap/net/agent-lock", owner=OLD))


def attached(user):
    return rolling(new_pod(waiting=("ContainerCreating", ""))).at(2).event(NEW, "FailedAttachVolume", ATTACHED + user)


@pytest.mark.parametrize(
    ("story", "held", "certainty"),
    [
        (rolling(unscheduled()), "a place on a node", "inferred"),
        (
            rolling(unscheduled("1 node(s) didn't have free ports for the requested pod ports")),
            "a host port",
            "inferred",
        ),
        (locked(), "the lock ConfigMap/net/agent-lock", "inferred"),
        (attached("agent-5d7f-a"), "a volume", "observed"),
    ],
)
def test_a_new_pod_that_needs_what_the_old_one_holds_is_a_deadlock(story, held, certainty):
    cycle, *symptoms = story.findings(until=700)
    assert (cycle.rule, cycle.outcome, cycle.certainty, seconds(cycle.since)) == (
        "wait-cycle",
        "will-not-heal",
        certainty,
        0,
    )
    assert cycle.objects[:3] == ("Deployment/net/agent", OLD, NEW)
    assert held in cycle.summary
    assert all(each.caused_by for each in symptoms)


def test_a_lapsed_deadline_of_its_own_is_long_enough():
    lapsed = condition("Progressing", False, "timed out progressing", "ProgressDeadlineExceeded")
    story = rolling(unscheduled()).at(60).patch("Deployment/net/agent", status={"conditions": [lapsed]})
    assert [each.rule for each in story.findings(until=70) if not each.caused_by] == ["wait-cycle"]


def test_it_heals_when_the_old_pod_is_deleted():
    [cycle] = rolling(unscheduled()).at(400).delete(OLD).findings(500, "wait-cycle")
    assert (cycle.outcome, seconds(cycle.until)) == ("healed", 400)


QUIET = {
    "the old pod may go first": rolling(unscheduled(), unavailable=1),
    "as a percentage": rolling(unscheduled(), unavailable="100%"),
    "the cluster is full": rolling(unscheduled("0/1 nodes are available: 1 Insufficient cpu.")),
    "a node is being drained": rolling(unscheduled(CROWDED + " 1 node(s) were unschedulable.")),
    "a node is added in time": rolling(unscheduled()).at(200).apply(new_pod()),
    "another's pod has the volume": attached("backup-x"),
    "no lock is seen": locked().without("ConfigMap"),
    "the new pod crashes": locked().at(5).apply(new_pod(crashed_at=4, restarts=1)),
}


@pytest.mark.parametrize("case", QUIET)
def test_a_ring_with_a_step_missing_is_none(case):
    assert QUIET[case].findings(700, "wait-cycle") == []


@pytest.mark.parametrize("story", [rolling(unscheduled()), locked()])
def test_it_survives_disguise(story):
    assert_survives_disguise(story, 400, {"agent": "zq", "-lock": "-leader"})


def swapped(wanted_by_store="agent-5d7f-a"):
    story = attached("store-5d7f-a").given(
        replica_set("net/store"), pod("net/store-5d7f-a", "ReplicaSet/net/store-5d7f")
    )
    story.at(0).apply(merged(deployment("net/store"), {"status": {"replicas": 2}}), replica_set("net/store", "9c4b"))
    story.apply(pod("net/store-9c4b-b", "ReplicaSet/net/store-9c4b", waiting=("ContainerCreating", "")))
    return story.at(2).event("Pod/net/store-9c4b-b", "FailedAttachVolume", ATTACHED + wanted_by_store)


def test_two_rollouts_that_each_need_the_volume_of_the_others_old_pod_are_one_deadlock():
    [cycle] = swapped().findings(700, "wait-cycle")
    assert (cycle.subject, cycle.cause) == ("Deployment/net/agent", "Pod/net/store-5d7f-a")
    assert "Deployment/net/store keeps that pod" in cycle.summary
    assert swapped("backup-x").findings(700, "wait-cycle") == []


def test_an_event_that_comes_after_the_limit_completes_the_ring():
    story = rolling(new_pod(waiting=("ContainerCreating", "")))
    assert (
        len(story.at(400).event(NEW, "FailedAttachVolume", ATTACHED + "agent-5d7f-a").findings(405, "wait-cycle")) == 1
    )


def test_it_outlasts_the_history_of_its_only_event():
    story = attached("agent-5d7f-a").at(6000).patch("Deployment/net/agent", metadata={"labels": {"team": "net"}})
    assert [each.until for each in story.findings_after_forgetting(5000, 7000, "wait-cycle")] == [None]
