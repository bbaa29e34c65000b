"""A stand-in for the scheduler and the kubelet. No container runs: it only writes what they would write."""

import http.client
import threading
from contextlib import suppress
from datetime import UTC, datetime

from tests.cluster.harness.admin import ApiError


def timestamp():
    return f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"


def condition(type, status, reason="AsExpected", message=""):
    return {"type": type, "status": status, "reason": reason, "message": message, "lastTransitionTime": timestamp()}


class Kubelet:
    """`with Kubelet(admin):` binds pods and makes them ready, and removes those that are being deleted.

    `waiting(pod)` may return a reason, such as "CrashLoopBackOff", or a reason and a message, to hold a pod in.
    It is asked again on every pass, and may be replaced at any time. `exits(pod)` may return an exit code and a
    termination message, to end a pod that is running.
    """

    def __init__(self, admin, nodes=("node-1",), waiting=lambda pod: None):
        self.waiting = waiting
        self.exits = lambda pod: None
        self._admin = admin
        self._nodes = nodes
        self._bound = 0
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self):
        room = {"cpu": "64", "memory": "256Gi", "pods": "1000"}
        for name in self._nodes:
            self._admin.apply({"kind": "Node", "metadata": {"name": name, "labels": {"kubernetes.io/hostname": name}}})
            ready = condition("Ready", "True", "KubeletReady")
            self._admin.status("Node", name, {"conditions": [ready], "capacity": room, "allocatable": room})
            self._admin.patch("Node", name, {"spec": {"taints": None}})
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stopped.set()
        self._thread.join()

    def _run(self):
        while not self._stopped.wait(0.3):
            with suppress(OSError, http.client.HTTPException, ApiError):  # the server may be restarting
                for pod in self._admin.list("Pod", resourceVersion="0"):
                    with suppress(ApiError):  # the pod may be gone by now
                        self._sync(pod)

    def _sync(self, pod):
        name, namespace = pod["metadata"]["name"], pod["metadata"]["namespace"]
        if "deletionTimestamp" in pod["metadata"]:
            self._admin.delete("Pod", name, namespace)
        elif not pod["spec"].get("nodeName"):
            binding = {"metadata": {"name": name}, "target": {"name": self._node_for(pod)}}
            self._admin.request("POST", f"{self._admin.path('Pod', name, namespace)}/binding", binding)
        elif pod["status"]["phase"] == "Running" and (end := self.exits(pod)):
            self._admin.status("Pod", name, _ended(pod, *end), namespace)
        elif pod["status"]["phase"] in ("Pending", "Running"):
            waiting = self.waiting(pod)
            reason, message = waiting if isinstance(waiting, tuple) else (waiting, "")
            shown = [each["state"].get("waiting", {}).get("reason") for each in _statuses(pod)]
            if shown[:1] != [reason]:
                self._admin.status("Pod", name, _status(pod, reason, message), namespace)

    def _node_for(self, pod):
        # A DaemonSet names its pod's node in the pod's affinity.
        with suppress(KeyError):
            required = pod["spec"]["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]
            return required["nodeSelectorTerms"][0]["matchFields"][0]["values"][0]
        self._bound += 1
        return self._nodes[self._bound % len(self._nodes)]


def _statuses(pod):
    return pod["status"].get("containerStatuses", [])


def _status(pod, reason, message):
    crashing = reason == "CrashLoopBackOff"
    container = {
        "imageID": "",
        "ready": not reason,
        "restartCount": 3 if crashing else 0,
        "state": {"waiting": {"reason": reason, "message": message}} if reason else {"running": _started()},
        "lastState": {"terminated": {"reason": "Error", "exitCode": 1, "finishedAt": timestamp()}} if crashing else {},
    }
    ready = ("False", "ContainersNotReady") if reason else ("True", "")
    return {
        "phase": "Pending" if reason and not crashing else "Running",
        "conditions": [
            *(each for each in pod["status"].get("conditions", []) if each["type"] == "PodScheduled"),
            condition("ContainersReady", *ready),
            condition("Ready", *ready),
        ],
        "containerStatuses": [
            {"name": each["name"], "image": each["image"], **container} for each in pod["spec"]["containers"]
        ],
    }


def _ended(pod, code, message):
    run = {"exitCode": code, "reason": "Error" if code else "Completed", "message": message, "finishedAt": timestamp()}
    state = {"ready": False, "started": False, "state": {"terminated": run}}
    return {
        "phase": "Failed" if code else "Succeeded",
        "conditions": [condition("Ready", "False", "PodFailed" if code else "PodCompleted")],
        "containerStatuses": [each | state for each in _statuses(pod)],
    }


def _started():
    return {"startedAt": timestamp()}
