"""The real Helm and Kubernetes' own controllers, under `watch --until-complete`."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.cluster.harness.binaries import helm

CHART = Path(__file__).with_name("chart")
GATE = ("--until-complete", "--fail-on", "error", "--duration", "100s")


def image_of(pod):
    return pod["spec"]["containers"][0]["image"]


def unpullable(pod):
    message = f'Back-off pulling image "{image_of(pod)}": manifest unknown'
    return ("ImagePullBackOff", message) if image_of(pod).endswith(":1.2-typo") else None


def migration_result(pod):
    if "/migrate:" in image_of(pod):
        return (1, 'ERROR: column "sku" already exists') if image_of(pod).endswith(":broken") else (0, "")
    return None


@pytest.fixture
def cluster(managed_plane):
    managed_plane.kubelet.waiting, managed_plane.kubelet.exits = unpullable, migration_result
    return managed_plane


@pytest.fixture
def upgrade(cluster, namespace, tmp_path):
    """Gives Helm's exit status."""

    def run(*flags):
        where = ["--kubeconfig", cluster.kubeconfig, "-n", namespace]
        command = [helm(), *where, "upgrade", "--install", "shop", CHART, *flags]
        environment = {"HOME": str(tmp_path), "PATH": os.environ["PATH"]}
        return subprocess.run(command, env=environment, timeout=100, check=False).returncode

    return run


def test_the_gate_fails_a_rolled_back_and_a_failed_upgrade_and_then_passes_a_good_one(watch, upgrade, tmp_path):
    assert upgrade("--wait") == 0

    gate = watch(*GATE)
    assert upgrade("--set", "tag=1.2-typo", "--rollback-on-failure", "--timeout", "6s") == 1
    assert gate.wait() == 1
    assert "was rolled back" in gate.err
    assert "web:1.2-typo" in gate.err

    gate = watch(*GATE, "--wait-for", "shop")
    assert upgrade("--set", "migration=broken", "--wait") == 1
    assert gate.wait() == 1
    assert "shop revision 4 failed at its pre-upgrade hook" in gate.err
    assert 'column "sku" already exists' in gate.err

    # The failed revision and its Job are still there. Without --wait, Helm is done before the Deployment is.
    gate = watch(*GATE, "--out", tmp_path / "report.json")
    assert upgrade("--set", "tag=1.2") == 0
    assert gate.wait() == 0, gate.err
    report = json.loads((tmp_path / "report.json").read_text())
    assert [each["state"] for each in report["rollouts"]] == ["succeeded", "failed"] * 2 + ["succeeded"]
    steps = [(each["name"], each["state"]) for each in report["rollouts"][-1]["steps"]]
    assert steps == [("pre-upgrade hook", "succeeded"), ("resources", "succeeded")]
    assert {each["outcome"] for each in report["findings"] if each["severity"] == "error"} == {"healed"}


def test_the_gate_follows_an_application_from_the_namespace_that_it_deploys_to(watch, admin, namespace, tmp_path):
    home = admin.namespace(f"{namespace}-argocd")

    def sync(name, phase, message=""):
        spec = {"destination": {"server": "https://kubernetes.default.svc", "namespace": name}}
        metadata = {"name": name, "namespace": home}
        admin.apply({"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": metadata, "spec": spec})
        operation = {"phase": phase, "message": message, "startedAt": started, "syncResult": {"revision": "v7"}}
        admin.status("Application", name, {"health": {"status": "Healthy"}, "operationState": operation}, home)

    started = admin.get("Namespace", home)["metadata"]["creationTimestamp"]
    sync(namespace, "Running")
    sync("another-team", "Running")
    gate = watch(*GATE, "--out", tmp_path / "report.json")
    sync(namespace, "Failed", "one or more objects failed to apply")
    assert gate.wait() == 1
    assert "one or more objects failed to apply" in gate.err
    assert "another-team" not in (tmp_path / "report.json").read_text()
