import pytest

from tests.support.bodies import cluster_operator, cluster_version, operator_deployment, settled_version, thing
from tests.support.story import Story, assert_survives_disguise, seconds


def newcomer(deployed=720, source="4.1.0"):
    story = Story(settled_version()) if source else Story()
    story.at(0).apply(cluster_version(source=source)).at(2).apply(thing("ClusterOperator/sky"))
    story.at(deployed).apply(operator_deployment("sky", "4.2.0"))
    return story.at(deployed + 10).apply(cluster_operator("sky", "4.2.0"))


@pytest.mark.parametrize(("until", "severities"), [(100, []), (125, ["warning"]), (605, ["error"])])
def test_it_warns_before_the_alerts_fire(until, severities):
    assert [each.severity for each in newcomer().findings(until)] == severities


def test_it_gives_the_gap_to_the_deployment():
    [finding] = newcomer().findings(until=800)
    assert (finding.rule, finding.outcome, seconds(finding.until)) == ("early-clusteroperator", "healed", 730)
    assert "11 min 58 s before its operator, Deployment/openshift-sky/sky-operator" in finding.summary


def test_it_ends_when_the_silent_operator_is_deleted():
    story = Story(settled_version()).at(0).apply(cluster_version()).at(2).apply(thing("ClusterOperator/sky"))
    [finding] = story.at(300).delete("ClusterOperator/sky").findings(until=800)
    assert (finding.severity, seconds(finding.until)) == ("warning", 300)
    assert not any("first conditions" in each.fact for each in finding.evidence)


def test_a_few_seconds_ahead_is_how_it_should_be():
    assert newcomer(deployed=10).findings(until=800) == []


def test_it_is_silent_in_an_install():
    assert newcomer(source=None).report(until=800).findings == ()


def test_a_snapshot_still_shows_the_gap():
    [finding] = newcomer().snapshot(900).findings()
    assert (finding.rule, finding.certainty) == ("early-clusteroperator", "inferred")


def test_it_stops_without_the_cluster_version():
    assert newcomer().without("ClusterVersion").findings(until=800) == []


def test_it_survives_disguise():
    assert_survives_disguise(newcomer(), 800, {"sky": "harbour"})
