import pytest

from tests.support.bodies import deployment, pod, replica_set, thing
from tests.support.field_bodies import grades, webhook
from tests.support.story import Story, assert_survives_disguise, merged, seconds, stamp

RULE = "stale-prerequisite"
ACCOUNT, POD = "ServiceAccount/shop/default", "Pod/shop/api-5d7f-x"
WITH_SECRET = thing(ACCOUNT, imagePullSecrets=[{"name": "registry"}])
WITH_ROLE = thing(ACCOUNT, metadata={"annotations": {"eks.amazonaws.com/role-arn": "arn:aws:iam::1:role/shop"}})
IDENTITY = webhook("pod-identity-webhook", "kube-system/identity", "Mutating", "Ignore", ["pods"])


def its_pod(suffix="x", **state):
    return pod(f"shop/api-5d7f-{suffix}", "ReplicaSet/shop/api-5d7f", **state)


def cannot_pull(message='Back-off pulling image "app:1"', **spec):
    story = Story(thing(ACCOUNT))
    story.at(0).apply(deployment("shop/api", ready=0, **spec), replica_set("shop/api"), its_pod(ready=False, **spec))
    return story.at(2).apply(WITH_SECRET).at(9).apply(its_pod(waiting=("ImagePullBackOff", message), **spec))


def without_role(*given):
    story = Story(*given).at(0).apply(WITH_ROLE)
    return story.at(0.6).apply(deployment("shop/api"), replica_set("shop/api"), its_pod())


def test_a_pod_that_came_before_the_pull_secret_never_gets_it():
    root, *symptoms = cannot_pull().findings(until=900)
    assert grades(root) == (RULE, "error", "will-not-heal", "observed")
    assert root.objects == ("Deployment/shop/api", ACCOUNT, POD)
    assert "2 s before" in root.summary
    assert all(each.caused_by == (root.id,) for each in symptoms)


def test_a_snapshot_lets_it_be_inferred():
    assert [each.certainty for each in cannot_pull().snapshot(at=60).findings(rule=RULE)] == ["inferred"]


@pytest.mark.parametrize(
    "story",
    [
        cannot_pull().without("ServiceAccount"),
        cannot_pull("app:1: manifest unknown"),
        cannot_pull(imagePullSecrets=[{"name": "its-own"}]),
    ],
)
def test_a_pull_that_fails_for_another_reason_is_not_stale(story):
    assert story.findings(until=900, rule=RULE) == []


def test_a_pod_that_the_identity_webhook_missed_runs_without_its_role():
    [finding] = without_role(IDENTITY).findings(until=60)
    assert grades(finding) == (RULE, "warning", "will-not-heal", "observed")
    assert "IAM role" in finding.summary


def test_a_replacement_that_has_the_role_heals_it():
    replacement = its_pod("y")
    replacement["spec"]["containers"][0]["env"] = [{"name": "AWS_ROLE_ARN", "value": "arn"}]
    [finding] = without_role(IDENTITY).at(50).apply(replacement).delete(POD).findings(until=60)
    assert (finding.outcome, seconds(finding.until)) == ("healed", 50)


def test_the_replacement_shows_it_where_the_webhook_is_not_seen():
    replacement = its_pod("y")
    replacement["spec"]["containers"][0]["env"] = [{"name": "AWS_ROLE_ARN", "value": "arn"}]
    [finding] = without_role().at(50).delete(POD).at(55).apply(replacement).findings(until=60)
    assert (finding.rule, finding.objects[1:], seconds(finding.until)) == (RULE, (ACCOUNT, POD), 50)


def test_the_annotation_means_nothing_where_no_webhook_reads_it():
    assert without_role().findings(until=60) == []


def test_it_survives_disguise():
    assert_survives_disguise(cannot_pull(), 60, {"shop": "depot"})
    assert_survives_disguise(without_role(IDENTITY), 60, {"shop": "depot"})


def rotated(unready_at):
    def reader(ready):
        body = its_pod(ready=ready)
        body["spec"]["containers"][0]["envFrom"] = [{"secretRef": {"name": "login"}}]
        running = {"name": "main", "ready": ready, "state": {"running": {"startedAt": stamp(-500)}}}
        return merged(body, {"status": {"phase": "Running", "containerStatuses": [running]}})

    story = Story(
        thing(ACCOUNT), thing("Secret/shop/login"), deployment("shop/api"), replica_set("shop/api"), reader(True)
    )
    story.at(0).apply(thing("Secret/shop/login"))
    return story if unready_at is None else story.at(unready_at).apply(reader(False))


def test_a_pod_that_turns_unready_after_its_variables_changed_still_has_the_old_ones():
    [finding] = rotated(20).findings(until=200, rule=RULE)
    assert (finding.cause, finding.certainty) == ("Secret/shop/login", "inferred")


@pytest.mark.parametrize("unready_at", [None, 3000])
def test_old_variables_alone_are_no_fault(unready_at):
    assert rotated(unready_at).findings(until=4000, rule=RULE) == []


def test_running_pods_that_are_restarted_for_a_new_role_missed_nothing():
    replacement = its_pod("y")
    replacement["spec"]["containers"][0]["env"] = [{"name": "AWS_ROLE_ARN", "value": "arn"}]
    story = Story(thing(ACCOUNT), deployment("shop/api"), replica_set("shop/api"), its_pod()).at(0).apply(WITH_ROLE)
    assert story.at(50).apply(replacement).at(60).delete(POD).findings(until=900) == []


def test_the_check_shows_the_fields_that_differ():
    account, its = cannot_pull().findings(until=60, rule=RULE)[0].check
    assert ("{.imagePullSecrets}" in account, "{.spec.imagePullSecrets}" in its) == (True, True)
