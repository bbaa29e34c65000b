"""One fault of each kind, staged on a real control plane, and diagnosed from the live source as it goes on.

Kubernetes itself gives the refusals, the budgets' status, the field managers and the deletions. What OpenShift, OLM
or a kubelet would write is written by stand-ins.
"""

import time
from datetime import timedelta

import pytest

from models.kinds import KINDS
from models.settings import Settings
from streamer.sources.cluster.connection import Connection
from tests.cluster.harness import crds
from tests.cluster.harness.admin import ApiError
from tests.cluster.harness.control_plane import ControlPlane
from tests.cluster.harness.doctor import Doctor
from tests.cluster.harness.kubelet import Kubelet, condition
from tests.cluster.harness.objects import deployment, named
from tests.cluster.harness.olm import Package
from tests.cluster.harness.openshift import ClusterVersion, Operator, set_conditions
from tests.cluster.harness.tail import Tail
from tests.cluster.harness.waiting import wait_for

SOON = timedelta(seconds=2)
IMPATIENT = Settings(
    thresholds={
        "blocked-drain": {"hopeless_after": SOON},
        "competing-writers": {"overlap": SOON},
        "node-not-ready": {"warn_after": SOON},
        "operator-unhealthy": {"warn_after": SOON},
        "order-violation": {"warn_after": 2 * SOON},
        "removed-prerequisite": {"harm_after": SOON},
        "stalled-rollout": {"unready_after": 5 * SOON},
        "unattributed-failure": {"error_after": SOON},
    }
)


@pytest.fixture(scope="module")
def plane():
    # With this flag the API server looks for a Service's endpoints, and so never dials a cluster address.
    with ControlPlane("--enable-aggregator-routing=true") as plane:
        plane.install_custom_kinds()
        plane.start_controllers()
        with Kubelet(plane.admin) as plane.kubelet:
            yield plane


@pytest.fixture(scope="module")
def admin(plane):
    return plane.admin


@pytest.fixture(scope="module")
def version(admin):
    version = ClusterVersion(admin, "4.20.8")
    version.complete()
    time.sleep(1)  # times are whole seconds, and what begins in an install's last one is excused
    return version


@pytest.fixture(scope="module")
def doctor(plane):
    with Tail(Connection(kubeconfig=plane.kubeconfig)) as tail:
        yield Doctor(tail, IMPATIENT)


@pytest.fixture
def hold(plane, namespace):
    """`hold(reason, message)` keeps this namespace's pods waiting; `hold()` lets them run."""

    def hold(*waiting):
        plane.kubelet.waiting = lambda pod: (waiting or None) if pod["metadata"]["namespace"] == namespace else None

    yield hold
    hold()


def running(admin, namespace, name="api"):
    """Wait for a Deployment's pod, and give its name."""
    wait_for(lambda: admin.get("Deployment", name, namespace)["status"].get("readyReplicas"), f"{name} to be ready")
    return admin.list("Pod", namespace, labelSelector=f"app={name}")[0]["metadata"]["name"]


def webhook(name, namespace, resource, **client_config):
    hook = {
        "name": "gate.example.com",
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
        "clientConfig": {"service": {"namespace": namespace, "name": "warden"}, **client_config},
        "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": namespace}},
        "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": [resource]}],
    }
    return named("ValidatingWebhookConfiguration", name, webhooks=[hook])


def test_a_hook_runs_before_its_account_is_applied(admin, namespace, doctor):
    template = deployment("migrate", namespace, "runner")["spec"]["template"]
    template["spec"]["restartPolicy"] = "Never"
    hook = {"annotations": {"helm.sh/hook": "pre-upgrade"}}
    admin.apply(named("Job", "migrate", namespace, metadata=hook, spec={"template": template}))
    fault = "late-prerequisite", f"Job/{namespace}/migrate", f"ServiceAccount/{namespace}/runner"
    assert "is a hook" in doctor.finds(*fault, outcome="waiting", certainty="observed").remedy
    admin.apply(named("ServiceAccount", "runner", namespace))
    doctor.finds(*fault, outcome="healed")


