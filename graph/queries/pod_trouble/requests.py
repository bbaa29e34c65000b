"""What a pod asks for, added up as the scheduler and a quota do."""

from collections import defaultdict
from collections.abc import Callable
from decimal import Decimal

from models.objects.pods import PodSpec, Resources
from models.objects.quantities import Amounts, amount


def requests_of(spec: PodSpec) -> dict[str, Decimal]:
    """A limit without a request is the request too."""
    return _total(spec, lambda each: (each.limits or {}) | (each.requests or {}))


def limits_of(spec: PodSpec) -> dict[str, Decimal]:
    return _total(spec, lambda each: each.limits or {})


def _total(spec: PodSpec, amounts: Callable[[Resources], Amounts]) -> dict[str, Decimal]:
    """Containers and sidecars run together. The other init containers run before them, one at a time."""
    total: dict[str, Decimal] = defaultdict(Decimal)
    for container in (*spec.containers, *(each for each in spec.init_containers if each.restart_policy == "Always")):
        for resource, quantity in amounts(container.resources).items():
            total[resource] += amount(quantity)
    for container in spec.init_containers:
        for resource, quantity in amounts(container.resources).items():
            total[resource] = max(total[resource], amount(quantity))
    return dict(total)
