"""Both races, staged on a real control plane, are reported by `rolltrace watch` while they are going on."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cluster.harness.olm import Package
from tests.cluster.harness.openshift import ClusterVersion, Operator
from tests.cluster.harness.waiting import wait_for

ROLLTRACE = Path(sys.executable).with_name("rolltrace")


class Watch:
    def __init__(self, kubeconfig, directory):
        self.recording, self._out, self._log = (directory / name for name in ("recording", "out", "log"))
        self.config = directory / "rolltrace.toml"
        self.config.write_text('[rules.early-clusteroperator]\nwarn_after = "2s"\nerror_after = "6s"\n')
        flags = ["--kubeconfig", kubeconfig, "--config", self.config, "--record", self.recording, "-o", "jsonl"]
        with self._out.open("w") as out, self._log.open("w") as log:
            self.process = subprocess.Popen([ROLLTRACE, "watch", *flags], stdout=out, stderr=log)

    def wait_until_watching(self):
        self._wait(lambda: "watching" in self._log.read_text(), "the first lists")

    def says(self, rule, subject, **fields):
        """Wait until the latest word on this finding has these fields."""

        def latest():
            findings = [each["finding"] for each in self._lines() if each["type"] == "finding"]
            said = [each for each in findings if (each["rule"], each["subject"]) == (rule, subject)]
            return said and fields.items() <= said[-1].items() and said[-1]

        return self._wait(latest, f"{rule} of {subject} to be {fields}")

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        assert self.process.wait(60) == 0
        return self._lines()[-1]["report"]

    def _lines(self):
        return [json.loads(line) for line in self._out.read_text().split("\n")[:-1]]

    def _wait(self, condition, what):
        def checked():
            assert self.process.poll() is None, self._log.read_text()
            return condition()

        return wait_for(checked, what)


@pytest.fixture
def watch(managed_plane, tmp_path):
    watch = Watch(managed_plane.kubeconfig, tmp_path)
    try:
        watch.wait_until_watching()
        yield watch
    finally:
        watch.process.kill()
        watch.process.wait()


def assert_replay_agrees(watch):
    live = watch.stop()
    command = [ROLLTRACE, "replay", watch.recording, "--config", watch.config, "-o", "json"]
    assert json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["findings"] == live["findings"]


def test_a_clusteroperator_created_long_before_its_operator(managed_plane, watch):
    version = ClusterVersion(managed_plane.admin, "4.20.8")
    version.complete()
    version.begin("4.21.2")
    newcomer = Operator(managed_plane.admin, "newcomer")
    finding = "early-clusteroperator", "ClusterOperator/newcomer"

    newcomer.declare()
    watch.says(*finding, severity="error", outcome="waiting", certainty="observed", to=None)

    for step in (newcomer.deploy, newcomer.work, newcomer.finish):
        step("4.21.2")
    version.complete()
    assert "Deployment/newcomer/newcomer-operator" in watch.says(*finding, outcome="healed")["objects"]
    assert_replay_agrees(watch)


def test_olm_rolls_a_deployment_ahead_of_its_service_account(managed_plane, watch):
    admin = managed_plane.admin
    finding = "stale-prerequisite", "Deployment/payments/ledger-operator"

    def ready_pod(version):
        def only_one():
            pods = admin.list("Pod", "payments")
            running = [each for each in pods if each["status"]["phase"] == "Running"]
            return (
                len(pods) == 1 and running and pods[0]["spec"]["containers"][0]["image"].endswith(version) and pods[0]
            )

        return wait_for(only_one, f"a pod of {version}")["metadata"]["name"]

    package = Package(admin, "ledger", "payments")
    package.install("1.0.0")
    ready_pod("1.0.0")

    package.offer("1.1.0")
    package.roll()
    pod = ready_pod("1.1.0")
    warning = watch.says(*finding, severity="warning", outcome="waiting", to=None)

    package.succeed()
    package.delete_previous()
    package.wait_for_account_to_go()
    package.hand_over_account()
    error = watch.says(*finding, severity="error", to=None)
    assert error["id"] == warning["id"]
    assert f"Pod/payments/{pod}" in error["objects"]

    admin.delete("Pod", pod, "payments")
    watch.says(*finding, outcome="healed")
    assert_replay_agrees(watch)
