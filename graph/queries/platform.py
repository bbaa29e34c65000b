"""What OpenShift depends on without naming it in any object."""

import re
from typing import NamedTuple

from models.objects.meta import Metadata
from models.objects.openshift import ClusterOperator
from models.refs import Ref
from models.state.changes import Entry
from models.state.store import ObjectStore

RUN_LEVEL = "openshift.io/run-level"  # a label of a Namespace


class PlatformObject(NamedTuple):
    readers: tuple[str, ...]  # ClusterOperators
    signs: re.Pattern[str]  # what a reader says when the object is gone


PLATFORM_OBJECTS = {
    Ref("Secret", "openshift-config", "pull-secret"): PlatformObject(
        ("machine-config", "image-registry"),
        re.compile(r'secrets? "pull-secret" not found|data\[\.dockerconfigjson\]: Required value'),
    ),
}

# OpenShift's own API servers serve these, so they have no CustomResourceDefinition.
AGGREGATED_KINDS = frozenset(
    {"oauthclient", "route", "imagestream", "template", "project", "buildconfig", "deploymentconfig", "user", "group"}
)


def is_platform_namespace(namespace: str) -> bool:
    """OpenShift reserves these names for itself."""
    return namespace == "openshift" or namespace.startswith("openshift-")


def is_operator_configuration(ref: Ref) -> bool:
    """An *.operator.openshift.io resource.

    Its conditions are internal, and its ClusterOperator reports those that matter.
    """
    return ref.kind.endswith(".operator.openshift.io")


def belongs_to_platform(store: ObjectStore, entry: Entry) -> bool:
    """Whether this is one of OpenShift's own custom resources, for which a ClusterOperator reports."""
    ref, profile = entry.ref, store.catalog.profile(entry.ref.kind)
    if "." not in ref.kind or profile is None:
        return False
    if is_operator_configuration(ref) or is_shipped(entry.object.metadata):
        return True
    return any(
        (each.group, each.resource) == (profile.group, profile.plural)
        and each.name in ("", ref.name)
        and (each.namespace or ref.namespace) == ref.namespace
        and (each.name or not ref.namespace or is_platform_namespace(ref.namespace))
        for _, operator in store.all("ClusterOperator", ClusterOperator)
        for each in operator.status.related_objects
    )


def is_shipped(metadata: Metadata) -> bool:
    """The cluster-version operator wrote this object, or owns it."""
    written = any(each.manager == "cluster-version-operator" for each in metadata.managed_fields)
    return written or any(owner.kind == "ClusterVersion" for owner in metadata.owner_references)
