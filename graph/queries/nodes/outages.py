"""Which nodes are NotReady: from their conditions or, if the evidence has no Nodes, from operators' messages."""

from datetime import datetime
from operator import attrgetter
from typing import NamedTuple

from graph.queries.messages import nodes_said_down
from models.objects.cluster import Node
from models.objects.meta import Condition, Object
from models.refs import Ref
from models.state.store import ObjectStore


class Outage(NamedTuple):
    since: datetime
    witness: Ref  # the node itself, or a ClusterOperator
    words: str


def own_outage(ref: Ref, node: Node, said: Condition | None) -> Outage | None:
    since = said and (said.last_transition_time or node.metadata.creation_timestamp)
    return Outage(since, ref, said.words) if said and since else None


def said_down_by(operator: Object | None) -> dict[Ref, tuple[datetime, str]]:
    degraded = operator.condition("Degraded", "True") if operator else None
    return nodes_said_down(degraded.message) if degraded else {}


def reported_outages(store: ObjectStore) -> dict[Ref, Outage]:
    found: dict[Ref, Outage] = {}
    for entry in sorted(store.of_kind("ClusterOperator"), key=attrgetter("ref")):
        for node, (since, words) in said_down_by(entry.object).items():
            # The time in the message starts again whenever the node gives another reason.
            if not store.get(node, Node) and (node not in found or since < found[node].since):
                found[node] = Outage(since, entry.ref, words)
    return found


def outages(store: ObjectStore) -> dict[Ref, Outage]:
    own = {ref: outage for ref, node in store.all("Node", Node) if (outage := own_outage(ref, node, node.down))}
    return own | reported_outages(store)
