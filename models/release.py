"""A release, or any other set of manifests: what is to be applied, in the order in which it was read."""

from msgspec import Struct

from models.objects.meta import Object
from models.refs import Ref

# The annotations that say whether, when and how a manifest is applied. Others can hold a Secret's value.
DIRECTIVE_PREFIXES = (
    "release.openshift.io/",
    "include.release.openshift.io/",
    "exclude.release.openshift.io/",
    "capability.openshift.io/",
    "argocd.argoproj.io/hook",
    "argocd.argoproj.io/sync-",
    "helm.sh/hook",
)

SERVER_ASSIGNED = "one that the server assigns"  # as the value of a fixed field


class Manifest(Struct, frozen=True):
    file: str
    ref: Ref
    object: Object
    directives: dict[str, str] = {}
    fixed: dict[str, str] = {}  # the fields that cannot be updated, by path, with the server's defaults filled in
    feature_gates: tuple[str, ...] = ()  # those that a FeatureGate manifest enables

    def listed(self, directive: str) -> list[str]:
        """The comma-separated values of an annotation."""
        return [word for each in self.directives.get(directive, "").split(",") if (word := each.strip())]

    @property
    def create_only(self) -> bool:
        """It is created if absent, and never updated."""
        return self.directives.get("release.openshift.io/create-only") == "true"

    @property
    def tombstone(self) -> bool:
        """It asks for the object to be deleted."""
        return self.directives.get("release.openshift.io/delete") == "true"


class Release(Struct, frozen=True):
    version: str  # empty if the release does not state it
    manifests: tuple[Manifest, ...]  # of every profile and feature set
