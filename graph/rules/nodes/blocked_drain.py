"""A node's update waits on pods that cannot be evicted."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from graph.engine.claims import Claim, Duration, evidence, seen_if
from graph.engine.rule import Explanation, Rule
from graph.queries.evictions import drain_requested, forbidding_budget, never_allows, pods_to_evict
from graph.queries.workloads import workload_of
from graph.rollout.nodes import is_updating, pool_of
from models.objects.cluster import Node, PodDisruptionBudget
from models.objects.openshift import MachineConfigPool
from models.objects.pods import Pod
from models.refs import Ref
from models.report import Evidence, Outcome, Severity
from models.settings import Threshold
from models.state.changes import Change
from models.words import counted, listing

ABOUT = Explanation(
    name="blocked-drain",
    title="A node's update waits on pods that cannot be evicted",
    mechanism="""A node is drained before it is updated. The API server refuses to evict a pod whose
    PodDisruptionBudget allows no disruption, so the drain, and the pool behind it, wait. A budget that needs every
    one of its pods never allows one.""",
    evidence="""The machine-config operator's report of a failed drain, on the Node or its pool. Before that, and on
    plain Kubernetes: a cordoned node that still runs a pod whose budget allows no disruption. Without a request for
    a drain on the Node, the finding is inferred, and only made once no other evictable pod is left.""",
    remedy="""Add a replica or relax the budget, or get its unready pods ready. The drain then goes on by itself.
    Deleting the pod also works, at the price of the disruption that the budget forbids.""",
    false_alarms="""A budget holds a drain for a few minutes in any update, while the previous pod starts elsewhere,
    or while the operator that owns the budget fails a database over or migrates a virtual machine.
    A node that was cordoned without a drain, and runs only such pods, looks the same as one that is blocked.""",
)
WARN = Threshold("warn_after", timedelta(minutes=10), "a budget may hold a drain for this long")
HOPELESS = Threshold("hopeless_after", timedelta(minutes=1), "or this long, if it can never allow an eviction")
ERROR = Threshold("error_after", timedelta(hours=1), "a drain held for this long is an error")

_FAILED = re.compile(r"failed to drain node|error when evicting pod")
_POOL_REPORT = re.compile(r'Node (\S{1,253}) is reporting: "([^"]{1,2000})')
_TIMEOUT = timedelta(hours=1)  # where the report says "after 1 hour"
_MACHINE_CONFIG = Ref("ClusterOperator", "", "machine-config")


class Block(NamedTuple):
    node: Ref
    since: datetime | None
    budget: Ref | None
    pods: list[Ref]
    report: Evidence | None  # the machine-config operator's
    requested: bool


class BlockedDrain(Rule[None]):
    """All nodes are judged together, since those that one budget holds in one pool are one fault."""

    about = ABOUT
    needs = (("Node", "MachineConfigPool"),)
    kinds = frozenset({"Node", "MachineConfigPool", "PodDisruptionBudget", "Pod"})
    thresholds = (WARN, HOPELESS, ERROR)

    def prepare(self) -> None:
        self._draining: dict[Ref, None] = {}

    def on_change(self, change: Change) -> None:
        body = change.object
        if isinstance(body, Node):
            if not change.deleted and (is_updating(body) or _FAILED.search(body.metadata.annotations.config_reason)):
                self._draining[change.ref] = None
            elif self._draining.pop(change.ref, False) is False:
                return
        elif isinstance(body, Pod) and Ref("Node", "", body.spec.node_name) not in self._draining:
            return
        self.enqueue(None)

    def evaluate(self, key: None) -> Iterator[Claim]:
        faults: dict[tuple[Ref, Ref | None], list[Block]] = {}
        reports = self._pool_reports()
        for ref in sorted(self._draining):
            if node := self.store.get(ref, Node):
                pool, report = reports.get(ref, (pool_of(self.store, node), None))
                for block in self._blocks(ref, node, report):
                    faults.setdefault((pool or ref, block.budget), []).append(block)
        for ref, (pool, report) in reports.items():
            if ref not in self.store.entries:
                faults.setdefault((pool, None), []).append(Block(ref, _began(report), None, [], report, True))
        for (subject, budget), blocks in faults.items():
            yield self._claim(subject, budget, blocks)

    def _pool_reports(self) -> dict[Ref, tuple[Ref, Evidence]]:
        return {
            Ref("Node", "", name): (ref, evidence(said.last_transition_time, Ref("Node", "", name), message))
            for ref, pool in self.store.all("MachineConfigPool", MachineConfigPool)
            if (said := pool.condition("NodeDegraded", "True"))
            for name, message in _POOL_REPORT.findall(said.message)
            if _FAILED.search(message)
        }

    def _blocks(self, ref: Ref, node: Node, pool_report: Evidence | None) -> Iterator[Block]:
        notes = node.metadata.annotations
        reported = _FAILED.search(notes.config_reason)
        report = (
            evidence(pool_report.at if pool_report else None, ref, notes.config_reason) if reported else pool_report
        )
        starts = (self.state.node_updates.since(ref), _began(report) if report else None)
        since = min(filter(None, starts), default=None)
        requested = report is not None or drain_requested(node)
        pods = pods_to_evict(self.state, ref) if requested or node.spec.unschedulable else {}
        held: dict[Ref, list[Ref]] = {}
        for pod_ref, pod in sorted(pods.items()):
            if budget := forbidding_budget(self.store, pod_ref, pod):
                held.setdefault(budget, []).append(pod_ref)
        if report and not held:
            yield Block(ref, since, None, [], report, True)
        if requested or sum(map(len, held.values())) == len(pods):
            for budget, guarded in held.items():
                if report or (since and self._overdue(budget, since)):
                    yield Block(ref, since, budget, guarded, report, requested)

    def _overdue(self, ref: Ref, draining_since: datetime) -> bool:
        budget = self.store.get(ref, PodDisruptionBudget)
        said = budget.condition("DisruptionAllowed", "False") if budget else None
        since = max(draining_since, (said and said.last_transition_time) or draining_since)
        return self.lasted(since, HOPELESS if budget and never_allows(budget) else WARN)

    def _claim(self, subject: Ref, budget_ref: Ref | None, blocks: list[Block]) -> Claim:
        nodes = [block.node for block in blocks]
        pods = [pod for block in blocks for pod in block.pods]
        workloads = list(dict.fromkeys(filter(None, (workload_of(self.store, pod) for pod in pods))))
        since = min((block.since for block in blocks if block.since), default=None)
        reports = [block.report for block in blocks if block.report]
        budget = self.store.get(budget_ref, PodDisruptionBudget) if budget_ref else None
        hopeless = budget is not None and never_allows(budget)
        which = (
            str(nodes[0])
            if len(nodes) == 1
            else f"{counted(len(nodes), 'node')} ({listing((n.name for n in nodes), 2)})"
        )
        where = f" of {subject}" if subject not in nodes else ""

        def summary(duration: Duration) -> str:
            start = f"The drain of {which}{where} {duration.was} blocked for {duration.lasted}"
            if budget_ref is None:
                return f"{start}; the evidence does not show by which pods."
            verb = "allowed no" if duration.over else "can never allow the" if hopeless else "allows no"
            return f"{start}: {budget_ref} {verb} eviction of {listing(pods, 2)}."

        facts = reports[:3] + [
            evidence(each.since, each.node, f"must evict {listing(each.pods)}") for each in blocks[:3] if each.pods
        ]
        commands = self.state.commands
        on_node = ("--all-namespaces", "--field-selector", f"spec.nodeName={nodes[0].name}")
        check = [commands.run("get", "poddisruptionbudgets", "--all-namespaces"), commands.run("get", "pods", *on_node)]
        remedy = "Find the budget that allows no disruption, or the pod that does not terminate."
        if budget and budget_ref:
            status = budget.status
            health = f"{status.current_healthy} of {counted(status.expected_pods, 'pod')} healthy"
            facts.append(evidence(None, budget_ref, f"allows no disruption: {health}, {status.desired_healthy} needed"))
            check[0] = commands.get(budget_ref)
            owner = listing(workloads) or "the application"
            remedy = (
                f"Add a replica to {owner}, or relax {budget_ref}." if hopeless else f"Get every pod of {owner} ready."
            )
        return Claim(
            subject=subject,
            cause=budget_ref,
            since=since,
            severity=Severity.ERROR if reports or (since and self.lasted(since, ERROR)) else Severity.WARNING,
            outcome=Outcome.WILL_NOT_HEAL if hopeless else Outcome.WAITING,
            certainty=seen_if(any(block.requested for block in blocks)),
            summary=summary,
            evidence=facts,
            also=[*nodes, *pods],
            check=check,
            remedy=remedy,
            harms=[*nodes, _MACHINE_CONFIG] if where or reports else nodes,
            upstream=[] if hopeless else workloads,
        )


def _began(report: Evidence) -> datetime | None:
    return report.at - _TIMEOUT if report.at and "after 1 hour" in report.fact else report.at
