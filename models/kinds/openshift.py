"""OpenShift's kinds."""

from msgspec.structs import replace

from models.kinds.profile import Field, whole
from models.objects import openshift
from models.objects.meta import Object
from models.relations import Relation
from models.status import FAILED, PAUSED, PROGRESSING, READY, UNKNOWN, ObjectHealth, by_condition

_CONFIG = "config.openshift.io"
BAD_CONDITIONS = (("Failing", "True"), ("Available", "False"), ("Degraded", "True"))  # the worst first


def _of_operator(operator: Object) -> ObjectHealth:
    """Only Failing, Available, Degraded and Progressing count. Upgradeable says nothing about health."""
    if bad := [each for type, value in BAD_CONDITIONS if (each := operator.condition(type, value))]:
        since = min(filter(None, (each.last_transition_time for each in bad)), default=None)
        message = "\n".join(dict.fromkeys(each.message for each in bad if each.message))
        return replace(by_condition(FAILED, bad[0]), since=since, message=message)
    if busy := operator.condition("Progressing", "True"):
        return by_condition(PROGRESSING, busy)
    available = operator.condition("Available", "True")
    return by_condition(READY, available) if available else ObjectHealth(UNKNOWN)


def _of_pool(pool: openshift.MachineConfigPool) -> ObjectHealth:
    for type in ("NodeDegraded", "RenderDegraded", "Degraded"):
        if degraded := pool.condition(type, "True"):
            return by_condition(FAILED, degraded)
    nodes = f"{pool.status.updated_machine_count} of {pool.status.machine_count} nodes are updated"
    updating = pool.condition("Updating", "True")
    status = PAUSED if pool.spec.paused else PROGRESSING if pool.behind else READY
    return ObjectHealth(status, "", nodes, updating.last_transition_time if updating else None)


def _of_credentials_request(request: openshift.CredentialsRequest) -> ObjectHealth:
    """A release has a CredentialsRequest for every cloud, and those for other clouds never get a status."""
    for condition in request.status.conditions:
        if condition.status == "True" and condition.type.endswith(("Failure", "InsufficientCloudCreds")):
            return by_condition(FAILED, condition)
    return ObjectHealth(READY if request.status.provisioned else UNKNOWN)


PROFILES = (
    whole("ClusterVersion", _CONFIG, "clusterversions", False, openshift.ClusterVersion, ("cv",), health=_of_operator),
    whole(
        "ClusterOperator", _CONFIG, "clusteroperators", False, openshift.ClusterOperator, ("co",), health=_of_operator
    ),
    whole(
        "MachineConfigPool",
        "machineconfiguration.openshift.io",
        "machineconfigpools",
        False,
        openshift.MachineConfigPool,
        ("mcp",),
        health=_of_pool,
    ),
    whole(
        "CredentialsRequest",
        "cloudcredential.openshift.io",
        "credentialsrequests",
        True,
        openshift.CredentialsRequest,
        references=(Field("spec.secretRef", "Secret", Relation.REQUESTS, True),),
        health=_of_credentials_request,
    ),
)
