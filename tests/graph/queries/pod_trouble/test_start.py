import pytest

from models.facts import LogFound
from models.refs import Ref, parse_ref
from streamer.views.text.findings import write_evidence
from streamer.views.text.sheet import Sheet
from tests.support.bodies import deployment, replica_set, thing
from tests.support.story import Story, assert_survives_disguise, merged, moment, seconds
from tests.support.stuck_pods import (
    OTHER_NAMES,
    POD,
    backing_off,
    new_pod,
    only_finding,
    restarted,
    rolled_out_with,
    worker,
)

REFUSED = "dial tcp 10.0.0.9:{}: connect: connection refused"
LIMITED = {"resources": {"limits": {"memory": "64Mi"}}}


def probed(**probes):
    return {"ports": [{"name": "web", "containerPort": 8080}]} | {f"{name}Probe": each for name, each in probes.items()}


def http(port, **timing):
    return {"httpGet": {"port": port}} | timing


def failing(story, name, error, *times):
    for at in times:
        story.at(at).event(POD, "Unhealthy", f"{name} probe failed: {error}")
    return story


def killed_twice(container, error):
    """It is ready between the kills."""
    story = rolled_out_with(new_pod(container=container))
    for kills, at in ((1, 30), (2, 60)):
        failing(story, "Liveness", error, at - 20, at - 10, at)
        story.event(POD, "Killing", "Container app failed liveness probe, will be restarted", "Normal")
        story.apply(restarted(new_pod(container=container), at, kills, (at - 30, at), code=0))
    return story


@pytest.mark.parametrize(
    ("probes", "error", "said"),
    [
        ({"liveness": http(9090), "readiness": http("web")}, REFUSED.format(9090), "9090) finds nothing listening"),
        (
            {"liveness": http(8080)},
            'malformed HTTP response "\\x00"',
            "wrong protocol: that port does not speak HTTP/1",
        ),
        ({"liveness": http(8080), "readiness": {"tcpSocket": {"port": 8080}}}, "EOF", "its readiness probe uses TCP"),
        ({"liveness": http("web")}, REFUSED.format(8080), "gives up after about 20 s, before the container answers"),
        ({"liveness": http(8080)}, "HTTP probe failed with statuscode: 404", "(HTTP on port 8080) fails: HTTP probe"),
    ],
)
def test_a_liveness_probe_kills_the_container(probes, error, said):
    story = killed_twice(probed(**probes), error)
    assert said in only_finding(story, 70).summary
    assert said in only_finding(story.snapshot(70), 70).summary
    assert story.without("Event").findings(until=70) == []
    assert_survives_disguise(story, 70, OTHER_NAMES)


def test_a_container_that_dies_before_its_probe_could_kill_it_is_not_the_probes_fault():
    story = rolled_out_with(backing_off(4, (0, 2), "1m20s", probed(liveness=http(9090)), code=137))
    assert "exits with code 137" in only_finding(failing(story, "Liveness", REFUSED.format(9090), 1)).summary


@pytest.mark.parametrize(
    ("probes", "error", "after"),
    [
        ({"readiness": http(9090), "liveness": http(8080)}, REFUSED.format(9090), 25),
        ({"readiness": http(8080)}, "http: server gave HTTP response to HTTPS client", 25),
        ({"readiness": http("admin")}, "strconv.Atoi: invalid syntax", 25),
        ({"readiness": http(9090)}, REFUSED.format(9090), 65),
        ({"readiness": http(9090), "liveness": http(9090)}, REFUSED.format(9090), 305),
        ({"readiness": http(8080)}, REFUSED.format(8080), 305),
        ({"readiness": http(9090)}, "HTTP probe failed with statuscode: 503", 305),
    ],
)
def test_a_readiness_probe_counts_early_only_if_a_slow_start_cannot_explain_it(probes, error, after):
    story = failing(
        rolled_out_with(new_pod(container=probed(**probes), ready=False)), "Readiness", error, *range(1, 90, 10)
    )
    assert story.findings(until=after - 10) == []
    assert "its readiness probe (HTTP on port" in only_finding(story, after).summary


def test_a_ready_pod_of_the_same_template_shows_that_the_probe_is_right():
    container = probed(readiness=http(9090), liveness=http(8080))
    story = rolled_out_with(new_pod(container=container, ready=False))
    story.patch("ReplicaSet/shop/api-5d7f", status={"readyReplicas": 2})
    assert failing(story, "Readiness", REFUSED.format(9090), *range(1, 90, 10)).findings(until=200) == []


def test_it_is_killed_for_memory():
    story = rolled_out_with(backing_off(1, (0, 1), "10s", LIMITED, code=137, reason="OOMKilled"))
    assert "lack of memory (OOMKilled), at its limit of 64Mi" in only_finding(story).summary


def test_one_kill_for_memory_after_hours_is_no_stalled_rollout():
    body = restarted(new_pod(container=LIMITED, ready=False), 9000, 7, (0, 9000), code=137, reason="OOMKilled")
    assert rolled_out_with(new_pod()).at(9000).apply(body).findings(until=9200) == []


def test_its_command_does_not_exist():
    error = 'runc create failed: unable to start container process: exec: "serve": executable file not found: unknown'
    story = rolled_out_with(backing_off(1, (0, 0), "10s", code=128, reason="StartError", message=error))
    assert 'cannot be run: exec: "serve": executable file not found' in only_finding(story).summary


@pytest.mark.parametrize(("restarts", "found"), [(2, 0), (3, 1)])
def test_three_restarts_in_a_row_are_a_crash_loop(restarts, found):
    assert (
        len(rolled_out_with(new_pod(ready=False)).at(60).apply(backing_off(restarts, (58, 60))).findings(65)) == found
    )


