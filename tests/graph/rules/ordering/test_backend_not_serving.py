import pytest

from tests.support.bodies import condition, csv, deployment, pod, replica_set, thing
from tests.support.field_bodies import (
    api_service,
    backend,
    definition,
    endpoints,
    grades,
    helm_release,
    install_plan,
    labelled,
    service_reference,
    subscription,
    webhook,
)
from tests.support.story import Story, assert_survives_disguise, seconds, stamp

RULE = "backend-not-serving"
RELEASE = "HelmRelease.helm.toolkit.fluxcd.io/shop/rules"
CALL = 'failed calling webhook "gate.example.com": failed to call webhook: Post "https://warden.guard.svc:443/check": '
NO_ENDPOINTS = 'no endpoints available for service "warden"'
DISCOVERY = (
    "Discovery failed for some groups, 1 failing: unable to retrieve the complete list of server APIs: "
    "meters.example.com/v1beta1: stale GroupVersion discovery: meters.example.com/v1beta1"
)


def installed_too_soon(error=NO_ENDPOINTS, ready_at=None, retried_at=None):
    story = Story(thing("ServiceAccount/guard/default"))
    story.at(0).apply(*backend("guard/warden", ready=False), webhook("gate", "guard/warden"))
    story.at(10).apply(helm_release("shop/rules", f"Helm install failed: {CALL}{error}"))
    if ready_at:
        story.at(ready_at).apply(*backend("guard/warden")[1:])
    if retried_at:
        story.at(retried_at).apply(helm_release("shop/rules"))
    return story


def orphaned_api():
    story = Story(*backend("meters/api"), api_service("v1beta1.meters.example.com", "meters/api"))
    story.at(0).delete("Service/meters/api", "EndpointSlice/meters/api-x1", "Deployment/meters/api")
    return story.at(1).apply(api_service("v1beta1.meters.example.com", "meters/api", "ServiceNotFound", "not present"))


def with_stuck_namespace(story):
    stuck = condition("NamespaceDeletionDiscoveryFailure", True, DISCOVERY, "DiscoveryFailed")
    going = thing("Namespace/scratch", metadata={"deletionTimestamp": stamp(60)}, status={"conditions": [stuck]})
    return story.at(60).apply(going)


def test_a_release_that_fails_on_a_webhook_without_a_backend_names_all_three():
    finding, symptom = installed_too_soon().findings(until=60)
    assert (symptom.rule, symptom.caused_by) == ("release-failed", (finding.id,))
    assert grades(finding) == (RULE, "warning", "waiting", "observed")
    assert {"Service/guard/warden", "ValidatingWebhookConfiguration/gate", RELEASE} <= set(finding.objects)
    assert seconds(finding.since) == 10


def test_it_lasts_until_the_release_is_retried():
    story = installed_too_soon(ready_at=30, retried_at=90)
    [waiting], [healed] = story.findings(80, RULE), story.findings(200, RULE)
    assert waiting.outcome == "waiting"
    assert "retry" in waiting.remedy
    assert (healed.outcome, seconds(healed.until)) == ("healed", 30)


def test_a_refused_connection_counts_only_while_no_endpoint_is_ready():
    story = installed_too_soon("dial tcp 10.0.0.9:443: connect: connection refused")
    assert [each.rule for each in story.findings(until=60)] == [RULE, "release-failed"]
    assert story.without("EndpointSlice", "Pod").findings(until=60, rule=RULE) == []


def test_it_stops_without_the_failure():
    assert installed_too_soon().without("HelmRelease.helm.toolkit.fluxcd.io").findings(until=60) == []


def test_refused_pods_are_put_to_their_workload_and_explain_its_stall():
    story = Story(*backend("guard/warden", ready=False), webhook("gate", "guard/warden"), deployment("shop/api"))
    story.given(thing("ServiceAccount/shop/default"))
    refusal = condition("ReplicaFailure", True, CALL + NO_ENDPOINTS, "FailedCreate")
    story.at(0).apply(deployment("shop/api", image="app:2", updated=0, conditions=[refusal]))
    story.apply(replica_set("shop/api", conditions=[refusal]))
    findings = story.findings(until=1000)
    [fault] = [each for each in findings if each.rule == RULE]
    assert fault.severity == "error"
    assert "Deployment/shop/api" in fault.objects
    assert all(each.caused_by == (fault.id,) for each in findings if each.subject == "Deployment/shop/api")


