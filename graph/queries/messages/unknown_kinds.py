"""The kinds that a tool says the API server does not know."""

import re

from graph.queries.platform import AGGREGATED_KINDS
from models.objects.cluster import CustomResourceDefinition
from models.refs import Ref

_NO_MATCH = re.compile(r'no matches for kind \\?"(\w{1,63})\\?" in (?:version|group) \\?"([a-z0-9.-]{1,253})')
_ARGO = re.compile(r"could not find ([a-z0-9.-]{1,253})/(\w{1,63}) for requested resource")
_OLM = re.compile(r"api-server resource not found installing .{1,400}? GroupVersionKind ([a-z0-9.-]+)/\w+, Kind=(\w+)")
_CVO = re.compile(r'Could not update (\w{1,63}) "[^"]{1,512}"[^:\n]{0,30}: the server does not recognize this resource')
_NO_GROUP = re.compile(r"server APIs: ([a-z0-9.-]{1,253})/v\w{1,20}: the server could not find the requested resource")
# An unknown kind in one of these is an API version that was removed, which no CRD brings back.
_BUILT_IN = re.compile(
    r"[^.]*|(?:admissionregistration|apiextensions|apiregistration|authentication|authorization|certificates"
    r"|coordination|discovery|events|flowcontrol\.apiserver|networking|node|rbac\.authorization|resource|scheduling"
    r"|storage)\.k8s\.io"
)


def unknown_kinds(message: str) -> list[Ref]:
    """Each as `kind/GROUP/KIND`, since a message does not give the CRD's name. Either part may be empty."""
    if "resource" not in message and "for kind" not in message:  # each pattern has one of these
        return []
    found = _NO_MATCH.findall(message)
    found += [(kind, group) for group, kind in _ARGO.findall(message) + _OLM.findall(message)]
    found += [("", group) for group in _NO_GROUP.findall(message)]
    found = [(kind, group) for kind, group in found if not _BUILT_IN.fullmatch(group)]
    found += [(kind.lower(), "") for kind in _CVO.findall(message)]
    return [Ref("kind", group, kind) for kind, group in dict.fromkeys(found) if not _is_openshifts(kind, group)]


def defined_by(definition: CustomResourceDefinition) -> tuple[Ref, ...]:
    """Each way in which `unknown_kinds` can give this CRD's kind."""
    group, kind = definition.spec.group, definition.spec.names.kind
    return Ref("kind", group, kind), Ref("kind", group, ""), Ref("kind", "", kind.lower())


def _is_openshifts(kind: str, group: str) -> bool:
    return kind.lower() in AGGREGATED_KINDS and (not group or group.endswith(".openshift.io"))
