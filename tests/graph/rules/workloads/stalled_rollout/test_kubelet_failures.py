import pytest

from tests.support.bodies import condition, deployment, node, replica_set
from tests.support.delivery import job
from tests.support.nodes import with_conditions
from tests.support.story import Story, assert_survives_disguise, merged, seconds
from tests.support.stuck_pods import OTHER_NAMES, new_pod, only_finding

NO_CPU = ("OutOfcpu", "Pod was rejected: Node didn't have enough resource: cpu, requested: 2000, used: 3100")
OVER_LIMIT = ("Evicted", "Pod ephemeral local storage usage exceeds the total limit of containers 1Gi. ")
LOW_DISK = ("Evicted", "The node was low on resource: ephemeral-storage. ")


def failed(body, reason, message):
    status = {"phase": "Failed", "reason": reason, "message": message, "containerStatuses": []}
    return merged(body, {"status": status | {"conditions": [condition("Ready", False)]}})


def failing(said, times=(0, 15, 30), runs_for=0.5, ready=0, **fields):
    """A pod is made at each of these times."""
    story = Story(deployment("shop/api", ready=ready, **fields), replica_set("shop/api"), node("node-a"))
    for number, at in enumerate(times):
        story.at(at).apply(new_pod(number=number)).at(at + runs_for).apply(failed(new_pod(number=number), *said))
    return story


@pytest.mark.parametrize(
    ("said", "words", "fix"),
    [
        (NO_CPU, "rejected the pod (OutOfcpu): Node didn't have enough resource: cpu, requested: 2000", "for cpu"),
        (("NodeAffinity", "Pod Predicate NodeAffinity failed"), "rejected the pod (NodeAffinity)", "nodeSelector"),
        (("UnexpectedAdmissionError", "Pod Allocate failed due to no healthy devices"), "no healthy devices", "plugin"),
        (("AppArmor", "Pod was rejected: Cannot enforce AppArmor"), "Cannot enforce AppArmor", "admits"),
        (OVER_LIMIT, "limit of containers 1Gi", "ephemeral-storage limit"),
        (LOW_DISK, "evicted the pod: The node was low on resource: ephemeral-storage", "Free that resource"),
    ],
)
def test_pods_that_fail_one_after_another_get_the_kubelets_reason(said, words, fix):
    for story in (failing(said), failing(said).snapshot(40)):
        finding = only_finding(story, 40)
        assert finding.summary.startswith("3 pods of Deployment/shop/api have been")
        assert words in finding.summary
        assert fix in finding.remedy
        assert (finding.severity, finding.until) == ("error", None)


@pytest.mark.parametrize(
    "story",
    [
        failing(LOW_DISK, [0], ready=1),
        failing(LOW_DISK, [0, 20, 40], runs_for=60, ready=1),
        failing(NO_CPU, [0, 1, 2, 3], ready=1),
        failing(LOW_DISK, [0, 4000, 8000], ready=1),
        failing(("NodeShutdown", "Pod was rejected: the node is shutting down"), ready=1),
        failing(NO_CPU, ready=1).snapshot(8000),
        failing(NO_CPU, ready=1).without("Pod"),
    ],
    ids=["one", "no replacement", "a short race", "far apart", "shutdown", "long ago", "no pods"],
)
def test_it_is_quiet(story):
    assert story.findings(until=8100) == []


def test_pods_that_are_ready_between_evictions_are_one_fault_until_it_stops():
    story = failing(OVER_LIMIT, [0, 200, 400], runs_for=199, ready=1)
    assert only_finding(story, 900).outcome == "will-not-heal"
    assert seconds(only_finding(story, 1100).until) == 599


def test_a_pod_that_is_deleted_and_made_again_under_its_name_counts_each_time():
    story = Story(deployment("shop/db", ready=0, kind="StatefulSet"))
    owner = {"apiVersion": "apps/v1", "kind": "StatefulSet", "name": "db"}
    body = merged(new_pod(), {"metadata": {"name": "db-0", "ownerReferences": [owner]}})
    for at in (0, 15, 30):
        story.at(at).apply(body).at(at + 1).apply(failed(body, *NO_CPU)).at(at + 2).delete("Pod/shop/db-0")
    assert only_finding(story, 40).summary.startswith("3 pods of StatefulSet/shop/db")


def test_it_explains_a_lapsed_deadline():
    lapsed = condition("Progressing", False, "timed out progressing", "ProgressDeadlineExceeded")
    story = failing(NO_CPU).at(600).apply(deployment("shop/api", ready=0, conditions=[lapsed]))
    [root] = [each for each in story.findings(620) if not each.caused_by]
    assert "OutOfcpu" in root.summary


def test_a_node_under_pressure_is_the_root():
    pressed = with_conditions(node("node-a"), condition("Ready", True), condition("DiskPressure", True))
    story = failing(LOW_DISK).at(0).apply(pressed)
    assert [each.subject for each in story.findings(100) if not each.caused_by] == ["Node/node-a"]


def test_a_job_whose_pod_was_evicted_says_so():
    owner = {"apiVersion": "batch/v1", "kind": "Job", "name": "report"}
    body = failed(merged(new_pod(), {"metadata": {"ownerReferences": [owner]}}), *OVER_LIMIT)
    assert "limit of containers 1Gi" in only_finding(Story().at(0).apply(body, job("report", "Failed"))).summary


def test_it_survives_disguise():
    assert_survives_disguise(failing(NO_CPU), 40, OTHER_NAMES)
