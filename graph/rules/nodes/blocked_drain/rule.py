"""Each draining node is evaluated alone. Those that one budget holds in one pool are one finding."""

from collections.abc import Hashable, Iterator
from datetime import datetime

from graph.engine.claims import Claim, evidence, seen_if
from graph.engine.rule import Rule
from graph.queries.nodes.budgets import required_labels
from graph.queries.nodes.evictions import Obstacle, Refusal, drain_requested, obstacle, pods_to_drain, refusal
from graph.queries.nodes.pool_reports import changed_reports, drain_began, is_failed_drain
from graph.queries.workloads import workload_of
from graph.rules.nodes.blocked_drain import ABOUT, ERROR, HOPELESS, WARN
from graph.rules.nodes.blocked_drain.wording import Wording, of_refusal, of_terminating, of_unknown_pods
from models.objects.cluster import Node, PodDisruptionBudget
from models.objects.pods import Pod
from models.refs import NODE_OPERATOR, Ref
from models.report import Evidence, Outcome, Severity
from models.state.changes import Change
from models.state.indexes import Subscriptions


class BlockedDrain(Rule[Ref]):
    about = ABOUT
    needs = (("Node", "MachineConfigPool"),)
    kinds = frozenset({"Node", "MachineConfigPool", "PodDisruptionBudget", "Pod"})
    thresholds = (WARN, HOPELESS, ERROR)

    def prepare(self) -> None:
        # The nodes to evaluate again when a budget changes. One budget can hold thousands of them.
        # A topic is a namespace, a label in it, or a budget's answer for a ready or an unready pod.
        self._subscriptions = Subscriptions[Hashable, Ref]()

    def on_change(self, change: Change) -> None:
        body = change.object
        if isinstance(body, Pod):
            busy = self.state.node_updates.busy
            if busy and (node := Ref("Node", "", body.spec.node_name)) in busy:
                self.enqueue(node)
        elif isinstance(body, PodDisruptionBudget):
            self._on_budget(change, body)
        elif change.ref.kind == "Node":
            self.enqueue(change.ref)
        else:
            for node in changed_reports(change):
                self.enqueue(node)

    def _on_budget(self, change: Change, budget: PodDisruptionBudget) -> None:
        before = change.before if isinstance(change.before, PodDisruptionBudget) else None
        old, new = ([each and obstacle(each, ready) for ready in (False, True)] for each in (before, budget))
        nodes = self._subscriptions.members
        groups = [nodes.get((change.ref, ready), {}) for ready in (False, True) if old[ready] != new[ready]]
        tightened = new[True] is Obstacle.TOO_STRICT and new[True] is not old[True]
        if change.deleted or not before or before.spec != budget.spec or tightened:
            namespace = change.ref.namespace
            for labels in required_labels(budget) + (required_labels(before) if before else []):
                topics: list[Hashable] = [(namespace, *label) for label in labels.items()]
                groups.append(min((nodes.get(each, {}) for each in topics or [(namespace,)]), key=len))
        for group in groups:
            for node in group:
                self.enqueue(node)

    def evaluate(self, key: Ref) -> Iterator[Claim]:
        node, topics = self.store.get(key, Node), set[Hashable]()
        of_pool = self.state.node_updates.reports.get(key)
        report, reported = self._report(key, node), of_pool.since if of_pool else None
        requested = bool(report or (node and drain_requested(node)))
        if requested or (node and node.spec.unschedulable):
            starts = (self.state.node_updates.since(key), drain_began(report, reported) if report else None)
            since = min(filter(None, starts), default=None)
            pool = self.state.node_updates.pool(key)
            fact = evidence(reported, key, report) if report else None
            blocks = list(self._blocks(key, since, requested, bool(report), topics))
            for wording in blocks or ([of_unknown_pods(self.state)] if report else []):
                yield self._claim(key, pool, since, requested, fact, wording)
        self._subscriptions.remove(key)
        self._subscriptions.add(key, topics)

    def _report(self, ref: Ref, node: Node | None) -> str:
        """The machine-config operator's report that the drain has failed, if there is one."""
        of_pool = self.state.node_updates.reports.get(ref)
        said = [node.metadata.annotations.config_reason] if node else []
        said += [of_pool.words] if of_pool and (node or ref not in self.store.entries) else []
        return next(filter(is_failed_drain, said), "")

    def _blocks(
        self, node: Ref, since: datetime | None, requested: bool, failed: bool, topics: set[Hashable]
    ) -> Iterator[Wording]:
        """What has held the drain for too long. Adds to `topics` whatever could change that."""
        pods = dict(sorted(pods_to_drain(self.store, self.graph, node).items()))
        held: dict[Refusal, list[Ref]] = {}
        for ref, pod in pods.items():
            topics |= {(ref.namespace,), *((ref.namespace, *label) for label in pod.metadata.labels.items())}
            selecting = self.state.budgets.selecting(ref.namespace, pod.metadata.labels)
            topics |= {(each, pod.ready) for each in selecting}
            if refused := refusal(pod, selecting):
                held.setdefault(refused, []).append(ref)
        leaving = {ref: due for ref, pod in pods.items() if (due := pod.metadata.deletion_timestamp)}
        if not requested and sum(map(len, held.values())) + len(leaving) < len(pods):
            return
        for refused, guarded in held.items():
            if failed or (since and self._is_overdue(refused, since)):
                yield of_refusal(self.state, refused, guarded)
            elif since and not refused.lasting:
                # The node's deadline will evaluate it again, so changes to the budget need not until then.
                topics -= {(refused.budgets[0], pods[each].ready) for each in guarded}
        # Without a request for a drain, only a pod that was deleted after the cordon shows that there is one.
        evicted = {ref: max(due, since) for ref, due in leaving.items() if since and (requested or due >= since)}
        if stuck := [ref for ref, due in evicted.items() if self.lasted(due, WARN)]:
            yield of_terminating(self.state, stuck)

    def _is_overdue(self, refused: Refusal, draining_since: datetime) -> bool:
        if refused.obstacle is Obstacle.OVERLAP:
            return self.lasted(draining_since, HOPELESS)
        said = self.store.entries[refused.budgets[0]].object.condition("DisruptionAllowed", "False")
        since = max(draining_since, (said and said.last_transition_time) or draining_since)
        return self.lasted(since, HOPELESS if refused.lasting else WARN)

    def _claim(
        self,
        node: Ref,
        pool: Ref | None,
        since: datetime | None,
        requested: bool,
        report: Evidence | None,
        why: Wording,
    ) -> Claim:
        where = f" of {pool}" if pool else ""
        cause, others = next(iter(why.causes), None), why.causes[1:]
        workloads = list(dict.fromkeys(filter(None, (workload_of(self.store, pod) for pod in why.pods))))
        on_node = ("--all-namespaces", "--field-selector", f"spec.nodeName={node.name}")
        return Claim(
            subject=node,
            cause=cause,
            shared_cause=(pool, *why.causes),
            since=since,
            severity=Severity.ERROR if report or (since and self.lasted(since, ERROR)) else Severity.WARNING,
            outcome=Outcome.WILL_NOT_HEAL if why.lasting else Outcome.WAITING,
            certainty=seen_if(requested),
            summary=lambda duration: (
                f"The drain of {node}{where} {duration.was} blocked for {duration.lasted}"
                f"{why.past if duration.over else why.present}."
            ),
            evidence=[*filter(None, [report]), *why.facts],
            also=[*filter(None, [*others, pool]), *why.pods],
            check=[*why.check, self.state.commands.run("get", "pods", *on_node)],
            remedy=why.remedy,
            harms=[*filter(None, [pool]), NODE_OPERATOR] if pool or report else [],
            upstream=[] if why.lasting else workloads,
        )
