import pytest

from tests.support.bodies import condition, deployment, replica_set, thing
from tests.support.story import Story, assert_survives_disguise, merged, stamp
from tests.support.stuck_pods import OTHER_NAMES, new_pod, only_finding

QUOTA = "ResourceQuota/shop/team"
EXCEEDED = "exceeded quota: team, requested: requests.cpu=500m, used: requests.cpu=1800m, limited: requests.cpu=2"


def quota(hard="2"):
    return thing(QUOTA, spec={"hard": {"requests.cpu": hard, "pods": "50"}}, status={"used": {"requests.cpu": "1800m"}})


def refused(reason, *given, kind="DaemonSet", name="api", story=None):
    workload = deployment(f"shop/{name}", kind=kind, ready=0, updated=0)
    workload["spec"]["template"]["spec"]["containers"][0]["resources"] = {"requests": {"cpu": "500m"}}
    story = (story or Story(thing("ServiceAccount/shop/default"), *given)).at(0).apply(workload)
    message, witness = f'pods "{name}-x" is forbidden: {reason}', f"{kind}/shop/{name}"
    if kind == "Deployment":
        story.apply(replica_set(f"shop/{name}", conditions=[condition("ReplicaFailure", True, message)]))
        witness = f"ReplicaSet/shop/{name}-5d7f"
    return story.event(witness, "FailedCreate", f"Error creating: {message}")


@pytest.mark.parametrize("kind", ["Deployment", "DaemonSet", "StatefulSet"])
@pytest.mark.parametrize("reason", [EXCEEDED, "the quota says no, in words of a later version"])
def test_a_quota_is_exceeded(kind, reason):
    story = refused(reason, quota(), kind=kind)
    assert story.findings(until=15) == []
    finding = only_finding(story)
    assert f"{QUOTA} is exceeded: requests.cpu is limited to 2, 1800m is used, and a pod needs 500m" in finding.summary
    assert (finding.cause, finding.outcome) == (QUOTA, "will-not-heal")
    assert_survives_disguise(story, 30, OTHER_NAMES)


def test_without_the_quota_the_message_has_the_figures():
    assert "limited to 2, 1800m is used" in only_finding(refused(EXCEEDED).without("ResourceQuota")).summary


def test_one_quota_is_one_finding():
    story = refused(EXCEEDED, kind="Deployment", name="cart", story=refused(EXCEEDED, quota()))
    assert only_finding(story).victims == 2


def test_it_heals_when_the_pods_are_made_and_keeps_its_cause():
    story = refused(EXCEEDED, quota()).at(100).apply(quota("9"))
    story.at(130).event("DaemonSet/shop/api", "SuccessfulCreate", "Created pod", "Normal")
    finding = only_finding(story.apply(deployment("shop/api", kind="DaemonSet")), 900)
    assert (finding.outcome, "limited to 2" in finding.summary) == ("healed", True)


def test_a_job_queues_for_its_quota():
    story = refused(EXCEEDED, quota(), kind="Job")
    assert (len(story.findings(until=290)), len(story.findings(until=310))) == (0, 1)


def test_a_pod_that_is_stopping_will_free_its_share():
    leaving = merged(new_pod(), {"metadata": {"deletionTimestamp": stamp(60)}})
    assert refused(EXCEEDED, quota(), leaving, kind="Deployment").findings(until=200) == []


@pytest.mark.parametrize(
    ("limit", "reason", "said"),
    [
        ({"max": {"cpu": "200m"}}, "maximum cpu usage per Container is 200m, but limit is 500m", "at most 200m cpu"),
        ({"min": {"cpu": "1"}}, "minimum cpu usage per Container is 1, but request is 500m", "at least 1 cpu"),
        ({"default": {"cpu": "100m"}}, "must be less than or equal to cpu limit of 100m", "default cpu limit of 100m"),
    ],
)
def test_a_limit_range(limit, reason, said):
    finding = only_finding(
        refused(reason, thing("LimitRange/shop/caps", spec={"limits": [{"type": "Container"} | limit]}))
    )
    assert (finding.cause, said in finding.summary) == ("LimitRange/shop/caps", True)


@pytest.mark.parametrize(
    ("reason", "said"),
    [
        ("failed quota: team: must specify limits.memory for: app", "requires each container to set limits.memory"),
        ('violates PodSecurity "baseline:latest": host namespaces (hostPID=true)', "breaks: host namespaces (hostPID"),
        (
            'unable to validate against any security context constraint: [provider "anyuid": Forbidden: not usable by '
            "user or serviceaccount, provider restricted-v2: .spec.hostNetwork: Invalid value: true: Host network is "
            'not allowed to be used, provider "privileged": Forbidden: not usable by user or serviceaccount]',
            "pod: restricted-v2 refuses spec.hostNetwork: Invalid value: true: Host network is not allowed to be used.",
        ),
        (
            'admission webhook "rules.example" denied the request: no :latest',
            "rules.example denies the pod: no :latest",
        ),
        ("ValidatingAdmissionPolicy 'owners' with binding 'all' denied request: no owner", "owners denies the pod"),
    ],
)
def test_a_policy(reason, said):
    assert said in only_finding(refused(reason, kind="StatefulSet")).summary


def test_a_missing_object_is_another_rules_to_report():
    story = refused('error looking up service account shop/default: serviceaccount "default" not found', story=Story())
    assert [each.rule for each in story.findings(until=900)] == ["late-prerequisite"]


def test_without_events_the_objects_show_the_quota():
    story = refused(EXCEEDED, quota()).without("Event")
    assert f"0 of its 1 pods are ready, and {QUOTA} is exceeded" in only_finding(story, 310).summary
