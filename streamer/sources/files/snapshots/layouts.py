"""What the paths of a tree say: who collected it, which lists are complete, and where the logs are.

An archive is read once, in its own order, so each path is judged alone. Patterns match at any depth.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from models.kinds import Kind, kind_spelled


class Layout(NamedTuple):
    name: str
    marker: str  # a path that only this collector writes
    lists: str = ""  # a complete list of the `kind`, in the `namespace` if there is one
    objects: str = ""  # files whose objects may lack their `kind`
    logs: str = ""  # the log of the `container` of the `pod` in the `namespace`
    unread: str = ""  # large, and of no use to us
    lists_span_namespaces: bool = False


_NAME = "[^/]+"
LAYOUTS = (
    Layout(
        "must-gather",
        marker=rf"(?:namespaces/{_NAME}/(?:core|apps|pods)|cluster-scoped-resources/(?:core|config\.openshift\.io))/.+",
        lists=rf"(?:namespaces/(?P<namespace>{_NAME})|cluster-scoped-resources)/(?P<group>{_NAME})/(?P<kind>\w+)\.yaml",
        logs=rf"namespaces/(?P<namespace>{_NAME})/pods/(?P<pod>{_NAME})/(?P<container>{_NAME})/{_NAME}/logs/.+",
        unread=r"(?:apirequestcounts|monitoring/(?:prometheus(?!/(?:rules|alerts)\.json)|alertmanager)"
        r"|etcd_info|(?:host_service|network)_logs"
        r"|api_priority_and_fairness|static-pods|insights-data)/.+|aggregated-discovery-apis?\.yaml",
    ),
    Layout(
        "Insights archive",
        marker=r"config/(?:id|version(?:\.json)?|clusteroperator/[^/]+)",
        # Folders under clusteroperator/ hold the operators' configuration.
        objects=rf"config/(?!clusteroperator/.*/)(?P<kind>\w+)(?:/{_NAME}){{0,2}}(?:\.json)?",
        logs=rf"config/pod/(?P<namespace>{_NAME})/logs/(?P<pod>{_NAME})/(?P<container>[^/_]+)_(?:current|previous)\.log",
    ),
    Layout(
        "support bundle",
        marker=r"cluster-resources/(?:namespaces|nodes|pods/[^/]+)\.json",
        lists=rf"cluster-resources/(?P<kind>[\w-]+)(?:/(?P<namespace>{_NAME}))?(?<!-errors)\.json",
        logs=rf"cluster-resources/pods/logs/(?P<namespace>{_NAME})/(?P<pod>{_NAME})/(?P<container>{_NAME}?)"
        r"(?:-previous)?\.log",
        unread=r"cluster-resources/(?:image-pull-secrets|auth-cani-list)/.+",
    ),
    Layout(
        "cluster-info dump",
        marker=r"replication-controllers\.(?:json|yaml)",
        lists=rf"(?P<namespace>{_NAME})/(?P<kind>daemonsets|deployments|replicasets|pods|services)\.(?:json|yaml)",
        logs=rf"(?P<namespace>{_NAME})/(?P<pod>{_NAME})/logs\.txt",
    ),
    Layout(
        "gather-extra",
        marker=r"oc_cmds/[^/]+",
        lists=r"(?P<kind>\w+)\.json(?:\.gz)?",
        logs=r"pods/(?P<namespace>[^/_]+)_(?P<pod>[^/_]+)_(?P<container>[^/_]+?)(?:_previous)?\.log(?:\.gz)?",
        unread=rf"oc_cmds/{_NAME}|nodes/{_NAME}/(?:heap|journal{_NAME}|audit\.gz)|openapi\.json\.gz",
        lists_span_namespaces=True,
    ),
)

_SPELLINGS = {"pvcs": "pvc", "pdbs": "pdb", "version": "clusterversion"}


class Complete(NamedTuple):
    """What a file lists in full, provided that the tree turns out to be of this layout."""

    layout: str
    kind: Kind
    namespace: str  # empty for all


class Place(NamedTuple):
    """What a file's path says about its content."""

    layout: str = ""
    kind: Kind | None = None  # of objects that do not say
    complete: tuple[Complete, ...] = ()
    log: tuple[str, str, str] | None = None  # namespace, pod and container
    unread: bool = False


_Patterns = list[tuple[Layout, re.Pattern[str]]]


def _compiled(field: str) -> _Patterns:
    return [(each, re.compile(f"/(?:{pattern})$")) for each in LAYOUTS if (pattern := getattr(each, field))]


_MARKERS, _LISTS, _OBJECTS, _LOGS, _UNREAD = map(_compiled, ("marker", "lists", "objects", "logs", "unread"))


def place_of(path: str) -> Place:
    path = "/" + path[-1024:]
    layout = next((each.name for each, _ in _matches(_MARKERS, path)), "")
    for _, found in _matches(_LOGS, path):
        return Place(layout, log=(found["namespace"], found["pod"], found.get("container", "")))
    if any(_matches(_UNREAD, path)):
        return Place(layout, unread=True)
    complete = tuple(
        Complete(each.name, kind, found.get("namespace", ""))
        for each, found in _matches(_LISTS, path)
        if (kind := _kind(found)) and (each.lists_span_namespaces or kind.namespaced == bool(found.get("namespace")))
    )
    kinds = [*(each.kind for each in complete), *(_kind(found) for _, found in _matches(_OBJECTS, path))]
    return Place(layout, next(iter(kinds), None), complete)


def _matches(patterns: _Patterns, path: str) -> Iterator[tuple[Layout, dict[str, str]]]:
    return ((layout, found.groupdict("")) for layout, pattern in patterns if (found := pattern.search(path)))


def _kind(found: dict[str, str]) -> Kind | None:
    kind = kind_spelled(_SPELLINGS.get(found["kind"], found["kind"].replace("-", "")))
    return kind if kind and found.get("group", kind.group) in (kind.group, kind.group or "core") else None
