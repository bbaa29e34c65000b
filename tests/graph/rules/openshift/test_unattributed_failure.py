from models.facts import Applied, ChangeType, Refused, Written
from models.refs import Ref
from tests.support.bodies import cluster_operator, cluster_version
from tests.support.story import Story, assert_survives_disguise, moment, seconds

INVALID = 'Could not update clusterrolebinding "reader" (7 of 90): the object is invalid'
BINDING = Ref("ClusterRoleBinding", "", "reader")


def failing(*spells, message=INVALID, **operator):
    story = Story(cluster_version(started=-100), cluster_operator("sky", "4.2.0", **operator))
    for since, until in spells:
        story.at(since).apply(cluster_version(started=-100, failing=message))
        story.at(until).apply(cluster_version(started=-100))
    return story


def refusals(*times):
    actor = "system:serviceaccount:openshift-cluster-version:default"
    return [Refused(moment(at), BINDING, "update", 422, actor=actor) for at in times]


def test_it_names_the_resource():
    [finding] = failing((0, 900)).findings(until=70)
    assert (finding.rule, finding.severity) == ("unattributed-failure", "error")
    assert finding.objects == ("ClusterVersion/version", str(BINDING))


def test_one_short_spell_is_only_context():
    assert [each.severity for each in failing((0, 40)).report(until=300).findings] == ["info"]


def test_a_return_for_the_same_resource_is_one_error():
    [finding] = failing((0, 40), (400, 420)).findings(until=500)
    assert (finding.severity, seconds(finding.since), seconds(finding.until)) == ("error", 0, 420)


def test_an_operator_that_is_down_accounts_for_an_api_that_does_not_answer():
    message = 'Could not update imagestream "openshift/cli" (7 of 90): the server is down or not responding'
    assert failing((0, 200), message=message, down="no server").findings(300, "unattributed-failure") == []
    assert failing((0, 200), message=message).findings(300, "unattributed-failure") != []


def test_refusals_date_it_earlier_than_failing_does():
    [finding] = failing((340, 900)).add_facts(*refusals(5, 20, 70, 300)).findings(until=350)
    assert (finding.severity, seconds(finding.since)) == ("error", 5)


def test_refusals_that_a_retry_mends_are_quiet():
    assert failing().add_facts(*refusals(5, 8, 12), Applied(moment(20), BINDING, True)).findings(until=350) == []


def test_refusals_end_when_a_write_gets_through_and_later_ones_count_anew():
    story = failing().add_facts(*refusals(5, 20, 70, 400, 410), Written(moment(200), BINDING, ChangeType.CHANGED))
    [finding] = story.findings(until=450)
    assert (finding.outcome, seconds(finding.since), seconds(finding.until)) == ("healed", 5, 200)


def test_it_stops_without_the_cluster_version():
    assert failing((0, 900)).without("ClusterVersion").findings(until=70) == []


def test_it_survives_disguise():
    assert_survives_disguise(failing((0, 900)), 70, {"reader": "auditor"})