def test_a_release_takes_the_old_ready_of_its_dependency_for_leave_to_start(admin, namespace, doctor):
    def web(image):
        labels = {"helm.toolkit.fluxcd.io/name": "store", "helm.toolkit.fluxcd.io/namespace": namespace}
        return deployment("web", namespace, image=image, metadata={"labels": labels})

    def report(name, ready):
        set_conditions(admin, "HelmRelease", name, condition("Ready", ready), namespace=namespace)

    admin.apply(web("web:1"))
    running(admin, namespace, "web")
    for name, needs in (("schema", []), ("store", [{"name": "schema"}])):
        admin.apply(named("HelmRelease", name, namespace, spec={"dependsOn": needs}))
        report(name, "True")
    report("schema", "Unknown")
    report("store", "Unknown")
    admin.apply(web("web:2"))
    releases = (f"HelmRelease.helm.toolkit.fluxcd.io/{namespace}/{name}" for name in ("schema", "store"))
    fault = "order-violation", *releases, f"Deployment/{namespace}/web"
    doctor.finds(*fault, outcome="waiting")
    report("schema", "True")
    doctor.finds(*fault, outcome="healed")


def test_an_edit_by_hand_is_no_race(admin, namespace, doctor, hold):
    hold("CreateContainerConfigError", 'secret "typo" not found')
    manifest = deployment("api", namespace)
    admin.apply(manifest, "helm")
    manifest["spec"]["template"]["spec"]["containers"][0]["envFrom"] = [{"secretRef": {"name": "typo"}}]
    admin.apply(manifest, "kubectl-edit")
    stall = doctor.finds("stalled-rollout", f"Deployment/{namespace}/api", caused_by=())
    assert "kubectl-edit" in str(stall.evidence)


def test_a_webhook_without_a_backend_refuses_pods(admin, namespace, doctor):
    admin.apply(named("Service", "warden", namespace, spec={"selector": {"app": "warden"}, "ports": [{"port": 443}]}))
    admin.apply(webhook(namespace, namespace, "pods"))

    def refused():
        try:
            probe = named("Pod", "probe", spec={"containers": [{"name": "probe", "image": "probe"}]})
            admin.request("POST", f"{admin.path('Pod', namespace=namespace)}?dryRun=All", {"apiVersion": "v1", **probe})
        except ApiError as error:
            return "no endpoints" in str(error)
        return False

    wait_for(refused, "the webhook to take effect")
    admin.apply(deployment("api", namespace))
    fault = "backend-not-serving", f"ValidatingWebhookConfiguration/{namespace}", f"Deployment/{namespace}/api"
    doctor.finds(*fault, outcome="waiting", certainty="observed")
    admin.delete("ValidatingWebhookConfiguration", namespace)
    assert doctor.finds(*fault, outcome="healed").summary.startswith(f"{fault[1]} called")


def test_an_orphan_apiservice_keeps_a_namespace_from_going(admin, namespace, doctor):
    name = "v1beta1.meters.example.com"
    spec = {"group": "meters.example.com", "version": "v1beta1", "groupPriorityMinimum": 100, "versionPriority": 100}
    admin.apply(named("APIService", name, spec=spec | {"service": {"namespace": "default", "name": "meters"}}))
    try:
        wait_for(lambda: "ServiceNotFound" in str(admin.get("APIService", name)["status"]), "the API to be unavailable")
        admin.delete("Namespace", namespace)
        doctor.finds("backend-not-serving", f"APIService/{name}", f"Namespace/{namespace}", until=None)
    finally:
        admin.delete("APIService", name)


def test_two_certificates_name_one_secret(admin, namespace, doctor):
    for name in ("old", "new"):
        admin.apply(named("Certificate", name, namespace, spec={"secretName": "tls"}))
    rivals = (f"Certificate.cert-manager.io/{namespace}/{name}" for name in ("old", "new"))
    doctor.finds("competing-writers", f"Secret/{namespace}/tls", *rivals, outcome="will-not-heal")
    admin.delete("Certificate", "old", namespace)
    doctor.finds("competing-writers", f"Secret/{namespace}/tls", outcome="healed")


