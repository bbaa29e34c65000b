import pytest

from tests.support.bodies import condition, deployment, pod, replica_set, thing
from tests.support.field_bodies import binding, definition, grades
from tests.support.story import Story, assert_survives_disguise, merged, seconds, stamp

RULE = "late-prerequisite"
CRD = "CustomResourceDefinition/looms.mill.example.com"
WITH_STATUS = {"spec": {"versions": [{"name": "v1", "subresources": {"status": {}}}]}}


def loom(name, answered=False):
    status = {"status": {"conditions": [condition("Ready", True)]}} if answered else {}
    metadata = {"name": name, "namespace": "shop"}
    return {"apiVersion": "mill.example.com/v1", "kind": "Loom", "metadata": metadata, "spec": {}} | status


def start(story, at):
    running = {"containerStatuses": [{"name": "app", "ready": True, "state": {"running": {"startedAt": stamp(at)}}}]}
    weaver = pod("mill/weaver-5d7f-x", "ReplicaSet/mill/weaver-5d7f", account="weaver")
    return story.at(at).apply(merged(weaver, {"status": running}))


def upgraded(started=0, resources=("looms/status",), crd=WITH_STATUS):
    role = thing("ClusterRole/manager", rules=[{"apiGroups": ["mill.example.com"], "resources": list(resources)}])
    story = Story(role, binding("weaver", "mill/weaver"), thing("ServiceAccount/mill/weaver"))
    story.given(deployment("mill/weaver", account="weaver"), replica_set("mill/weaver"))
    start(story, started).at(30).apply(merged(definition("Loom", "mill.example.com"), crd))
    return story.at(60).apply(loom("big"), loom("small"))


@pytest.mark.parametrize("resources", [["looms/status"], ["*"]])
def test_resources_get_no_status_from_a_controller_that_is_older_than_their_definition(resources):
    story = upgraded(resources=resources)
    assert story.findings(until=170) == []
    for [finding] in (story.findings(until=200), story.snapshot(at=200).findings()):
        assert grades(finding) == (RULE, "warning", "will-not-heal", "inferred")
        assert finding.objects[:2] == ("Deployment/mill/weaver", CRD)
        assert "started 30 s before" in finding.summary


def test_a_restart_heals_it():
    story = start(upgraded(), 600).at(603).apply(loom("big", True), loom("small", True))
    [finding] = story.findings(until=700)
    assert (finding.outcome, seconds(finding.since), seconds(finding.until)) == ("healed", 60, 603)


def test_it_is_withdrawn_if_a_status_comes_without_a_restart_or_a_restart_does_not_help():
    assert upgraded().at(600).apply(loom("big", True)).findings(until=700) == []
    assert start(upgraded(), 600).findings(until=900) == []


def test_it_stops_without_the_deciding_evidence():
    assert upgraded(started=40).findings(until=600) == []
    assert upgraded(crd={}).findings(until=600) == []
    assert upgraded(resources=["vats/status"]).findings(until=600) == []


def test_it_survives_disguise():
    assert_survives_disguise(upgraded(), 300, {"weaver": "brewer", "Loom": "Vat", "loom": "vat"})


def test_without_roles_the_controller_is_known_by_its_name():
    story = upgraded().without("ClusterRole", "ClusterRoleBinding")
    assert story.findings(until=600) == []
    [finding] = story.renamed({"weaver": "mill-operator"}).findings(until=600)
    assert finding.objects[:2] == ("Deployment/mill/mill-operator", CRD)


def test_a_controller_that_once_wrote_a_status_knows_the_kind_for_good():
    story = upgraded().at(100).apply(loom("big", True)).at(200).delete("Loom.mill.example.com/shop/big")
    assert story.at(6000).apply(loom("third")).findings_after_forgetting(5000, 7000, RULE) == []
