"""Which of a release's manifests the cluster-version operator applies to a cluster."""

from collections.abc import Collection

from msgspec import Struct

from models.kinds import kind_label
from models.objects.openshift import ClusterVersion
from models.refs import Ref, owner_namespace
from models.release import Manifest, Release

DEFAULT_PROFILE = "self-managed-high-availability"
DEFAULT_FEATURE_SET = "Default"
HOSTED_PROFILE = "ibm-cloud-managed"

_PROFILE = "include.release.openshift.io/"
_HOSTED_EXCLUSION = "exclude.release.openshift.io/internal-openshift-hosted"
_HOSTED_LABEL = "hypershift.openshift.io/managed"
_FEATURE_SET = "release.openshift.io/feature-set"
_FEATURE_GATE = "release.openshift.io/feature-gate"
_MAJOR_VERSION = "release.openshift.io/major-version"
_CAPABILITY = "capability.openshift.io/name"


class Selection(Struct, frozen=True):
    """The settings of a cluster that decide which manifests apply to it."""

    profile: str = DEFAULT_PROFILE
    feature_set: str = DEFAULT_FEATURE_SET
    disabled_capabilities: frozenset[str] = frozenset()
    unmanaged: frozenset[Ref] = frozenset()

    def skips(self, manifest: Manifest) -> bool:
        """A skipped manifest is not applied, but keeps its place: a skipped Job still splits its level."""
        capabilities = manifest.directives.get(_CAPABILITY, "").split("+")
        return manifest.ref in self.unmanaged or not self.disabled_capabilities.isdisjoint(capabilities)


def selection_for(release: Release, cluster_version: ClusterVersion, operators: Collection[Ref]) -> Selection:
    """A capability that the cluster does not know yet counts as enabled, as it does by default."""
    status = cluster_version.status.capabilities
    disabled = frozenset(status.known_capabilities) - frozenset(status.enabled_capabilities) if status else frozenset()
    unmanaged = set()
    for override in cluster_version.spec.overrides:
        if override.unmanaged:
            kind = kind_label(f"{override.group}/", override.kind)
            unmanaged.add(Ref(kind, owner_namespace(kind, override.namespace), override.name))
    profile = HOSTED_PROFILE if cluster_version.metadata.labels.get(_HOSTED_LABEL) == "true" else DEFAULT_PROFILE
    return Selection(profile, _feature_set_running(release, operators), disabled, frozenset(unmanaged))


def profiles(release: Release) -> set[str]:
    keys = {key for manifest in release.manifests for key in manifest.directives}
    return {key.removeprefix(_PROFILE) for key in keys if key.startswith(_PROFILE)}


def feature_sets(release: Release) -> set[str]:
    return {DEFAULT_FEATURE_SET}.union(*(manifest.listed(_FEATURE_SET) for manifest in release.manifests))


def loaded(release: Release, selection: Selection) -> list[Manifest]:
    """The manifests from which the order is built."""
    major = release.version.partition(".")[0]
    has_profiles = bool(profiles(release))  # releases from before profiles apply everything
    candidates = [
        manifest
        for manifest in release.manifests
        if (not has_profiles or manifest.directives.get(_PROFILE + selection.profile) == "true")
        and not (selection.profile == HOSTED_PROFILE and manifest.directives.get(_HOSTED_EXCLUSION) == "true")
        and (_FEATURE_SET not in manifest.directives or selection.feature_set in manifest.listed(_FEATURE_SET))
        and _suits_major_version(manifest, major)
    ]
    # Before feature sets had an annotation, the gate annotation held the set's name.
    gates = {selection.feature_set}.union(*(manifest.feature_gates for manifest in candidates))
    return [manifest for manifest in candidates if _suits_gates(manifest, gates)]


def _feature_set_running(release: Release, operators: Collection[Ref]) -> str:
    """Infer the feature set from ClusterOperators that only a preview has, because we do not watch the FeatureGate."""
    shipped_in: dict[Ref, set[str]] = {}
    for manifest in release.manifests:
        if manifest.ref.kind == "ClusterOperator" and manifest.ref in operators and not manifest.tombstone:
            shipped_in.setdefault(manifest.ref, set()).update(manifest.listed(_FEATURE_SET) or [DEFAULT_FEATURE_SET])
    previews = [sets for sets in shipped_in.values() if DEFAULT_FEATURE_SET not in sets]
    possible = set.intersection(*previews) if previews else set()
    return min(possible, key=lambda name: (name != "TechPreviewNoUpgrade", name), default=DEFAULT_FEATURE_SET)


def _suits_gates(manifest: Manifest, enabled: set[str]) -> bool:
    gates = manifest.listed(_FEATURE_GATE)
    if gates and _FEATURE_SET in manifest.directives:
        return False  # the CVO takes one or the other, and drops a manifest that has both
    return all((gate.removeprefix("-") in enabled) != gate.startswith("-") for gate in gates)


def _suits_major_version(manifest: Manifest, major: str) -> bool:
    listed = manifest.listed(_MAJOR_VERSION)
    wanted = [each for each in listed if not each.startswith("-")]
    return not major or (f"-{major}" not in listed and (not wanted or major in wanted))
