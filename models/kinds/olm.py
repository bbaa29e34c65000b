"""The Operator Lifecycle Manager's kinds."""

from msgspec.structs import replace

from models.kinds.profile import Field, whole
from models.objects import olm
from models.relations import Relation
from models.status import FAILED, PAUSED, PROGRESSING, READY, ObjectHealth, by_condition

_GROUP = "operators.coreos.com"
_PHASES = {"Succeeded": READY, "Complete": READY, "Failed": FAILED, "RequiresApproval": PAUSED}


def _of_subscription(subscription: olm.Subscription) -> ObjectHealth:
    for type in ("ResolutionFailed", "BundleUnpackFailed", "InstallPlanFailed"):
        if failed := subscription.condition(type, "True"):
            return by_condition(FAILED, failed)
    status = subscription.status
    if status.installed_csv and status.installed_csv == status.current_csv:
        return ObjectHealth(READY, status.state)
    if pending := subscription.condition("InstallPlanPending", "True"):
        return by_condition(_PHASES.get(pending.reason, PROGRESSING), pending)
    return ObjectHealth(PROGRESSING, status.state, since=status.last_updated)


def _of_plan(plan: olm.InstallPlan) -> ObjectHealth:
    status = _PHASES.get(plan.status.phase, PROGRESSING)
    if failed := plan.condition("Installed", "False"):
        return replace(by_condition(status, failed), message=failed.message or plan.status.message)
    return ObjectHealth(status, plan.status.phase, plan.status.message)


def _of_service_version(csv: olm.ClusterServiceVersion) -> ObjectHealth:
    """A CSV's conditions are only a log of earlier phases, so this reads the phase."""
    said = csv.status
    status = READY if csv.copied else _PHASES.get(said.phase, PROGRESSING)
    message = "; ".join(f"{each.kind} {each.name}: {each.words}" for each in csv.unmet) or said.message
    return ObjectHealth(status, said.reason, message, said.last_transition_time, f"phase={said.phase or 'none'}")


PROFILES = (
    whole("Subscription", _GROUP, "subscriptions", True, olm.Subscription, ("sub", "subs"), health=_of_subscription),
    whole(
        "InstallPlan",
        _GROUP,
        "installplans",
        True,
        olm.InstallPlan,
        ("ip",),
        references=(Field("spec.clusterServiceVersionNames", "ClusterServiceVersion", Relation.INSTALLS, True),),
        health=_of_plan,
    ),
    whole(
        "ClusterServiceVersion",
        _GROUP,
        "clusterserviceversions",
        True,
        olm.ClusterServiceVersion,
        ("csv", "csvs"),
        references=(Field("definitions", "CustomResourceDefinition", Relation.REQUIRES),),
        health=_of_service_version,
    ),
)
