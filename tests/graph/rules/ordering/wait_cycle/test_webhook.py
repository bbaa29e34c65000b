import pytest

from tests.support.bodies import condition, deployment, pod, replica_set, thing
from tests.support.field_bodies import backend as served
from tests.support.field_bodies import binding, labelled, refused_by, webhook
from tests.support.story import Story, assert_survives_disguise, merged, seconds

REFUSAL = 'Internal error occurred: failed calling webhook "inject.example.com": no endpoints available for service'
CONFIGURATION = "MutatingWebhookConfiguration/injector"


def backend(name="mesh/injector", app="injector", **status):
    return merged(deployment(name, **status), {"spec": {"template": {"metadata": {"labels": {"app": app}}}}})


def endpoints(ready):
    labels = {"kubernetes.io/service-name": "hook"}
    return thing("EndpointSlice/mesh/hook-x", labels=labels, endpoints=[{"conditions": {"ready": True}}] * ready)


def last_pod_lost(policy="Fail", app="injector", others=0):
    hook = {
        "name": "inject.example.com",
        "failurePolicy": policy,
        "clientConfig": {"service": {"namespace": "mesh", "name": "hook"}},
    }
    story = Story(
        thing(CONFIGURATION, webhooks=[hook]),
        thing("Service/mesh/hook", spec={"selector": {"app": "injector"}}),
        backend(app=app),
        replica_set("mesh/injector"),
        pod("mesh/injector-5d7f-a", "ReplicaSet/mesh/injector-5d7f"),
        endpoints(1),
    )
    story.at(0).delete("Pod/mesh/injector-5d7f-a").apply(endpoints(others), backend(app=app, ready=0, updated=0))
    return story.at(1).event("ReplicaSet/mesh/injector-5d7f", "FailedCreate", REFUSAL)


def test_a_webhook_that_refuses_its_own_pods_is_a_deadlock():
    cycle, *symptoms = last_pod_lost().findings(until=600)
    assert (cycle.rule, cycle.outcome, seconds(cycle.since)) == ("wait-cycle", "will-not-heal", 1)
    assert cycle.objects == ("Deployment/mesh/injector", CONFIGURATION, "Service/mesh/hook")
    assert all(each.caused_by for each in symptoms)


def test_it_heals_once_a_pod_gets_through():
    story = last_pod_lost().at(100).apply(pod("mesh/injector-5d7f-b", "ReplicaSet/mesh/injector-5d7f"))
    [cycle] = story.findings(200, "wait-cycle")
    assert (cycle.outcome, seconds(cycle.until)) == ("healed", 100)


@pytest.mark.parametrize(
    "story",
    [
        last_pod_lost("Ignore"),
        last_pod_lost(app="shop"),
        last_pod_lost(others=1),
        last_pod_lost().without("Service"),
        last_pod_lost().without("Event"),
    ],
    ids=["fails open", "not its backend", "served by others", "no Services", "no refusal"],
)
def test_a_ring_with_a_step_missing_is_none(story):
    assert story.findings(600, "wait-cycle") == []


def test_it_survives_disguise():
    assert_survives_disguise(last_pod_lost(), 100, {"injector": "zq", "mesh": "policy"})


def test_a_refusal_from_before_it_recovered_starts_no_deadlock():
    story = last_pod_lost().at(100).apply(pod("mesh/injector-5d7f-b", "ReplicaSet/mesh/injector-5d7f"))
    story.at(110).apply(backend(), endpoints(1))
    story.at(400).delete("Pod/mesh/injector-5d7f-b").apply(endpoints(0), backend(ready=0, updated=0))
    assert [seconds(each.until) for each in story.findings(500, "wait-cycle")] == [100]


def test_a_second_backend_that_is_only_slow_will_end_the_wait():
    story = last_pod_lost().at(2).apply(backend("mesh/canary", ready=0), replica_set("mesh/canary"))
    story.apply(pod("mesh/canary-5d7f-a", "ReplicaSet/mesh/canary-5d7f", ready=False))
    assert story.findings(600, "wait-cycle") == []


MESH, POLICY = "Deployment/mesh/proxy", "Deployment/policy/guard"


def both_down():
    story = Story(webhook("proxy", "mesh/proxy", "Mutating"), webhook("guard", "policy/guard"))
    story.given(*served("mesh/proxy"), *served("policy/guard"), replica_set("mesh/proxy"), replica_set("policy/guard"))
    story.given(thing("ServiceAccount/mesh/default"), thing("ServiceAccount/policy/default"))
    story.at(0).apply(*served("mesh/proxy", False)[1:], *served("policy/guard", False)[1:])
    return story.at(1).event("ReplicaSet/mesh/proxy-5d7f", "FailedCreate", refused_by("guard", "policy/guard"))


def each_others():
    return both_down().at(3).event("ReplicaSet/policy/guard-5d7f", "FailedCreate", refused_by("proxy", "mesh/proxy"))


def test_two_webhooks_that_refuse_each_others_pods_are_one_deadlock():
    cycle, *symptoms = each_others().findings(until=600)
    assert (cycle.rule, cycle.certainty, seconds(cycle.since)) == ("wait-cycle", "observed", 3)
    assert (cycle.subject, cycle.cause) == (MESH, "ValidatingWebhookConfiguration/guard")
    assert {POLICY, "MutatingWebhookConfiguration/proxy"} <= set(cycle.objects)
    assert f"which only {POLICY} can serve" in cycle.summary
    assert symptoms
    assert all(each.caused_by and each.rule != "wait-cycle" for each in symptoms)


