import pytest

from graph.reporting.why import WhyQuery
from models.refs import parse_ref
from tests.graph.rules.openshift.leftover.test_label import labelled
from tests.graph.rules.ordering.stale_prerequisite.test_service_account import breakage
from tests.graph.rules.ordering.wait_cycle.test_in_release import release, without_its_binding
from tests.support.bodies import (
    cluster_operator,
    cluster_version,
    deployment,
    operator_deployment,
    pod,
    replica_set,
    settled_version,
    thing,
)
from tests.support.custom import condition, custom, definition
from tests.support.story import Story, merged

OWN = "Deployment/openshift-sky/sky-operator"
ACCOUNT = "ServiceAccount/openshift-sky/pilot"
OVEN = "Oven.bakery.example/shop/main"


def why(story, name, until=400, **engine_arguments):
    engine = story.engine(until, **engine_arguments)
    return WhyQuery(engine.state, engine.report()).answer(parse_ref(name))


def held_update():
    story = Story(
        settled_version(), *(make(name) for name in ("sky", "sea") for make in (cluster_operator, operator_deployment))
    )
    story.given(*(thing(f"ServiceAccount/openshift-{name}/default") for name in ("sky", "sea")))
    story.at(0).apply(cluster_version(waiting_on="sky"))
    story.at(5).apply(
        operator_deployment("sky", "4.2.0", account="pilot", updated=0), replica_set(OWN.partition("/")[2])
    )
    return story.event("ReplicaSet/openshift-sky/sky-operator-5d7f", "FailedCreate", 'serviceaccount "pilot" not found')


@pytest.mark.parametrize(
    ("symptom", "way"),
    [
        ("clusterversion", ["ClusterVersion/version", "ClusterOperator/sky", OWN, ACCOUNT]),
        ("co/sea", ["ClusterOperator/sea", "ClusterVersion/version", "ClusterOperator/sky", OWN, ACCOUNT]),
        ("deploy/sky-operator", [OWN, ACCOUNT]),
    ],
)
def test_it_walks_from_any_symptom_to_the_root(symptom, way):
    answer = why(held_update(), symptom)
    assert ([step.object for step in answer.steps], answer.root.rule) == (way, "late-prerequisite")


def test_a_pod_leads_to_its_cause():
    assert why(breakage(), "pod/till-5d7f-x").steps[-1].object == "ServiceAccount/shop/clerk"
    assert why(labelled(), "pod/keeper-5d7f-x").steps[-1].object == "Namespace/vault"


def test_without_a_finding_it_names_what_is_not_ready_and_what_it_could_not_see():
    answer = why(held_update().without("Event", "ServiceAccount"), "co/sky", until=60)
    assert answer.root is None
    assert answer.trouble.object == OWN
    assert ACCOUNT in answer.unseen[0]


@pytest.mark.parametrize("spelling", ["oven/main", "ovens/main", "ov/main", "ovens.bakery.example/main", OVEN])
def test_a_custom_resource_is_found_by_any_spelling_and_gives_its_controllers_words(spelling):
    story = Story(definition("Oven.bakery.example", "ovens", "ov"))
    answer = why(story.at(0).apply(custom(OVEN, condition("Ready", "False", "Provisioning", "heating up"))), spelling)
    assert (answer.object, answer.health.status) == (OVEN, "progressing")
    assert answer.trouble.fact == "is progressing: Ready=False (Provisioning): heating up"
    assert [each.summary for each in answer.changes] == ["someone created it"]


def test_a_service_leads_to_a_pod_that_crashes_but_is_still_under_every_threshold():
    crashing = {"name": "api", "state": {"waiting": {"reason": "CrashLoopBackOff"}}}
    pod = thing("Pod/shop/api") | {"status": {"phase": "Running", "containerStatuses": [crashing]}}
    pod["metadata"]["labels"] = {"app": "api"}
    story = Story(thing("Service/shop/door") | {"spec": {"selector": {"app": "api"}}}).at(0).apply(pod)
    answer = why(story, "svc/door", until=3)
    assert [each.object for each in answer.steps] == ["Service/shop/door", "Pod/shop/api"]
    assert "CrashLoopBackOff" in answer.steps[-1].fact


def test_a_kind_can_be_spelled_with_its_version():
    story = Story(definition("Oven.bakery.example", "ovens"), custom(OVEN, condition("Ready", "True")))
    assert why(story, "ovens.v1beta2.bakery.example/main").object == OVEN


def test_a_service_without_a_ready_endpoint_gets_no_all_clear():
    story = Story(thing("Service/shop/api", spec={"selector": {"app": "api"}}), pod("shop/web-a", "Job/shop/web"))
    assert why(story, "svc/api").trouble.fact == "has no ready endpoint"


def two_without_their_image():
    story = Story(thing("ServiceAccount/shop/default")).at(0)
    waiting = {"name": "app", "state": {"waiting": {"reason": "ErrImagePull", "message": "app:1: manifest unknown"}}}
    for name in ("shop/api", "shop/web"):
        failing = merged(
            pod(f"{name}-5d7f-0", f"ReplicaSet/{name}-5d7f", ready=False), {"status": {"containerStatuses": [waiting]}}
        )
        story.apply(deployment(name, ready=0), replica_set(name), failing)
    return story


@pytest.mark.parametrize("symptom", ["deploy/web", "pod/web-5d7f-0"])
def test_a_victim_of_a_shared_fault_reaches_it_and_does_not_depend_on_the_first_victim(symptom):
    answer = why(two_without_their_image(), symptom)
    assert (answer.root.subject, answer.root.victims) == ("Deployment/shop/api", 2)
    assert (answer.steps[-1].object, answer.steps[-1].finding) == ("Deployment/shop/web", answer.root.id)
    assert answer.steps[-1].fact == "has the same fault as Deployment/shop/api"


def test_a_healed_fault_is_named_beside_what_is_still_not_ready():
    story = Story(settled_version(), cluster_operator("sky")).at(0).apply(cluster_operator("sky", degraded="stuck"))
    answer = why(story.at(400).apply(cluster_operator("sky", progressing="restarting")), "co/sky", until=420)
    assert (answer.root, answer.trouble.object) == (None, "ClusterOperator/sky")
    assert [(each.rule, each.outcome) for each in answer.other_roots] == [("operator-unhealthy", "healed")]


def test_an_update_leads_to_the_operator_that_it_waits_on_though_that_is_healthy():
    story = Story(settled_version(), cluster_operator("sky")).at(0).apply(cluster_version(waiting_on="sky"))
    assert why(story, "clusterversion", until=60).trouble.object == "ClusterOperator/sky"


def test_a_pods_reason_is_said_once():
    fact = why(labelled(), "pod/keeper-5d7f-x").steps[0].fact
    assert fact.count("CreateContainerConfigError") == 1


def test_an_object_that_only_a_symptom_blames_leads_to_the_root():
    story, binding = without_its_binding()
    assert why(story, "sa/runner", until=120, release=release(need=binding)).root.rule == "wait-cycle"
