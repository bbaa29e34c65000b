"""Kubernetes' own kinds."""

from models.kinds import core_health as health
from models.kinds.profile import Field, Keep, Kind, whole
from models.objects import cluster, events, pods, quotas, storage, workloads
from models.relations import Relation

_RBAC = "rbac.authorization.k8s.io"
_ADMISSION = "admissionregistration.k8s.io"
_WEBHOOKS = (Field("webhooks.clientConfig.service", "Service", Relation.SERVES),)
_BINDING = (Field("roleRef", "", Relation.BINDS), Field("accounts", "ServiceAccount", Relation.GRANTS, True))

# The references in a pod spec or pod template. Volumes and environment variables are read in `pod_needs`.
POD_FIELDS = (
    Field("account", "ServiceAccount", Relation.RUNS_AS),
    Field("priorityClassName", "PriorityClass", Relation.PRIORITY),
    Field("runtimeClassName", "RuntimeClass", Relation.RUNTIME),
)

PROFILES = (
    whole("Deployment", "apps", "deployments", True, workloads.Deployment, ("deploy",), health=health.of_workload),
    whole("ReplicaSet", "apps", "replicasets", True, workloads.ReplicaSet, ("rs",), health=health.of_replica_set),
    whole("DaemonSet", "apps", "daemonsets", True, workloads.DaemonSet, ("ds",), health=health.of_workload),
    whole("StatefulSet", "apps", "statefulsets", True, workloads.StatefulSet, ("sts",), health=health.of_workload),
    whole("Job", "batch", "jobs", True, workloads.Job, health=health.of_job),
    Kind("CronJob", "batch", "cronjobs", True, None, ("cj",), Keep.FIELDS, health=health.exists),
    whole("Pod", "", "pods", True, pods.Pod, ("po",), health=health.of_pod),
    whole("ServiceAccount", "", "serviceaccounts", True, cluster.ServiceAccount, ("sa",), health=health.exists),
    whole("Role", _RBAC, "roles", True, cluster.Role, health=health.exists),
    whole("ClusterRole", _RBAC, "clusterroles", False, cluster.ClusterRole, health=health.exists),
    whole("RoleBinding", _RBAC, "rolebindings", True, cluster.RoleBinding, references=_BINDING, health=health.exists),
    whole(
        "ClusterRoleBinding",
        _RBAC,
        "clusterrolebindings",
        False,
        cluster.ClusterRoleBinding,
        references=_BINDING,
        health=health.exists,
    ),
    whole("Namespace", "", "namespaces", False, None, ("ns",), health=health.exists),
    whole("Node", "", "nodes", False, cluster.Node, ("no",), health=health.of_node),
    whole(
        "Service",
        "",
        "services",
        True,
        cluster.Service,
        ("svc",),
        references=(Field("metadata.annotations.servingCert", "Secret", Relation.REQUESTS, True),),
        health=health.exists,
    ),
    whole("EndpointSlice", "discovery.k8s.io", "endpointslices", True, cluster.EndpointSlice, health=health.exists),
    whole(
        "PodDisruptionBudget",
        "policy",
        "poddisruptionbudgets",
        True,
        cluster.PodDisruptionBudget,
        ("pdb",),
        health=health.exists,
    ),
    whole(
        "PersistentVolumeClaim",
        "",
        "persistentvolumeclaims",
        True,
        storage.PersistentVolumeClaim,
        ("pvc",),
        references=(
            Field("spec.storageClassName", "StorageClass", Relation.STORAGE),
            Field("spec.volumeName", "PersistentVolume", Relation.STORAGE),
        ),
    ),
    Kind(
        "PersistentVolume",
        "",
        "persistentvolumes",
        False,
        storage.PersistentVolume,
        ("pv",),
        Keep.FIELDS,
        health=health.exists,
    ),
    Kind(
        "StorageClass",
        "storage.k8s.io",
        "storageclasses",
        False,
        storage.StorageClass,
        ("sc",),
        Keep.FIELDS,
        health=health.exists,
    ),
    Kind(
        "ResourceQuota", "", "resourcequotas", True, quotas.ResourceQuota, ("quota",), Keep.FIELDS, health=health.exists
    ),
    Kind("LimitRange", "", "limitranges", True, quotas.LimitRange, ("limits",), Keep.FIELDS, health=health.exists),
    Kind("RuntimeClass", "node.k8s.io", "runtimeclasses", False, keep=Keep.FIELDS, health=health.exists),
    whole("PriorityClass", "scheduling.k8s.io", "priorityclasses", False, None, ("pc",), health=health.exists),
    whole(
        "APIService",
        "apiregistration.k8s.io",
        "apiservices",
        False,
        cluster.APIService,
        references=(Field("spec.service", "Service", Relation.SERVES),),
    ),
    whole(
        "MutatingWebhookConfiguration",
        _ADMISSION,
        "mutatingwebhookconfigurations",
        False,
        cluster.MutatingWebhookConfiguration,
        references=_WEBHOOKS,
        health=health.exists,
    ),
    whole(
        "ValidatingWebhookConfiguration",
        _ADMISSION,
        "validatingwebhookconfigurations",
        False,
        cluster.ValidatingWebhookConfiguration,
        references=_WEBHOOKS,
        health=health.exists,
    ),
    whole(
        "CustomResourceDefinition",
        "apiextensions.k8s.io",
        "customresourcedefinitions",
        False,
        cluster.CustomResourceDefinition,
        ("crd", "crds"),
        references=(Field("spec.conversion.webhook.clientConfig.service", "Service", Relation.SERVES),),
        health=health.of_definition,
    ),
    whole("Event", "", "events", True, events.Event, ("ev",), health=health.exists),
    Kind("Secret", "", "secrets", True, keep=Keep.METADATA, health=health.exists),
    Kind("ConfigMap", "", "configmaps", True, None, ("cm",), Keep.METADATA, health=health.exists),
)
