import pytest

from models.facts import ChangeType, Written
from models.refs import Ref
from tests.support.bodies import csv, deployment, pod, replica_set, thing
from tests.support.story import Story, assert_survives_disguise, moment, seconds, stamp

OLD, NEW = "ClusterServiceVersion/shop/till.v1", "ClusterServiceVersion/shop/till.v2"
ACCOUNT, POD, SET = "ServiceAccount/shop/clerk", "Pod/shop/till-5d7f-x", "ReplicaSet/shop/till-5d7f"


def upgrade(token="clerk-token"):
    """At 0 s the Deployment passes to the new version, while its account is still the old one's."""
    story = Story(csv("shop/till.v1"), thing(ACCOUNT, OLD), deployment("shop/till", owner=OLD, account="clerk"))
    story.given(thing("Secret/shop/clerk-token"))
    story.at(-2).apply(csv("shop/till.v2", replaces="till.v1"))
    story.at(0).apply(deployment("shop/till", owner=NEW, account="clerk", image="app:2"), replica_set("shop/till"))
    return story.apply(pod("shop/till-5d7f-x", SET, account="clerk", token=token))


def near_miss():
    return upgrade().at(4).apply(thing(ACCOUNT, NEW)).at(6).delete(OLD)


def breakage(token="clerk-token"):
    story = upgrade(token).at(3).delete(OLD, ACCOUNT, "Secret/shop/clerk-token")
    story.at(6).apply(thing(ACCOUNT, NEW))
    return story.at(20).apply(pod("shop/till-5d7f-x", SET, account="clerk", token=token, crashed_at=19, restarts=1))


def test_an_account_that_is_handed_over_in_time_is_a_near_miss():
    [finding] = near_miss().findings(until=60)
    assert (finding.rule, finding.severity, finding.outcome) == ("stale-prerequisite", "warning", "healed")
    assert (seconds(finding.since), seconds(finding.until)) == (0, 4)


@pytest.mark.parametrize(("token", "outcome"), [("clerk-token", "will-not-heal"), ("projected", "waiting")])
def test_an_account_that_is_collected_first_leaves_a_dead_token(token, outcome):
    [finding] = breakage(token).findings(until=60)
    assert (finding.rule, finding.severity, finding.outcome) == ("stale-prerequisite", "error", outcome)
    assert {ACCOUNT, POD} <= set(finding.objects)


def test_deleting_the_pod_heals_it():
    story = breakage().at(50).delete(POD).apply(pod("shop/till-5d7f-y", SET, account="clerk", token="projected"))
    [finding] = story.findings(until=90)
    assert (finding.severity, finding.outcome) == ("error", "healed")


def test_the_crash_loop_is_shown_under_the_breakage():
    cause, symptom = breakage().findings(until=400)
    assert (symptom.rule, symptom.caused_by) == ("stalled-rollout", (cause.id,))


def test_a_near_miss_explains_no_crash():
    story = near_miss().at(10).apply(pod("shop/till-5d7f-x", SET, account="clerk", crashed_at=9))
    [crash] = story.findings(until=400, rule="stalled-rollout")
    assert crash.caused_by == ()


def test_the_right_order_is_quiet():
    story = Story(csv("shop/till.v1"), thing(ACCOUNT, OLD), deployment("shop/till", owner=OLD, account="clerk"))
    story.at(0).apply(csv("shop/till.v2", replaces="till.v1"), thing(ACCOUNT, NEW))
    assert story.at(0.1).apply(deployment("shop/till", owner=NEW, account="clerk")).findings(until=60) == []


def test_no_near_miss_is_claimed_across_a_gap():
    assert near_miss().gap(1, 5).findings(until=60) == []


def test_pods_are_known_by_their_names_where_replica_sets_are_not_seen():
    [finding] = breakage().without("ReplicaSet").findings(until=60)
    assert (finding.outcome, POD in finding.objects) == ("will-not-heal", True)


def test_without_pods_it_is_not_called_healed_until_the_next_rollout():
    [finding] = breakage().without("Pod").findings(until=60)
    assert (finding.outcome, finding.certainty) == ("waiting", "inferred")
    story = breakage().at(100).apply(deployment("shop/till", owner=NEW, account="clerk", image="app:3"))
    assert [each.outcome for each in story.without("Pod").findings(until=200)] == ["healed"]


def test_it_stops_without_accounts():
    assert breakage().without("ServiceAccount").findings(until=60, rule="stale-prerequisite") == []


def test_a_snapshot_shows_a_pod_that_is_older_than_its_account():
    [finding] = breakage().snapshot(60).findings()
    assert (finding.rule, finding.severity, finding.certainty) == ("stale-prerequisite", "error", "inferred")
    assert "6 s before" in finding.summary


def test_whoever_makes_the_account_anew_kills_the_token():
    story = Story(thing(ACCOUNT), deployment("shop/till", account="clerk"), replica_set("shop/till"))
    story.given(pod("shop/till-5d7f-x", SET, account="clerk", token="clerk-token"))
    story.at(0).delete(ACCOUNT).at(1).apply(thing(ACCOUNT))
    assert [(each.rule, each.outcome) for each in story.findings(until=60)] == [("stale-prerequisite", "will-not-heal")]
    assert story.without("ServiceAccount").findings(until=60) == []
    assert_survives_disguise(story, 60, {"clerk": "driver"})


def test_a_projected_token_that_does_no_harm_is_quiet():
    story = Story(thing(ACCOUNT), deployment("shop/till", account="clerk"), replica_set("shop/till"))
    story.given(pod("shop/till-5d7f-x", SET, account="clerk", token="projected"))
    assert story.at(0).delete(ACCOUNT).at(1).apply(thing(ACCOUNT)).findings(until=600) == []


