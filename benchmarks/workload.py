"""A seeded cluster in which Deployments roll, one pod at a time, for as long as changes are asked for."""

from collections import deque
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import chain, count, islice
from random import Random

import msgspec

from benchmarks import shapes
from benchmarks.shapes import condition, digest
from models.kinds import KINDS

VERSION = "4.21.2"
_OPERATORS = 33
_REPLICAS = 3
_APPS_IN_A_NAMESPACE = 4
_STAMP = "2000-01-01T00:00:00Z"  # stands for each object's own time, in what objects of one shape share
_POD_CONDITIONS = ("PodReadyToStartContainers", "Initialized", "Ready", "ContainersReady", "PodScheduled")
_EVENT_LIFE = timedelta(hours=1)


@dataclass
class _App:
    name: str
    namespace: str
    spec: dict
    deployment: dict | None = None
    replica_set: dict | None = None
    config: dict | None = None
    secret: dict | None = None
    pods: deque = field(default_factory=deque)


def _labels(app):
    return {"app": app.name, "app.kubernetes.io/name": app.name, "app.kubernetes.io/part-of": app.namespace}


class Cluster:
    """A change is a type and an object. `rate` is in changes a second of the cluster's own time.

    `rolling` is how many Deployments roll at once.
    """

    def __init__(self, nodes=30, pods=900, rate=15, seed=1, start=datetime(2026, 3, 2, 9, tzinfo=UTC), rolling=4):
        self._rolling = rolling
        self._random = Random(seed)
        self._step = timedelta(seconds=1 / rate)
        self._revisions = count(1000)
        self._managed = {}
        self._events = deque()
        self._set_time(start - timedelta(days=30))
        self._nodes = [self._node(number) for number in range(nodes)]
        self._apps = [self._app(number) for number in range(max(pods // _REPLICAS, 2 * rolling))]
        namespaces = list(dict.fromkeys(app.namespace for app in self._apps))
        self._operators = [self.operator(name) for name in namespaces[:_OPERATORS]]
        self.objects = [
            self._cluster_version(),
            *(self._new("Namespace", name, status={"phase": "Active"}) for name in namespaces),
            *(self._root_certificate(name) for name in namespaces),
            *self._nodes,
            *self._operators,
            *chain.from_iterable(map(self._install, self._apps)),
        ]
        self._set_time(start)

    def changes(self):
        idle = self._apps[:]
        rolling = []
        while True:
            while len(rolling) < self._rolling:
                app = idle.pop(self._random.randrange(len(idle)))
                rolling.append((app, self._roll(app)))
            if self._events and self._events[0][0] < self.now:
                change = "DELETED", self._events.popleft()[1]
            elif self._random.random() < 0.2:
                change = "MODIFIED", self._background()
            else:
                turn = self._random.randrange(len(rolling))
                if not (change := next(rolling[turn][1], None)):
                    idle.append(rolling.pop(turn)[0])
                    continue
            self._set_time(self.now + self._step)
            change[1]["metadata"]["resourceVersion"] = str(next(self._revisions))
            yield change

    def lines(self, changes=None):
        """A watch stream: the objects as they stand, then so many changes, or changes without end."""
        encode = msgspec.json.Encoder().encode
        for type, document in chain((("ADDED", each) for each in self.objects), islice(self.changes(), changes)):
            yield encode({"observedAt": self.now, "type": type, "object": document}) + b"\n"

    def operator(self, name, degraded=""):
        states = {"Available": "True", "Progressing": "False", "Upgradeable": "True"}
        conditions = [condition(type, status, self._stamp) for type, status in states.items()]
        conditions.append(condition("Degraded", str(bool(degraded)), self._stamp, message=degraded))
        related = [{"group": "", "resource": "namespaces", "name": name}]
        related += [{"group": "", "resource": "configmaps", "namespace": name, "name": each} for each in shapes.WORDS]
        versions = [{"name": "operator", "version": VERSION}]
        status = {"conditions": conditions, "versions": versions, "relatedObjects": related}
        return self._new("ClusterOperator", name, spec={}, status=status)

    def _set_time(self, now):
        self.now, self._stamp = now, f"{now.isoformat()[:19]}Z"

    def _new(self, kind, name, app=None, owner=None, **parts):
        group = KINDS[kind].group
        metadata = {"name": name, "uid": shapes.uid(self._random), "creationTimestamp": self._stamp}
        metadata["resourceVersion"] = str(next(self._revisions))
        document = {"kind": kind, "apiVersion": f"{group}/v1" if group else "v1", "metadata": metadata, **parts}
        if app:
            metadata |= {"namespace": app.namespace, "labels": _labels(app)}
        if owner:
            named = {key: owner["metadata"][key] for key in ("name", "uid")}
            metadata["ownerReferences"] = [{"apiVersion": "apps/v1", "kind": owner["kind"], "controller": True} | named]
        # The managed fields of a spec are long, and differ by its number of containers.
        shape = kind, app and len(app.spec["containers"])
        if shape not in self._managed:
            self._managed[shape] = shapes.managed_fields(document, _STAMP)
        metadata["managedFields"] = msgspec.Raw(self._managed[shape].replace(_STAMP.encode(), self._stamp.encode()))
        return document

    def _root_certificate(self, namespace):
        made = self._new("ConfigMap", "kube-root-ca.crt", data={"ca.crt": digest(self._random, 1100)})
        made["metadata"]["namespace"] = namespace
        return made

    def _cluster_version(self):
        history = [
            {"state": "Completed", "version": VERSION, "startedTime": self._stamp, "completionTime": self._stamp}
        ]
        status = {"desired": {"version": VERSION}, "history": history}
        return self._new("ClusterVersion", "version", spec={"clusterID": shapes.uid(self._random)}, status=status)

    def _node(self, number):
        images = [{"names": [shapes.image(self._random)], "sizeBytes": 400_000_000 + each} for each in range(50)]
        conditions = [condition(f"{each}Pressure", "False", self._stamp) for each in ("Memory", "Disk", "PID")]
        conditions.append(condition("Ready", "True", self._stamp, "KubeletReady"))
        status = {"conditions": conditions, "images": images, "nodeInfo": {"kubeletVersion": "v1.34.3"}}
        return self._new("Node", f"node-{number}", spec={}, status=status)

    def _app(self, number):
        group, place = divmod(number, _APPS_IN_A_NAMESPACE)
        namespace = f"{shapes.WORDS[group % len(shapes.WORDS)]}{group}"
        name = f"{shapes.phrase(self._random)}-{number}" if place or group >= _OPERATORS else f"{namespace}-operator"
        return _App(name, namespace, shapes.pod_spec(self._random, name))

    def _install(self, app):
        settings = "\n".join(f"{shapes.phrase(self._random)}: {digest(self._random, 16)}" for _ in range(150))
        app.config = self._new("ConfigMap", app.name, app, data={"config.yaml": settings})
        app.secret = self._new("Secret", app.name, app, type="Opaque", data={"key": digest(self._random, 600)})
        app.deployment = self._new("Deployment", app.name, app, spec=self._workload_spec(app), status={})
        app.deployment["metadata"]["generation"] = 1
        app.replica_set = self._replica_set(app)
        for _ in range(_REPLICAS):
            self._set_time(self.now + timedelta(seconds=1))  # so that pods do not share their times
            app.pods.append(self._start(self._pod(app, app.replica_set)))
        for workload in (app.deployment, app.replica_set):
            self._count(workload, _REPLICAS, _REPLICAS)
        account = self._new("ServiceAccount", app.name, app)
        return [account, app.config, app.secret, app.deployment, app.replica_set, *app.pods]

    def _workload_spec(self, app):
        template = {"metadata": {"labels": _labels(app)}, "spec": app.spec}
        return {"replicas": _REPLICAS, "selector": {"matchLabels": {"app": app.name}}, "template": template}

    def _replica_set(self, app):
        template_hash = digest(self._random, 10)
        name = f"{app.name}-{template_hash}"
        made = self._new("ReplicaSet", name, app, app.deployment, spec=self._workload_spec(app), status={})
        for each in (made, made["spec"]["template"]):
            each["metadata"]["labels"]["pod-template-hash"] = template_hash
        made["metadata"]["annotations"] = app.deployment["metadata"]["annotations"] = {
            "deployment.kubernetes.io/revision": str(app.deployment["metadata"]["generation"])
        }
        return made

    def _count(self, workload, updated, replicas):
        counts = dict.fromkeys(("replicas", "readyReplicas", "availableReplicas"), replicas)
        if workload["kind"] == "Deployment":
            counts |= {"updatedReplicas": updated, "observedGeneration": workload["metadata"]["generation"]}
            counts["conditions"] = [condition("Available", "True", workload["metadata"]["creationTimestamp"])]
        else:
            workload["spec"]["replicas"] = replicas
        workload["status"] = counts
        return workload

    def _pod(self, app, replica_set):
        node = self._random.choice(self._nodes)["metadata"]["name"]
        spec = shapes.admitted(self._random, app.spec) | {"nodeName": node}
        status = {"phase": "Pending", "conditions": [condition("PodScheduled", "True", self._stamp)]}
        name = f"{replica_set['metadata']['name']}-{digest(self._random, 6)}"
        pod = self._new("Pod", name, app, replica_set, spec=spec, status=status)
        pod["metadata"]["labels"] = replica_set["metadata"]["labels"]
        return pod

    def _start(self, pod):
        running = {"ready": True, "started": True, "restartCount": 0, "state": {"running": {"startedAt": self._stamp}}}
        containers = [
            {"name": each["name"], "image": each["image"], "imageID": each["image"], **running}
            | {"containerID": f"cri-o://{digest(self._random, 64)}"}
            for each in pod["spec"]["containers"]
        ]
        conditions = [condition(each, "True", self._stamp, "") for each in _POD_CONDITIONS]
        address = f"10.128.{self._random.randrange(256)}.{self._random.randrange(256)}"
        pod["status"] = {
            "phase": "Running",
            "podIP": address,
            "conditions": conditions,
            "containerStatuses": containers,
        }
        return pod

    def _event(self, app, about, reason, message):
        involved = {key: about["metadata"][key] for key in ("name", "namespace", "uid")}
        involved |= {"kind": about["kind"], "apiVersion": about["apiVersion"]}
        times = {"firstTimestamp": self._stamp, "lastTimestamp": self._stamp, "count": 1}
        said = {"reason": reason, "message": message, "type": "Normal", "source": {"component": "kubelet"}}
        name = f"{involved['name']}.{digest(self._random, 16)}"
        event = self._new("Event", name, app, involvedObject=involved, **said, **times)
        self._events.append((self.now + _EVENT_LIFE, event))
        return "ADDED", event

    def _roll(self, app):
        first, *others = app.spec["containers"]
        app.spec = app.spec | {"containers": [first | {"image": shapes.image(self._random)}, *others]}
        app.deployment["spec"] = self._workload_spec(app)
        app.deployment["metadata"]["generation"] += 1
        yield "MODIFIED", app.deployment
        old, app.replica_set = app.replica_set, self._replica_set(app)
        yield "ADDED", app.replica_set
        yield "MODIFIED", self._count(app.deployment, 0, _REPLICAS)
        for updated in range(1, _REPLICAS + 1):
            pod, leaving = self._pod(app, app.replica_set), app.pods.popleft()
            app.pods.append(pod)
            yield "ADDED", pod
            yield self._event(app, pod, "Pulled", f"Successfully pulled image {app.spec['containers'][0]['image']}")
            yield self._event(app, pod, "Started", f"Started container {app.name}")
            yield "MODIFIED", self._start(pod)
            yield "MODIFIED", self._count(app.replica_set, updated, updated)
            leaving["metadata"]["deletionTimestamp"] = self._stamp
            yield "MODIFIED", leaving
            yield self._event(app, leaving, "Killing", f"Stopping container {app.name}")
            yield "DELETED", leaving
            yield "MODIFIED", self._count(app.deployment, updated, _REPLICAS)
        yield "DELETED", self._count(old, 0, 0)

    def _background(self):
        app = self._random.choice(self._apps)
        others = self._random.choice(self._operators), self._random.choice(self._nodes)
        document = self._random.choices((app.config, app.secret, *others), (4, 3, 2, 1))[0]
        document["metadata"]["annotations"] = {"example.com/checked": digest(self._random, 12)}
        return document
