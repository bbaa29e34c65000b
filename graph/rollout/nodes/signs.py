"""What a Node, its MachineConfigNode and its Events say about its update."""

from datetime import datetime

from graph.queries.nodes.evictions import drain_requested
from graph.rollout.nodes import is_leaving, is_updating
from models.machines import NodeSign, NodeState
from models.objects.cluster import Node
from models.objects.meta import Object
from models.refs import Ref
from models.state.store import ObjectStore

CONFIG_NODE = "MachineConfigNode.machineconfiguration.openshift.io"

# A MachineConfigNode's condition is Unknown while its step runs. The latest step comes first.
_CONDITIONS = {
    "RebootedNode": NodeSign.RESTARTING,
    "AppliedFilesAndOS": NodeSign.APPLYING,
    "AppliedOSImage": NodeSign.APPLYING,
    "AppliedFiles": NodeSign.APPLYING,
    "Drained": NodeSign.EVICTING,
}
# The machine-config daemon's Events, each at the start of a step.
_EVENTS = {
    "Cordon": NodeState.DRAINING,
    "OSUpdateStarted": NodeState.UPDATING,
    "Reboot": NodeState.REBOOTING,
    "NodeDone": NodeState.DONE,
}


def config_node(store: ObjectStore, node: Ref) -> Object | None:
    return store.get(Ref(CONFIG_NODE, "", node.name), Object)


def failure(node: Node | None, config: Object | None) -> str | None:
    """The machine-config daemon's error, if it has failed."""
    if node and node.config_has_failed:
        return node.metadata.annotations.config_reason or node.metadata.annotations.config_state
    degraded = config.condition("NodeDegraded", "True") if config else None
    return (degraded.message or degraded.type) if degraded else None


def software(node: Node) -> tuple[str, ...]:
    info, notes = node.status.node_info, node.metadata.annotations
    return info.kubelet_version, info.os_image, notes.current_config, notes.current_image


def sign_of(node: Node | None, before: Node | None, config: Object | None) -> tuple[NodeSign, datetime | None]:
    """The sign, and since when the objects say that it holds. `before` is the node before this change."""
    if failure(node, config):
        degraded = config.condition("NodeDegraded", "True") if config else None
        return NodeSign.DEGRADED, degraded.last_transition_time if degraded else None
    if config and (node is None or node.has_new_config):
        for type, sign in _CONDITIONS.items():
            if running := config.condition(type, "Unknown"):
                return sign, running.last_transition_time
    if node is None:
        return NodeSign.CORDONED if config and config.condition("Updated", "False") else NodeSign.IN_SERVICE, None
    if not (is_updating(node) or is_leaving(node)):
        return NodeSign.IN_SERVICE, None
    return _while_out_of_service(node, before)


def _while_out_of_service(node: Node, before: Node | None) -> tuple[NodeSign, datetime | None]:
    notes = node.metadata.annotations
    if drain_requested(node):
        return NodeSign.EVICTING, None
    if "Rebooting" in (notes.config_action, notes.config_state) and node.has_new_config:
        return NodeSign.RESTARTING, None
    if down := node.down:
        return NodeSign.RESTARTING, down.last_transition_time
    if before and before.status.node_info.boot_id not in ("", node.status.node_info.boot_id):
        return NodeSign.RESTARTING, None
    drained = notes.applied_drain.startswith("drain-") and notes.applied_drain == notes.desired_drain
    if drained or (before and software(before) != software(node)):
        return NodeSign.APPLYING, None
    # A single node, or a change that needs no reboot, is updated without a drain.
    undrained = notes.config_state == "Working" and before is None and not node.spec.unschedulable
    return NodeSign.APPLYING if undrained else NodeSign.CORDONED, None


def event_times(store: ObjectStore, node: Ref) -> dict[NodeState, datetime]:
    """When the node last began each step."""
    events = store.events.about(node)
    return {state: events[reason].last for reason, state in _EVENTS.items() if reason in events}