def test_an_applier_and_an_injector_fight_over_a_ca_bundle(admin, namespace, doctor):
    for _ in range(4):
        for manager, bundle in (("applier", "b2xk"), ("injector", "bmV3")):
            admin.apply(webhook(namespace, namespace, "podtemplates", caBundle=bundle), manager)
            time.sleep(0.3)  # managedFields holds whole seconds, so the fight must span more than one
    finding = doctor.finds("competing-writers", f"ValidatingWebhookConfiguration/{namespace}", certainty="observed")
    assert "applier and injector" in finding.summary


def test_a_budget_blocks_a_drain(admin, namespace, doctor):
    node = "drained"
    admin.apply(named("Node", node))
    manifest = deployment("api", namespace)
    manifest["spec"]["template"]["spec"]["nodeName"] = node
    admin.apply(manifest)
    pod = running(admin, namespace)
    budget = named("PodDisruptionBudget", "api", namespace, spec={"selector": manifest["spec"]["selector"]})
    admin.apply(budget | {"spec": budget["spec"] | {"minAvailable": 1}})
    admin.patch("Node", node, {"spec": {"unschedulable": True}})
    eviction = {"apiVersion": "policy/v1", **named("Eviction", pod, namespace)}
    with pytest.raises(ApiError, match="429"):
        admin.request("POST", f"{admin.path('Pod', pod, namespace)}/eviction", eviction)
    fault = "blocked-drain", f"Node/{node}", f"PodDisruptionBudget/{namespace}/api", f"Pod/{namespace}/{pod}"
    doctor.finds(*fault, outcome="will-not-heal")
    admin.patch("PodDisruptionBudget", "api", {"spec": {"minAvailable": 0}}, namespace)
    doctor.finds(*fault, outcome="healed")


def test_an_account_is_deleted_under_its_deployment(admin, namespace, doctor):
    admin.apply(named("ServiceAccount", "runner", namespace))
    admin.apply(deployment("api", namespace, "runner"))
    pod = running(admin, namespace)
    admin.delete("ServiceAccount", "runner", namespace)
    admin.delete("Pod", pod, namespace)
    fault = "removed-prerequisite", f"ServiceAccount/{namespace}/runner", f"Deployment/{namespace}/api"
    doctor.finds(*fault, severity="error", certainty="observed")
    admin.apply(named("ServiceAccount", "runner", namespace))
    doctor.finds(*fault, outcome="healed")


def test_a_definition_is_pruned_under_its_controller(admin, namespace, doctor):
    definition = crds.definition_of(KINDS["ExternalSecret.external-secrets.io"])
    name, release = definition["metadata"]["name"], {"labels": {"app.kubernetes.io/instance": "vault"}}
    admin.patch("CustomResourceDefinition", name, {"metadata": release})
    admin.apply(deployment("api", namespace, metadata=release))
    admin.apply(named("ExternalSecret", "keys", namespace, spec={}))
    admin.delete("CustomResourceDefinition", name)
    lost = f"ExternalSecret.external-secrets.io/{namespace}/keys"
    doctor.finds("removed-prerequisite", f"CustomResourceDefinition/{name}", f"Deployment/{namespace}/api", lost)


def test_a_pod_is_admitted_before_the_pull_secret(admin, namespace, doctor, hold):
    hold("ImagePullBackOff", "Back-off pulling image")
    admin.apply(deployment("api", namespace))
    [pod] = [each["metadata"]["name"] for each in wait_for(lambda: admin.list("Pod", namespace), "a pod")]
    admin.patch("ServiceAccount", "default", {"imagePullSecrets": [{"name": "registry"}]}, namespace)
    fault = "stale-prerequisite", f"ServiceAccount/{namespace}/default", f"Pod/{namespace}/{pod}"
    doctor.finds(*fault, outcome="will-not-heal")
    admin.delete("Pod", pod, namespace)
    doctor.finds(*fault, outcome="healed")  # the replacement fails too, but admission gave it the secret


