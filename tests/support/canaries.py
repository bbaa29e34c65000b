"""Objects with a secret in each place where one is known to hide. An API server accepts those in PLANTED."""

from base64 import b64encode

# Its length is a multiple of three, so its base64 form does not depend on what follows it.
CANARY = "canary-5ecre7-0"
ENCODED = b64encode(CANARY.encode()).decode()
NAMESPACE = "canaries"

_ANNOTATIONS = {
    "kubectl.kubernetes.io/last-applied-configuration": f'{{"stringData":{{"password":"{CANARY}"}}}}',
    "openshift.io/token-secret.value": CANARY,
    "alm-examples": CANARY,
    "checksum/secret": CANARY,
}
_URL = f"https://robot:{CANARY}@git.example/repo"


def pod_spec():
    container = {
        "name": "app",
        "image": "registry.example/app:1",
        "command": ["run", CANARY],
        "args": [f"--password={CANARY}"],
        "env": [{"name": "PASSWORD", "value": CANARY}, {"name": "RELEASE_VERSION", "value": "2.0"}],
    }
    probed = container | {
        "livenessProbe": {"exec": {"command": ["check", CANARY]}},
        "readinessProbe": {
            "httpGet": {"port": 80, "path": f"/?token={CANARY}", "httpHeaders": [{"name": "Auth", "value": CANARY}]}
        },
        "lifecycle": {"preStop": {"exec": {"command": ["leave", CANARY]}}},
    }
    volumes = [
        {"name": "csi", "csi": {"driver": "csi.example", "volumeAttributes": {"key": CANARY}}},
        {"name": "flex", "flexVolume": {"driver": "example/cifs", "options": {"password": CANARY}}},
    ]
    return {"containers": [probed], "initContainers": [container | {"name": "init"}], "volumes": volumes}


def _object(api_version, kind, namespace=NAMESPACE, **fields):
    metadata = {"name": "planted", "annotations": _ANNOTATIONS} | ({"namespace": namespace} if namespace else {})
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}


def _workload(**pod_fields):
    labels = {"app": "planted"}
    template = {"metadata": {"labels": labels, "annotations": _ANNOTATIONS}, "spec": pod_spec() | pod_fields}
    return {"selector": {"matchLabels": labels}, "template": template}


_OLM = "operators.coreos.com/v1alpha1"
_ENDED = {"name": "app", "lastState": {"terminated": {"exitCode": 1, "message": CANARY}}}

PLANTED = [
    _object("v1", "Secret", data={"password": ENCODED}, stringData={"token": CANARY}),
    _object("v1", "ConfigMap", data={"password": CANARY}, binaryData={"key": ENCODED}),
    _object("v1", "ServiceAccount"),
    _object("v1", "Pod", spec=pod_spec(), status={"containerStatuses": [_ENDED]}),
    *(_object("apps/v1", kind, spec=_workload()) for kind in ("Deployment", "ReplicaSet", "DaemonSet", "StatefulSet")),
    _object("batch/v1", "Job", spec={"template": _workload(restartPolicy="Never")["template"]}),
    _object(
        "v1",
        "Event",
        involvedObject={"kind": "Pod", "namespace": NAMESPACE, "name": "planted"},
        type="Warning",
        message=f"cannot clone {_URL}. Exec lifecycle hook ([leave {CANARY}]) for Container app failed",
    ),
    _object(_OLM, "Subscription", spec={"name": "planted", "config": {"env": [{"name": "KEY", "value": CANARY}]}}),
    _object(_OLM, "InstallPlan", status={"plan": [{"resource": {"kind": "Secret", "manifest": CANARY}}]}),
    _object(_OLM, "ClusterServiceVersion", spec={"install": {"spec": {"deployments": [{"spec": _workload()}]}}}),
    _object("config.openshift.io/v1", "ClusterVersion", "", spec={"upstream": _URL}),
    _object("helm.toolkit.fluxcd.io/v2", "HelmRelease", spec={"suspend": True, "values": {"password": CANARY}}),
    _object("argoproj.io/v1alpha1", "Application", spec={"source": {"helm": {"values": CANARY}}}),
    _object("oauth.openshift.io/v1", "OAuthClient", "", secret=CANARY),
    _object("route.openshift.io/v1", "Route", spec={"tls": {"key": CANARY}}),
    _object("imageregistry.operator.openshift.io/v1", "Config", "", spec={"httpSecret": CANARY}),
]

# What only files hold: manifests that are malformed, or whose kind is not served.
UNSTORABLE = [
    _object("v1", "Pod", spec={"containers": [{"env": {"PASSWORD": CANARY}, "command": CANARY}]}),
    _object("batch/v1", "CronJob", spec={"jobTemplate": {"spec": _workload()}}),
    _object(
        "apiextensions.k8s.io/v1",
        "CustomResourceDefinition",
        spec={"versions": [{"name": "v1", "schema": {"openAPIV3Schema": {"default": CANARY}}}]},
    ),
]
