import pytest

from tests.support.bodies import cluster_operator, cluster_version, settled_version
from tests.support.story import Story, assert_survives_disguise, seconds


def ailing(**messages):
    return Story(settled_version(), cluster_operator("sky")).at(0).apply(cluster_operator("sky", **messages))


@pytest.mark.parametrize(
    ("state", "until", "severities"),
    [
        ("degraded", 290, []),
        ("degraded", 310, ["warning"]),
        ("degraded", 1300, ["warning"]),
        ("degraded", 2410, ["error"]),
        ("down", 1210, ["error"]),
    ],
)
def test_it_grows_with_time(state, until, severities):
    assert [each.severity for each in ailing(**{state: "it is stuck"}).findings(until)] == severities


def test_it_heals():
    [finding] = ailing(degraded="it is stuck").at(400).apply(cluster_operator("sky")).findings(until=500)
    assert (finding.rule, finding.outcome) == ("operator-unhealthy", "healed")
    assert (seconds(finding.since), seconds(finding.until)) == (0, 400)


def test_failing_on_it_counts_only_as_the_evidence_ends():
    story = ailing(down="it is gone").at(30).apply(settled_version(failing="Cluster operator sky is not available"))
    story.at(90).apply(cluster_operator("sky")).at(95).apply(settled_version())
    assert [(each.rule, each.severity) for each in story.findings(until=60)] == [("operator-unhealthy", "error")]
    assert story.findings(until=200) == []


@pytest.mark.parametrize(("started", "rules"), [(-5, []), (-1500, ["operator-unhealthy"])])
def test_an_install_is_excused_unless_it_is_overdue_and_ends_failing(started, rules):
    story = Story(cluster_version(source=None, started=started)).at(0).apply(cluster_operator("sky", down="starting"))
    story.at(500).apply(cluster_version(source=None, started=started, failing="Cluster operator sky is not available"))
    assert story.findings(until=400) == []
    assert [each.rule for each in story.findings(until=600)] == rules


def test_it_stops_without_cluster_operators():
    report = ailing(degraded="it is stuck").without("ClusterOperator").report(until=400)
    assert report.findings == ()
    assert "operator-unhealthy" in [each.rule for each in report.coverage.rules_not_run]


def test_it_survives_disguise():
    assert_survives_disguise(ailing(degraded="it is stuck"), 400, {"sky": "harbour"})


def test_each_bad_condition_is_evidence_with_its_own_time():
    story = ailing(down="starting").at(200).apply(cluster_operator("sky", down="starting", degraded="no workers"))
    [finding] = story.findings(until=400)
    assert [(seconds(each.at), each.fact) for each in finding.evidence] == [
        (0, "Available=False: starting"),
        (200, "Degraded=True: no workers"),
    ]
