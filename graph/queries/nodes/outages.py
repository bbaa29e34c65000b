"""Which nodes are NotReady: from their conditions or, if the evidence has no Nodes, from operators' messages."""

from datetime import datetime
from operator import attrgetter
from typing import NamedTuple

from graph.queries.messages import nodes_said_down
from models.objects.cluster import Node
from models.refs import Ref
from models.state.store import ObjectStore
from models.status import NOT_READY


class Outage(NamedTuple):
    since: datetime
    witness: Ref  # the node itself, or a ClusterOperator
    words: str


def own_outage(ref: Ref, node: Node) -> Outage | None:
    ready = node.condition("Ready")
    since = (ready.last_transition_time if ready else None) or node.metadata.creation_timestamp
    if ready is None or ready.status == "True" or since is None:
        return None
    return Outage(since, ref, ready.words)


def reported_outages(store: ObjectStore) -> dict[Ref, Outage]:
    found: dict[Ref, Outage] = {}
    for entry in sorted(store.of_kind("ClusterOperator"), key=attrgetter("ref")):
        if entry.health.status in NOT_READY and (degraded := entry.object.condition("Degraded", "True")):
            for node, (since, words) in nodes_said_down(degraded.message).items():
                # The time in the message starts again whenever the node gives another reason.
                if not store.get(node, Node) and (node not in found or since < found[node].since):
                    found[node] = Outage(since, entry.ref, words)
    return found


def outages(store: ObjectStore) -> dict[Ref, Outage]:
    own = {ref: outage for ref, node in store.all("Node", Node) if (outage := own_outage(ref, node))}
    return own | reported_outages(store)