def test_the_termination_message_or_any_pods_log_says_why():
    story = rolled_out_with(backing_off(4, (0, 1), "1m20s")).apply(backing_off(4, (0, 1), "1m20s", number=1))
    assert only_finding(story).summary.endswith("restarted 4 times; --logs would tell more.")
    story.add_facts(LogFound(moment(9), Ref("Pod", "shop", "api-5d7f-1"), "app", "a.log", (), "panic: no route to db"))
    assert only_finding(story).summary.startswith("2 pods of")
    assert only_finding(story).summary.endswith("its log says: panic: no route to db.")
    told = rolled_out_with(backing_off(4, (0, 1), "1m20s", message="licence has expired"))
    assert only_finding(told).summary.endswith("its termination message says: licence has expired.")


@pytest.mark.parametrize(("restarts", "since"), [(280, -86400), (6, -20)])
def test_a_crash_loop_is_as_old_as_its_restarts_show(restarts, since):
    body = backing_off(restarts, (-25, -20), "5m0s")
    body["status"]["conditions"][0]["lastTransitionTime"] = f"{moment(-20):%Y-%m-%dT%H:%M:%SZ}"
    assert seconds(only_finding(Story(deployment("shop/api", ready=0), body).snapshot(0), 0).since) == since


def test_events_alone_show_a_crash_loop():
    story = Story()
    for at in range(0, 400, 60):
        story.at(at).event(POD, "BackOff", "Back-off restarting failed container app in pod api-5d7f-0_shop(1)")
    assert story.without("Pod").findings(until=290) == []
    assert "keeps restarting container app" in only_finding(story.without("Pod"), 400).summary
    assert only_finding(story.without("Pod"), 2000).outcome == "healed"


def under_scc(body, name):
    return merged(body, {"metadata": {"annotations": {"openshift.io/scc": name}}})


@pytest.mark.parametrize(("before", "named"), [("anyuid", True), ("locked", False)])
def test_a_pod_that_got_another_scc_than_the_one_before_it(before, named):
    old = under_scc(merged(new_pod(), {"metadata": {"name": "api-5d7f-old"}}), before)
    story = rolled_out_with(under_scc(backing_off(4, (0, 1), "1m20s"), "locked"), replica_set("shop/api"), old)
    assert ("SecurityContextConstraints.security.openshift.io/locked" in only_finding(story).objects) is named


@pytest.mark.parametrize(
    ("spec", "update", "trapped"),
    [({}, "db-a", True), ({}, "db-b", False), ({"podManagementPolicy": "Parallel"}, "db-a", False)],
)
def test_a_reverted_statefulset_never_replaces_its_broken_pod(spec, update, trapped):
    status = {"currentRevision": "db-a", "updateRevision": update}
    reverted = merged(deployment("shop/db", kind="StatefulSet", ready=0), {"spec": spec, "status": status})
    identity = thing("Pod/shop/db-0", "StatefulSet/shop/db", {"controller-revision-hash": "db-b"})
    finding = only_finding(Story().at(0).apply(reverted, merged(backing_off(4, (0, 1), "1m20s"), identity)))
    assert (finding.remedy.startswith("Delete the pod db-0"), finding.outcome == "will-not-heal") == (trapped, trapped)


def test_a_container_that_takes_long_to_crash_counts_after_two_minutes():
    story = rolled_out_with(new_pod(ready=False)).at(110).apply(restarted(new_pod(ready=False), 110, 2, (50, 100)))
    assert (len(story.findings(until=115)), len(story.findings(until=145))) == (0, 1)


@pytest.mark.parametrize(("limit", "found"), [("4Mi", 1), ("64Mi", 0)])
def test_a_limit_that_no_runtime_can_start_in_explains_any_sandbox_error(limit, found):
    body = new_pod(container={"resources": {"limits": {"memory": limit}}}, waiting=("ContainerCreating", ""))
    story = rolled_out_with(body).at(2).event(POD, "FailedCreatePodSandBox", "runc create failed: signal: killed")
    assert [f"at its limit of {limit}" in each.summary for each in story.findings(until=25)] == [True] * found


def test_a_crash_loop_stays_reported_when_its_node_is_cordoned():
    story = (
        rolled_out_with(backing_off(4, (0, 1), "1m20s"), worker("node-a")).at(60).apply(worker("node-a", cordoned=True))
    )
    assert only_finding(story.at(90).apply(backing_off(5, (85, 90), "2m40s")), 100).outcome == "waiting"


@pytest.mark.parametrize("number", [-(2**62), 2**62])
def test_absurd_numbers_are_no_error(number):
    probe = http(number, periodSeconds=number, failureThreshold=number, initialDelaySeconds=number)
    body = backing_off(number, (10**9, -(10**9)), "5m0s", probed(liveness=probe), code=137)
    assert "crashing" in only_finding(rolled_out_with(body)).summary


def test_the_end_of_a_log_without_a_cause_is_shown_whole():
    tail = tuple(f"line {number}" for number in range(12))
    story = rolled_out_with(backing_off(4, (0, 1), "1m20s"))
    story.add_facts(LogFound(moment(9), parse_ref(POD), "app", "a.log", tail))
    sheet = Sheet(False, None)
    write_evidence(sheet, only_finding(story).evidence, "", unfolded=False)
    assert [line.lstrip("· ") for line in str(sheet).splitlines()][-4:] == [f"log: {line}" for line in tail[-4:]]
