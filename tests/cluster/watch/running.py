"""`rolltrace watch` as a user runs it, in a process of its own, and things for it to see."""

import json
import re
import signal
import subprocess
import sys
import urllib.error
import urllib.request

from streamer.recording import read_recording
from tests.cluster.harness.kubelet import condition, timestamp
from tests.cluster.harness.objects import deployment, named
from tests.cluster.harness.waiting import wait_for

PROGRAM = [sys.executable, "-c", "from streamer.cli.app import main; main()"]


class Watcher:
    def __init__(self, folder, arguments, **popen):
        folder.mkdir()
        self._out, self._err = folder / "out", folder / "err"
        with self._out.open("w") as out, self._err.open("w") as err:
            streams = {"stdin": subprocess.DEVNULL, "stdout": out, "stderr": err}
            self.process = subprocess.Popen([*PROGRAM, "watch", *map(str, arguments)], **streams | popen)

    @property
    def out(self):
        return self._out.read_text()

    @property
    def err(self):
        return self._err.read_text()

    @property
    def steps(self):
        """Of `-o jsonl`."""
        return [json.loads(line) for line in self.out.splitlines(keepends=True) if line.endswith("\n")]

    def wait_for_log(self, text):
        self.wait_until(lambda: text in self.err, f"{text!r} in the log")

    def wait_for_output(self, text):
        self.wait_until(lambda: text in self.out, f"{text!r} in the output")

    def wait_until(self, condition, what):
        def met():
            ended, value = self.process.poll() is not None, condition()
            assert value or not ended, f"it ended before {what}:\n{self.err}"
            return value

        return wait_for(met, what)

    def wait(self):
        return self.process.wait(120)

    def stop(self, by=signal.SIGTERM):
        self.process.send_signal(by)
        return self.wait()

    def get(self, path, **headers):
        """The status and the body of its service's answer."""
        url = re.search(r"http://127\.0\.0\.1:\d+", self.err)[0] + path
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with direct.open(urllib.request.Request(url, headers=headers), timeout=60) as answer:
                return answer.status, answer.read().decode()
        except urllib.error.HTTPError as refusal:
            return refusal.code, refusal.read().decode()


def recorded(recording, name):
    return any(f'"{name}"'.encode() in getattr(record, "body", b"") for record in read_recording(recording))


def roll_without_account(admin, namespace, name="api"):
    """A Deployment whose pods are refused, as its controllers would leave it."""
    admin.apply(deployment(name, namespace, account=name))
    refusal = f'pods "{name}-" is forbidden: error looking up service account {namespace}/{name}: '
    refusal += f'serviceaccount "{name}" not found'
    failure = condition("ReplicaFailure", "True", "FailedCreate", refusal)
    admin.status("Deployment", name, {"observedGeneration": 1, "conditions": [failure]}, namespace)


def supply_account(admin, namespace, name="api"):
    admin.apply(named("ServiceAccount", name, namespace))
    replicas = dict.fromkeys(("replicas", "updatedReplicas", "readyReplicas", "availableReplicas"), 1)
    admin.status("Deployment", name, replicas | {"conditions": None}, namespace)


def set_version(admin, target, state, requested=None):
    """An update from 4.1.0."""
    spec = {"clusterID": "test", "desiredUpdate": {"version": requested or target}}
    admin.apply(named("ClusterVersion", "version", spec=spec))
    long_ago = dict.fromkeys(("startedTime", "completionTime"), "2024-01-01T00:00:00Z")
    newest = {"version": target, "state": state, "startedTime": timestamp()}
    newest |= {"completionTime": timestamp()} if state == "Completed" else {}
    history = [newest, {"version": "4.1.0", "state": "Completed", **long_ago}]
    admin.status("ClusterVersion", "version", {"desired": {"version": target}, "history": history})


def set_operator(admin, name, version, progressing=False):
    admin.apply(named("ClusterOperator", name))
    conditions = [condition("Available", "True"), condition("Progressing", str(progressing))]
    admin.status(
        "ClusterOperator", name, {"conditions": conditions, "versions": [{"name": "operator", "version": version}]}
    )


def set_pool(admin, name, updated, nodes):
    admin.apply(named("MachineConfigPool", name))
    admin.status("MachineConfigPool", name, {"machineCount": nodes, "updatedMachineCount": updated})
