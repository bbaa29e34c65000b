"""Whether a Service has a backend that is ready, and which pods and workloads it selects."""

from models.objects.cluster import EndpointSlice, Service
from models.objects.pods import Pod
from models.objects.workloads import Workload
from models.refs import Ref
from models.state.store import ObjectStore


def is_serving(store: ObjectStore, service: Ref) -> bool | None:
    """None where the evidence cannot tell."""
    if store.absent(service):
        return False
    body = store.get(service, Service)
    if body and body.spec.type == "ExternalName":
        return None
    if slices := [each for ref in store.owned_by(service) if (each := store.get(ref, EndpointSlice))]:
        return any(endpoint.conditions.ready is not False for each in slices for endpoint in each.endpoints or ())
    if not (body and body.spec.selector):
        return None
    if any(pod.ready and pod.active for pod in backend_pods(store, service).values()):
        return True
    return False if store.coverage.complete("Pod", service.namespace) else None


def selects(store: ObjectStore, service: Ref, labels: dict[str, str]) -> bool:
    selector = _selector(store, service)
    return bool(selector) and selector.items() <= labels.items()


def backend_pods(store: ObjectStore, service: Ref) -> dict[Ref, Pod]:
    pods = store.all("Pod", Pod, service.namespace)
    selector = _selector(store, service).items()
    return {ref: pod for ref, pod in pods if selector <= pod.metadata.labels.items()} if selector else {}


def backend_workloads(store: ObjectStore, service: Ref) -> dict[Ref, Workload]:
    matching = store.templates.matching(service.namespace, _selector(store, service))
    return {ref: workload for ref in matching if (workload := store.get(ref, Workload))}


def _selector(store: ObjectStore, service: Ref) -> dict[str, str]:
    body = store.get(service, Service)
    return body.spec.selector if body else {}
