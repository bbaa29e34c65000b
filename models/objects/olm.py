"""The Operator Lifecycle Manager's kinds."""

from msgspec import field

from models.objects.meta import Dated, Named, Part, Status, Tagged
from models.objects.times import Time

COPIED_FROM = "olm.copiedFrom"


class SubscriptionSpec(Part, frozen=True):
    name: str = ""
    source: str = ""
    source_namespace: str = ""


class SubscriptionStatus(Status, Dated, frozen=True):
    state: str = ""
    current_csv: str = field(default="", name="currentCSV")
    installed_csv: str = field(default="", name="installedCSV")
    install_plan_ref: Named | None = None
    last_updated: Time | None = None


class Subscription(Tagged, frozen=True):
    spec: SubscriptionSpec = SubscriptionSpec()
    status: SubscriptionStatus = SubscriptionStatus()


class StepResource(Part, frozen=True):
    """What a step installs. Its manifest can hold a Secret, so it is not read."""

    group: str = ""
    kind: str = ""
    name: str = ""


class Step(Part, frozen=True):
    resolving: str = ""
    resource: StepResource = StepResource()
    status: str = ""


class InstallPlanSpec(Part, frozen=True):
    approved: bool = False
    cluster_service_version_names: tuple[str, ...] = ()


class InstallPlanStatus(Status, frozen=True):
    phase: str = ""
    message: str = ""
    plan: tuple[Step, ...] = ()


class InstallPlan(Tagged, frozen=True):
    spec: InstallPlanSpec = InstallPlanSpec()
    status: InstallPlanStatus = InstallPlanStatus()


class Definition(Named, frozen=True):
    version: str = ""


class Definitions(Part, frozen=True):
    owned: tuple[Definition, ...] = ()
    required: tuple[Definition, ...] = ()


class ServiceVersionSpec(Part, frozen=True):
    version: str = ""
    replaces: str = ""
    customresourcedefinitions: Definitions = Definitions()


class Dependent(Part, frozen=True):
    """One of the RBAC rules that a ServiceAccount must have."""

    status: str = ""
    message: str = ""


class Requirement(Part, frozen=True):
    group: str = ""
    kind: str = ""
    name: str = ""
    status: str = ""
    message: str = ""
    dependents: tuple[Dependent, ...] = ()

    @property
    def words(self) -> str:
        lacking = (each.message for each in self.dependents if each.status == "NotSatisfied")
        return ": ".join(filter(None, (self.message or self.status, next(lacking, ""))))


class ServiceVersionStatus(Status, Dated, frozen=True):
    phase: str = ""
    reason: str = ""
    message: str = ""
    last_transition_time: Time | None = None
    requirement_status: tuple[Requirement, ...] = ()


class ClusterServiceVersion(Tagged, frozen=True):
    spec: ServiceVersionSpec = ServiceVersionSpec()
    status: ServiceVersionStatus = ServiceVersionStatus()

    @property
    def copied(self) -> bool:
        """OLM copies a CSV into each namespace that it serves. The copies say nothing new."""
        return COPIED_FROM in self.metadata.labels or self.status.reason == "Copied"

    @property
    def definitions(self) -> tuple[Definition, ...]:
        """The CRDs that it cannot be installed without."""
        listed = self.spec.customresourcedefinitions
        return () if self.copied else listed.owned + listed.required

    @property
    def unmet(self) -> list[Requirement]:
        """OLM does not always refresh the list, so it counts only while it is the reason for the phase."""
        listed = self.status.requirement_status if self.status.reason == "RequirementsNotMet" else ()
        return [each for each in listed if each.status not in ("Present", "DeploymentFound")]
