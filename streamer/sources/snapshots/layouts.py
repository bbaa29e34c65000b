"""What the paths of a tree say: who collected it, which lists are complete, and where the logs are.

An archive is read once, in its own order, so each path is judged alone. Patterns match at any depth.
"""

import re
from typing import NamedTuple

from models.kinds import Kind, kind_spelled


class Layout(NamedTuple):
    name: str
    marker: str  # a path that only this collector writes
    lists: str = ""  # a complete list of the `kind` in the `namespace`
    objects: str = ""  # files whose objects may lack their `kind`
    logs: str = ""  # the log of the `container` of the `pod` in the `namespace`
    unread: str = ""  # large, and of no use to us


_NAME = "[^/]+"
LAYOUTS = (
    Layout(
        "must-gather",
        marker=rf"(?:namespaces/{_NAME}/(?:core|apps|pods)|cluster-scoped-resources/(?:core|config\.openshift\.io))/.+",
        lists=rf"(?:namespaces/(?P<namespace>{_NAME})|cluster-scoped-resources)/(?P<group>{_NAME})/(?P<kind>\w+)\.yaml",
        logs=rf"namespaces/(?P<namespace>{_NAME})/pods/(?P<pod>{_NAME})/(?P<container>{_NAME})/{_NAME}/logs/.+",
        unread=r"(?:apirequestcounts|monitoring/(?:prometheus|alertmanager)|etcd_info|(?:host_service|network)_logs"
        r"|api_priority_and_fairness|static-pods)/.+|aggregated-discovery-apis?\.yaml",
    ),
)

_SPELLINGS = {"pvcs": "pvc", "pod-disruption-budgets": "pdb", "pdbs": "pdb", "version": "clusterversion"}


class Place(NamedTuple):
    """What one path says."""

    layout: str = ""
    kind: Kind | None = None
    complete_in: str | None = None  # the namespace in which this file lists every object of the kind; empty for all
    log: tuple[str, str, str] | None = None  # namespace, pod and container
    unread: bool = False


def _compiled(field: str) -> list[tuple[Layout, re.Pattern[str]]]:
    return [(each, re.compile(f"/(?:{pattern})$")) for each in LAYOUTS if (pattern := getattr(each, field))]


_MARKERS, _LISTS, _OBJECTS, _LOGS, _UNREAD = map(_compiled, Layout._fields[1:])


def place_of(path: str) -> Place:
    path = "/" + path[-1024:]
    layout = next((each.name for each, marker in _MARKERS if marker.search(path)), "")
    if found := _first(_LOGS, path):
        return Place(layout, log=(found.get("namespace", ""), found["pod"], found.get("container", "")))
    if _first(_UNREAD, path):
        return Place(layout, unread=True)
    if (found := _first(_LISTS, path)) and (kind := _kind(found)) and kind.namespaced == bool(found.get("namespace")):
        return Place(layout, kind, found.get("namespace", ""))
    return Place(layout, _kind(found) if (found := _first(_OBJECTS, path)) else None)


def _first(patterns: list[tuple[Layout, re.Pattern[str]]], path: str) -> dict[str, str]:
    for _, pattern in patterns:
        if found := pattern.search(path):
            return found.groupdict("") | {"path": path}
    return {}


def _kind(found: dict[str, str]) -> Kind | None:
    kind = kind_spelled(_SPELLINGS.get(found["kind"], found["kind"].replace("-", "")))
    return kind if kind and found.get("group", kind.group) in (kind.group, kind.group or "core") else None
