"""What is wrong with a node: its kubelet, its container runtime, its network, or a resource that has run low."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from graph.dependencies import Dependencies
from graph.queries.nodes.evictions import pods_on
from models.objects.cluster import Node
from models.refs import Ref
from models.state.changes import EventSummary
from models.state.store import ObjectStore
from models.words import gist


class Trouble(NamedTuple):
    words: str  # they follow "is not ready:"
    remedy: str
    stated: bool = True  # the node reports the cause; False if it has only stopped reporting


_KUBELET = Trouble(
    "its kubelet stopped posting status",
    "Start the kubelet (`systemctl status kubelet` and `journalctl -u kubelet` on the node tell why it stopped). "
    "If the node cannot be reached, check the machine and its network.",
    stated=False,
)
_RESTART_RUNTIME = "Start {runtime} on the node; its journal tells why it stopped."
_NO_NETWORK = "Get the network plugin's pod on the node running, and check its configuration in /etc/cni/net.d."
# By the message of Ready=False. The kubelet lists every error, and a dead runtime causes the later ones.
_BY_MESSAGE = (
    (
        "shutting down",
        Trouble(
            "it is shutting down",
            "Start the machine again. Replacing it loses the data on its local disks.",
            stated=False,
        ),
    ),
    (
        "container runtime is down|container runtime not ready|runtime status check may not have completed",
        Trouble("its container runtime ({runtime}) is down", _RESTART_RUNTIME),
    ),
    (
        "PLEG is not healthy",
        Trouble(
            "its container runtime ({runtime}) does not answer the kubelet (PLEG is not healthy)",
            "Check the load on the node, and the journal of {runtime}.",
        ),
    ),
    (
        "network not ready|NetworkPluginNotReady|NetworkReady=false",
        Trouble("its network plugin is not ready", _NO_NETWORK),
    ),
)
# By a condition that is True while the node may still be Ready.
_BY_CONDITION = {
    "NetworkUnavailable": Trouble("its pod network is down", _NO_NETWORK),
    "DiskPressure": Trouble(
        "it is low on disk space or inodes, so the kubelet evicts pods and admits no new ones",
        "Free disk space on the node (unused images, logs, emptyDir volumes), or give it a larger disk.",
    ),
    "MemoryPressure": Trouble(
        "it is low on memory, so the kubelet evicts pods",
        "Find the pods that use more memory than they request, and set their limits; or add memory.",
    ),
    "PIDPressure": Trouble(
        "it is low on process IDs, so the kubelet evicts pods",
        "Find the pod that starts too many processes, and set the kubelet's podPidsLimit.",
    ),
}
_RUNTIME_SOCKET = re.compile(r"(?:containerd|crio|cri-dockerd|docker)\.sock\b.{0,80}(?:refused|no such file|timeout)")
_SHORTLY_BEFORE = timedelta(minutes=3)


def trouble_of(store: ObjectStore, graph: Dependencies, ref: Ref, node: Node, since: datetime) -> Trouble:
    """For a node that has a fault."""
    if node.fault and not node.down:
        return _BY_CONDITION[node.fault.type]
    if ready := node.condition("Ready", "False"):
        message = ready.message or ready.reason
        other = Trouble(f"its kubelet says: {gist(message)}", "Read the kubelet's journal on the node.")
        known = next((each for pattern, each in _BY_MESSAGE if re.search(pattern, message)), None)
        return _named(known, node) if known else other
    # The kubelet exits if it cannot reach the runtime when it starts.
    lost = node.status.node_info.container_runtime_version.endswith("://Unknown")
    if lost or any(runtime_errors(store, graph, ref, since)):
        words = "its container runtime ({runtime}) is down, and its kubelet stopped posting status"
        return _named(Trouble(words, _RESTART_RUNTIME), node)
    return _KUBELET


def runtime_errors(store: ObjectStore, graph: Dependencies, node: Ref, since: datetime) -> Iterator[EventSummary]:
    """The Events in which the kubelet could not reach the runtime's socket, around then."""
    for ref in (node, *(pod for pod, _ in pods_on(store, graph, node))):
        for event in store.events.about(ref).values():
            if event.warning and event.last >= since - _SHORTLY_BEFORE and _RUNTIME_SOCKET.search(event.message):
                yield event


def _named(trouble: Trouble, node: Node) -> Trouble:
    runtime = node.status.node_info.container_runtime_version.partition(":")[0]
    words = trouble.words.replace(" ({runtime})", f" ({runtime})" if runtime else "")
    return trouble._replace(words=words, remedy=trouble.remedy.replace("{runtime}", runtime or "the container runtime"))
