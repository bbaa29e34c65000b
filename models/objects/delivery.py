"""The kinds of Flux and Argo CD."""

from msgspec.structs import force_setattr

from models.objects.meta import Dated, Named, Other, Part, Status
from models.objects.times import Time


class Remediation(Part, frozen=True):
    retries: int = 0  # negative: without end


class ActionStrategy(Part, frozen=True):
    name: str = ""


class HelmAction(Part, frozen=True):
    """What a HelmRelease does when an install or an upgrade fails."""

    remediation: Remediation = Remediation()
    strategy: ActionStrategy = ActionStrategy()
    timeout: str = ""  # instead of `spec.timeout`


class FluxSpec(Part, frozen=True):
    depends_on: tuple[Named, ...] = ()
    suspend: bool = False
    wait: bool = False  # a Kustomization waits for all that it applies
    health_checks: tuple[Named, ...] = ()  # or only for these
    release_name: str = ""
    target_namespace: str = ""
    storage_namespace: str = ""
    retry_interval: str = ""  # without it, a Kustomization that fails waits for its usual interval
    install: HelmAction = HelmAction()
    upgrade: HelmAction = HelmAction()


class Snapshot(Dated, frozen=True):
    """One Helm revision in a HelmRelease's history. Its digests are of values that may be secret, and are not read."""

    version: int = 0
    status: str = ""
    chart_version: str = ""
    last_deployed: Time | None = None


class FluxStatus(Status, frozen=True):
    last_applied_revision: str = ""
    last_attempted_revision: str = ""


class HelmReleaseStatus(FluxStatus, frozen=True):
    install_failures: int = 0  # Flux resets both for a new chart or new values
    upgrade_failures: int = 0
    history: tuple[Snapshot, ...] = ()  # the newest first


class FluxObject(Other, frozen=True):
    spec: FluxSpec = FluxSpec()
    status: FluxStatus = FluxStatus()

    @property
    def applied_revision(self) -> str:
        return self.status.last_applied_revision


class HelmRelease(FluxObject, frozen=True):
    status: HelmReleaseStatus = HelmReleaseStatus()

    @property
    def applied_revision(self) -> str:
        """Since v2, only the history tells."""
        deployed = (each.chart_version for each in self.status.history if each.status == "deployed")
        return next(deployed, self.status.last_applied_revision)

    @property
    def release_name(self) -> str:
        return self.spec.release_name or "-".join(filter(None, (self.spec.target_namespace, self.metadata.name)))


class Kustomization(FluxObject, frozen=True):
    pass


class Destination(Part, frozen=True):
    server: str = ""
    name: str = ""
    namespace: str = ""

    def __post_init__(self) -> None:
        if not self.is_local:  # another cluster's address is not needed, and may hold a credential
            force_setattr(self, "server", "remote")

    @property
    def is_local(self) -> bool:
        in_cluster = self.server.rstrip("/").removesuffix(":443").removesuffix(".cluster.local")
        return in_cluster in ("", "https://kubernetes.default.svc") and self.name in ("", "in-cluster")


class ApplicationSpec(Part, frozen=True):
    destination: Destination = Destination()


class ApplicationHealth(Dated, frozen=True):
    status: str = ""
    message: str = ""
    last_transition_time: Time | None = None


class ArgoResource(Part, frozen=True):
    group: str = ""
    kind: str = ""
    namespace: str = ""
    name: str = ""


class DesiredResource(ArgoResource, frozen=True):
    """An object of the Application, whether or not it has been applied."""

    status: str = ""
    sync_wave: int = 0
    hook: bool = False
    requires_pruning: bool = False


class ResourceResult(ArgoResource, frozen=True):
    """An object that the sync has applied. Despite its name, `hook_phase` is set for every one."""

    status: str = ""
    hook_type: str = ""
    hook_phase: str = ""
    sync_phase: str = ""
    message: str = ""

    def __post_init__(self) -> None:
        # An error of `kubectl apply` can quote the whole patch.
        if self.kind == "Secret" or not self.failed:
            force_setattr(self, "message", "")

    @property
    def failed(self) -> bool:
        return self.hook_phase in ("Failed", "Error") or self.status == "SyncFailed"


class SyncStatus(Part, frozen=True):
    status: str = ""
    revision: str = ""
    revisions: tuple[str, ...] = ()  # of an Application with several sources


class SyncResult(SyncStatus, frozen=True):
    resources: tuple[ResourceResult, ...] = ()


class Operation(Dated, frozen=True):
    phase: str = ""
    message: str = ""
    started_at: Time | None = None
    finished_at: Time | None = None
    retry_count: int = 0
    sync_result: SyncResult = SyncResult()


class ApplicationStatus(Status, frozen=True):
    health: ApplicationHealth = ApplicationHealth()
    sync: SyncStatus = SyncStatus()
    resources: tuple[DesiredResource, ...] = ()
    operation_state: Operation = Operation()
    reconciled_at: str = ""  # a write of the status raises the generation, and this shows that it was only that


class Application(Other, frozen=True):
    spec: ApplicationSpec = ApplicationSpec()
    status: ApplicationStatus = ApplicationStatus()
