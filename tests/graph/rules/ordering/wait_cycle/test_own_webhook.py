import pytest

from tests.support.bodies import deployment, pod, replica_set, thing
from tests.support.story import Story, assert_survives_disguise, merged, seconds

REFUSAL = 'Internal error occurred: failed calling webhook "inject.example.com": no endpoints available for service'
CONFIGURATION = "MutatingWebhookConfiguration/injector"


def backend(name="mesh/injector", app="injector", **status):
    return merged(deployment(name, **status), {"spec": {"template": {"metadata": {"labels": {"app": app}}}}})


def endpoints(ready):
    labels = {"kubernetes.io/service-name": "hook"}
    return thing("EndpointSlice/mesh/hook-x", labels=labels, endpoints=[{"conditions": {"ready": True}}] * ready)


def last_pod_lost(policy="Fail", app="injector", others=0):
    webhook = {
        "name": "inject.example.com",
        "failurePolicy": policy,
        "clientConfig": {"service": {"namespace": "mesh", "name": "hook"}},
    }
    story = Story(
        thing(CONFIGURATION, webhooks=[webhook]),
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
