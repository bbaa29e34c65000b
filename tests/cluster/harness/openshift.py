"""Stand-ins for the cluster-version operator, a release's operators and the machine-config operator.

They write what the real ones would write. Kubernetes' own controllers do the rest.
"""

from uuid import uuid4

from tests.cluster.harness.kubelet import condition, timestamp
from tests.cluster.harness.objects import deployment, named

_MACHINE = "machineconfiguration.openshift.io"


def set_conditions(admin, kind, name, *conditions, namespace=None, **status):
    """A condition keeps its time unless its status changes."""
    held = {each["type"]: each for each in admin.get(kind, name, namespace).get("status", {}).get("conditions", [])}
    for each in conditions:
        old = held.get(each["type"], {})
        kept = {"lastTransitionTime": old["lastTransitionTime"]} if old.get("status") == each["status"] else {}
        held[each["type"]] = each | kept
    admin.status(kind, name, status | {"conditions": list(held.values())}, namespace)


class ClusterVersion:
    def __init__(self, admin, version):
        self._admin = admin
        self._history = []
        admin.apply(named("ClusterVersion", "version", spec={"clusterID": str(uuid4())}))
        self.begin(version)

    def begin(self, version):
        release = {"version": version, "image": f"registry.example/release:{version}"}
        if self._history:
            self._admin.patch("ClusterVersion", "version", {"spec": {"desiredUpdate": release}})
        self._history.insert(0, release | {"state": "Partial", "startedTime": timestamp()})
        self._report("True", f"Working towards {version}", desired=release)

    def progress(self, percent, waiting_on):
        done = f"{percent * 4} of 400 done ({percent}% complete), waiting on {', '.join(waiting_on)}"
        self._report("True", f"Working towards {self._history[0]['version']}: {done}")

    def complete(self):
        self._history[0] |= {"state": "Completed", "completionTime": timestamp()}
        self._report("False", f"Cluster version is {self._history[0]['version']}")

    def _report(self, progressing, message, **status):
        well = condition("Available", "True"), condition("Failing", "False")
        said = condition("Progressing", progressing, message=message)
        set_conditions(self._admin, "ClusterVersion", "version", *well, said, history=self._history, **status)


class Operator:
    """A ClusterOperator, its operator's Deployment and one operand, in a namespace of the same name."""

    def __init__(self, admin, name):
        self._admin = admin
        self.name = name

    def declare(self):
        self._admin.apply(named("ClusterOperator", self.name, spec={}), "cluster-version-operator")
        related = [{"group": "", "resource": "namespaces", "name": self.name}]
        self._admin.status("ClusterOperator", self.name, {"relatedObjects": related})

    def deploy(self, version):
        own = f"{self.name}-operator"
        self._admin.namespace(self.name)
        self._admin.apply(named("ServiceAccount", own, self.name), "cluster-version-operator")
        manifest = deployment(own, self.name, own, f"registry.example/{own}:{version}", release=version)
        self._admin.apply(manifest, "cluster-version-operator")

    def work(self, version):
        self._say(condition("Progressing", "True", "RollingOut", f"Moving {self.name} to {version}"))
        operand = deployment(self.name, self.name, image=f"registry.example/{self.name}:{version}")
        self._admin.apply(operand, f"{self.name}-operator")

    def degrade(self, message):
        self._say(condition("Degraded", "True", "PodsUnavailable", message))

    def recover(self):
        self._say(condition("Degraded", "False"))

    def finish(self, version):
        settled = condition("Available", "True"), condition("Degraded", "False"), condition("Progressing", "False")
        self._say(*settled, versions=[{"name": "operator", "version": version}])

    def _say(self, *conditions, **status):
        set_conditions(self._admin, "ClusterOperator", self.name, *conditions, **status)


class Pool:
    def __init__(self, admin, name, nodes, kubelet_version):
        self._admin = admin
        self._name = name
        self._updated = 0
        self.nodes = nodes
        role = {f"node-role.kubernetes.io/{name}": ""}
        admin.apply(named("MachineConfigPool", name, spec={"nodeSelector": {"matchLabels": role}}))
        self.begin(kubelet_version)
        for node in nodes:
            admin.patch("Node", node, {"metadata": {"labels": role}})
            self.rejoin(node)

    def begin(self, kubelet_version):
        self._version, self._updated = kubelet_version, 0
        self._config = f"rendered-{self._name}-{uuid4().hex[:8]}"
        self._admin.patch("MachineConfigPool", self._name, {"spec": {"configuration": {"name": self._config}}})
        self._report()

    def drain(self, node):
        self._mark(node, True, desiredConfig=self._config, desiredDrain=f"drain-{self._config}", state="Working")

    def apply(self, node):
        self._mark(node, True, lastAppliedDrain=f"drain-{self._config}")

    def fail(self, node, reason):
        self._mark(node, True, state="Degraded", reason=reason)

    def reboot(self, node):
        self.apply(node)
        stopped = condition("Ready", "Unknown", "NodeStatusUnknown", "Kubelet stopped posting node status.")
        set_conditions(self._admin, "Node", node, stopped)

    def rejoin(self, node):
        ready = condition("Ready", "True", "KubeletReady")
        set_conditions(self._admin, "Node", node, ready, nodeInfo={"kubeletVersion": self._version})
        uncordoned = dict.fromkeys(("desiredDrain", "lastAppliedDrain"), f"uncordon-{self._config}")
        self._mark(node, False, desiredConfig=self._config, currentConfig=self._config, state="Done", **uncordoned)
        self._updated += 1
        self._report()

    def _mark(self, node, cordoned, **notes):
        annotations = {f"{_MACHINE}/{key}": value for key, value in notes.items()}
        self._admin.patch("Node", node, {"metadata": {"annotations": annotations}, "spec": {"unschedulable": cordoned}})

    def _report(self):
        done = self._updated == len(self.nodes)
        status = {"machineCount": len(self.nodes), "updatedMachineCount": self._updated}
        status |= {"configuration": {"name": self._config}} if done else {}
        conditions = condition("Updated", str(done)), condition("Updating", str(not done))
        set_conditions(self._admin, "MachineConfigPool", self._name, *conditions, **status)
