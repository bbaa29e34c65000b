"""The kinds of Flux and Argo CD."""

from models.kinds.profile import Field, Keep, Kind
from models.objects import delivery
from models.relations import Relation
from models.status import FAILED, PAUSED, PROGRESSING, READY, UNKNOWN, ObjectHealth

_DEPENDS_ON = (Field("spec.dependsOn", "", Relation.DEPENDS_ON),)
_ARGO_HEALTH = {
    "Healthy": READY,
    "Progressing": PROGRESSING,
    "Missing": PROGRESSING,
    "Suspended": PAUSED,
    "Degraded": FAILED,
}


def _of_application(application: delivery.Application) -> ObjectHealth:
    """An Application's `health` stays Healthy while a hook fails and between waves, so the sync's phase comes first."""
    status, sync = application.status, application.status.operation_state
    if sync.phase in ("Running", "Terminating"):
        return ObjectHealth(PROGRESSING, "", sync.message, sync.started_at, f"sync={sync.phase}")
    # A failed sync stays in the status even after the commit is reverted.
    if sync.phase in ("Failed", "Error") and not is_reverted(application):
        return ObjectHealth(FAILED, "", sync.message, sync.finished_at, f"sync={sync.phase}")
    if error := next((each for each in status.conditions if each.type.endswith("Error")), None):
        return ObjectHealth(FAILED, error.type, error.message, error.last_transition_time)
    health = status.health
    source = f"health={health.status}" if health.status else ""
    return ObjectHealth(
        _ARGO_HEALTH.get(health.status, UNKNOWN), "", health.message, health.last_transition_time, source
    )


def is_reverted(application: delivery.Application) -> bool:
    """The cluster matches Git again, at another revision than that of the last sync."""
    now, last = application.status.sync, application.status.operation_state.sync_result
    moved = bool(last.revision or last.revisions) and (now.revision, now.revisions) != (last.revision, last.revisions)
    return moved and now.status == "Synced" and application.status.health.status == "Healthy"


HELM_RELEASE = Kind(
    "HelmRelease",
    "helm.toolkit.fluxcd.io",
    "helmreleases",
    True,
    delivery.HelmRelease,
    ("hr",),
    Keep.FIELDS,
    _DEPENDS_ON,
    qualified=True,
)
KUSTOMIZATION = Kind(
    "Kustomization",
    "kustomize.toolkit.fluxcd.io",
    "kustomizations",
    True,
    delivery.Kustomization,
    ("ks",),
    Keep.FIELDS,
    _DEPENDS_ON,
    qualified=True,
)
APPLICATION = Kind(
    "Application",
    "argoproj.io",
    "applications",
    True,
    delivery.Application,
    ("app",),
    Keep.FIELDS,
    health=_of_application,
    qualified=True,
)
PROFILES = (HELM_RELEASE, KUSTOMIZATION, APPLICATION)
DELIVERY_KINDS = frozenset(each.label for each in PROFILES)
