"""A node stays down."""

from collections.abc import Iterator
from datetime import timedelta

from graph.engine.claims import Claim, evidence, seen_if
from graph.engine.rule import Explanation, Rule
from graph.queries.node_outages import own_outage, reported_outages
from graph.rollout.nodes import is_in_transit, is_updating, pool_of
from models.objects.cluster import Node
from models.refs import Ref
from models.report import Severity
from models.settings import Threshold
from models.state.changes import Change

ABOUT = Explanation(
    name="node-not-ready",
    title="A node stays down",
    mechanism="""A node's Ready condition is not True, for longer than a reboot takes. Its pods are lost, and the
    operators that count on them degrade. They are shown under the node, as one fault.""",
    evidence="""The Node's Ready condition. Without Nodes, the control plane's operators name a node that is not ready
    in their Degraded message, and the finding is inferred from that.""",
    remedy="""Look at the machine, and at its kubelet's journal. Replace it if it does not come back.""",
    false_alarms="""Every node reboots in an update, and bare metal takes long. So a node that is cordoned, being
    updated, just joining, or being removed by an autoscaler has a longer threshold; raise it if your hardware needs
    more.""",
)
WARN = Threshold("warn_after", timedelta(minutes=5), "this long not ready is a fault")
REBOOT = Threshold(
    "reboot_after", timedelta(minutes=30), "the same, for a node that is being updated, added or removed"
)

_CONTROL_PLANE = {"node-role.kubernetes.io/master", "node-role.kubernetes.io/control-plane"}


class NodeNotReady(Rule[Ref]):
    about = ABOUT
    needs = (("Node", "ClusterOperator"),)
    kinds = frozenset({"Node", "ClusterOperator"})
    thresholds = (WARN, REBOOT)

    def prepare(self) -> None:
        self._reported: list[Ref] = []

    def on_change(self, change: Change) -> None:
        if change.ref.kind == "Node":
            self.enqueue(change.ref)
        elif self._reported or change.object.condition("Degraded", "True"):
            before, self._reported = self._reported, list(reported_outages(self.store))
            for node in (*before, *self._reported):
                self.enqueue(node)

    def evaluate(self, key: Ref) -> Iterator[Claim]:
        node = self.store.get(key, Node)
        outage = own_outage(key, node) if node else reported_outages(self.store).get(key)
        updating = is_updating(node) if node else self.state.update.under_way
        expected = updating or (node is not None and is_in_transit(node))
        if outage is None or not self.lasted(outage.since, REBOOT if expected else WARN):
            return
        vital = node is None or updating or not _CONTROL_PLANE.isdisjoint(node.metadata.labels)
        pool = pool_of(self.store, node) if node else None
        yield Claim(
            subject=key,
            since=outage.since,
            severity=Severity.ERROR if vital else Severity.WARNING,
            certainty=seen_if(node is not None),
            summary=lambda duration: f"{key} {duration.was} not ready for {duration.lasted}.",
            evidence=[evidence(outage.since, outage.witness, outage.words)],
            check=[self.state.commands.describe(key)],
            remedy=f"Bring {key} back, or replace it.",
            harms=[pool] if pool and updating else [],
        )
