"""An OpenShift node is Degraded, because its MachineConfig cannot be applied."""

import re
from collections.abc import Iterator
from datetime import timedelta
from typing import NamedTuple

from graph.engine.claims import Claim, evidence
from graph.engine.rule import Explanation, Rule
from graph.queries.nodes.pool_reports import changed_reports, in_short, is_failed_drain, node_reports
from graph.rollout.nodes.signs import CONFIG_NODE, config_node, failure
from models.objects.cluster import Node
from models.objects.openshift import MachineConfigPool
from models.refs import NODE_OPERATOR, Ref
from models.report import Outcome, Severity
from models.settings import Threshold
from models.state.changes import Change

ABOUT = Explanation(
    name="node-update-failed",
    title="An OpenShift node is Degraded, because its MachineConfig cannot be applied",
    mechanism="""For example, a file on the node was edited by hand, or its disk is full. The machine-config daemon then
    cannot apply the MachineConfig, and marks the node Degraded or Unreconcilable. Or the MachineConfigPool cannot
    render its configuration (RenderDegraded). A failed node counts against the pool's `maxUnavailable`, so the pool
    stops and the machine-config operator becomes Degraded. Both are shown under the node. A failed drain is reported as
    `blocked-drain`.""",
    evidence="""The Node's machine-config annotations, its MachineConfigNode, or the pool's Degraded conditions.""",
    remedy="""Repair what the message names. The daemon then tries again by itself.""",
    false_alarms="""The daemon can be Degraded for a moment when it cannot reach the API server or a registry.""",
)
WARN = Threshold("warn_after", timedelta(minutes=1), "a node or a pool may be Degraded for this long")

_NAMESPACE = "openshift-machine-config-operator"
_VARYING = re.compile(r"\S*\d\S*")  # hashes, addresses and times differ between nodes, and between tries


class _Advice(NamedTuple):
    pattern: str
    lasting: bool
    remedy: str


_ADVICE = (
    _Advice("no space left", True, "Free space on the node's disk; the daemon then tries again."),
    _Advice(
        "(?:content|mode) mismatch",
        True,
        "Restore the file to what the MachineConfig says. Or create /run/machine-config-daemon-force on the node, "
        "which overwrites local changes and reboots it.",
    ),
    _Advice(
        "expected target osImageURL",
        True,
        "The node booted another OS image than it was given. Look for the cause in its journal for "
        "ostree-finalize-staged and rpm-ostreed.",
    ),
    _Advice("can't reconcile|unreconcilable", True, "Undo the MachineConfig change that the message names."),
    _Advice(
        r"machineconfig\S* \S+ not found",
        True,
        "The node names a rendered MachineConfig that no longer exists. Restore it from a backup.",
    ),
    _Advice(
        "pull|unauthorized|manifest unknown|registry",
        False,
        "Let the node reach the registry, and check the pull secret and the mirrors; the daemon tries again.",
    ),
    _Advice("", False, "Repair what the message names; the daemon then tries again."),
)


class NodeUpdateFailed(Rule[Ref]):
    about = ABOUT
    needs = (("Node", "MachineConfigPool"),)
    kinds = frozenset({"Node", "MachineConfigPool", CONFIG_NODE})
    thresholds = (WARN,)

    def on_change(self, change: Change) -> None:
        if change.ref.kind == "MachineConfigPool":
            for ref in (change.ref, *changed_reports(change)):
                self.enqueue(ref)
        else:
            self.enqueue(Ref("Node", "", change.ref.name))

    def evaluate(self, key: Ref) -> Iterator[Claim]:
        return self._of_node(key) if key.kind == "Node" else self._of_pool(key)

    def _of_node(self, ref: Ref) -> Iterator[Claim]:
        node, report = self.store.get(ref, Node), self.state.node_updates.reports.get(ref)
        words = failure(node, config_node(self.store, ref))
        if words is None and report and ref not in self.store.entries:
            words = report.words
        if words is None or is_failed_drain(words):
            return
        since = self.state.node_updates.failed_at(ref)
        if since and not self.lasted(since, WARN):
            return
        pool = self.state.node_updates.pool(ref)
        updating = node.has_new_config if node else True
        advice = next(each for each in _ADVICE if re.search(each.pattern, words, re.I))
        where, said = f" of {pool}" if pool else "", in_short(words)
        doing = "unable to update" if updating else "Degraded"
        commands = self.state.commands
        daemon = ("-l", "k8s-app=machine-config-daemon", "--field-selector", f"spec.nodeName={ref.name}")
        yield Claim(
            subject=ref,
            shared_cause=(pool, _VARYING.sub("", words.replace(ref.name, ""))),
            since=since,
            severity=Severity.ERROR if updating or self.state.update.under_way else Severity.WARNING,
            outcome=Outcome.WILL_NOT_HEAL if advice.lasting else Outcome.WAITING,
            summary=lambda duration: f"{ref}{where} {duration.was} {doing} for {duration.lasted}: {said}",
            evidence=[evidence(since, ref, words)],
            also=[pool] if pool else [],
            check=[commands.describe(ref), commands.run("get", "pods", *daemon, namespace=_NAMESPACE)],
            remedy=advice.remedy,
            harms=[*filter(None, [pool]), NODE_OPERATOR, Ref(CONFIG_NODE, "", ref.name)],
        )

    def _of_pool(self, ref: Ref) -> Iterator[Claim]:
        """Such as RenderDegraded. Its Degraded only sums up the others, and its NodeDegraded repeats its nodes."""
        pool = self.store.get(ref, MachineConfigPool)
        conditions = pool.status.conditions if pool else ()
        bad = [each for each in conditions if each.type.endswith("Degraded") and each.status == "True"]
        own = [each for each in bad if each.type != "Degraded"] or bad
        said = next((each for each in own if each.type != "NodeDegraded" or not node_reports(ref, pool)), None)
        if said is None or (said.last_transition_time and not self.lasted(said.last_transition_time, WARN)):
            return
        words = in_short(said.message or said.reason)
        yield Claim(
            subject=ref,
            since=said.last_transition_time,
            severity=Severity.ERROR if self.state.update.under_way else Severity.WARNING,
            summary=lambda duration: (
                f"{ref} {duration.was} {said.type} for {duration.lasted}" + (f": {words}" if words else ".")
            ),
            evidence=[evidence(said.last_transition_time, ref, said.words)],
            check=[self.state.commands.describe(ref)],
            remedy="Repair what the message names; the pool then goes on by itself.",
            harms=[NODE_OPERATOR],
            upstream=[] if said.type == "RenderDegraded" else [ref],
        )