def test_an_event_under_any_reason_is_evidence():
    story = Story(*backend("guard/warden", ready=False), webhook("gate", "guard/warden"))
    story.at(5).event("Certificate.cert-manager.io/shop/tls", "ErrIssue", CALL + NO_ENDPOINTS)
    story.at(20).apply(*backend("guard/warden")[1:])
    [finding] = story.findings(until=60)
    assert (finding.outcome, seconds(finding.since), seconds(finding.until)) == ("healed", 5, 20)


def test_a_conversion_webhook_that_nothing_serves_yet_is_the_root_of_the_failed_plan():
    story = Story(definition("Loom", "mill.example.com"), csv("mill/weaver.v1.0.0"))
    story.given(subscription("mill/weaver", "weaver.v1.0.0", "weaver.v1.0.0"))
    conversion = {"strategy": "Webhook", "webhook": {"clientConfig": {"service": service_reference("mill/convert")}}}
    story.at(0).apply(definition("Loom", "mill.example.com", ("v1", "v2"), conversion=conversion))
    story.apply(subscription("mill/weaver", "weaver.v2.0.0", "weaver.v1.0.0", "plan-2"))
    failure = (
        "error validating existing CRs: conversion webhook for mill.example.com/v1, Kind=Loom failed: "
        'Post "https://convert.mill.svc:443/convert?timeout=30s": service "convert" not found'
    )
    story.at(60).apply(install_plan("mill/plan-2", "weaver.v2.0.0", failure=failure))
    root, symptom = story.findings(until=100)
    assert (root.rule, root.outcome) == (RULE, "will-not-heal")
    assert "CustomResourceDefinition/looms.mill.example.com" in root.objects
    assert (symptom.rule, symptom.caused_by) == ("stuck-subscription", (root.id,))


def test_an_apiservice_that_outlives_its_service_keeps_namespaces_from_going():
    [finding] = with_stuck_namespace(orphaned_api()).findings(until=100, rule=RULE)
    assert finding.outcome == "will-not-heal"
    assert {"APIService/v1beta1.meters.example.com", "Namespace/scratch"} <= set(finding.objects)
    assert "delete APIService/v1beta1.meters.example.com" in finding.remedy


def test_deleting_the_orphan_heals_it():
    story = with_stuck_namespace(orphaned_api()).at(200).delete("APIService/v1beta1.meters.example.com")
    [finding] = story.at(205).delete("Namespace/scratch").findings(until=300, rule=RULE)
    assert (finding.outcome, seconds(finding.until)) == ("healed", 200)


@pytest.mark.parametrize(("until", "found"), [(100, 0), (400, 1)])
def test_an_unavailable_api_that_nothing_is_seen_to_fail_on_counts_once_it_lasts(until, found):
    assert len(orphaned_api().findings(until, rule=RULE)) == found


def test_a_snapshot_shows_it():
    [finding] = with_stuck_namespace(orphaned_api()).snapshot(at=400).findings(rule=RULE)
    assert (finding.severity, finding.outcome, seconds(finding.since)) == ("error", "will-not-heal", 1)


def test_a_firewall_in_front_of_ready_endpoints_is_no_fault_of_order():
    story = Story(*backend("meters/api"), pod("meters/api-1"), thing("ServiceAccount/meters/default"))
    timeout = 'failing or missing response from https://10.0.3.4:4443: Get "https://10.0.3.4:4443": i/o timeout'
    story.at(0).apply(api_service("v1beta1.meters.example.com", "meters/api", "FailedDiscoveryCheck", timeout))
    assert with_stuck_namespace(story).findings(until=3600, rule=RULE) == []


def test_a_restart_of_one_of_openshifts_own_backends_is_ordinary():
    story = Story(*backend("guard/warden"), webhook("gate", "guard/warden"))
    story.at(0).apply(endpoints("guard/warden", False))
    story.at(5).apply(helm_release("shop/rules", CALL + NO_ENDPOINTS))
    story.at(40).apply(endpoints("guard/warden", True), helm_release("shop/rules"))
    assert story.findings(until=100, rule=RULE)
    assert story.renamed({"guard": "openshift-guard"}).findings(until=100, rule=RULE) == []


