"""Read-only commands that confirm a finding. Names come from a cluster, so each word is quoted."""

import re
import shlex
from itertools import pairwise
from typing import NamedTuple

from models.kinds import KINDS
from models.kinds.profile import Keep
from models.refs import Ref, account_user

_SHARED_NAMES = ("operators.coreos.com",)
# Printing these in full shows secret values: a ConfigMap can hold a Helm release, and an InstallPlan its manifests.
# `describe` prints a ServiceAccount token too. So these flags replace the ones that were asked for.
_SAFE_FLAGS = {
    "Secret": ("--show-labels",),
    "ConfigMap": ("--show-labels",),
    "InstallPlan": ("-o", "jsonpath={.status.phase} {.status.conditions}"),
}
_SAFE_PATH = re.compile(
    r"type|metadata\.(?!annotations)[A-Za-z]+.*|status\.(?:phase|conditions|bundleLookups|plan\[\*\]\.status)"
)
_EXPRESSION = re.compile(r"\{range \.([^{}]*)\}[^$]*?\{end\}|\{\.?([^{}\"][^{}]*)\}")  # of a JSONPath template
_LOST_WITH_POD = "loses its emptyDir data, and stops the service if it is the last ready one"
POD_LOSS = f" Deleting a Pod {_LOST_WITH_POD}."
_LOST_WITH = {
    "PersistentVolumeClaim": "can delete its volume, and the data on it is then lost",
    "PersistentVolume": "can delete the storage behind it, and the data is then lost",
    "CustomResourceDefinition": "deletes every object of its kind, and their data is lost",
    "Namespace": "deletes everything in it, and the data of its volumes is lost",
    "Pod": _LOST_WITH_POD,
    "Secret": "loses its values",
    "ConfigMap": "loses its data",
    "Service": "cuts its clients off until they use the new one",
    "StatefulSet": "stops all its pods, and can lose its volumes' data; --cascade=orphan keeps both",
    **dict.fromkeys(("Deployment", "DaemonSet", "ReplicaSet"), "stops all its pods, the last ready one too"),
}


class Commands(NamedTuple):
    program: str  # oc or kubectl

    def run(self, *words: str, namespace: str = "") -> str:
        program = "oc" if words[0] == "adm" else self.program
        return shlex.join([program, *(["-n", namespace] if namespace else []), *words])

    def get(self, ref: Ref, *flags: str) -> str:
        if ref.kind in _SAFE_FLAGS and _can_show_values(flags):
            flags = _SAFE_FLAGS[ref.kind]
        elif ref.bare_kind.lower() == "oauthclient" and not any(flag.startswith("jsonpath=") for flag in flags):
            flags = ("-o", "name")  # even its table has a column with the secret
        elif _spec_can_be_secret(ref):
            flags = tuple("wide" if flag in ("yaml", "json") else flag for flag in flags)
        return self.run("get", _spelled(ref), *flags, namespace=ref.namespace)

    def fields(self, ref: Ref, *paths: str) -> str:
        """Only these fields, such as `spec.selector`."""
        return self.get(ref, "-o", "jsonpath=" + " ".join(f"{{.{path}}}" for path in paths))

    def describe(self, ref: Ref) -> str:
        if ref.kind in _SAFE_FLAGS:
            return self.get(ref, "-o", "yaml")
        if "." in ref.kind and _spec_can_be_secret(ref):
            return self.fields(ref, "metadata.finalizers", "status")
        return self.run("describe", _spelled(ref), namespace=ref.namespace)

    def logs(self, workload: Ref, *flags: str) -> str:
        return self.run("logs", _spelled(workload), *flags, namespace=workload.namespace)

    def rights_of(self, account: Ref) -> str:
        return self.run("auth", "can-i", "--list", f"--as={account_user(account)}", namespace=account.namespace)


def loss_on_deletion(ref: Ref) -> str:
    """The sentence that must follow any advice to delete this object, with a space before it. Most kinds need none."""
    return f" Deleting a {ref.kind} {_LOST_WITH[ref.kind]}." if ref.kind in _LOST_WITH else ""


def _spec_can_be_secret(ref: Ref) -> bool:
    """Such as a HelmRelease's values, a Route's key or an OAuthClient's secret. A recording leaves those out too."""
    known = KINDS.get(ref.kind)
    return not (known and known.keep is Keep.WHOLE) and not ref.kind.startswith("SecurityContextConstraints.")


def _can_show_values(flags: tuple[str, ...]) -> bool:
    for flag, value in pairwise((*flags, "")):
        if flag == "-o" and value.startswith("jsonpath="):
            if not all(_SAFE_PATH.fullmatch(ranged or path) for ranged, path in _EXPRESSION.findall(value)):
                return True
        elif flag.startswith(("-o", "--output=", "--template")) or flag == "--output":
            return True
    return False


def _spelled(ref: Ref) -> str:
    """With the group, where another installed kind may have the same name, such as Subscription."""
    known = KINDS.get(ref.kind)
    kind = f"{ref.kind}.{known.group}" if known and not known.qualified and known.group in _SHARED_NAMES else ref.kind
    return f"{kind.lower()}/{ref.name}"
