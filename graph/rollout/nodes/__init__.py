"""Nodes in an update. This module says whether a node is expected to go down: it is being updated, added or removed."""

from datetime import datetime, timedelta

from models.objects.cluster import Node
from models.refs import Ref
from models.state.store import ObjectStore

# Autoscalers drain without a cordon, and clouds announce that they take a spot machine back.
_LEAVING = (
    "ToBeDeletedByClusterAutoscaler",
    "karpenter.sh/disrupt",
    "cloud.google.com/impending-node-termination",
    "aws-node-termination-handler/",
)
# How soon after it registers a new node gets each condition. The kubelet sets Ready=False at once. A cloud's controller
# or the network plugin sets NetworkUnavailable=True later, when it first sees the node.
_STARTING = (("Ready", "False", timedelta(seconds=5)), ("NetworkUnavailable", "True", timedelta(minutes=5)))
_SCALE_UP = ("TriggeredScaleUp", "Nominated")  # the Events of the cluster autoscaler and of Karpenter


def is_updating(node: Node) -> bool:
    """Whether the machine-config operator is updating the node, or someone has cordoned it."""
    return node.spec.unschedulable or node.has_new_config


def is_leaving(node: Node) -> bool:
    return bool(node.metadata.deletion_timestamp) or any(taint.key.startswith(_LEAVING) for taint in node.spec.taints)


def is_joining(node: Node) -> bool:
    """It has registered, and has not yet been ready or had a network."""
    born = node.metadata.creation_timestamp
    for type, status, soon in _STARTING:
        said = node.condition(type, status)
        if born and said and said.last_transition_time and said.last_transition_time - born <= soon:
            return True
    return False


def is_in_transit(node: Node) -> bool:
    """It is being updated, added or taken away."""
    return is_updating(node) or is_joining(node) or is_leaving(node)


def cordoned_at(node: Node) -> datetime | None:
    return next((each.time_added for each in node.spec.taints if each.key.endswith("/unschedulable")), None)


def awaits_new_node(store: ObjectStore, pod: Ref) -> bool:
    """Whether the autoscaler's latest Event on the pod says that it is adding a node."""
    said = [each for each in store.events.about(pod).values() if each.reason in (*_SCALE_UP, "NotTriggerScaleUp")]
    return bool(said) and max(said, key=lambda each: each.last).reason in _SCALE_UP
