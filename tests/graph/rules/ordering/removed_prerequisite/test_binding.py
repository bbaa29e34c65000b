import pytest

from tests.support.bodies import deployment, pod, replica_set, thing
from tests.support.field_bodies import binding, grades
from tests.support.story import Story, assert_survives_disguise, seconds

RULE, BINDING, ROLE = "removed-prerequisite", "ClusterRoleBinding/weaver", "ClusterRole/manager"


def weaver(**state):
    return pod("mill/weaver-5d7f-x", "ReplicaSet/mill/weaver-5d7f", account="weaver", **state)


def pruned(what, *given, crash_at=20):
    story = Story(thing(ROLE), binding("weaver", "mill/weaver"), thing("ServiceAccount/mill/weaver"), *given)
    story.given(deployment("mill/weaver", account="weaver"), replica_set("mill/weaver"), weaver())
    return story.at(0).delete(what).at(crash_at).apply(weaver(crashed_at=crash_at, restarts=1))


@pytest.mark.parametrize("what", [BINDING, ROLE])
def test_pods_crash_once_their_last_rights_are_gone(what):
    [root] = [each for each in pruned(what).findings(until=400) if not each.caused_by]
    assert (*grades(root), root.subject) == (RULE, "error", "will-not-heal", "inferred", what)


def test_it_heals_when_the_rights_return():
    [finding] = pruned(BINDING).at(90).apply(binding("renamed", "mill/weaver")).findings(until=100, rule=RULE)
    assert (finding.outcome, seconds(finding.until)) == ("healed", 90)


def test_it_stops_with_other_rights_or_a_crash_long_after():
    assert pruned(BINDING, binding("second", "mill/weaver")).findings(until=400, rule=RULE) == []
    assert pruned(BINDING, crash_at=3600).findings(until=4000, rule=RULE) == []


def test_it_survives_disguise():
    assert_survives_disguise(pruned(ROLE), 100, {"weaver": "brewer", "manager": "keeper"})


def test_an_account_that_is_taken_out_of_its_binding_loses_its_rights_too():
    story = Story(thing(ROLE), binding("weaver", "mill/weaver"), thing("ServiceAccount/mill/weaver"))
    story.given(deployment("mill/weaver", account="weaver"), replica_set("mill/weaver"), weaver())
    story.at(0).apply(binding("weaver", "mill/other")).at(20).apply(weaver(crashed_at=20, restarts=1))
    [finding] = story.findings(until=100, rule=RULE)
    assert (finding.subject, "stopped naming weaver" in finding.summary) == (BINDING, True)


def test_it_stays_open_while_the_pod_is_ready_between_two_crashes():
    story = pruned(BINDING).at(60).apply(weaver(restarts=2))
    assert [each.until for each in story.findings(until=1000, rule=RULE)] == [None]


def test_a_pod_that_was_crashing_already_shows_nothing():
    story = pruned(BINDING).at(-5).apply(weaver(crashed_at=-5, restarts=1))
    assert story.findings(until=400, rule=RULE) == []


@pytest.mark.parametrize("what", [BINDING, ROLE])
def test_it_outlasts_the_history_of_the_deletion(what):
    story = pruned(what).at(6000).apply(weaver(crashed_at=6000, restarts=20))
    assert [each.until for each in story.findings_after_forgetting(5000, 7000, RULE)] == [None]
