"""The kinds of Flux and Argo CD."""

from models.kinds.profile import Field, Keep, Kind
from models.objects import addons
from models.relations import Relation

_DEPENDS_ON = (Field("spec.dependsOn", "", Relation.DEPENDS_ON),)

PROFILES = (
    Kind(
        "HelmRelease",
        "helm.toolkit.fluxcd.io",
        "helmreleases",
        True,
        addons.HelmRelease,
        ("hr",),
        Keep.FIELDS,
        _DEPENDS_ON,
        qualified=True,
    ),
    Kind(
        "Kustomization",
        "kustomize.toolkit.fluxcd.io",
        "kustomizations",
        True,
        addons.Kustomization,
        ("ks",),
        Keep.FIELDS,
        _DEPENDS_ON,
        qualified=True,
    ),
    Kind("Application", "argoproj.io", "applications", True, addons.Application, ("app",), Keep.FIELDS, qualified=True),
)
