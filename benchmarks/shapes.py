"""The parts that give generated objects the size and the texture of real ones."""

import msgspec

WORDS = (
    "audit", "backup", "billing", "cache", "catalog", "config", "gateway", "index", "ledger", "media",
    "metrics", "orders", "proxy", "queue", "search", "session", "storage", "sync", "token", "trust",
)  # fmt: skip
_LONG_AGO = "2026-03-01T09:00:00Z"
_TOKEN = {
    "defaultMode": 420,
    "sources": [
        {"serviceAccountToken": {"expirationSeconds": 3607, "path": "token"}},
        {"configMap": {"name": "kube-root-ca.crt", "items": [{"key": "ca.crt", "path": "ca.crt"}]}},
        {"downwardAPI": {"items": [{"path": "namespace", "fieldRef": {"fieldPath": "metadata.namespace"}}]}},
    ],
}


def digest(random, length):
    return random.randbytes(length // 2).hex()


def uid(random):
    text = digest(random, 32)
    return f"{text[:8]}-{text[8:12]}-{text[12:16]}-{text[16:20]}-{text[20:]}"


def phrase(random, joint="-", words=2):
    return joint.join(random.sample(WORDS, words))


def image(random):
    return f"registry.example/platform/release@sha256:{digest(random, 64)}"


def condition(type, status, at, reason="AsExpected", message=""):
    return {"type": type, "status": status, "lastTransitionTime": at, "reason": reason, "message": message}


def pod_spec(random, name):
    """It needs a ServiceAccount, a Secret and a ConfigMap of this name."""
    return {
        "serviceAccountName": name,
        "containers": [_container(random, each) for each in (name, "proxy", "reloader")[: random.randint(1, 3)]],
        "volumes": [
            {"name": "config", "configMap": {"name": name, "defaultMode": 420}},
            {"name": "serving-cert", "secret": {"secretName": name, "defaultMode": 420}},
            {"name": "scratch", "emptyDir": {}},
        ],
        "nodeSelector": {"kubernetes.io/os": "linux"},
        "securityContext": {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}},
        "tolerations": [
            {"key": f"node.kubernetes.io/{key}", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 120}
            for key in ("not-ready", "unreachable")
        ],
        "dnsPolicy": "ClusterFirst",
        "restartPolicy": "Always",
        "schedulerName": "default-scheduler",
        "terminationGracePeriodSeconds": 30,
    }


def admitted(random, spec):
    """As the API server stores a pod's spec: with a token volume of a random name, mounted in each container."""
    name = f"kube-api-access-{digest(random, 6)[:5]}"
    mount = {"name": name, "readOnly": True, "mountPath": "/var/run/secrets/kubernetes.io/serviceaccount"}
    containers = [each | {"volumeMounts": [*each["volumeMounts"], mount]} for each in spec["containers"]]
    return spec | {"containers": containers, "volumes": [*spec["volumes"], {"name": name, "projected": _TOKEN}]}


def _container(random, name):
    port = random.randrange(8000, 9999)
    probe = {"httpGet": {"path": "/healthz", "port": port, "scheme": "HTTPS"}, "periodSeconds": 10, "timeoutSeconds": 1}
    variables = sorted({phrase(random, "_").upper() for _ in range(random.randint(2, 9))})
    return {
        "name": name,
        "image": image(random),
        "imagePullPolicy": "IfNotPresent",
        "command": [f"/usr/bin/{name}"],
        "args": [f"--{phrase(random)}=/etc/{phrase(random, '/')}" for _ in range(random.randint(2, 8))],
        "env": [{"name": each, "value": phrase(random, ".", 4)} for each in variables],
        "ports": [{"name": "https", "containerPort": port, "protocol": "TCP"}],
        "resources": {"requests": {"cpu": f"{random.randint(1, 40) * 10}m", "memory": f"{random.randint(20, 900)}Mi"}},
        "readinessProbe": probe,
        "livenessProbe": probe,
        "securityContext": {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}},
        "terminationMessagePath": "/dev/termination-log",
        "terminationMessagePolicy": "FallbackToLogsOnError",
        "volumeMounts": [{"name": each, "mountPath": f"/var/run/{each}"} for each in ("config", "serving-cert")],
    }


def managed_fields(document, at):
    """As JSON already, since objects of one shape share it."""
    entry = {"operation": "Update", "apiVersion": document["apiVersion"], "time": at, "fieldsType": "FieldsV1"}
    parts = [part for part in document if part not in ("apiVersion", "kind", "metadata")]
    managers = {"controller": [part for part in parts if part != "status"], "reporter": {"status"} & {*parts}}
    entries = [
        entry | {"manager": manager, "fieldsV1": _fields({part: document[part] for part in owned})}
        for manager, owned in managers.items()
        if owned
    ]
    return msgspec.json.encode(entries)


def _fields(value):
    if isinstance(value, dict):
        return {f"f:{key}": _fields(each) for key, each in value.items()}
    if isinstance(value, list):
        keyed = ((key, each) for each in value if isinstance(each, dict) for key in ("name", "type") if key in each)
        return {f'k:{{"{key}":"{each[key]}"}}': {".": {}} | _fields(each) for key, each in keyed}
    return {}


def draining_node(name, cordoned_at):
    """A node whose drain was asked for then; with None, the same node at rest."""
    notes = {"currentConfig": "rendered-1", "desiredConfig": "rendered-1", "state": "Done"}
    spec = {}
    if cordoned_at:
        notes |= {"desiredConfig": "rendered-2", "desiredDrain": "drain-rendered-2", "state": "Working"}
        spec = {
            "unschedulable": True,
            "taints": [{"key": "node.kubernetes.io/unschedulable", "timeAdded": cordoned_at}],
        }
    annotations = {f"machineconfiguration.openshift.io/{key}": value for key, value in notes.items()}
    metadata = {"name": name, "creationTimestamp": _LONG_AGO, "annotations": annotations}
    status = {"conditions": [condition("Ready", "True", _LONG_AGO)]}
    return {"apiVersion": "v1", "kind": "Node", "metadata": metadata, "spec": spec, "status": status}


def guarded_pod(name, node, healthy):
    """A pod, and a budget that needs it."""
    labels = {"part-of": "shop", "app": name}
    metadata = {"name": name, "namespace": "shop", "creationTimestamp": _LONG_AGO, "labels": labels}
    running = {"phase": "Running", "conditions": [condition("Ready", str(bool(healthy)), _LONG_AGO)]}
    counts = {"expectedPods": 1, "desiredHealthy": 1, "currentHealthy": healthy, "disruptionsAllowed": 0}
    budget = {"spec": {"minAvailable": 1, "selector": {"matchLabels": labels}}, "status": counts}
    return [
        {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": {"nodeName": node}, "status": running},
        {"apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "metadata": metadata, **budget},
    ]
