"""Each node's update, step by step."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, cast

from msgspec.structs import replace

from graph.dependencies import Dependencies
from graph.queries.nodes.evictions import drain_requested, emptied_at, pods_to_drain
from graph.queries.nodes.pool_reports import PoolReport, changed_reports
from graph.rollout.nodes import cordoned_at
from graph.rollout.nodes.pools import pool_name, pool_of
from graph.rollout.nodes.signs import CONFIG_NODE, config_node, event_times, failure, sign_of, software
from models.machines import NODE_STATES, NodeSign, NodeState
from models.objects.cluster import Node
from models.refs import Ref
from models.report import NodeStep, NodeUpdate
from models.state.changes import Change
from models.state.store import ObjectStore
from models.words import in_full

KINDS = frozenset({"Node", "MachineConfigPool", CONFIG_NODE})

_USUAL_ORDER = (NodeState.DRAINING, NodeState.UPDATING, NodeState.REBOOTING)
_MOST_STEPS = 24  # a failed daemon tries again for ever
_MOST_PODS = 5
_SURGE = timedelta(hours=1)  # a node's replacement can join this long before its drain
_LONGEST_UPDATE = timedelta(hours=6)  # an Event from longer before a node was done belongs to an earlier update

Steps = list[tuple[NodeState, datetime | None]]


@dataclass(slots=True)
class _Busy:
    seen: datetime
    first: Node | None  # the node as the update found it
    certain: bool = False  # it is an update, and not just a cordon
    watched: bool = False  # we saw the cordon being set
    reason: str = ""
    steps: Steps = field(default_factory=list)

    @property
    def since(self) -> datetime:
        return min((at for _, at in self.steps if at), default=self.seen)


class NodeUpdates:
    def __init__(self, store: ObjectStore, graph: Dependencies) -> None:
        self._store, self._graph = store, graph
        self.reports: dict[Ref, PoolReport] = {}  # what the pools say of their failed nodes
        self.busy: dict[Ref, _Busy] = {}  # the nodes that are being updated, or are cordoned
        self._done: list[NodeUpdate] = []
        self._removed: list[tuple[NodeUpdate, Node]] = []  # replaced, or only scaled down
        self._horizon: datetime | None = None

    def since(self, ref: Ref) -> datetime | None:
        """When the node's update or cordon began, or was first seen, while it lasts."""
        return self.busy[ref].since if ref in self.busy else None

    def state(self, ref: Ref) -> NodeState:
        return self.busy[ref].steps[-1][0] if ref in self.busy else NodeState.PENDING

    def pool(self, ref: Ref) -> Ref | None:
        """The node's MachineConfigPool. A pool can name a node that is not in the evidence."""
        node = self._store.get(ref, Node)
        return self.reports[ref].pool if ref in self.reports else pool_of(self._store, node) if node else None

    def failed_at(self, ref: Ref) -> datetime | None:
        """Since when the node has been failed, if it is and that is known."""
        seen = self.busy[ref].steps[-1][1] if self.state(ref) is NodeState.FAILED else None
        return seen or (self.reports[ref].since if ref in self.reports else None)

    def note(self, change: Change) -> None:
        if change.ref.kind != "MachineConfigPool":
            self._note_node(change)
            return
        for node, report in changed_reports(change).items():
            self.reports.pop(node, None)
            self.reports |= {node: report} if report else {}

    def _note_node(self, change: Change) -> None:
        ref = Ref("Node", "", change.ref.name)
        node, config = self._store.get(ref, Node), config_node(self._store, ref)
        before = change.before if isinstance(change.before, Node) else node if change.ref != ref else None
        gone = ref in self._store.entries and self._store.absent(ref)
        sign, stated = (NodeSign.GONE, None) if gone else sign_of(node, before, config)
        busy, state = self.busy.get(ref), self.state(ref)
        after = NODE_STATES[state].get(sign, state)
        if busy is None and after is state:
            if node and before and change.witnessed and _has_new_kubelet(before, node):
                self._note_update_in_place(ref, change.at, before, node)
            return
        if busy is None:
            busy = self.busy[ref] = _Busy(change.at, before or node)
            busy.watched = bool(change.witnessed and before and node and node.spec.unschedulable)
            if node and not change.witnessed and (cordoned := cordoned_at(node)):
                busy.steps.append((NodeState.DRAINING, cordoned))
        if not gone:
            busy.certain |= node is None or node.has_new_config or _is_changed(busy.first, node)
        busy.reason = failure(node, config) or busy.reason
        if after is NodeState.DONE:
            self._finish(ref, self.busy.pop(ref), change.at, node)
        elif not busy.steps or busy.steps[-1][0] is not after:
            busy.steps = self._filled(ref, busy, change.at) if busy.steps and change.witnessed else busy.steps
            if not busy.steps or busy.steps[-1][0] is not after:
                busy.steps.append((after, change.at if change.witnessed else stated))
            del busy.steps[_MOST_STEPS // 2 : -_MOST_STEPS // 2]

    def summary(self) -> tuple[NodeUpdate, ...]:
        nodes = dict(self._store.all("Node", Node))
        newest = max((_version(each) for each in nodes.values()), default=()) if self.busy else ()
        going = [
            self._under_way(ref, busy, nodes.get(ref))
            for ref, busy in self.busy.items()
            if busy.certain or busy.watched or self.state(ref) is NodeState.FAILED or _is_behind(nodes.get(ref), newest)
        ]
        known = [*self._done, *self._replaced(nodes), *going]
        names = {each.node for each in known}
        earlier = (self._from_events(ref, node) for ref, node in nodes.items() if str(ref) not in names)
        return tuple(sorted([*known, *filter(None, earlier)], key=lambda each: (each.since, each.node)))

    def forget(self, before: datetime) -> None:
        self._horizon = before
        self._done = [each for each in self._done if each.until and each.until >= before]
        self._removed = [pair for pair in self._removed if pair[0].until and pair[0].until >= before]

    def _finish(self, ref: Ref, busy: _Busy, at: datetime, node: Node | None) -> None:
        update = self._update(ref, node or busy.first, [*self._filled(ref, busy, at), (NodeState.DONE, at)], busy.seen)
        if busy.certain:
            self._done.append(replace(update, reason=in_full(busy.reason)))
        elif node is None and busy.first:
            self._removed.append((update, busy.first))

    def _note_update_in_place(self, ref: Ref, at: datetime, before: Node, node: Node) -> None:
        """Some tools upgrade a kubelet without a cordon."""
        began = min(before.down.last_transition_time or at, at) if before.down else at
        self._done.append(self._update(ref, node, [(NodeState.UPDATING, began), (NodeState.DONE, at)], at))

    def _under_way(self, ref: Ref, busy: _Busy, node: Node | None) -> NodeUpdate:
        steps = self._filled(ref, busy, None)
        if steps[-1] == (NodeState.FAILED, None) and ref in self.reports and self.reports[ref].alone:
            steps[-1] = NodeState.FAILED, self.failed_at(ref)
        update = replace(self._update(ref, node, steps, busy.seen), reason=in_full(busy.reason))
        if steps[-1][0] is not NodeState.DRAINING and not (node and drain_requested(node)):
            return update
        pods = sorted(pods_to_drain(self._store, self._graph, ref))
        return replace(update, pods_left=len(pods), pods=tuple(map(str, pods[:_MOST_PODS]))) if pods else update

    def _filled(self, ref: Ref, busy: _Busy, until: datetime | None) -> Steps:
        """Add what the Node itself does not tell: the times of Events, and when the last pod left."""
        steps, times = list(busy.steps), event_times(self._store, ref)
        floor = steps[0][1] or times.get(NodeState.DONE)
        times = {state: at for state, at in times.items() if (not floor or at >= floor) and (not until or at <= until)}
        node = self._store.get(ref, Node)
        annotated = node and node.metadata.annotations.desired_drain  # then the node says when it is drained
        if steps[-1][0] is NodeState.DRAINING and not annotated and NodeState.UPDATING not in times:
            emptied = emptied_at(self._store, self._graph, ref)
            if emptied and emptied > busy.since:
                times[NodeState.UPDATING] = emptied
        steps = [(state, at or times.get(state)) for state, at in steps]
        for state in _USUAL_ORDER:
            if state in times and all(state is not each for each, _ in steps):
                later = (n for n, (each, at) in enumerate(steps) if (at > times[state] if at else _after(each, state)))
                steps.insert(next(later, len(steps)), (state, times[state]))
        return steps

    def _from_events(self, ref: Ref, node: Node) -> NodeUpdate | None:
        """An update that ended before the evidence begins, rebuilt from the node's Events."""
        times = event_times(self._store, ref)
        done = times.pop(NodeState.DONE, None)
        if done is None or (self._horizon and done < self._horizon):
            return None
        steps: Steps = [(state, at) for state, at in times.items() if done - _LONGEST_UPDATE < at <= done]
        steps.sort(key=lambda step: step[1] or done)
        return self._update(ref, node, [*steps, (NodeState.DONE, done)], done) if steps else None

    def _replaced(self, nodes: dict[Ref, Node]) -> Iterator[NodeUpdate]:
        """The deleted nodes whose pool has gained a node with other software."""
        latest: dict[str | None, tuple[datetime, Node]] = {}
        for node in nodes.values() if self._removed else ():
            pool, born = pool_name(self._store, node), node.metadata.creation_timestamp
            if born and (pool not in latest or born > latest[pool][0]):
                latest[pool] = born, node
        overall = max(latest.values(), key=lambda pair: pair[0], default=None)
        for update, old in self._removed:
            # A blue-green upgrade makes a new pool.
            for born, new in filter(None, [latest.get(update.pool) or overall]):
                if born >= update.since - _SURGE and software(new)[:2] != software(old)[:2]:
                    yield replace(update, replaced=True)

    def _update(self, ref: Ref, node: Node | None, steps: Steps, seen: datetime) -> NodeUpdate:
        since = min((at for state, at in steps if at and state is not NodeState.DONE), default=seen)
        until = steps[-1][1] if steps[-1][0] is NodeState.DONE else None
        shown = tuple(NodeStep(cast(Any, state.value), at) for state, at in steps)
        return NodeUpdate(str(ref), pool_name(self._store, node) if node else None, since, until, shown)


def _after(one: NodeState, other: NodeState) -> bool:
    return one not in _USUAL_ORDER or _USUAL_ORDER.index(one) > _USUAL_ORDER.index(other)


def _is_changed(first: Node | None, node: Node) -> bool:
    """It has new software, or has rebooted."""
    if first is None:
        return False
    return software(first) != software(node) or first.status.node_info.boot_id != node.status.node_info.boot_id


def _has_new_kubelet(before: Node, node: Node) -> bool:
    return before.status.node_info.kubelet_version not in ("", node.status.node_info.kubelet_version)


def _is_behind(node: Node | None, newest: tuple[int, ...]) -> bool:
    return node is not None and () < _version(node) < newest


def _version(node: Node) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d{1,9}", node.status.node_info.kubelet_version)[:3]))
