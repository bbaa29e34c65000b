"""Pods that stop at some stage, and the objects around them, as the real controllers write them."""

from tests.support.bodies import condition, deployment, node, pod, replica_set, thing
from tests.support.story import Story, merged, stamp

POD = "Pod/shop/api-5d7f-0"
OTHER_NAMES = {"shop": "depot", "api-": "web-", '"api"': '"web"', "/api": "/web", "node-a": "host-a"}


def worker(name, labels=None, taints=(), cpu="4", **state):
    """`taints` are written `key=value`."""
    pairs = (each.partition("=") for each in taints)
    spec = {"taints": [{"key": key, "value": value, "effect": "NoSchedule"} for key, _, value in pairs]}
    metadata = {"labels": {"kubernetes.io/hostname": name} | (labels or {})}
    status = {"allocatable": {"cpu": cpu, "memory": "8Gi", "pods": "110"}}
    return merged(node(name, **state), {"metadata": metadata, "spec": spec, "status": status})


def control_plane():
    role = "node-role.kubernetes.io/control-plane"
    return worker("control", {role: ""}, [role])


def new_pod(workload="api", number=0, container=None, **fields):
    """`container` has further fields of its only container. `fields` are as for `pod`."""
    body = pod(f"shop/{workload}-5d7f-{number}", f"ReplicaSet/shop/{workload}-5d7f", **fields)
    body["spec"]["containers"][0] |= container or {}
    return body


def pending(message, **fields):
    """With no message, no scheduler has looked at it."""
    said = [condition("PodScheduled", False, f"0/3 nodes are available: {message}.", "Unschedulable")]
    status = {"phase": "Pending", "conditions": said if message else [], "containerStatuses": []}
    return merged(new_pod(**fields), {"spec": {"nodeName": None}, "status": status})


def ended(run, code=1, reason="Error", message=""):
    times = {"startedAt": stamp(run[0]), "finishedAt": stamp(run[1])}
    return {"terminated": {"exitCode": code, "reason": reason, "message": message} | times}


def restarted(body, at, restarts, run, **end):
    """Its container runs again since `at`. `run` is when its last run began and ended."""
    status = {"restartCount": restarts, "state": {"running": {"startedAt": stamp(at)}}, "lastState": ended(run, **end)}
    return merged(body, {"status": {"containerStatuses": [body["status"]["containerStatuses"][0] | status]}})


def backing_off(restarts, run, pause="", container=None, workload="api", number=0, **end):
    waiting = ("CrashLoopBackOff", f"back-off {pause} restarting failed container" if pause else "")
    body = new_pod(workload, number, container, crashed_at=run[1], restarts=restarts, waiting=waiting)
    body["status"]["containerStatuses"][0]["lastState"] = ended(run, **end)
    return body


def rolled_out_with(body, *given):
    """At 0 s, a new Deployment makes this pod."""
    story = Story(thing("ServiceAccount/shop/default"), *given).at(0)
    return story.apply(deployment("shop/api", ready=0), replica_set("shop/api"), body)


def only_finding(story, until=25, **engine_arguments):
    [finding] = story.findings(until, **engine_arguments)
    assert finding.rule == "stalled-rollout"
    return finding
