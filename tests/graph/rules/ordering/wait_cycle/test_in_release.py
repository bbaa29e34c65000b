import pytest

from tests.support.bodies import (
    cluster_operator,
    cluster_version,
    condition,
    deployment,
    operator_deployment,
    pod,
    replica_set,
    thing,
)
from tests.support.field_bodies import backend, labelled, refused_by, webhook
from tests.support.manifests import document, order, workload
from tests.support.story import Story, assert_survives_disguise, seconds

OPERATOR, ACCOUNT = "Deployment/openshift-dns/dns-operator", "ServiceAccount/openshift-dns/runner"
REFUSAL = 'pods "dns-operator-5d7f-" is forbidden: serviceaccount "runner" not found'


def release(account_file="0000_70_dns_00_account.yaml", version="4.15.0", need=ACCOUNT):
    files = {
        "0000_30_dns_10_deployment.yaml": [workload(OPERATOR, serviceAccountName="runner")],
        "0000_30_dns_20_operator.yaml": ["ClusterOperator/dns"],
        account_file: [need],
    }
    return order(files, version)


def blocked(source="4.14.0"):
    story = Story(cluster_version("4.15.0", source, started=-5), cluster_operator("dns"), operator_deployment("dns"))
    refused = [condition("ReplicaFailure", True, REFUSAL)]
    story.at(0).apply(operator_deployment("dns", "4.15.0", account="runner", updated=0, conditions=refused))
    story.apply(replica_set("openshift-dns/dns-operator"))
    return story.at(0.1).event("ReplicaSet/openshift-dns/dns-operator-5d7f", "FailedCreate", REFUSAL)


def test_an_account_behind_the_operators_own_wait_is_a_deadlock_and_the_root():
    cycle, symptom = blocked().findings(until=60, release=release())
    assert (cycle.rule, cycle.severity, cycle.outcome, cycle.certainty) == (
        "wait-cycle",
        "error",
        "will-not-heal",
        "observed",
    )
    assert cycle.objects == (OPERATOR, ACCOUNT, "ClusterOperator/dns")
    assert "0000_70_dns_00_account.yaml" in cycle.remedy
    assert (symptom.rule, symptom.caused_by) == ("late-prerequisite", (cycle.id,))


def test_it_heals_when_someone_creates_the_account():
    [cycle] = blocked().at(90).apply(thing(ACCOUNT)).findings(200, "wait-cycle", release=release())
    assert (cycle.outcome, seconds(cycle.since), seconds(cycle.until)) == ("healed", 0, 90)


def test_a_snapshot_shows_it_too():
    assert len(blocked().snapshot(100).findings(rule="wait-cycle", release=release())) == 1


@pytest.mark.parametrize(
    "given",
    [None, release("0000_30_dns_15_account.yaml"), release("0000_30_other_00_account.yaml"), release(version="4.16.0")],
    ids=["no release", "ahead of the wait", "in a parallel component", "another release"],
)
def test_without_a_wait_in_between_it_is_only_late(given):
    assert [each.rule for each in blocked().findings(until=60, release=given)] == ["late-prerequisite"]


@pytest.mark.parametrize(("file", "cycles"), [("0000_70_dns_00_account.yaml", 0), ("0000_30_dns_30_account.yaml", 1)])
def test_an_install_waits_only_within_a_component(file, cycles):
    assert len(blocked(source=None).findings(3600, "wait-cycle", release=release(file))) == cycles


def test_it_survives_disguise():
    assert_survives_disguise(blocked(), 60, {"5d7f": "9c4b"}, release=release())


def test_other_names_give_the_same_deadlock():
    story = blocked().renamed({"runner": "zq"})
    [cycle] = story.findings(60, "wait-cycle", release=release(need="ServiceAccount/openshift-dns/zq"))
    assert cycle.cause == "ServiceAccount/openshift-dns/zq"


def without_its_binding():
    binding = document(
        "ClusterRoleBinding/dns", subjects=[{"kind": "ServiceAccount", "namespace": "openshift-dns", "name": "runner"}]
    )
    story = Story(cluster_version("4.15.0", started=-5), cluster_operator("dns"), thing(ACCOUNT))
    story.at(0).apply(
        operator_deployment("dns", "4.15.0", account="runner", ready=0), replica_set("openshift-dns/dns-operator")
    )
    owner = "ReplicaSet/openshift-dns/dns-operator-5d7f"
    story.at(40).apply(pod("openshift-dns/dns-operator-5d7f-x", owner, crashed_at=39, restarts=3, account="runner"))
    return story, binding


