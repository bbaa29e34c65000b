"""OpenShift's own kinds."""

from msgspec import field

from models.objects.meta import Dated, Named, Part, Selector, Status, Tagged
from models.objects.times import Time


class Update(Part, frozen=True):
    version: str = ""
    image: str = ""
    architecture: str = ""


class HistoryEntry(Update, Dated, frozen=True):
    state: str = ""
    started_time: Time | None = None
    completion_time: Time | None = None


class Override(Part, frozen=True):
    kind: str = ""
    group: str = ""
    namespace: str = ""
    name: str = ""
    unmanaged: bool = False


class Capabilities(Part, frozen=True):
    enabled_capabilities: tuple[str, ...] = ()
    known_capabilities: tuple[str, ...] = ()


class ClusterVersionSpec(Part, frozen=True):
    cluster_id: str = field(default="", name="clusterID")
    desired_update: Update | None = None
    overrides: tuple[Override, ...] = ()


class ClusterVersionStatus(Status, frozen=True):
    desired: Update = Update()
    history: tuple[HistoryEntry, ...] = ()
    capabilities: Capabilities | None = None


class ClusterVersion(Tagged, frozen=True):
    spec: ClusterVersionSpec = ClusterVersionSpec()
    status: ClusterVersionStatus = ClusterVersionStatus()


class Version(Part, frozen=True):
    name: str = ""
    version: str = ""


class Related(Part, frozen=True):
    group: str = ""
    resource: str = ""
    namespace: str = ""
    name: str = ""


class ClusterOperatorStatus(Status, frozen=True):
    versions: tuple[Version, ...] = ()
    related_objects: tuple[Related, ...] = ()


class ClusterOperator(Tagged, frozen=True):
    status: ClusterOperatorStatus = ClusterOperatorStatus()

    @property
    def version(self) -> str:
        return next((each.version for each in self.status.versions if each.name == "operator"), "")


class PoolSpec(Part, frozen=True):
    paused: bool = False
    configuration: Named = Named()
    node_selector: Selector | None = None
    max_unavailable: int | str = 1


class PoolStatus(Status, frozen=True):
    configuration: Named = Named()
    machine_count: int = 0
    updated_machine_count: int = 0
    degraded_machine_count: int = 0


class MachineConfigPool(Tagged, frozen=True):
    spec: PoolSpec = PoolSpec()
    status: PoolStatus = PoolStatus()

    @property
    def behind(self) -> bool:
        return self.status.updated_machine_count < self.status.machine_count

    @property
    def max_unavailable(self) -> int:
        """How many nodes it updates at once. A percentage is rounded down, and the controller takes 0 as 1."""
        stated = str(self.spec.max_unavailable)
        digits = stated.removesuffix("%")
        number = int(digits) if digits.isdecimal() and len(digits) < 10 else 1
        return max(1, number if digits == stated else number * self.status.machine_count // 100)


class Provider(Part, frozen=True):
    kind: str = ""


class CredentialsRequestSpec(Part, frozen=True):
    secret_ref: Named = Named()
    provider_spec: Provider = Provider()


class CredentialsRequestStatus(Status, frozen=True):
    provisioned: bool = False


class CredentialsRequest(Tagged, frozen=True):
    spec: CredentialsRequestSpec = CredentialsRequestSpec()
    status: CredentialsRequestStatus = CredentialsRequestStatus()
