"""Objects for stories. Each is named as a report names it, less its kind: `deployment("shop/api")`."""

from models.kinds import KINDS
from tests.support.story import LONG_AGO, merged, stamp

TOKEN_PATH = "/var/run/secrets/kubernetes.io/serviceaccount"


def thing(name, owner=None, labels=None, **fields):
    """Any known kind: `thing("Secret/shop/tls")`. `owner` is such a name too."""
    label, *namespace, last = name.split("/")
    kind = KINDS[label]
    metadata = {"name": last} | ({"namespace": namespace[0]} if namespace else {}) | {"labels": labels or {}}
    if owner:
        of = thing(owner)
        metadata["ownerReferences"] = [
            {"apiVersion": of["apiVersion"], "kind": of["kind"], "name": of["metadata"]["name"]}
        ]
    return merged({"apiVersion": f"{kind.group}/v1".lstrip("/"), "kind": kind.name, "metadata": metadata}, fields)


def condition(type, status, message="", reason=""):
    return {"type": type, "status": str(status), "reason": reason, "message": message}


def pod_spec(account="default", image="app:1", secret=None, config=None, release=None, **fields):
    """`secret` and `config` name a Secret and a ConfigMap that it mounts."""
    volumes = [{"name": "secret", "secret": {"secretName": secret}}] if secret else []
    volumes += [{"name": "config", "configMap": {"name": config}}] if config else []
    mounts = [{"name": each["name"], "mountPath": f"/{each['name']}"} for each in volumes]
    env = [{"name": "RELEASE_VERSION", "value": release}] if release else []
    container = {"name": "app", "image": image, "volumeMounts": mounts, "env": env}
    return {"serviceAccountName": account, "containers": [container], "volumes": volumes} | fields


def deployment(name, ready=1, updated=1, conditions=(), owner=None, kind="Deployment", **spec):
    """One replica, whose controller has seen the spec. `spec` is as for pod_spec."""
    status = {"observedGeneration": "current", "conditions": list(conditions)}
    if kind == "DaemonSet":
        status |= {"desiredNumberScheduled": 1, "updatedNumberScheduled": updated, "numberReady": ready}
    else:
        status |= {"replicas": max(ready, updated), "updatedReplicas": updated, "readyReplicas": ready}
    return thing(f"{kind}/{name}", owner, spec={"replicas": 1, "template": {"spec": pod_spec(**spec)}}, status=status)


def replica_set(deployment_name, suffix="5d7f", conditions=()):
    return thing(
        f"ReplicaSet/{deployment_name}-{suffix}",
        f"Deployment/{deployment_name}",
        status={"conditions": list(conditions)},
    )


def pod(name, owner=None, ready=True, waiting=None, crashed_at=None, restarts=0, node="node-a", token=None, **spec):
    """`waiting` is a reason and a message. `token` is "projected", or the name of a token Secret."""
    body = pod_spec(nodeName=node, **spec)
    if token:
        source = {"projected": {"sources": [{"serviceAccountToken": {}}]}}
        body["volumes"].append(
            {"name": "token"} | (source if token == "projected" else {"secret": {"secretName": token}})
        )
        body["containers"][0]["volumeMounts"].append({"name": "token", "mountPath": TOKEN_PATH})
    container = {"name": "app", "restartCount": restarts, "state": {"running": {}}}
    if crashed_at is not None:
        waiting = waiting or ("CrashLoopBackOff", "back-off restarting failed container")
        container["lastState"] = {"terminated": {"exitCode": 1, "reason": "Error", "finishedAt": stamp(crashed_at)}}
    if waiting:
        container["state"] = {"waiting": {"reason": waiting[0], "message": waiting[1]}}
    container["ready"] = ready = ready and not waiting
    phase = "Pending" if waiting and crashed_at is None else "Running"
    status = {"phase": phase, "conditions": [condition("Ready", ready)], "containerStatuses": [container]}
    return thing(f"Pod/{name}", owner, spec=body, status=status)


def node(name, ready=True, cordoned=False, kubelet="v1.30.1"):
    said = condition("Ready", True) if ready else condition("Ready", "Unknown", "Kubelet stopped posting node status.")
    status = {"conditions": [said], "nodeInfo": {"kubeletVersion": kubelet}}
    return thing(f"Node/{name}", spec={"unschedulable": cordoned}, status=status)


def cluster_version(target="4.2.0", source="4.1.0", started=0, completed=None, failing="", waiting_on=""):
    """An update from `source`; with no source, an install. `failing` is the message of Failing=True."""
    newest = {"version": target, "state": "Partial", "startedTime": stamp(started)}
    if completed is not None:
        newest |= {"state": "Completed", "completionTime": stamp(completed)}
    times = {"startedTime": stamp(LONG_AGO - 3600), "completionTime": stamp(LONG_AGO + 60)}
    history = [newest, *([{"version": source, "state": "Completed"} | times] if source else [])]
    towards = f"Working towards {target}" + (f": 5 of 9 done, waiting on {waiting_on}" if waiting_on else "")
    conditions = [
        condition("Failing", bool(failing), failing),
        condition("Progressing", completed is None, towards if completed is None else f"Cluster version is {target}"),
    ]
    status = {"desired": {"version": target}, "history": history, "conditions": conditions}
    return thing("ClusterVersion/version", spec={"clusterID": "story"}, status=status)


def settled_version(version="4.1.0", failing=""):
    """A cluster that was installed long ago."""
    return cluster_version(version, None, LONG_AGO - 3600, LONG_AGO + 60, failing)


def cluster_operator(name, version="4.1.0", down="", degraded="", progressing=""):
    """Its namespace is openshift-NAME. `down`, `degraded` and `progressing` are messages."""
    conditions = [
        condition("Available", not down, down),
        condition("Degraded", bool(degraded), degraded),
        condition("Progressing", bool(progressing), progressing),
    ]
    status = {
        "conditions": conditions,
        "versions": [{"name": "operator", "version": version}],
        "relatedObjects": [{"resource": "namespaces", "name": f"openshift-{name}"}],
    }
    return thing(f"ClusterOperator/{name}", status=status)


def operator_deployment(name, release="4.1.0", **fields):
    """The Deployment that runs cluster_operator(name)."""
    return deployment(f"openshift-{name}/{name}-operator", release=release, **fields)


def csv(name, replaces="", phase="Succeeded"):
    spec = {"version": name.rpartition(".v")[2], "replaces": replaces}
    return thing(f"ClusterServiceVersion/{name}", spec=spec, status={"phase": phase})
