"""Kinds of common add-ons that declare a target."""

from models.objects.meta import Other, Part


class Target(Part, frozen=True):
    name: str = ""
    creation_policy: str = "Owner"


class ExternalSecretSpec(Part, frozen=True):
    target: Target = Target()


class ExternalSecret(Other, frozen=True):
    spec: ExternalSecretSpec = ExternalSecretSpec()

    @property
    def owns_secret(self) -> bool:
        return self.spec.target.creation_policy not in ("Merge", "None")

    @property
    def secret_name(self) -> str:
        return self.spec.target.name or self.metadata.name
