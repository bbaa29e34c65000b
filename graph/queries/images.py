"""Which software a workload runs, as opposed to how it is configured."""

from models.objects.workloads import Workload


def images(workload: Workload) -> frozenset[str]:
    spec = workload.spec.template.spec
    return frozenset(container.image for container in spec.init_containers + spec.containers)
