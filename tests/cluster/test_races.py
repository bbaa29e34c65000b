"""Both races, staged on a real control plane, are reported by `rolltrace watch` while they are going on."""

import json
import signal

import pytest

from tests.cluster.harness.olm import Package
from tests.cluster.harness.openshift import ClusterVersion, Operator
from tests.cluster.harness.waiting import wait_for
from tests.cluster.watch.running import Watcher


class Watch(Watcher):
    def __init__(self, kubeconfig, folder):
        self.recording, self.config = folder / "recording", folder / "rolltrace.toml"
        self.config.write_text('[rules.early-clusteroperator]\nwarn_after = "2s"\nerror_after = "6s"\n')
        flags = ["--kubeconfig", kubeconfig, "--config", self.config, "--record", self.recording, "-o", "jsonl"]
        super().__init__(folder / "watch", flags)

    def says(self, rule, subject, **fields):
        """Wait until the latest word on this finding has these fields."""

        def latest():
            findings = [each["finding"] for each in self.steps if each["type"] == "finding"]
            said = [each for each in findings if (each["rule"], each["subject"]) == (rule, subject)]
            return said and fields.items() <= said[-1].items() and said[-1]

        return self.wait_until(latest, f"{rule} of {subject} was {fields}")


@pytest.fixture
def watch(managed_plane, tmp_path):
    watch = Watch(managed_plane.kubeconfig, tmp_path)
    try:
        watch.wait_for_log("watching")
        yield watch
    finally:
        watch.process.kill()
        watch.process.wait()


def assert_replay_agrees(watch, rolltrace):
    assert watch.stop(signal.SIGINT) == 0
    replayed = rolltrace("replay", watch.recording, "--config", watch.config, "-o", "json")
    assert json.loads(replayed.out)["findings"] == watch.steps[-1]["report"]["findings"]


def test_a_clusteroperator_created_long_before_its_operator(managed_plane, watch, rolltrace):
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
    assert_replay_agrees(watch, rolltrace)


def test_olm_rolls_a_deployment_ahead_of_its_service_account(managed_plane, watch, rolltrace):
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
    assert_replay_agrees(watch, rolltrace)