@pytest.mark.parametrize(
    ("deleter", "expected"), [("generic-garbage-collector", [("inferred", "waiting")]), ("an-admin", [])]
)
def test_an_audit_log_shows_the_collection(deleter, expected):
    account = Ref("ServiceAccount", "shop", "clerk")
    story = Story().add_facts(
        Written(moment(0), Ref("ReplicaSet", "shop", "till-5d7f"), ChangeType.CREATED),
        Written(moment(3), account, ChangeType.DELETED, deleter),
        Written(moment(6), account, ChangeType.CREATED),
    )
    assert [(each.certainty, each.outcome) for each in story.findings(until=60)] == expected


@pytest.mark.parametrize("story", [near_miss, breakage])
def test_it_survives_disguise(story):
    assert_survives_disguise(story(), 400, {"shop": "depot", "till": "crane", "clerk": "driver"})


def test_a_healed_breakage_is_not_graded_again_when_its_token_would_have_been_renewed():
    story = breakage().at(50).delete(POD).apply(pod("shop/till-5d7f-y", SET, account="clerk", token="projected"))
    [finding] = story.findings(until=4000)
    assert (finding.severity, POD in finding.objects) == ("error", True)


def test_a_gap_hides_the_order_but_not_the_breakage():
    story = upgrade().gap(1, 5).at(10).delete(OLD, ACCOUNT).at(12).apply(thing(ACCOUNT, NEW))
    assert [(each.severity, each.certainty) for each in story.findings(until=60)] == [("error", "inferred")]


def test_an_account_that_went_before_the_handover_was_removed():
    story = Story(csv("shop/till.v1"), thing(ACCOUNT, OLD), deployment("shop/till", owner=OLD, account="clerk"))
    story.at(0).delete(ACCOUNT).at(10).apply(csv("shop/till.v2", replaces="till.v1"))
    story.apply(deployment("shop/till", owner=NEW, account="clerk"))
    assert [(each.rule, each.subject) for each in story.findings(until=200)] == [("removed-prerequisite", ACCOUNT)]


@pytest.mark.parametrize(
    ("kind", "name", "how", "outcome"),
    [
        ("Pod", "till-5d7f-x2x4z", ChangeType.DELETED, "healed"),
        ("ReplicaSet", "till-9c4b", ChangeType.CREATED, "healed"),
        ("Pod", "till-7b6d-x2x4z", ChangeType.DELETED, "waiting"),
    ],
)
def test_in_an_audit_log_it_ends_when_the_new_pods_are_replaced(kind, name, how, outcome):
    account = Ref("ServiceAccount", "shop", "clerk")
    story = Story().add_facts(
        Written(moment(0), Ref("Deployment", "shop", "till"), ChangeType.CHANGED),
        Written(moment(0), Ref("ReplicaSet", "shop", "till-5d7f"), ChangeType.CREATED),
        Written(moment(3), account, ChangeType.DELETED, "generic-garbage-collector"),
        Written(moment(6), account, ChangeType.CREATED),
        Written(moment(30), Ref(kind, "shop", name), how),
    )
    assert [each.outcome for each in story.findings(until=60)] == [outcome]


def test_in_an_audit_log_it_ends_without_a_write_of_the_deployment_and_stays_ended():
    account = Ref("ServiceAccount", "shop", "clerk")
    story = Story().add_facts(
        Written(moment(0), Ref("ReplicaSet", "shop", "till-5d7f"), ChangeType.CREATED),
        Written(moment(3), account, ChangeType.DELETED, "generic-garbage-collector"),
        Written(moment(6), account, ChangeType.CREATED),
        Written(moment(30), Ref("Pod", "shop", "till-5d7f-x2x4z"), ChangeType.DELETED),
        Written(moment(2000), Ref("ConfigMap", "elsewhere", "notes"), ChangeType.CHANGED),
    )
    assert [(each.outcome, seconds(each.until)) for each in story.findings(until=4000)] == [("healed", 30)]


def test_a_race_that_ends_during_a_gap_in_the_watch_of_pods_is_reported_after_it():
    story = upgrade(token=None).gap(0.5, 50, "Pod").at(3).delete(OLD, ACCOUNT).at(6).apply(thing(ACCOUNT, NEW))
    assert [(each.outcome, seconds(each.until)) for each in story.findings(until=200)] == [("healed", 6)]


def test_a_crash_on_a_dead_token_counts_even_if_the_pod_is_never_seen_unready():
    running = pod("shop/till-5d7f-x", SET, account="clerk", token="projected")
    story = Story(thing(ACCOUNT), deployment("shop/till", account="clerk"), replica_set("shop/till"), running)
    story.at(0).delete(ACCOUNT).at(1).apply(thing(ACCOUNT))
    crash = {"restartCount": 1, "lastState": {"terminated": {"exitCode": 1, "finishedAt": stamp(99)}}}
    story.at(100).patch(POD, status={"containerStatuses": [running["status"]["containerStatuses"][0] | crash]})
    assert [(each.rule, each.severity) for each in story.findings(until=600)] == [("stale-prerequisite", "error")]


def test_a_gap_in_the_watch_of_webhooks_does_not_hide_a_dead_token():
    story = Story(thing(ACCOUNT), pod("shop/till", account="clerk", token="clerk-token"))
    story.at(0).delete(ACCOUNT).at(1).apply(thing(ACCOUNT)).gap(-5, kind="MutatingWebhookConfiguration")
    assert len(story.findings(until=60, rule="stale-prerequisite")) == 1
