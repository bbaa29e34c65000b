from datetime import timedelta

import pytest

from models.settings import Settings
from tests.support.bodies import deployment, replica_set
from tests.support.story import assert_survives_disguise, merged, stamp
from tests.support.stuck_pods import (
    OTHER_NAMES,
    POD,
    control_plane,
    new_pod,
    only_finding,
    pending,
    rolled_out_with,
    worker,
)

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
TAINTED = "3 node(s) had untolerated taint(s)"
FULL = "1 node(s) had untolerated taint(s), 2 Insufficient cpu"
APART = {"podAntiAffinity": {REQUIRED: [{"labelSelector": {"matchLabels": {"app": "api"}}, "topologyKey": "zone"}]}}


def affinity(*terms, by="matchExpressions"):
    requirements = [{by: [{"key": key, "operator": operator, "values": values}]} for key, operator, values in terms]
    return {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": requirements}}}


def asking(**requests):
    return {"resources": {"requests": requests}}


def cluster(**second):
    return control_plane(), worker("node-a", {"disk": "hdd", "gen": "3"}), worker("node-b", **second)


@pytest.mark.parametrize(
    ("spec", "said"),
    [
        ({"nodeSelector": {"disk": "ssd"}}, "no node matches the nodeSelector disk=ssd (the nodes have disk=hdd)"),
        ({"nodeSelector": {"disk": "hdd", "gpu": "a"}}, "no node matches the nodeSelector gpu=a (none has that label)"),
        ({"nodeSelector": {"kubernetes.io/hostname": "gone"}}, "kubernetes.io/hostname=gone"),
        ({"affinity": affinity(("disk", "In", ["ssd", "nvme"]), ("gen", "Gt", ["3"]))}, "(ssd, nvme) or gen > 3"),
        ({"affinity": affinity(("metadata.name", "In", ["gone"]), by="matchFields")}, "metadata.name=gone"),
        (
            {"nodeSelector": {"disk": "hdd"}, "affinity": affinity(("gen", "DoesNotExist", []))},
            "disk=hdd together with the node affinity gen does not exist",
        ),
        ({"container": asking(cpu="4500m")}, "requests 4500m cpu, and the largest node that it may use has 4"),
        ({"container": {"resources": {"limits": {"memory": "9G"}}}}, "8.4Gi memory, and the largest node"),
    ],
)
def test_the_objects_prove_the_cause_whatever_the_scheduler_says(spec, said):
    story = rolled_out_with(pending("words of a later version", **spec), *cluster())
    assert story.findings(until=15) == []
    assert said in only_finding(story).summary
    assert only_finding(story).outcome == "will-not-heal"
    assert story.without("Node").findings(until=200) == []
    assert_survives_disguise(story, 30, OTHER_NAMES)


@pytest.mark.parametrize(
    ("message", "spec", "said"),
    [
        (FULL, {"container": asking(cpu="3")}, "requests 3 cpu, which is more than is free on the 2 nodes"),
        ("2 node(s) didn't match pod anti-affinity rules", {"affinity": APART}, "a zone with a pod labelled app=api"),
        ("2 node(s) didn't satisfy existing pods anti-affinity rules", {}, "anti-affinity of pods that already run"),
        (
            "2 node(s) didn't match pod topology spread constraints (missing required label)",
            {"topologySpreadConstraints": [{"topologyKey": "rack", "maxSkew": 1}]},
            "over rack (maxSkew 1) needs a label",
        ),
        ("2 node(s) didn't have free ports", {"container": {"ports": [{"hostPort": 443}]}}, "host port (443) is taken"),
        ("2 Too many pods", {}, "limit on pods"),
    ],
)
def test_other_pods_are_in_the_way(message, spec, said):
    assert said in only_finding(rolled_out_with(pending(message, **spec), *cluster())).summary


def test_the_taint_is_read_from_the_nodes_and_the_control_planes_is_left_out():
    nodes = [control_plane(), *(worker(name, taints=["team=ml"]) for name in ("node-a", "node-b"))]
    finding = only_finding(rolled_out_with(pending(TAINTED), *nodes))
    assert finding.summary.endswith("does not tolerate the taint team=ml:NoSchedule on 2 nodes.")
    tolerant = pending(TAINTED, tolerations=[{"key": "team", "operator": "Exists"}])
    assert rolled_out_with(tolerant, *nodes).findings(until=200) == []


def test_one_taint_is_one_finding():
    story = rolled_out_with(pending(TAINTED), worker("node-a", taints=["team=ml"]))
    for name in ("cart", "mail"):
        story.apply(deployment(f"shop/{name}", ready=0), replica_set(f"shop/{name}"), pending(TAINTED, workload=name))
    assert only_finding(story).victims == 3


def test_the_only_node_that_matches_is_cordoned():
    story = rolled_out_with(pending("", nodeSelector={"gpu": "a"}), *cluster(labels={"gpu": "a"}, cordoned=True))
    story.apply(pending("1 node(s) were unschedulable", nodeSelector={"gpu": "a"}))
    assert "gpu=a is available: Node/node-b is cordoned" in only_finding(story).summary


def test_a_pod_that_a_drain_has_evicted_waits_for_its_node():
    story = rolled_out_with(new_pod(), *cluster()).at(100).apply(worker("node-b", cordoned=True))
    story.at(110).delete(POD).apply(pending("1 node(s) didn't match pod anti-affinity rules", number=1, affinity=APART))
    assert story.findings(until=1500, rule="stalled-rollout") == []
    assert "Node/node-b is cordoned" in story.findings(until=2000, rule="stalled-rollout")[0].summary


def test_a_new_node_has_a_taint_until_its_agents_run():
    story = rolled_out_with(pending(TAINTED), control_plane()).apply(worker("node-a", taints=["net/agent-not-ready"]))
    assert story.findings(until=200) == []
    assert "net/agent-not-ready" in only_finding(story, 400).summary


def test_an_old_pod_that_is_leaving_makes_room():
    old = merged(new_pod(number=9), {"metadata": {"deletionTimestamp": stamp(600)}})
    story = rolled_out_with(pending(FULL), *cluster()).apply(old)
    assert story.findings(until=600) == []
    story.at(100).delete("Pod/shop/api-5d7f-9")
    assert (len(story.findings(until=115)), len(story.findings(until=160))) == (0, 1)


def test_a_finding_is_withdrawn_when_an_autoscaler_answers_late():
    story = rolled_out_with(pending(FULL), *cluster()).at(40).event(POD, "TriggeredScaleUp", "1->2", "Normal")
    assert (len(story.findings(until=30)), len(story.findings(until=600))) == (1, 0)


def test_the_finding_heals_when_the_pod_gets_a_node_although_it_then_takes_minutes_to_start():
    story = rolled_out_with(pending(FULL), *cluster()).at(400).apply(new_pod(ready=False))
    finding = only_finding(story, 600)
    assert (finding.outcome, "Pending for 6 min 40 s" in finding.summary) == ("healed", True)


def test_a_pod_that_no_scheduler_has_looked_at():
    story = rolled_out_with(pending(""), *cluster())
    assert story.findings(until=40) == []
    assert "kube-scheduler is down" in only_finding(story, 60).summary
    assert story.at(35).event("Pod/shop/other", "Scheduled", "assigned", "Normal").findings(until=200) == []
    assert "it names, batcher," in only_finding(rolled_out_with(pending("", schedulerName="batcher")), 60).summary


def test_a_threshold_that_the_user_has_set_wins():
    story = rolled_out_with(pending(TAINTED), worker("node-a", taints=["team=ml"]))
    settings = Settings({"stalled-rollout": {"unready_after": timedelta(minutes=2)}})
    assert [len(story.findings(until, settings=settings)) for until in (100, 130)] == [0, 1]


def test_a_later_pod_is_judged_by_the_nodes_as_they_are_then():
    story = rolled_out_with(pending(FULL), *cluster()).at(30).apply(new_pod(), deployment("shop/api"))
    story.at(2000).apply(*(worker(name, taints=["team=red"]) for name in ("node-a", "node-b")))
    story.at(2010).apply(pending(TAINTED, number=1))
    assert "team=red" in story.findings(2040)[0].summary


@pytest.mark.parametrize(("node", "at", "found"), [("fresh", 120, 0), ("fresh", 400, 1), ("node-a", 120, 1)])
def test_a_short_wait_for_a_new_node_is_withdrawn_even_if_no_autoscaler_spoke(node, at, found):
    story = rolled_out_with(pending(FULL), *cluster()).at(at - 30).apply(worker("fresh"))
    assert story.findings(60)
    assert len(story.at(at).apply(new_pod(node=node), deployment("shop/api")).findings(600)) == found


def test_a_daemon_pod_may_outlive_its_node_for_a_while():
    body = pending(TAINTED, affinity=affinity(("metadata.name", "In", ["gone"]), by="matchFields"))
    body["metadata"]["ownerReferences"] = [{"apiVersion": "apps/v1", "kind": "DaemonSet", "name": "agent"}]
    story = rolled_out_with(body, *cluster()).apply(deployment("shop/api"))
    assert [len(story.findings(until)) for until in (60, 400)] == [0, 1]
