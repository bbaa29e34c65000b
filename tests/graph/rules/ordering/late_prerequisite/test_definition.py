import pytest

from tests.support.bodies import cluster_version, thing
from tests.support.field_bodies import api_service, definition, grades, helm_release
from tests.support.story import Story, assert_survives_disguise, seconds

RULE = "late-prerequisite"
NO_MATCH = 'resource mapping not found for name: "big": no matches for kind "Loom" in version "mill.example.com/v1"'
UNRECOGNISED = 'Could not update loom "cluster" (12 of 90): the server does not recognize this resource, check extension API servers'  # noqa: E501


def chart_first(after):
    story = Story().at(0).apply(helm_release("mill/looms", NO_MATCH))
    if after:
        story.at(after).apply(definition("Loom", "mill.example.com")).at(after + 30).apply(helm_release("mill/looms"))
    return story


def test_a_definition_that_comes_after_its_resource():
    [finding] = chart_first(40).findings(until=100, rule=RULE)
    assert grades(finding) == (RULE, "warning", "healed", "observed")
    assert "CustomResourceDefinition/looms.mill.example.com" in finding.objects
    assert (seconds(finding.since), seconds(finding.until)) == (0, 40)


def test_a_release_that_ships_a_resource_ahead_of_its_definition_is_the_root_of_failing():
    story = Story(cluster_version(started=-60)).at(0).apply(cluster_version(started=-60, failing=UNRECOGNISED))
    root, *symptoms = story.findings(until=600)
    assert (root.rule, root.severity, root.subject) == (RULE, "error", "ClusterVersion/version")
    assert "loom, whose CustomResourceDefinition has been absent" in root.summary
    assert all(each.caused_by == (root.id,) for each in symptoms)


def test_a_kind_of_openshifts_own_api_servers_has_no_definition():
    failing = cluster_version(failing=UNRECOGNISED.replace("loom", "oauthclient"))
    assert Story().at(0).apply(failing).findings(until=600, rule=RULE) == []


def test_argo_cd_says_it_in_its_own_words():
    message = 'The Kubernetes API could not find mill.example.com/Loom for requested resource mill/big. Make sure the "Loom" CRD is installed'  # noqa: E501
    failed = thing(
        "Application.argoproj.io/argocd/mill", status={"operationState": {"phase": "Failed", "message": message}}
    )
    [finding] = Story().at(0).apply(failed).findings(until=60, rule=RULE)
    assert "Loom.mill.example.com" in finding.summary


def test_a_newer_client_names_only_the_group():
    message = "unable to retrieve the complete list of server APIs: mill.example.com/v1: the server could not find the requested resource"  # noqa: E501
    story = (
        Story().at(0).apply(helm_release("mill/looms", message)).at(40).apply(definition("Loom", "mill.example.com"))
    )
    [finding] = story.findings(until=60, rule=RULE)
    assert (finding.rule, seconds(finding.until)) == (RULE, 40)


def test_a_definition_can_be_in_a_group_of_kubernetes_own():
    assert chart_first(40).renamed({"mill.example.com": "policy.networking.k8s.io"}).findings(until=100, rule=RULE)


def test_it_stops_without_the_complaint():
    assert chart_first(40).without("HelmRelease.helm.toolkit.fluxcd.io").findings(until=100) == []


@pytest.mark.parametrize(
    "given",
    [definition("Loom", "mill.example.com"), api_service("v1.mill.example.com", "mill/api", "FailedDiscoveryCheck")],
)
def test_a_kind_that_is_defined_or_aggregated_is_not_late(given):
    assert chart_first(None).given(given).findings(until=100, rule=RULE) == []


def test_a_removed_version_of_a_built_in_kind_is_not_a_missing_definition():
    assert chart_first(None).renamed({"mill.example.com": "networking.k8s.io"}).findings(until=100, rule=RULE) == []


def test_it_survives_disguise():
    assert_survives_disguise(chart_first(40), 100, {"Loom": "Vat", "loom": "vat", "mill": "brewery"})
