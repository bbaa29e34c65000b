"""Whether a Service has a backend that is ready, and what stands behind it."""

from graph.needs import SERVICE_NAME
from models.kinds import WORKLOAD_KINDS
from models.objects.cluster import EndpointSlice, Service
from models.objects.pods import Pod
from models.objects.workloads import Workload
from models.refs import Ref
from models.world import World


def is_serving(world: World, service: Ref) -> bool | None:
    """None where the evidence cannot tell."""
    if world.absent(service):
        return False
    body = world.get(service, Service)
    if body and body.spec.type == "ExternalName":
        return None
    slices = [
        each
        for _, each in world.all("EndpointSlice", EndpointSlice, service.namespace)
        if each.metadata.labels.get(SERVICE_NAME) == service.name
    ]
    if slices:
        return any(endpoint.conditions.ready is not False for each in slices for endpoint in each.endpoints or ())
    if not (body and body.spec.selector):
        return None
    if any(pod.ready and pod.active for pod in backend_pods(world, service).values()):
        return True
    return False if world.coverage.complete("Pod", service.namespace) else None


def backend_pods(world: World, service: Ref) -> dict[Ref, Pod]:
    pods = world.all("Pod", Pod, service.namespace)
    selector = _selector(world, service).items()
    return {ref: pod for ref, pod in pods if selector <= pod.metadata.labels.items()} if selector else {}


def backend_workloads(world: World, service: Ref) -> dict[Ref, Workload]:
    selector = _selector(world, service).items()
    return {
        ref: workload
        for kind in sorted(WORKLOAD_KINDS)
        for ref, workload in world.all(kind, Workload, service.namespace)
        if selector and selector <= workload.spec.template.metadata.labels.items()
    }


def _selector(world: World, service: Ref) -> dict[str, str]:
    body = world.get(service, Service)
    return body.spec.selector if body else {}
