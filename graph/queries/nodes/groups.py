"""Nodes grouped by labels, taints and size, so that a scheduling check looks at a few groups and not 5,000 nodes."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from graph.rollout.nodes import is_in_transit
from models.objects.cluster import CONTROL_PLANE_LABELS, Node, Taint
from models.objects.quantities import Quantity
from models.refs import Ref
from models.state.changes import Change
from models.state.store import ObjectStore

HOSTNAME = "kubernetes.io/hostname"
CORDON = Taint("node.kubernetes.io/unschedulable", effect="NoSchedule")
NOT_READY = Taint("node.kubernetes.io/not-ready", effect="NoSchedule")

_MOST_GROUPINGS = 64


class Traits(NamedTuple):
    labels: tuple[tuple[str, str], ...]  # only those that were asked for
    taints: tuple[Taint, ...]  # those that keep pods off
    allocatable: tuple[tuple[str, Quantity], ...]
    control_plane: bool
    in_transit: bool  # it is being updated, added or removed; a cordon alone does not count
    kubelet: str


Groups = dict[Traits, dict[Ref, Node]]


class NodeGroups:
    """A grouping is made when it is first asked for, and kept up to date from then on."""

    def __init__(self, store: ObjectStore) -> None:
        self._store = store
        self._groupings: dict[frozenset[str], Groups] = {}
        self._by_hostname: dict[str, Ref] = {}

    def note(self, change: Change) -> None:
        old, new = change.before, change.object
        if isinstance(old, Node):
            self._by_hostname.pop(old.metadata.labels.get(HOSTNAME, ""), None)
            for groups, traits in zip(self._groupings.values(), _traits(old, self._groupings), strict=True):
                members = groups.get(traits, {})
                if members.pop(change.ref, None) and not members:
                    del groups[traits]
        if isinstance(new, Node) and self._store.get(change.ref, Node):
            self._by_hostname[new.metadata.labels.get(HOSTNAME, "")] = change.ref
            for groups, traits in zip(self._groupings.values(), _traits(new, self._groupings), strict=True):
                groups.setdefault(traits, {})[change.ref] = new

    def by_labels(self, keys: frozenset[str] = frozenset()) -> Groups:
        if keys not in self._groupings:
            if len(self._groupings) == _MOST_GROUPINGS:
                del self._groupings[next(reversed(self._groupings))]
            self._groupings[keys] = _grouped(self._store.all("Node", Node), keys)
        return self._groupings[keys]

    def named(self, names: Iterable[str]) -> Groups:
        """The nodes with these names or host names, with all of their labels."""
        refs = (ref for name in names for ref in (Ref("Node", "", name), self._by_hostname.get(name)) if ref)
        nodes = {ref: node for ref in refs if (node := self._store.get(ref, Node))}
        return _grouped(nodes.items(), frozenset(key for node in nodes.values() for key in node.metadata.labels))


def size(groups: Mapping[Traits, Mapping[Ref, Node]]) -> int:
    return sum(map(len, groups.values()))


def _grouped(nodes: Iterable[tuple[Ref, Node]], keys: frozenset[str]) -> Groups:
    groups: Groups = {}
    for ref, node in nodes:
        groups.setdefault(_traits(node, [keys])[0], {})[ref] = node
    return groups


def _traits(node: Node, groupings: Collection[frozenset[str]]) -> list[Traits]:
    """For each grouping, which is a set of label keys."""
    if not groupings:
        return []
    labels = node.metadata.labels
    taints = [
        Taint(each.key, each.value, each.effect) for each in node.spec.taints if each.effect != "PreferNoSchedule"
    ]
    # The node controller adds these a moment after the node's condition changes.
    taints += [CORDON] if node.spec.unschedulable else []
    taints += [NOT_READY] if node.down else []
    common = (
        tuple(dict.fromkeys(taints)),
        tuple((node.status.allocatable or {}).items()),
        any(key in labels for key in CONTROL_PLANE_LABELS) or labels.get("kubernetes.io/role") == "master",
        is_in_transit(replace(node, spec=replace(node.spec, unschedulable=False))),
        node.status.node_info.kubelet_version,
    )
    return [Traits(tuple((key, labels[key]) for key in sorted(keys) if key in labels), *common) for keys in groupings]
