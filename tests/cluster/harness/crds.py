"""Schemaless definitions, so that a plain API server serves the OpenShift, OLM and add-on kinds."""

from models.kinds import KINDS
from tests.cluster.harness.admin import ApiError
from tests.cluster.harness.waiting import wait_for

CUSTOM_KINDS = [kind for kind in KINDS.values() if "." in kind.group and not kind.group.endswith(".k8s.io")]
_VERSIONS = {"operators.coreos.com": "v1alpha1", "argoproj.io": "v1alpha1", "helm.toolkit.fluxcd.io": "v2"}


def definition(kind, group, plural, scope="Namespaced", version="v1"):
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    served = {"name": version, "served": True, "storage": True, "schema": schema, "subresources": {"status": {}}}
    return {
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{group}"},
        "spec": {"group": group, "scope": scope, "names": {"kind": kind, "plural": plural}, "versions": [served]},
    }


def definition_of(known):
    """The definition of one of `models.kinds.KINDS`."""
    scope = "Namespaced" if known.namespaced else "Cluster"
    return definition(known.name, known.group, known.plural, scope, _VERSIONS.get(known.group, "v1"))


def install(admin, *definitions):
    """Apply definitions, and wait until their kinds are served."""
    for each in definitions:
        admin.apply(each)
    for each in definitions:
        wait_for(lambda spec=each["spec"]: _served(admin, spec), each["metadata"]["name"])


def _served(admin, spec):
    root = f"/apis/{spec['group']}/{spec['versions'][0]['name']}"
    try:
        admin.request("GET", f"{root}/{spec['names']['plural']}?resourceVersion=0")
        return any(each["kind"] == spec["names"]["kind"] for each in admin.request("GET", root)["resources"])
    except ApiError:
        return False
