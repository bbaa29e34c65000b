"""Kinds of common add-ons that declare a target or an order."""

from models.objects.meta import Dated, Named, Other, Part, Status
from models.objects.times import Time


class CertificateSpec(Part, frozen=True):
    secret_name: str = ""


class Certificate(Other, frozen=True):
    spec: CertificateSpec = CertificateSpec()


class Target(Part, frozen=True):
    name: str = ""
    creation_policy: str = "Owner"


class ExternalSecretSpec(Part, frozen=True):
    target: Target = Target()


class ExternalSecret(Other, frozen=True):
    spec: ExternalSecretSpec = ExternalSecretSpec()

    @property
    def secret_name(self) -> str:
        return self.spec.target.name or self.metadata.name


class FluxSpec(Part, frozen=True):
    depends_on: tuple[Named, ...] = ()
    suspend: bool = False


class FluxStatus(Status, frozen=True):
    last_applied_revision: str = ""
    last_attempted_revision: str = ""


class FluxObject(Other, frozen=True):
    spec: FluxSpec = FluxSpec()
    status: FluxStatus = FluxStatus()


class HelmRelease(FluxObject, frozen=True):
    pass


class Kustomization(FluxObject, frozen=True):
    pass


class Operation(Dated, frozen=True):
    phase: str = ""
    message: str = ""
    started_at: Time | None = None


class ApplicationStatus(Status, frozen=True):
    operation_state: Operation = Operation()


class Application(Other, frozen=True):
    status: ApplicationStatus = ApplicationStatus()