def test_two_outages_an_hour_apart_are_two_findings():
    story = installed_too_soon(ready_at=30, retried_at=40)
    story.at(3600).apply(endpoints("guard/warden", False))
    story.at(3610).apply(helm_release("shop/rules", CALL + NO_ENDPOINTS))
    assert [seconds(each.since) for each in story.findings(until=3650, rule=RULE)] == [3610, 10]
    began = {each.id: seconds(each.since) for each in story.findings(until=3650)}
    assert all(abs(began[each.id] - began[cause]) < 60 for each in story.findings(3650) for cause in each.caused_by)


def test_it_survives_disguise():
    assert_survives_disguise(installed_too_soon(ready_at=30, retried_at=90), 200, {"warden": "heron", "gate": "door"})
    assert_survives_disguise(with_stuck_namespace(orphaned_api()), 400, {"meters": "gauges"})


def renamed_service(registration):
    story = Story(*backend("guard/warden"), registration).at(0).apply(*backend("guard/sentry"))
    return story.at(1).delete("Service/guard/warden", "EndpointSlice/guard/warden-x1")


def converting(service, versions=("v1", "v2")):
    conversion = {"strategy": "Webhook", "webhook": {"clientConfig": {"service": service_reference(service)}}}
    return definition("Loom", "mill.example.com", versions, conversion=conversion)


@pytest.mark.parametrize("registration", [webhook("gate", "guard/warden"), converting("guard/warden")])
def test_a_webhook_whose_service_is_gone_needs_no_complaint(registration):
    story = renamed_service(registration)
    assert story.findings(until=15) == []
    [finding] = story.findings(until=25)
    assert (*grades(finding), seconds(finding.since)) == (RULE, "warning", "will-not-heal", "observed", 1)
    assert [each.subject for each in story.snapshot(at=60).findings()] == ["Service/guard/warden"]
    assert story.without("Service").findings(until=600) == []
    assert_survives_disguise(story, 60, {"warden": "heron"})


def test_the_advice_is_never_to_delete_a_definition():
    [finding] = renamed_service(converting("guard/warden")).findings(until=60)
    assert "delete CustomResourceDefinition" not in finding.remedy
    assert "spec.conversion" in finding.remedy


@pytest.mark.parametrize(
    "unused", [webhook("gate", "guard/warden", policy="Ignore"), converting("guard/warden", ["v1"])]
)
def test_a_webhook_that_no_request_depends_on_breaks_nothing(unused):
    assert renamed_service(unused).findings(until=600) == []


def test_a_webhook_that_is_repointed_or_removed_a_moment_later_is_ordinary():
    assert renamed_service(converting("guard/warden")).at(8).apply(converting("guard/sentry")).findings(600) == []
    uninstall = renamed_service(webhook("gate", "guard/warden")).at(8).delete("ValidatingWebhookConfiguration/gate")
    assert uninstall.findings(until=600) == []


def test_a_webhook_that_outlives_its_workload():
    story = Story(*backend("guard/warden"), webhook("gate", "guard/warden"))
    story.at(0).delete("Deployment/guard/warden").apply(endpoints("guard/warden", False))
    assert [(each.rule, seconds(each.since)) for each in story.findings(until=301)] == [(RULE, 0)]


def test_all_victims_of_one_backend_are_one_finding():
    story = renamed_service(webhook("gate", "guard/warden"))
    for number in range(5):
        story.at(30 + number).apply(helm_release(f"shop/app-{number}", CALL + 'service "warden" not found'))
    [finding] = story.findings(until=60, rule=RULE)
    assert (finding.victims, seconds(finding.since)) == (5, 1)
    assert "app-0 has failed on it" in finding.summary


def test_the_backend_is_the_workload_that_the_selector_matches_now():
    story = installed_too_soon().at(-5).apply(labelled(deployment("guard/other"), app="warden"))
    assert "Deployment/guard/other" in story.findings(until=60, rule=RULE)[0].objects
    story.at(-3).apply(labelled(deployment("guard/other"), app="other"))
    assert "Deployment/guard/other" not in story.findings(until=60, rule=RULE)[0].objects
