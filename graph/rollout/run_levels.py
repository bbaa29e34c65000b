"""The run levels that OpenShift's releases are known to have, for when no release is given."""

from typing import NamedTuple


class RunLevel(NamedTuple):
    level: int
    minutes: int  # how long it usually takes, on a cluster with three control-plane nodes
    operators: str


RUN_LEVELS = (
    RunLevel(10, 2, "config-operator"),
    RunLevel(20, 14, "etcd kube-apiserver"),
    RunLevel(25, 5, "kube-controller-manager kube-scheduler"),
    RunLevel(26, 2, "cloud-controller-manager"),
    RunLevel(30, 3, "cluster-api control-plane-machine-set machine-api"),
    RunLevel(31, 1, "baremetal"),
    RunLevel(
        50,
        5,
        """authentication cloud-credential cluster-autoscaler console csi-snapshot-controller image-registry ingress
        insights kube-storage-version-migrator machine-approver marketplace monitoring node-tuning openshift-apiserver
        openshift-controller-manager openshift-samples operator-lifecycle-manager operator-lifecycle-manager-catalog
        operator-lifecycle-manager-packageserver service-ca storage""",
    ),
    RunLevel(51, 4, "olm"),
    RunLevel(70, 8, "dns network"),
    RunLevel(80, 26, "machine-config"),
)
LEVEL_OF = {name: each.level for each in RUN_LEVELS for name in each.operators.split()}

# No capability or platform turns these off.
ALWAYS_INSTALLED = (
    *("config-operator", "etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "authentication"),
    *("kube-storage-version-migrator", "machine-approver", "monitoring", "openshift-apiserver"),
    *("openshift-controller-manager", "service-ca", "dns", "network", "machine-config"),
)
