"""Pods, and the pod spec that workloads share."""

from msgspec import field
from msgspec.structs import force_setattr

from models.objects.meta import Dated, Named, Part, Status, Tagged
from models.objects.placement import Affinity, Spread, Toleration
from models.objects.quantities import Amounts
from models.objects.times import Time, settle_times
from models.scrubbing import termination_message


class Source(Part, frozen=True):
    name: str = ""
    secret_name: str = ""
    claim_name: str = ""
    optional: bool = False


class Projection(Part, frozen=True):
    secret: Source | None = None
    config_map: Source | None = None
    service_account_token: Part | None = None


class Projected(Part, frozen=True):
    sources: tuple[Projection, ...] = ()


class Volume(Part, frozen=True):
    name: str = ""
    secret: Source | None = None
    config_map: Source | None = None
    persistent_volume_claim: Source | None = None
    projected: Projected | None = None
    ephemeral: Part | None = None


class ValueFrom(Part, frozen=True):
    secret_key_ref: Source | None = None
    config_map_key_ref: Source | None = None


class Variable(Part, frozen=True):
    """Its literal value is not read, since that may be a secret."""

    name: str = ""
    value_from: ValueFrom | None = None


class EnvFrom(Part, frozen=True):
    secret_ref: Source | None = None
    config_map_ref: Source | None = None


class Mount(Part, frozen=True):
    name: str = ""
    mount_path: str = ""


class SecurityContext(Part, frozen=True):
    run_as_non_root: bool | None = None
    run_as_user: int | None = None


class Resources(Part, frozen=True):
    requests: Amounts | None = None
    limits: Amounts | None = None


class Port(Part, frozen=True):
    name: str = ""
    container_port: int = 0
    host_port: int = 0


class ProbeTarget(Part, frozen=True):
    """Its path and headers are not read, since they can hold a credential."""

    port: int | str = 0
    scheme: str = "HTTP"


class Probe(Part, frozen=True):
    """With no target, it runs a command."""

    http_get: ProbeTarget | None = None
    tcp_socket: ProbeTarget | None = None
    grpc: ProbeTarget | None = None
    initial_delay_seconds: int = 0
    period_seconds: int = 10
    timeout_seconds: int = 1
    failure_threshold: int = 3


class Container(Part, frozen=True):
    name: str = ""
    image: str = ""
    env: tuple[Variable, ...] = ()
    env_from: tuple[EnvFrom, ...] = ()
    volume_mounts: tuple[Mount, ...] = ()
    security_context: SecurityContext = SecurityContext()
    resources: Resources = Resources()
    ports: tuple[Port, ...] = ()
    liveness_probe: Probe | None = None
    readiness_probe: Probe | None = None
    startup_probe: Probe | None = None
    restart_policy: str = ""  # Always makes an init container a sidecar


class PodSpec(Part, frozen=True):
    service_account_name: str = ""
    service_account: str = ""  # the older spelling, which manifests still use
    priority_class_name: str = ""
    runtime_class_name: str = ""
    node_name: str = ""
    containers: tuple[Container, ...] = ()
    init_containers: tuple[Container, ...] = ()
    volumes: tuple[Volume, ...] = ()
    image_pull_secrets: tuple[Named, ...] = ()
    security_context: SecurityContext = SecurityContext()
    scheduler_name: str = "default-scheduler"
    scheduling_gates: tuple[Named, ...] = ()
    node_selector: dict[str, str] | None = None
    affinity: Affinity = Affinity()
    tolerations: tuple[Toleration, ...] = ()
    topology_spread_constraints: tuple[Spread, ...] = ()

    def container(self, name: str) -> Container:
        return next((each for each in self.init_containers + self.containers if each.name == name), Container(name))

    @property
    def account(self) -> str:
        return self.service_account_name or self.service_account or "default"


class Waiting(Part, frozen=True):
    reason: str = ""
    message: str = ""


class Run(Dated, frozen=True):
    """A container's run."""

    reason: str = ""
    exit_code: int = 0
    started_at: Time | None = None
    finished_at: Time | None = None
    message: str = ""  # its termination message

    def __post_init__(self) -> None:
        settle_times(self)
        if self.message:
            force_setattr(self, "message", termination_message(self.message, self.exit_code))


class ContainerState(Part, frozen=True):
    waiting: Waiting | None = None
    running: Run | None = None
    terminated: Run | None = None


class ContainerStatus(Part, frozen=True):
    name: str = ""
    ready: bool = False
    restart_count: int = 0
    state: ContainerState = ContainerState()
    last_state: ContainerState = ContainerState()

    @property
    def last_run(self) -> Run | None:
        """The newest run that has ended."""
        return self.state.terminated or self.last_state.terminated


class PodStatus(Status, frozen=True):
    phase: str = ""
    reason: str = ""  # the kubelet sets these two when it rejects or evicts the pod
    message: str = ""
    nominated_node_name: str = ""
    container_statuses: tuple[ContainerStatus, ...] = ()
    init_container_statuses: tuple[ContainerStatus, ...] = ()


class Pod(Tagged, frozen=True):
    spec: PodSpec = PodSpec()
    status: PodStatus = field(default=PodStatus())

    @property
    def ready(self) -> bool:
        return self.condition("Ready", "True") is not None

    @property
    def active(self) -> bool:
        """Neither finished nor terminating."""
        return self.metadata.deletion_timestamp is None and self.status.phase not in ("Succeeded", "Failed")

    @property
    def containers(self) -> tuple[ContainerStatus, ...]:
        return self.status.init_container_statuses + self.status.container_statuses
