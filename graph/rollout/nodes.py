"""When each node was being updated."""

from datetime import datetime, timedelta

from msgspec.structs import replace

from models.objects.cluster import Node
from models.objects.openshift import MachineConfigPool
from models.refs import Ref
from models.report import NodeUpdate
from models.state.changes import Change
from models.state.store import ObjectStore

_LEAVING = ("ToBeDeletedByClusterAutoscaler", "karpenter.sh/disrupt")  # autoscalers drain without a cordon
_REGISTERING = timedelta(seconds=5)
_SCALE_UP = ("TriggeredScaleUp", "Nominated")  # the Events of the cluster autoscaler and of Karpenter


def is_updating(node: Node) -> bool:
    """The machine-config operator has it in hand, or someone has cordoned it."""
    notes = node.metadata.annotations
    return node.spec.unschedulable or bool(notes.current_config and notes.current_config != notes.desired_config)


def is_in_transit(node: Node) -> bool:
    """It is being updated or taken away, or has joined and not yet been ready."""
    starting, born = node.condition("Ready", "False"), node.metadata.creation_timestamp
    since = starting.last_transition_time if starting and starting.reason == "KubeletNotReady" else None
    joining = bool(since and born and since <= born + _REGISTERING)
    return is_updating(node) or joining or any(taint.key.startswith(_LEAVING) for taint in node.spec.taints)


def awaits_new_node(store: ObjectStore, pod: Ref) -> bool:
    """An autoscaler's last word on the pod is that it brings a node for it."""
    said = [each for each in store.events.about(pod).values() if each.reason in (*_SCALE_UP, "NotTriggerScaleUp")]
    return bool(said) and max(said, key=lambda each: each.last).reason in _SCALE_UP


def pool_of(store: ObjectStore, node: Node) -> Ref | None:
    """A node that is in `worker` and another pool belongs to the other."""
    pools = store.all("MachineConfigPool", MachineConfigPool)
    labels = node.metadata.labels
    matching = [ref for ref, pool in pools if pool.spec.node_selector and pool.spec.node_selector.matches(labels)]
    return min(matching, key=lambda ref: (ref.name != "master", ref.name == "worker", ref), default=None)


class NodeUpdates:
    def __init__(self, store: ObjectStore) -> None:
        self._store = store
        self._done: list[NodeUpdate] = []
        self._open: dict[Ref, tuple[NodeUpdate, tuple[str, str]]] = {}

    def since(self, ref: Ref) -> datetime | None:
        """When the node's update began, or was first seen, while it lasts."""
        return self._open[ref][0].since if ref in self._open else None

    def note(self, change: Change) -> None:
        node = change.object
        if not isinstance(node, Node):
            return
        software = (node.status.node_info.kubelet_version, node.metadata.annotations.current_config)
        if not change.deleted and is_updating(node):
            if change.ref not in self._open:
                pool = pool_of(self._store, node)
                cordoned = [each.time_added for each in node.spec.taints if each.key.endswith("/unschedulable")]
                since = change.at if change.witnessed else next(filter(None, cordoned), change.at)
                self._open[change.ref] = (
                    NodeUpdate(str(change.ref), pool.name if pool else None, since, None),
                    software,
                )
        elif change.ref in self._open:
            update, before = self._open.pop(change.ref)
            if software != before:  # otherwise it was only cordoned for a while
                self._done.append(replace(update, until=change.at))

    def summary(self) -> tuple[NodeUpdate, ...]:
        return tuple(sorted([*self._done, *(update for update, _ in self._open.values())], key=lambda each: each.since))

    def forget(self, before: datetime) -> None:
        self._done = [update for update in self._done if update.until and update.until >= before]
