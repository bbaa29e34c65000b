"""The limits that admission puts on a namespace."""

from msgspec import field

from models.objects.meta import Part, Status, Tagged
from models.objects.quantities import Amounts


class QuotaSpec(Part, frozen=True):
    hard: Amounts = {}
    scopes: tuple[str, ...] = ()
    scope_selector: Part | None = None


class QuotaStatus(Status, frozen=True):
    used: Amounts = {}


class ResourceQuota(Tagged, frozen=True):
    spec: QuotaSpec = field(default_factory=QuotaSpec)
    status: QuotaStatus = field(default_factory=QuotaStatus)


class Limit(Part, frozen=True):
    type: str = ""  # Container, Pod or PersistentVolumeClaim
    min: Amounts = {}
    max: Amounts = {}
    default: Amounts = {}
    max_limit_request_ratio: Amounts = {}


class LimitRangeSpec(Part, frozen=True):
    limits: tuple[Limit, ...] = ()


class LimitRange(Tagged, frozen=True):
    spec: LimitRangeSpec = LimitRangeSpec()