def test_an_operator_that_crashes_for_want_of_a_later_binding_is_an_inferred_deadlock():
    story, binding = without_its_binding()
    cycle, *symptoms = story.findings(120, release=release(need=binding))
    assert (cycle.rule, cycle.cause, cycle.certainty) == ("wait-cycle", "ClusterRoleBinding/dns", "inferred")
    assert {each.rule for each in symptoms if each.caused_by} == {"late-prerequisite", "stalled-rollout"}
    assert len(story.without("Deployment").findings(120, "wait-cycle", release=release(need=binding))) == 1
    assert story.without("ClusterRoleBinding").findings(120, "wait-cycle", release=release(need=binding)) == []


def test_a_resource_ahead_of_its_new_definition_is_a_deadlock():
    name = "CustomResourceDefinition/zones.example.com"
    definition = document(name, spec={"group": "example.com", "names": {"kind": "Zone"}})
    given = order(
        {"0000_05_config_zone.yaml": ["Zone.example.com/main"], "0000_10_config_crd.yaml": [definition]}, "4.15.0"
    )
    failing = 'Could not update zone "main" (1 of 2): the server does not recognize this resource'
    story = (
        Story(cluster_version("4.15.0", started=-5)).at(0).apply(cluster_version("4.15.0", started=-5, failing=failing))
    )
    [cycle] = story.findings(120, "wait-cycle", release=given)
    assert cycle.objects == ("Zone.example.com/main", name)
    # Failing is False while the next attempt runs.
    story.at(60).apply(cluster_version("4.15.0", started=-5))
    assert [each.outcome for each in story.findings(120, "wait-cycle", release=given)] == ["will-not-heal"]
    assert story.given(thing(name)).findings(120, "wait-cycle", release=given) == []


METRICS = "Service/openshift-dns/metrics"
ASKS = {"service.beta.openshift.io/serving-cert-secret-name": "tls"}


def without_its_certificate():
    story = Story(cluster_version("4.15.0", started=-5), cluster_operator("dns"), operator_deployment("dns"))
    return (
        story.given(thing(ACCOUNT))
        .at(0)
        .apply(operator_deployment("dns", "4.15.0", account="runner", secret="tls", ready=0))
    )


def test_a_secret_that_is_made_for_a_later_manifest_is_a_deadlock():
    given = release(need=document(METRICS, ASKS))
    cycle, *symptoms = without_its_certificate().findings(600, release=given)
    assert (cycle.rule, cycle.subject, cycle.cause) == ("wait-cycle", OPERATOR, METRICS)
    assert f"it needs {METRICS} (by way of Secret/openshift-dns/tls), but before creating that" in cycle.summary
    assert all(each.caused_by for each in symptoms)


def test_a_secret_whose_request_has_been_applied_or_comes_in_time_is_only_late():
    applied = without_its_certificate().given(thing(METRICS, metadata={"annotations": ASKS}))
    assert applied.findings(600, "wait-cycle", release=release(need=document(METRICS, ASKS))) == []
    in_time = release("0000_30_dns_15_service.yaml", need=document(METRICS, ASKS))
    assert without_its_certificate().findings(600, "wait-cycle", release=in_time) == []


def test_an_operator_that_is_refused_by_a_webhook_whose_account_comes_later():
    account = "ServiceAccount/policy/runner"
    story = Story(cluster_version("4.15.0", started=-5), cluster_operator("dns"), operator_deployment("dns"))
    story.given(thing(ACCOUNT), webhook("guard", "policy/guard"), *backend("policy/guard", False)[:2])
    story.at(0).apply(labelled(deployment("policy/guard", 0, 0, account="runner"), app="guard"))
    story.apply(operator_deployment("dns", "4.15.0", account="runner", ready=0, updated=0))
    story.at(1).event("ReplicaSet/openshift-dns/dns-operator-5d7f", "FailedCreate", refused_by("guard", "policy/guard"))
    cycle, *symptoms = story.findings(600, release=release(need=account))
    assert (cycle.rule, cycle.subject, cycle.cause) == ("wait-cycle", OPERATOR, account)
    assert "by way of Service/policy/guard and Deployment/policy/guard" in cycle.summary
    assert all(each.caused_by and each.rule != "wait-cycle" for each in symptoms)


def test_two_operators_that_each_lack_a_later_account_are_two_deadlocks():
    other, account = "Deployment/openshift-web/web-operator", "ServiceAccount/openshift-web/runner"
    files = {
        "0000_30_dns_10.yaml": [workload(OPERATOR), "ClusterOperator/dns"],
        "0000_30_web_10.yaml": [workload(other), "ClusterOperator/web"],
        "0000_70_accounts_00.yaml": [ACCOUNT, account],
    }
    story = blocked().given(cluster_operator("web")).apply(operator_deployment("web", account="runner", updated=0))
    found = story.findings(60, "wait-cycle", release=order(files))
    assert sorted((each.subject, each.cause) for each in found) == [(OPERATOR, ACCOUNT), (other, account)]
