import pytest

from models.facts import Notice
from streamer.replay import Replay
from tests.streamer.sources.evidence import T0, at, body, listing, only, operator, read, stamp

HOUR, DAY = 3600, 86400
PODS = [body(f"Pod/shop/api-{number}", -number) for number in range(3)]


def node(name, heartbeat, created=-100 * DAY, ready="True"):
    condition = {"type": "Ready", "status": ready, "lastHeartbeatTime": stamp(heartbeat)}
    return body(f"Node/{name}", created, status={"conditions": [condition]})


def event(first, last, count=1):
    times = {"firstTimestamp": stamp(first), "lastTimestamp": stamp(last), "count": count}
    return body("Event/shop/e", first, involvedObject={"kind": "Pod", "name": "api-0"}, **times)


def version(state):
    return body("ClusterVersion/version", -200 * DAY, status={"history": [{"state": state, "version": "4.2.0"}]})


def clock(*paths):
    facts = read(*paths)
    return (facts[0].at - T0).total_seconds(), " ".join(each.text for each in only(Notice, facts))


def widget(**status):
    return body("Secret/shop/w", -DAY, status=status) | {"apiVersion": "example.com/v1", "kind": "Widget"}


RESTARTED = {"containerStatuses": [{"lastState": {"terminated": {"finishedAt": stamp(HOUR)}}}]}


@pytest.mark.parametrize(
    "newest",
    [
        node("a", HOUR),
        widget(conditions=[{"type": "Ready", "status": "True", "lastTransitionTime": stamp(HOUR)}]),
        widget(lastSyncTime=stamp(HOUR), notAfter=stamp(DAY), nextRunTime=stamp(DAY)),
        body("Pod/shop/crashing", status=RESTARTED),
        event(0, HOUR, count=40),
    ],
)
def test_a_quiet_dump_is_dated_by_whatever_still_moves(save, newest):
    assert clock(save(listing(*PODS, newest))) == (HOUR, "")


@pytest.mark.parametrize(
    "others",
    [
        [event(HOUR, HOUR)],
        [event(0, HOUR)],
        [event(0, HOUR, count=40), node("a", -20)],
        [node("a", -20), node("b", -30), node("c", HOUR)],
        [body("ConfigMap/shop/c", 900 * DAY)],
    ],
)
def test_a_lone_time_ahead_does_not_set_the_clock(save, others):
    now, notice = clock(save(listing(*PODS, *others)))
    assert now == 0
    assert "did not set the clock; --now" in notice


def test_the_heartbeat_of_a_node_that_is_down_contradicts_nothing(save):
    assert clock(save(listing(body("Secret/shop/tls", 0), node("a", -DAY, ready="Unknown")))) == (0, "")


def test_a_few_objects_that_were_added_to_a_bundle_later(save):
    pods = [body(f"Pod/shop/p{number}", -number) for number in range(60)]
    added = [body(f"ConfigMap/shop/{name}", 90 * DAY) for name in "ab"]
    now, notice = clock(save({"old.json": listing(*pods, node("a", -9)), "new.json": listing(*added)}))
    assert (now, "2 objects in new.json are dated 90 d after" in notice) == (0, True)


def test_pods_that_were_saved_a_day_after_the_nodes(save):
    now, notice = clock(save(listing(node("a", -DAY)), "nodes.json"), save(listing(*PODS), "pods.json"))
    assert (now, "heartbeats are 1 d older" in notice) == (0, True)


@pytest.mark.parametrize(
    ("state", "nodes", "now", "disagree"),
    [
        ("Partial", node("a", 78 * DAY), 0, True),
        ("Partial", node("a", DAY, created=HOUR), 0, True),
        ("Partial", node("a", 2 * DAY), 2 * DAY, False),  # an update that has really stood still
        ("Completed", node("a", 78 * DAY), 78 * DAY, False),
        ("Completed", node("a", DAY, created=HOUR), DAY, True),
    ],
)
def test_nodes_that_are_newer_than_the_operators(save, state, nodes, now, disagree):
    found, notice = clock(save({"co.json": listing(version(state), operator("dns", False, 0)), "nodes.json": nodes}))
    assert (found, "The files disagree" in notice) == (now, disagree)


def test_one_file_cannot_disagree_with_itself(save):
    objects = listing(version("Partial"), operator("dns", False, 0), node("a", 78 * DAY))
    assert clock(save(objects)) == (78 * DAY, "")


@pytest.mark.parametrize(("now", "notices"), [(HOUR, 0), (-60, 0), (-DAY, 1)])
def test_the_time_that_the_user_gives_wins(save, now, notices):
    report = Replay([str(save(listing(*PODS, event(HOUR, HOUR))))], now=stamp(now)).run().report
    assert (report.span.until, len(report.coverage.notices)) == (at(now), notices)


def test_it_says_when_the_time_of_collection_would_help(save):
    unready = {"phase": "Pending", "conditions": [{"type": "Ready", "status": "False", "lastTransitionTime": stamp(0)}]}
    pod = body("Pod/shop/api-1", 0, status=unready)
    assert "Pod/shop/api-1 may have been unready for longer" in clock(save(pod))[1]
    assert clock(save(listing(pod, node("a", 0))))[1] == ""