def test_a_leftover_label_is_the_root_of_a_stalled_rollout(admin, namespace, doctor, hold):
    admin.patch("Namespace", namespace, {"metadata": {"labels": {"openshift.io/run-level": "1"}}})
    hold("CreateContainerConfigError", "container has runAsNonRoot and image will run as root")
    admin.apply(deployment("api", namespace))
    root = doctor.finds("leftover", f"Namespace/{namespace}", outcome="will-not-heal")
    doctor.finds("stalled-rollout", f"Deployment/{namespace}/api", caused_by=(root.id,))


def test_a_crash_loop_has_no_cause_but_itself(admin, namespace, doctor, hold):
    hold("CrashLoopBackOff", "back-off 5m0s restarting failed container")
    admin.apply(deployment("api", namespace))
    doctor.finds("stalled-rollout", f"Deployment/{namespace}/api", severity="error", caused_by=())


def test_an_install_plan_fails(admin, namespace, doctor):
    package = Package(admin, "ledger", namespace)
    package.install("1.0.0")
    spec = {"approved": True, "clusterServiceVersionNames": ["ledger.v2.0.0"]}
    admin.apply(named("InstallPlan", "plan-2", namespace, spec=spec))
    admin.status(
        "Subscription", "ledger", {"currentCSV": "ledger.v2.0.0", "installPlanRef": {"name": "plan-2"}}, namespace
    )
    failed = condition("Installed", "False", "InstallComponentFailed", 'risk of data loss updating "books.example.com"')
    set_conditions(admin, "InstallPlan", "plan-2", failed, namespace=namespace, phase="Failed")
    objects = f"Subscription/{namespace}/ledger", "CustomResourceDefinition/books.example.com"
    doctor.finds("stuck-subscription", *objects, outcome="will-not-heal")


def test_an_operator_keeps_an_update_from_starting(admin, version, doctor):
    Operator(admin, "attic").declare()
    set_conditions(admin, "ClusterOperator", "attic", condition("Upgradeable", "False", message="acknowledge first"))
    admin.patch("ClusterVersion", "version", {"spec": {"desiredUpdate": {"version": "4.21.0"}}})
    refusal = condition(
        "ReleaseAccepted", "False", "PreconditionChecks", 'Precondition "ClusterVersionUpgradeable" failed'
    )
    set_conditions(admin, "ClusterVersion", "version", refusal)
    doctor.finds("update-blocked", "ClusterOperator/attic", outcome="will-not-heal")
    admin.patch("ClusterVersion", "version", {"spec": {"desiredUpdate": None}})
    doctor.finds("update-blocked", "ClusterOperator/attic", outcome="healed")


def test_clusterversion_fails_on_a_manifest(admin, version, doctor):
    message = 'Could not update clusterrolebinding "porter" (7 of 90): the object is invalid'
    set_conditions(
        admin, "ClusterVersion", "version", condition("Failing", "True", "UpdatePayloadResourceInvalid", message)
    )
    doctor.finds("unattributed-failure", "ClusterRoleBinding/porter", severity="error")
    set_conditions(admin, "ClusterVersion", "version", condition("Failing", "False"))


def test_a_dead_node_is_the_root_of_a_degraded_operator(admin, version, doctor):
    operator = Operator(admin, "cellar")
    operator.declare()
    operator.finish("4.20.8")
    admin.apply(named("Node", "far"))
    stopped = condition("Ready", "Unknown", "NodeStatusUnknown", "Kubelet stopped posting node status.")
    set_conditions(admin, "Node", "far", stopped)
    since = stopped["lastTransitionTime"].replace("T", " ").removesuffix("Z")
    operator.degrade(f'The master nodes not ready: node "far" not ready since {since} +0000 UTC')
    root = doctor.finds("node-not-ready", "Node/far", certainty="observed")
    doctor.finds("operator-unhealthy", "ClusterOperator/cellar", caused_by=(root.id,))
