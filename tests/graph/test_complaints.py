import pytest

from graph.queries.messages.mentions import Problem, mentions
from models.refs import Ref, parse_ref
from tests.support.bodies import deployment, pod, replica_set, thing
from tests.support.field_bodies import api_service, definition, webhook
from tests.support.story import Story, moment, seconds

SECRET, WORKLOAD = Ref("Secret", "shop", "tls"), Ref("Deployment", "shop", "api")
NOT_FOUND = 'secret "tls" not found'


@pytest.fixture(scope="module")
def store():
    story = Story(deployment("shop/api"), definition("Loom", "mill.example.com"), webhook("gate", "guard/warden"))
    return story.given(api_service("v1.meters.example.com", "meters/api")).engine().store


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ('MountVolume.SetUp failed for volume "a" : secret "tls" not found', {"Secret/shop/tls": "NOT_FOUND"}),
        ("no PriorityClass with name urgent was found", {"PriorityClass/urgent": "NOT_FOUND"}),
        ('looms.mill.example.com "big" not found', {"Loom.mill.example.com/shop/big": "NOT_FOUND"}),
        ('ConfigMap "knobs" in namespace "depot" does not exist', {"ConfigMap/depot/knobs": "NOT_FOUND"}),
        ("timeout waiting for: [Deployment/shop/api status: 'InProgress']", {"Deployment/shop/api": "NAMED"}),
        ("Deployment/shop/unknown is slow", {}),
        ("the secret is missing", {}),
        ('widgets "a" not found', {}),
        (
            'failed calling webhook "gate.example.com": service "warden" not found',
            {"Service/guard/warden": "CALL_FAILED"},
        ),
        (
            "unable to retrieve the complete list of server APIs: meters.example.com/v1: stale",
            {"Service/meters/api": "CALL_FAILED", "APIService/v1.meters.example.com": "CALL_FAILED"},
        ),
        ('no matches for kind "Vat" in version "brew.example.com/v1"', {"kind/brew.example.com/Vat": "UNKNOWN_KIND"}),
    ],
)
def test_what_a_message_names(store, message, expected):
    found = mentions(message, parse_ref("Pod/shop/witness"), store)
    assert {str(each.about): each.problem.name for each in found} == expected


def replica(name, waits):
    waiting = ("CreateContainerConfigError", NOT_FOUND) if waits else None
    return pod(f"shop/api-5d7f-{name}", "ReplicaSet/shop/api-5d7f", waiting=waiting)


def two_pods():
    story = Story(deployment("shop/api"), replica_set("shop/api"))
    return story.at(0).apply(replica("a", True)).at(10).apply(replica("b", True))


def complaints(story, until):
    return list(story.engine(until).state.complaints.about(SECRET, Problem.NOT_FOUND))


def test_the_pods_of_a_workload_make_one_complaint_that_stands_until_the_last_stops():
    story = two_pods().at(20).apply(replica("a", False)).at(30).delete("Pod/shop/api-5d7f-b")
    [both], [one], [none] = (complaints(story, until) for until in (15, 25, 35))
    assert [each.in_status for each in (both, one, none)] == [2, 1, 0]
    assert (none.victim, seconds(none.first), seconds(none.last)) == (WORKLOAD, 0, 30)


def test_a_pod_speaks_for_its_workload():
    known = two_pods().engine(20).state.complaints
    assert known.by(Ref("Pod", "shop", "api-5d7f-a")) == known.by(WORKLOAD) == list(known.about(SECRET)) != []


def said_at(*times):
    story = Story(deployment("shop/api"))
    for at in times:
        story.at(at).event("Deployment/shop/api", "Failed", NOT_FOUND)
    return story


def test_the_same_words_after_a_long_silence_are_a_new_complaint():
    assert [(seconds(each.first), each.count) for each in complaints(said_at(0, 600), 700)] == [(0, 2)]
    assert [(seconds(each.first), each.count) for each in complaints(said_at(0, 3600), 3700)] == [(3600, 1)]


def test_so_are_they_after_the_object_came_and_went():
    story = said_at(0, 60).at(20).apply(thing(str(SECRET))).at(40).delete(str(SECRET))
    assert [seconds(each.first) for each in complaints(story, 100)] == [60]


def test_only_a_complaint_that_is_over_is_forgotten():
    for story, kept in ((said_at(0), 0), (two_pods(), 1)):
        engine = story.engine(5000)
        engine.forget(moment(4000))
        assert len(list(engine.state.complaints.about(SECRET))) == kept


def test_one_more_event_is_only_a_repeat():
    assert [each.repeated for until in (30, 90) for each in complaints(said_at(0, 60), until)] == [False, True]
