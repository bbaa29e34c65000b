"""The kinds that make pods from a template."""

from msgspec import field
from msgspec.structs import force_setattr

from models.objects.meta import Annotations, Condition, Part, Selector, Status, Tagged
from models.objects.pods import Container, PodSpec, Variable

# These say which release a Deployment belongs to. Every other literal value may be a secret.
RELEASE_VARIABLES = ("RELEASE_VERSION", "OPERATOR_IMAGE_VERSION")


class TemplateVariable(Variable, frozen=True):
    value: str = ""  # TemplateContainer clears it, except for RELEASE_VARIABLES


class TemplateContainer(Container, frozen=True):
    env: tuple[TemplateVariable, ...] = ()

    def __post_init__(self) -> None:
        for variable in self.env:
            if variable.value and variable.name not in RELEASE_VARIABLES:
                force_setattr(variable, "value", "")


class TemplateSpec(PodSpec, frozen=True):
    containers: tuple[TemplateContainer, ...] = ()

    @property
    def release(self) -> str:
        """The OpenShift release that this spec says it belongs to, if any."""
        return next((each.value for container in self.containers for each in container.env if each.value), "")


class TemplateMetadata(Part, frozen=True):
    labels: dict[str, str] = {}
    annotations: Annotations = Annotations()


class Template(Part, frozen=True):
    metadata: TemplateMetadata = field(default_factory=TemplateMetadata)
    spec: TemplateSpec = TemplateSpec()


class RollingUpdate(Part, frozen=True):
    max_unavailable: int | str | None = None
    partition: int = 0


class Strategy(Part, frozen=True):
    type: str = ""
    rolling_update: RollingUpdate = RollingUpdate()


class WorkloadSpec(Part, frozen=True):
    replicas: int = 1
    paused: bool = False
    suspend: bool = False
    pod_management_policy: str = ""
    selector: Selector | None = None
    strategy: Strategy = Strategy()
    update_strategy: Strategy = Strategy()
    template: Template = field(default_factory=Template)


class WorkloadStatus(Status, frozen=True):
    replicas: int = 0
    updated_replicas: int = 0
    ready_replicas: int = 0
    desired_number_scheduled: int = 0
    updated_number_scheduled: int = 0
    number_ready: int = 0
    current_number_scheduled: int = 0
    active: int = 0
    current_revision: str = ""
    update_revision: str = ""


class Workload(Tagged, frozen=True):
    spec: WorkloadSpec = field(default_factory=WorkloadSpec)
    status: WorkloadStatus = WorkloadStatus()

    @property
    def wanted(self) -> int:
        return self.spec.replicas

    @property
    def updated(self) -> int:
        return self.status.updated_replicas

    @property
    def ready(self) -> int:
        return self.status.ready_replicas

    @property
    def rolled_out(self) -> bool:
        """Every pod is of the current template, and ready."""
        seen = self.status.observed_generation >= self.metadata.generation
        return seen and min(self.updated, self.ready) >= self.wanted and self.status.replicas <= self.wanted

    @property
    def final_failure(self) -> Condition | None:
        """It has failed, and will not run again. Only a Job has this condition."""
        return self.condition("Failed", "True")

    @property
    def release(self) -> str:
        return self.spec.template.spec.release or self.metadata.annotations.release_version


class Deployment(Workload, frozen=True):
    pass


class StatefulSet(Workload, frozen=True):
    @property
    def updated(self) -> int:
        # Pods that OnDelete or a partition keeps on the old revision count as updated.
        strategy = self.spec.update_strategy
        held = self.wanted if strategy.type == "OnDelete" else strategy.rolling_update.partition
        return min(self.wanted, self.status.updated_replicas + held)


class DaemonSet(Workload, frozen=True):
    @property
    def wanted(self) -> int:
        return self.status.desired_number_scheduled

    @property
    def updated(self) -> int:
        return self.wanted if self.spec.update_strategy.type == "OnDelete" else self.status.updated_number_scheduled

    @property
    def ready(self) -> int:
        return self.status.number_ready


class Job(Workload, frozen=True):
    @property
    def rolled_out(self) -> bool:
        return self.condition("Complete", "True") is not None


class ReplicaSetSpec(Part, frozen=True):
    replicas: int = 1
    template: Template = field(default_factory=Template)  # shows what a rollout changed if we did not see it


class ReplicaSet(Tagged, frozen=True):
    spec: ReplicaSetSpec = field(default_factory=ReplicaSetSpec)
    status: WorkloadStatus = WorkloadStatus()
