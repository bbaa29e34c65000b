"""Deadlocks and broken orders on a real control plane: Kubernetes' own controllers and scheduler do the refusing."""

from datetime import timedelta

import pytest

from models.settings import Settings
from streamer.sources.cluster.connection import Connection
from tests.cluster.harness.admin import ApiError
from tests.cluster.harness.control_plane import ControlPlane
from tests.cluster.harness.doctor import Doctor
from tests.cluster.harness.kubelet import Kubelet
from tests.cluster.harness.objects import deployment, named
from tests.cluster.harness.openshift import ClusterVersion, Operator
from tests.cluster.harness.tail import Tail
from tests.cluster.harness.waiting import wait_for
from tests.support.manifests import order, workload

SOON = timedelta(seconds=2)
IMPATIENT = Settings(
    {
        "wait-cycle": {"held_after": SOON, "old_pod_after": SOON},
        "order-violation": {"warn_after": SOON},
        "premature-version": {"warn_after": SOON},
    }
)
OLD, NEW = "4.14.0", "4.15.0"


class KubeletAlone(Kubelet):
    """It leaves pods for the real scheduler to place."""

    def _sync(self, pod):
        if pod["spec"].get("nodeName"):
            super()._sync(pod)


@pytest.fixture(scope="module")
def plane():
    # With this flag the API server looks for a webhook's endpoints, and does not dial its Service's address.
    with ControlPlane("--enable-aggregator-routing=true") as plane:
        plane.install_custom_kinds()
        plane.start_controllers()
        plane.start_scheduler()
        with KubeletAlone(plane.admin):
            yield plane


@pytest.fixture(scope="module")
def admin(plane):
    return plane.admin


@pytest.fixture(scope="module")
def operators(admin):
    """Operators at the old version, in a cluster whose update has just begun."""
    version = ClusterVersion(admin, OLD)
    operators = {name: Operator(admin, name) for name in ("etcd", "dns", "network", "ingress")}
    for operator in operators.values():
        operator.declare()
        operator.deploy(OLD)
        operator.work(OLD)
        operator.finish(OLD)
    for name in operators:
        wait_until_ready(admin, name, name)
    version.complete()
    version.begin(NEW)
    return operators


@pytest.fixture
def found(plane):
    """Watches from here on. `found(rule, subject, outcome)` waits for that finding."""
    with Tail(Connection(kubeconfig=plane.kubeconfig)) as tail:

        def wait(rule, subject, outcome, release=None):
            return Doctor(tail, IMPATIENT, release).finds(rule, subject=subject, outcome=outcome)

        yield wait


def wait_until_ready(admin, name, namespace):
    wait_for(lambda: admin.get("Deployment", name, namespace)["status"].get("readyReplicas"), f"{name} to be ready")


def test_an_account_that_the_release_creates_after_its_wait(admin, operators, found):
    operator, account = "Deployment/ingress/ingress-operator", "ServiceAccount/ingress/runner"
    files = {
        "0000_50_ingress_all.yaml": [workload(operator), "ClusterOperator/ingress"],
        "0000_60_late_sa.yaml": [account],
    }
    admin.apply(deployment("ingress-operator", "ingress", "runner", release=NEW), "cluster-version-operator")
    assert found("wait-cycle", operator, "will-not-heal", order(files, NEW)).cause == account
    admin.apply(named("ServiceAccount", "runner", "ingress"))
    found("wait-cycle", operator, "healed", order(files, NEW))


def test_an_operator_that_is_updated_out_of_turn(operators, found):
    dns = "Deployment/dns/dns-operator"
    release = order({"0000_20_etcd_all.yaml": ["ClusterOperator/etcd"], "0000_70_dns_all.yaml": [workload(dns)]}, NEW)
    operators["dns"].deploy(NEW)
    assert found("order-violation", dns, "waiting", release).cause == "ClusterOperator/etcd"
    operators["etcd"].finish(NEW)
    found("order-violation", dns, "healed", release)


def test_a_version_that_is_reported_while_the_operand_cannot_roll(admin, operators, found):
    operators["network"].deploy(NEW)
    admin.apply(deployment("network", "network", "absent", f"registry.example/network:{NEW}"), "network-operator")
    wait_for(lambda: "ReplicaFailure" in str(admin.get("Deployment", "network", "network")), "the operand to roll")
    operators["network"].finish(NEW)
    assert "Deployment/network/network" in found("premature-version", "ClusterOperator/network", "waiting").objects
    admin.apply(named("ServiceAccount", "absent", "network"))
    found("premature-version", "ClusterOperator/network", "healed")


def test_a_webhook_that_refuses_its_own_pods(admin, found):
    admin.namespace("mesh")
    admin.apply(named("Service", "hook", "mesh", spec={"selector": {"app": "injector"}, "ports": [{"port": 443}]}))
    webhook = {
        "name": "inject.example.com",
        "clientConfig": {"service": {"namespace": "mesh", "name": "hook"}},
        "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]}],
        "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": "mesh"}},
        "sideEffects": "None",
        "admissionReviewVersions": ["v1"],
    }
    admin.apply(named("MutatingWebhookConfiguration", "injector", webhooks=[webhook]))
    wait_for(lambda: refuses_pods(admin, "mesh"), "the webhook to take effect")
    admin.apply(deployment("injector", "mesh"))
    cycle = found("wait-cycle", "Deployment/mesh/injector", "will-not-heal")
    assert "no endpoints available" in str(cycle.evidence)
    admin.delete("MutatingWebhookConfiguration", "injector")
    found("wait-cycle", "Deployment/mesh/injector", "healed")


def refuses_pods(admin, namespace):
    probe = named("Pod", "probe", namespace, apiVersion="v1", spec={"containers": [{"name": "a", "image": "a"}]})
    try:
        admin.request("POST", admin.path("Pod", namespace=namespace) + "?dryRun=All", probe)
    except ApiError as error:
        return "failed calling webhook" in str(error)
    return False


def test_a_new_pod_that_may_not_share_the_only_node_with_the_old_one(admin, found):
    def spread(image):
        body = deployment("agent", "cni", image=image)
        apart = {"labelSelector": {"matchLabels": {"app": "agent"}}, "topologyKey": "kubernetes.io/hostname"}
        affinity = {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [apart]}}
        body["spec"]["template"]["spec"]["affinity"] = affinity
        return body

    admin.namespace("cni")
    admin.apply(spread("agent:1"))
    wait_until_ready(admin, "agent", "cni")
    [old] = (each["metadata"]["name"] for each in admin.list("Pod", "cni"))
    admin.apply(spread("agent:2"))
    assert found("wait-cycle", "Deployment/cni/agent", "will-not-heal").cause == f"Pod/cni/{old}"
    admin.patch("Deployment", "agent", {"spec": {"strategy": {"rollingUpdate": {"maxUnavailable": 1}}}}, "cni")
    found("wait-cycle", "Deployment/cni/agent", "healed")
