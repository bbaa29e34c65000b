"""What healthy clusters do that looks like a fault. Every rule is at work, and none may warn."""

import pytest

from tests.support.bodies import cluster_operator, condition, deployment, node, pod, replica_set, settled_version, thing
from tests.support.field_bodies import api_service, labelled, webhook
from tests.support.story import Story, merged, stamp

ACCOUNT, POD, SET = "ServiceAccount/shop/default", "Pod/shop/api-5d7f-x", "ReplicaSet/shop/api-5d7f"
CREATING = ("ContainerCreating", "")


def api_pod(**state):
    return pod("shop/api-5d7f-x", SET, **state)


def running(*given, **spec):
    return Story(thing(ACCOUNT), deployment("shop/api", **spec), replica_set("shop/api"), api_pod(**spec), *given)


def unscheduled(body, message, reason="Unschedulable"):
    status = {"phase": "Pending", "conditions": [condition("PodScheduled", False, message, reason)]}
    return merged(body, {"spec": {"nodeName": None}, "status": status | {"containerStatuses": []}})


@pytest.mark.parametrize(
    "metadata",
    [
        {"labels": {"controller.cert-manager.io/fao": "true"}},
        {"managedFields": [{"manager": "cert-manager-certificates-issuing"}]},
        {"labels": {"reconcile.external-secrets.io/managed": "true"}},
    ],
)
def test_a_pod_waits_for_a_secret_that_a_controller_issues_but_does_not_own(metadata):
    story = Story(thing(ACCOUNT)).at(0).apply(deployment("shop/api", secret="tls", ready=0), replica_set("shop/api"))
    story.apply(api_pod(secret="tls", waiting=CREATING)).at(1).event(POD, "FailedMount", 'secret "tls" not found')
    story.at(45).apply(thing("Secret/shop/tls", metadata=metadata)).at(60).apply(api_pod(secret="tls"))
    assert story.apply(deployment("shop/api", secret="tls")).findings(until=600) == []


def test_the_kubelet_cannot_refresh_a_pruned_configmap_for_an_old_pod_that_runs_on():
    story = running(thing("ConfigMap/shop/settings-h1"), config="settings-h1")
    story.at(0).apply(thing("ConfigMap/shop/settings-h2"), deployment("shop/api", config="settings-h2", updated=0))
    story.delete("ConfigMap/shop/settings-h1").at(50).event(POD, "FailedMount", 'configmap "settings-h1" not found')
    assert story.at(200).delete(POD).apply(deployment("shop/api", config="settings-h2")).findings(until=600) == []


@pytest.mark.parametrize(
    ("state", "status"),
    [
        ({"ready": False}, {}),
        ({"waiting": ("PodInitializing", "")}, {"initContainerStatuses": [{"name": "dump", "state": {"running": {}}}]}),
    ],
    ids=["one of its containers has finished", "an init container does the work"],
)
def test_the_pod_of_a_long_job_is_never_ready(state, status):
    story = Story(thing(ACCOUNT)).at(0).apply(deployment("shop/backup", kind="Job", ready=0))
    story.apply(merged(pod("shop/backup-x", "Job/shop/backup", **state), {"status": status}))
    assert story.findings(until=7200) == []


def test_a_queue_holds_a_pod_back_with_a_scheduling_gate():
    gated = unscheduled(api_pod(), "Scheduling is blocked due to non-empty scheduling gates", "SchedulingGated")
    story = Story(thing(ACCOUNT)).at(0).apply(deployment("shop/api", ready=0), replica_set("shop/api"), gated)
    assert story.findings(until=7200) == []


@pytest.mark.parametrize("reason", ["TriggeredScaleUp", "Nominated"])
def test_an_autoscaler_takes_minutes_to_bring_the_node_that_a_new_pod_needs(reason):
    new = pod("shop/api-9c4b-y", "ReplicaSet/shop/api-9c4b", image="app:2")
    surging = merged(deployment("shop/api", image="app:2"), {"status": {"replicas": 2}})
    story = running().at(0).apply(surging, replica_set("shop/api", "9c4b"))
    story.apply(unscheduled(new, "0/1 nodes are available: 1 node(s) didn't match pod anti-affinity rules."))
    story.at(10).event("Pod/shop/api-9c4b-y", reason, "a node is on its way", "Normal")
    assert story.findings(until=1000) == []
    assert story.findings(until=2000)


def test_a_new_node_takes_minutes_to_start_its_network():
    starting = {"status": {"conditions": [condition("Ready", False, "cni not initialized", "KubeletNotReady")]}}
    story = Story(deployment("shop/agent", kind="DaemonSet")).at(0).apply(merged(node("node-a"), starting))
    story.apply(pod("shop/agent-x", "DaemonSet/shop/agent", waiting=CREATING))
    assert story.findings(until=600) == []
    assert story.findings(until=2000)[0].rule == "node-not-ready"


