from models.facts import Unwatched
from tests.support.bodies import deployment, pod, replica_set, thing
from tests.support.field_bodies import backend, grades, labelled, webhook
from tests.support.story import Story, assert_survives_disguise, moment


def its_pod(suffix, image="mirror.example/app:1"):
    return pod(f"shop/api-5d7f-{suffix}", "ReplicaSet/shop/api-5d7f", image=image)


def one_slips_through(policy="Ignore"):
    story = Story(*backend("guard/warden"), webhook("mirror", "guard/warden", "Mutating", policy, ["pods"]))
    story.given(thing("ServiceAccount/shop/default"), deployment("shop/api"), replica_set("shop/api"), its_pod("b"))
    return story.at(100).apply(its_pod("c", image="app:1"))


def while_the_webhook_moves(**arguments):
    return one_slips_through(**arguments).at(95).apply(labelled(pod("guard/warden-x"), app="warden"))


def test_a_pod_admitted_while_the_webhooks_pod_started_missed_its_change():
    [finding] = while_the_webhook_moves().findings(until=200)
    assert grades(finding) == ("stale-prerequisite", "warning", "will-not-heal", "inferred")
    assert finding.objects == ("Deployment/shop/api", "MutatingWebhookConfiguration/mirror", "Pod/shop/api-5d7f-c")


def test_the_policy_may_just_have_been_lifted_until_a_newer_pod_is_changed_again():
    assert one_slips_through().findings(until=200) == []
    assert len(one_slips_through().at(150).apply(its_pod("d")).findings(until=200)) == 1


def test_it_stops_without_a_webhook_that_fails_open():
    assert while_the_webhook_moves(policy="Fail").findings(until=200) == []
    assert while_the_webhook_moves().without("MutatingWebhookConfiguration").findings(until=200) == []


def test_deleting_the_pod_heals_it():
    [finding] = while_the_webhook_moves().at(150).delete("Pod/shop/api-5d7f-c").findings(until=200)
    assert finding.outcome == "healed"


def test_it_survives_disguise():
    assert_survives_disguise(while_the_webhook_moves(), 200, {"warden": "heron", "shop": "depot"})


def test_it_outlasts_the_older_pod_that_showed_it():
    [finding] = while_the_webhook_moves().at(150).delete("Pod/shop/api-5d7f-b").findings(until=200)
    assert finding.outcome == "will-not-heal"


def test_the_coverage_says_when_the_webhooks_may_not_be_read():
    kind = "MutatingWebhookConfiguration"
    story = while_the_webhook_moves().without(kind).add_facts(Unwatched(moment(0), kind, "forbidden"))
    reasons = {each.rule: each.reason for each in story.report(200).coverage.rules_not_run}
    assert reasons["stale-prerequisite"] == f"for some of its forms, the evidence has no {kind}: forbidden"
