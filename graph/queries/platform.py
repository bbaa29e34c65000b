"""What OpenShift depends on without naming it in any object."""

import re
from typing import NamedTuple

from models.objects.meta import Metadata
from models.refs import Ref


class PlatformObject(NamedTuple):
    readers: tuple[str, ...]  # ClusterOperators
    signs: re.Pattern[str]  # what a reader says when the object is gone


PLATFORM_OBJECTS = {
    Ref("Secret", "openshift-config", "pull-secret"): PlatformObject(
        ("machine-config", "image-registry"),
        re.compile(r'secrets? "pull-secret" not found|data\[\.dockerconfigjson\]: Required value'),
    ),
}

# OpenShift's own API servers serve these, so no CustomResourceDefinition stands behind them.
AGGREGATED_KINDS = frozenset(
    {"oauthclient", "route", "imagestream", "template", "project", "buildconfig", "deploymentconfig", "user", "group"}
)


def is_platform_namespace(namespace: str) -> bool:
    """OpenShift reserves these names for itself."""
    return namespace == "openshift" or namespace.startswith("openshift-")


def is_shipped(metadata: Metadata) -> bool:
    """The cluster-version operator wrote this object, or owns it."""
    written = any(each.manager == "cluster-version-operator" for each in metadata.managed_fields)
    return written or any(owner.kind == "ClusterVersion" for owner in metadata.owner_references)