def test_that_heals_when_either_webhook_fails_open():
    story = each_others().at(100).apply(webhook("proxy", "mesh/proxy", "Mutating", "Ignore"))
    assert [seconds(each.until) for each in story.findings(200, "wait-cycle")] == [100]


def test_a_webhook_that_is_slow_to_start_only_delays_the_other():
    story = both_down().at(2).apply(pod("policy/guard-5d7f-a", "ReplicaSet/policy/guard-5d7f", ready=False))
    assert story.findings(600, "wait-cycle") == []


CERTIFICATE, ISSUER = "Certificate.cert-manager.io/policy/tls", "Deployment/certs/issuer"


def waiting_for_its_certificate(issuer_ready=0, **status):
    story = Story(webhook("guard", "policy/guard"), *served("policy/guard", False)[:2], replica_set("policy/guard"))
    story.given(thing("ServiceAccount/policy/default"), thing("ServiceAccount/certs/default"))
    rights = {"apiGroups": ["cert-manager.io"], "resources": ["certificates/status"], "verbs": ["update"]}
    story.given(thing("ClusterRole/manager", rules=[rights]), binding("issuer", "certs/default"))
    story.given(deployment("certs/issuer"), replica_set("certs/issuer"))
    story.at(0).apply(labelled(deployment("policy/guard", ready=0, secret="tls"), app="guard"))
    story.apply(
        pod("policy/guard-5d7f-a", "ReplicaSet/policy/guard-5d7f", waiting=("ContainerCreating", ""), secret="tls")
    )
    story.apply(thing(CERTIFICATE, spec={"secretName": "tls"}, **status))
    story.at(4).apply(deployment("certs/issuer", issuer_ready, updated=0, image="app:2"))
    refusal = refused_by("guard", "policy/guard")
    return story.at(5).event("ReplicaSet/certs/issuer-5d7f", "FailedCreate", refusal)


@pytest.mark.parametrize("status", [{}, {"status": {"conditions": [condition("Ready", False, reason="Issuing")]}}])
def test_a_webhook_whose_pod_waits_for_a_controller_that_it_refuses(status):
    cycle, *symptoms = waiting_for_its_certificate(**status).findings(until=600)
    assert (cycle.rule, cycle.subject, cycle.certainty) == ("wait-cycle", ISSUER, "inferred")
    assert {POLICY, "Secret/policy/tls", CERTIFICATE} <= set(cycle.objects)
    assert all(each.caused_by for each in symptoms)


def test_that_lasts_through_the_rollouts_deadline_and_heals_with_the_secret():
    lapsed = condition("Progressing", False, "timed out progressing", "ProgressDeadlineExceeded")
    story = waiting_for_its_certificate().at(600).patch(POLICY, status={"conditions": [lapsed]})
    [cycle] = story.at(700).apply(thing("Secret/policy/tls")).findings(800, "wait-cycle")
    assert (seconds(cycle.since), seconds(cycle.until), cycle.times) == (5, 700, 1)


def test_a_controller_that_still_has_a_pod_will_issue_the_certificate():
    assert waiting_for_its_certificate(issuer_ready=1).without("Pod").findings(600, "wait-cycle") == []


def test_a_service_need_not_serve_to_get_its_certificate():
    service, slice, _ = served("policy/guard", False)
    asks = {"metadata": {"annotations": {"service.beta.openshift.io/serving-cert-secret-name": "tls"}}}
    story = Story().at(0).apply(merged(service, asks), slice)
    story.apply(labelled(deployment("policy/guard", ready=0, secret="tls"), app="guard"))
    assert story.findings(600, "wait-cycle") == []


@pytest.mark.parametrize("story", [each_others, waiting_for_its_certificate])
def test_longer_rings_survive_disguise_and_show_in_a_snapshot(story):
    assert_survives_disguise(story(), 100, {"guard": "aa", "mesh": "zq"})
    assert len(story().snapshot(100).findings(rule="wait-cycle")) == 1


def test_a_lasting_gap_in_another_kind_does_not_hide_it():
    story = last_pod_lost().gap(-5, kind="HelmRelease.helm.toolkit.fluxcd.io")
    assert len(story.findings(600, "wait-cycle")) == 1


def test_a_gap_in_the_watch_of_pods_delays_it():
    story = last_pod_lost().gap(-5, 200, "Pod")
    assert story.findings(190, "wait-cycle") == []
    assert [seconds(each.since) for each in story.findings(210, "wait-cycle")] == [1]


@pytest.mark.parametrize("paused_at", [-5, 100])
def test_a_paused_deployment_is_deadlocked_too(paused_at):
    story = last_pod_lost()
    for step in story.steps:
        if step.body["kind"] == "Deployment" and step.at >= paused_at:
            step.body["spec"]["paused"] = True
    story.at(100).patch("Deployment/mesh/injector", spec={"paused": True})
    assert [(seconds(each.since), each.until) for each in story.findings(600, "wait-cycle")] == [(1, None)]
