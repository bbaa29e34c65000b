"""A stand-in for OLM, with each step of an operator's upgrade apart, so that they can be made to race."""

from tests.cluster.harness.kubelet import timestamp
from tests.cluster.harness.objects import deployment, named
from tests.cluster.harness.waiting import wait_for


class Package:
    def __init__(self, admin, name, namespace, node=None):
        self._admin = admin
        self._node = node
        self._csv = self._previous = self._version = None
        self.name = name
        self.namespace = admin.namespace(namespace)
        self.workload = f"{name}-operator"
        admin.apply(named("Subscription", name, namespace, spec={"name": name, "channel": "stable"}))

    def install(self, version):
        self.offer(version)
        self.hand_over_account()
        self.roll()
        self.succeed()

    def offer(self, version):
        self._previous, self._version = self._csv, version
        spec = {"version": version} | ({"replaces": self._previous["name"]} if self._previous else {})
        made = self._admin.apply(named("ClusterServiceVersion", f"{self.name}.v{version}", self.namespace, spec=spec))
        self._csv = {key: made[key] for key in ("apiVersion", "kind")}
        self._csv |= {key: made["metadata"][key] for key in ("name", "uid")}
        self._subscription(currentCSV=self._csv["name"], state="UpgradePending")
        self._phase(self._csv, "Pending", "RequirementsUnknown", "requirements not yet checked")
        if self._previous:
            self._phase(self._previous, "Replacing", "BeingReplaced", f"being replaced by csv: {self._csv['name']}")

    def roll(self):
        manifest = deployment(self.workload, self.namespace, self.name, f"registry.example/{self.name}:{self._version}")
        manifest["metadata"]["ownerReferences"] = [self._csv]
        if self._node:
            manifest["spec"]["template"]["spec"]["nodeName"] = self._node
        self._admin.apply(manifest, "olm")
        self._phase(self._csv, "Installing", "InstallWaiting", f"waiting for deployment {self.workload}")

    def hand_over_account(self):
        owned = {"ownerReferences": [self._csv]}
        self._admin.apply(named("ServiceAccount", self.name, self.namespace, metadata=owned), "catalog")

    def succeed(self):
        self._phase(self._csv, "Succeeded", "InstallSucceeded", "install strategy completed with no errors")
        self._subscription(installedCSV=self._csv["name"], state="AtLatestKnown")

    def delete_previous(self):
        self._admin.delete("ClusterServiceVersion", self._previous["name"], self.namespace)

    def wait_for_account_to_go(self):
        """The garbage collector takes it, if the deleted CSV was its only owner."""
        wait_for(lambda: not self._admin.get("ServiceAccount", self.name, self.namespace), "garbage collection")

    def fail(self):
        self._phase(self._csv, "Failed", "ComponentUnhealthy", f"deployment {self.workload} is not available")

    def _phase(self, csv, phase, reason, message):
        status = {"phase": phase, "reason": reason, "message": message, "lastTransitionTime": timestamp()}
        self._admin.status("ClusterServiceVersion", csv["name"], status, self.namespace)

    def _subscription(self, **status):
        self._admin.status("Subscription", self.name, status, self.namespace)
