"""The edges that an object declares: what must be there before it, and what it is there for."""

from collections.abc import Iterator
from typing import NamedTuple

from models.objects import addons, cluster, olm, openshift
from models.objects.meta import Named, Object, Other
from models.objects.pods import Pod, PodSpec, Projection, Source, Volume
from models.objects.workloads import ReplicaSet, Workload
from models.refs import Ref
from models.state.store import owners

SERVICE_NAME = "kubernetes.io/service-name"


class Edge(NamedTuple):
    """`first` must come before `then`."""

    first: Ref
    then: Ref
    why: str
    blocking: bool = True
    inferred: bool = False


def pod_needs(spec: PodSpec, namespace: str) -> dict[Ref, str]:
    """What a pod cannot start without, and why. Optional references and pull secrets are not among them."""
    needs = {Ref("ServiceAccount", namespace, spec.account): "runs as"}
    if spec.priority_class_name:
        needs[Ref("PriorityClass", "", spec.priority_class_name)] = "priority"
    for kind, source, why in _sources(spec):
        if source and not source.optional and (name := source.name or source.secret_name or source.claim_name):
            needs.setdefault(Ref(kind, namespace, name), why)
    return needs


def _sources(spec: PodSpec) -> Iterator[tuple[str, Source | None, str]]:
    containers = spec.init_containers + spec.containers
    mounted = {mount.name for container in containers for mount in container.volume_mounts}
    for volume in spec.volumes:
        yield "PersistentVolumeClaim", volume.persistent_volume_claim, "volume"
        # The kubelet sets up only the volumes that a container mounts.
        if volume.name in mounted:
            parts: list[Volume | Projection] = [volume, *(volume.projected.sources if volume.projected else ())]
            for each in parts:
                yield "Secret", each.secret, "volume"
                yield "ConfigMap", each.config_map, "volume"
    for container in containers:
        for whole in container.env_from:
            yield "Secret", whole.secret_ref, "environment"
            yield "ConfigMap", whole.config_map_ref, "environment"
        for variable in container.env:
            if variable.value_from:
                yield "Secret", variable.value_from.secret_key_ref, "environment"
                yield "ConfigMap", variable.value_from.config_map_key_ref, "environment"


def target_secret(ref: Ref, body: Object) -> Ref | None:
    """The Secret that a controller makes at this object's request."""
    match body:
        case openshift.CredentialsRequest():
            namespace, name = body.spec.secret_ref.namespace, body.spec.secret_ref.name
        case addons.Certificate():
            namespace, name = ref.namespace, body.spec.secret_name
        case addons.ExternalSecret():
            namespace, name = ref.namespace, body.spec.target.name or ref.name
        case cluster.Service():
            namespace, name = ref.namespace, body.metadata.annotations.serving_cert
        case _:
            return None
    return Ref("Secret", namespace, name) if name else None


def backends(body: Object) -> list[Ref]:
    """The Services that the API server calls on this object's behalf."""
    services: list[Named | None] = []
    match body:
        case cluster.WebhookConfiguration():
            services = [webhook.client_config.service for webhook in body.webhooks]
        case cluster.APIService():
            services = [body.spec.service]
        case cluster.CustomResourceDefinition():
            services = [body.spec.conversion.webhook.client_config.service]
    return list(dict.fromkeys(Ref("Service", each.namespace, each.name) for each in services if each))


def edges_of(ref: Ref, body: Object) -> Iterator[Edge]:
    for owner in owners(ref, body):
        yield Edge(owner, ref, "owns", blocking=False)
    match body:
        case Pod():
            # A static pod names no account, and needs none.
            if body.spec.service_account_name:
                yield from _need_edges(body.spec, ref)
            if body.spec.node_name:
                yield Edge(Ref("Node", "", body.spec.node_name), ref, "runs on")
        case Workload():
            yield from _need_edges(body.spec.template.spec, ref)
        case olm.ClusterServiceVersion() if not body.copied:
            definitions = body.spec.customresourcedefinitions
            for each in definitions.owned + definitions.required:
                yield Edge(Ref("CustomResourceDefinition", "", each.name), ref, "requires")
        case olm.InstallPlan():
            for name in body.spec.cluster_service_version_names:
                yield Edge(ref, Ref("ClusterServiceVersion", ref.namespace, name), "installs")
        case addons.FluxObject():
            for each in body.spec.depends_on:
                yield Edge(Ref(ref.kind, each.namespace or ref.namespace, each.name), ref, "dependsOn")
        case ReplicaSet() | Other():
            pass
        case _:
            yield from (Edge(service, ref, "serves") for service in backends(body))
            if secret := target_secret(ref, body):
                yield Edge(ref, secret, "requests")


def _need_edges(spec: PodSpec, ref: Ref) -> list[Edge]:
    return [Edge(need, ref, why) for need, why in pod_needs(spec, ref.namespace).items()]


def same_edges(before: Object, after: Object) -> bool:
    """A cheap test for the commonest change by far: one of status alone."""
    if before.metadata.owner_references != after.metadata.owner_references:
        return False
    if type(before) is Pod and type(after) is Pod:
        return before.spec.node_name == after.spec.node_name
    return type(after) is Other or before.metadata.generation == after.metadata.generation != 0
