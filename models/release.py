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
    "kustomize.toolkit.fluxcd.io/force",
)

SERVER_ASSIGNED = "one that the server assigns"  # as the value of a fixed field


class Manifest(Struct, frozen=True):
    file: str
    ref: Ref
    object: Object
    directives: dict[str, str] = {}
    fixed: dict[str, str] = {}  # the fields that cannot be updated, by path, with the server's defaults filled in
    fingerprints: dict[str, int] = {}  # of fixed fields that can hold a secret; they mean nothing outside this process
    feature_gates: tuple[str, ...] = ()  # those that a FeatureGate manifest enables
    from_chart: bool = False  # Helm rendered it, and `file` is its path in the chart
    has_ttl: bool = False  # a Job that is deleted some time after it finishes

    def listed(self, directive: str) -> list[str]:
        """The comma-separated values of an annotation."""
        return [word for each in self.directives.get(directive, "").split(",") if (word := each.strip())]

    @property
    def delete_policies(self) -> set[str]:
        return {*self.listed("helm.sh/hook-delete-policy"), *self.listed("argocd.argoproj.io/hook-delete-policy")}

    @property
    def deleted_on_success(self) -> bool:
        is_hook = "helm.sh/hook" in self.directives or "argocd.argoproj.io/hook" in self.directives
        return is_hook and not self.delete_policies.isdisjoint(("hook-succeeded", "HookSucceeded"))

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