@pytest.mark.parametrize("taint", ["ToBeDeletedByClusterAutoscaler", "karpenter.sh/disrupted"])
def test_an_autoscaler_shuts_a_node_down_without_a_cordon(taint):
    story = Story(node("node-a"), deployment("shop/agent", kind="DaemonSet"))
    story.at(0).apply(merged(node("node-a", ready=False), {"spec": {"taints": [{"key": taint}]}}))
    story.apply(pod("shop/agent-x", "DaemonSet/shop/agent", ready=False))
    assert story.at(500).delete("Node/node-a", "Pod/shop/agent-x").findings(until=900) == []


def test_an_operators_own_budget_holds_a_drain_while_it_moves_the_pod():
    status = {"expectedPods": 1, "currentHealthy": 1, "desiredHealthy": 1, "disruptionsAllowed": 0}
    budget = thing("PodDisruptionBudget/shop/primary", spec={"selector": {"matchLabels": {"app": "db"}}}, status=status)
    budget["metadata"]["ownerReferences"] = [{"apiVersion": "db.example.com/v1", "kind": "Cluster", "name": "db"}]
    story = Story(node("node-a"), budget, labelled(pod("shop/db-1"), app="db"))
    story.at(0).apply(node("node-a", cordoned=True))
    assert story.findings(until=500) == []
    assert [(each.rule, each.outcome) for each in story.findings(until=700)] == [("blocked-drain", "waiting")]


def test_an_upgrade_gives_the_account_a_role_and_replaces_the_old_pods():
    story = running(webhook("pod-identity-webhook", "kube-system/identity", "Mutating", "Ignore", ["pods"]))
    story.at(0).apply(thing(ACCOUNT, metadata={"annotations": {"eks.amazonaws.com/role-arn": "arn"}}))
    new = pod("shop/api-9c4b-y", "ReplicaSet/shop/api-9c4b")
    new["spec"]["containers"][0]["env"] = [{"name": "AWS_ROLE_ARN"}]
    story.at(2).apply(replica_set("shop/api", "9c4b"), new)
    assert [each.rule for each in story.findings(until=1000)] == ["stale-prerequisite"]
    assert story.at(120).delete(POD).findings(until=1000) == []


@pytest.mark.parametrize("answer", ["toomanyrequests: retry later", "unexpected HTTP status: 502 Bad Gateway"])
def test_a_registry_falters_in_a_new_namespace_whose_account_has_just_got_its_pull_secret(answer):
    story = Story(thing(ACCOUNT)).at(0).apply(deployment("shop/api", ready=0), replica_set("shop/api"))
    story.apply(api_pod(waiting=CREATING)).at(1).apply(thing(ACCOUNT, imagePullSecrets=[{"name": "default-dockercfg"}]))
    story.at(5).apply(api_pod(waiting=("ErrImagePull", answer))).at(20).apply(api_pod())
    assert story.findings(until=600) == []


def test_a_controller_marks_an_object_while_it_works_on_it():
    story = Story(thing("ConfigMap/shop/state"))
    for turn in range(10):
        at = 60 * (turn // 2) + turn % 2
        labels, managers = {"busy": str(turn % 2 == 0)}, [{"manager": "syncer", "time": stamp(at)}]
        story.at(at).apply(thing("ConfigMap/shop/state", labels=labels, metadata={"managedFields": managers}))
    assert story.findings(until=300) == []


@pytest.mark.parametrize(
    ("kind", "given"),
    [
        ('"Route" in version "route.openshift.io/v1"', []),
        ('"Meter" in version "meters.example.com/v1"', [api_service("v1.meters.example.com", "shop/meters")]),
    ],
)
def test_an_aggregated_api_drops_out_of_discovery_while_its_server_restarts(kind, given):
    story = Story(settled_version(), cluster_operator("sky"), *given)
    story.at(0).apply(cluster_operator("sky", degraded=f"no matches for kind {kind}"))
    assert story.at(40).apply(cluster_operator("sky")).findings(until=3600) == []


def test_an_operator_mentions_an_error_that_it_does_not_yet_call_degraded():
    def saying(message):
        return merged(cluster_operator("sky"), {"status": {"conditions": [condition("Degraded", False, message)]}})

    story = Story(settled_version(), saying(""))
    story.at(0).apply(saying('no matches for kind "Loom" in version "mill.example.com/v1"'))
    assert story.at(20).apply(saying("")).findings(until=3600) == []


def test_a_hook_failed_long_ago_and_a_later_sync_ran_it_well():
    def hook(name, outcome):
        job = merged(deployment(f"shop/{name}", kind="Job"), {"status": {"conditions": [condition(outcome, True)]}})
        return merged(job, {"metadata": {"annotations": {"argocd.argoproj.io/hook": "PreSync"}}})

    story = Story(hook("migrate-4f2a9c1-presync-1700000000", "Failed"))
    assert [each.rule for each in story.findings(until=60)] == ["stalled-rollout"]
    story.given(hook("migrate-9b1e7d3-presync-1700090000", "Complete"), created=-3600)
    assert story.findings(until=60) == []
