"""A node is down, or too short of something to run its pods."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import islice

from graph.engine.claims import Claim, evidence, seen_if
from graph.engine.rule import Explanation, Rule
from graph.queries.nodes.evictions import is_drained_away, pods_on
from graph.queries.nodes.outages import Outage, own_outage, reported_outages, said_down_by
from graph.queries.nodes.trouble import Trouble, runtime_errors, trouble_of
from graph.queries.workloads import workload_of
from graph.rollout.nodes import cordoned_at, is_in_transit, is_updating
from models.objects.cluster import CONTROL_PLANE_LABELS, Node
from models.refs import Ref
from models.report import Severity
from models.settings import Threshold
from models.state.changes import Change, EventSummary
from models.words import counted

ABOUT = Explanation(
    name="node-not-ready",
    title="A node is NotReady, or under disk, memory or PID pressure",
    mechanism="""A node is NotReady because its kubelet, its container runtime or its network is down. Or the node is
    Ready, but reports DiskPressure, MemoryPressure, PIDPressure or NetworkUnavailable. The affected workloads and
    operators are shown under the node. Nodes that fail together make one finding.""",
    evidence="""The Node's conditions and pods. Without Nodes, it is inferred from operators' messages. A silent kubelet
    looks the same as a machine that is off.""",
    remedy="""Check the machine, and read `journalctl -u kubelet` on it. Replace the machine if it does not come back;
    the data on its local disks is then lost.""",
    false_alarms="""A node that is cordoned, updating, joining or being removed has a longer threshold. Raise it if your
    hardware boots slowly. A reboot without a cordon is reported.""",
)
WARN = Threshold("warn_after", timedelta(minutes=5), "a node that is not ready for this long is reported")
PROVEN = Threshold(
    "proven_after",
    timedelta(seconds=20),
    "replaces the default of warn_after if the node has pods, or reports the cause",
    follows=WARN,
)
REBOOT = Threshold(
    "reboot_after", timedelta(minutes=30), "replaces warn_after while the node is being updated, added or removed"
)

# A cloud takes such a machine back at any time, and then deletes its Node.
_SPOT = {
    "cloud.google.com/gke-spot": "true",
    "cloud.google.com/gke-preemptible": "true",
    "eks.amazonaws.com/capacityType": "spot",
    "karpenter.sh/capacity-type": "spot",
    "kubernetes.azure.com/scalesetpriority": "spot",
}
_TOGETHER = timedelta(minutes=15)
_OLD_CORDON = timedelta(days=1)  # an older cordon is no sign of an update


@dataclass(eq=False)
class _Wave:
    """The times at which some nodes failed, each soon after another."""

    first: datetime
    last: datetime


class NodeNotReady(Rule[Ref]):
    about = ABOUT
    needs = (("Node", "ClusterOperator"),)
    kinds = frozenset({"Node", "ClusterOperator"})
    reasons = frozenset({"ContainerGCFailed", "ImageGCFailed"})
    thresholds = (WARN, PROVEN, REBOOT)

    def prepare(self) -> None:
        self._waves: list[_Wave] = []
        # When each node failed, and with which others. The Ready condition's time is reset when it goes from False to
        # Unknown, and a node that only operators tell of has no history.
        self._failing: dict[Ref, tuple[datetime, _Wave]] = {}

    def on_change(self, change: Change) -> None:
        if change.ref.kind == "Node":
            self.enqueue(change.ref)
        else:
            for node in said_down_by(change.before) | said_down_by(change.object):
                self.enqueue(node)

    def on_event(self, event: EventSummary) -> None:
        if event.about in self._failing:
            self.enqueue(event.about)

    def forget(self, before: datetime) -> None:
        self._waves = [wave for wave in self._waves if wave.last >= before]

    def evaluate(self, key: Ref) -> Iterator[Claim]:
        node = self.store.get(key, Node)
        outage = own_outage(key, node, node.fault) if node else reported_outages(self.store).get(key)
        if outage is None:
            since, _ = self._failing.pop(key, (None, None))
            entry = self.store.entries.get(key)
            if since and entry and entry.deleted and not self.lasted(since, WARN, entry.deleted):
                self.withdraw()  # the machine was taken away, and its Node object followed
            return
        if key not in self._failing:
            self._failing[key] = outage.since, self._wave_at(outage.since)
        since, wave = self._failing[key]
        trouble = trouble_of(self.store, self.graph, key, node, outage.since) if node else None
        pods = [ref for ref, pod in pods_on(self.store, self.graph, key) if is_drained_away(pod)]
        if self.lasted(since, self._threshold(node, since, bool(pods or (trouble and trouble.stated)))):
            yield self._claim(key, node, outage._replace(since=since), wave, trouble, pods)

    def _threshold(self, node: Node | None, since: datetime, proven: bool) -> Threshold:
        if node is None:
            return REBOOT if self.state.update.under_way else WARN
        cordoned = cordoned_at(node)
        old_cordon = cordoned and cordoned < since - _OLD_CORDON and not node.has_new_config
        if is_in_transit(node) and not old_cordon:
            return REBOOT
        proven &= not any(node.metadata.labels.get(key, "").lower() == value for key, value in _SPOT.items())
        return PROVEN if proven and not old_cordon else WARN

    def _wave_at(self, at: datetime) -> _Wave:
        for wave in reversed(self._waves):
            if wave.first - _TOGETHER <= at <= wave.last + _TOGETHER:
                wave.first, wave.last = min(wave.first, at), max(wave.last, at)
                return wave
        self._waves.append(_Wave(at, at))
        return self._waves[-1]

    def _claim(
        self, ref: Ref, node: Node | None, outage: Outage, wave: _Wave, why: Trouble | None, pods: list[Ref]
    ) -> Claim:
        updating = is_updating(node) if node else self.state.update.under_way
        impairment = node.fault.type if node and node.fault and not node.down else ""
        state = f"under {impairment}" if impairment.endswith("Pressure") else impairment or "not ready"
        vital = node is None or updating or not CONTROL_PLANE_LABELS.isdisjoint(node.metadata.labels)
        pool = self.state.node_updates.pool(ref) if node and updating else None
        running = f", with {counted(len(pods), 'pod')} on it" if pods else ""
        errors = islice(runtime_errors(self.store, self.graph, ref, outage.since), 2)
        return Claim(
            subject=ref,
            shared_cause=(wave, impairment),
            since=outage.since,
            severity=Severity.ERROR if vital and not impairment else Severity.WARNING,
            certainty=seen_if(node is not None),
            summary=lambda duration: (
                f"{ref} {duration.was} {state} for {duration.lasted}{running}" + (f": {why.words}." if why else ".")
            ),
            evidence=[
                evidence(outage.since, outage.witness, outage.words),
                *(evidence(each.last, each.about, each.message, each.count) for each in errors),
            ],
            check=[self.state.commands.describe(ref)],
            remedy=why.remedy if why else f"Bring {ref} back. Or replace it, which loses the data on its local disks.",
            harms=list(dict.fromkeys(filter(None, [pool, *(workload_of(self.store, pod) for pod in pods)]))),
        )
