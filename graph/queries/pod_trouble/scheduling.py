"""Why a pod stays Pending: the selector, taint or request that excludes the nodes."""

import re
from collections import Counter
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import islice

from graph.cluster_state import ClusterState
from graph.queries.nodes.groups import CORDON, Groups, Traits, size
from graph.queries.pod_trouble.cause import Cause, Wait
from graph.queries.pod_trouble.contention import contention_cause, oversize_cause
from graph.queries.pod_trouble.node_selection import demands_of, selected, selection_cause
from graph.queries.workloads import rolled_at, workload_of
from graph.rollout.nodes import awaits_new_node, cordoned_at
from models.objects.cluster import Node, Taint
from models.objects.placement import Toleration
from models.objects.pods import Pod
from models.refs import Ref
from models.words import counted, gist, listing

_NODE_COUNT = re.compile(r"0/(\d{1,9}) nodes")
_NAMED_TAINT = re.compile(r"taint \{([^:}]{1,317}): ([^}]{0,63})\}")
# Controllers set these taints while a node is NotReady, joins or leaves, and remove them again.
_PASSING_TAINT = re.compile(
    r"node\.kubernetes\.io/(?:not-ready|unreachable|unschedulable|network-unavailable|out-of-service|\w+-pressure)"
    r"|node\.cloudprovider\.kubernetes\.io/"
)
# A new node's agents, such as its network and storage drivers, remove their own taints once they run.
_STARTUP_TAINT = re.compile(r"(?i)not-?ready|unready|start|initiali[sz]|unregistered")
_STARTUP = timedelta(minutes=5)
_MOST_LOOKED_AT = 5  # of one group's nodes


def scheduling_cause(state: ClusterState, ref: Ref, pod: Pod, message: str) -> Cause:
    # The scheduler's second sentence is about preemption, and repeats the first.
    message = re.split(r"\.? (?:preemption: |no new claims to deallocate)", message)[0].rstrip(".")
    total, known = _NODE_COUNT.search(message), size(state.node_groups.by_labels())
    complete = known and (state.store.coverage.complete("Node", "") or not total or known >= int(total[1]))
    cause = _by_nodes(state, ref, pod, message) if complete else _by_message(state, ref, pod, message)
    # A DaemonSet makes pods only for nodes that match, so this one's node has just gone, and the pod will follow.
    if cause.topic == "selector" and any(each.kind == "DaemonSet" for each in pod.metadata.owner_references):
        cause = replace(cause, wait=Wait.UNPROVEN, needs_action=False)
    if awaits_new_node(state.store, ref):
        words = f"{cause.words}; an autoscaler is adding a node"
        return replace(cause, words=words, wait=Wait.MAINTENANCE, needs_action=False)
    # The scheduler has evicted other pods for it.
    return replace(cause, wait=Wait.UNPROVEN, needs_action=False) if pod.status.nominated_node_name else cause


def awaits_node(state: ClusterState, ref: Ref, pod: Pod, message: str) -> bool:
    """Whether the pod may be waiting for a node that is being updated or added."""
    cause = scheduling_cause(state, ref, pod, message)
    return cause.wait is Wait.MAINTENANCE or bool(cause.upstream) or cause.topic == "unknown taint"


def _by_nodes(state: ClusterState, ref: Ref, pod: Pod, message: str) -> Cause:
    demands = list(demands_of(state.store, ref, pod))
    if not (groups := selected(state.node_groups, demands)):
        return selection_cause(state.node_groups, demands)
    free, away, tainted = Groups(), Groups(), Groups()
    for traits, nodes in groups.items():
        taints = _untolerated(traits, pod)
        lasting = any(not _PASSING_TAINT.match(each.key) for each in taints)
        if lasting and not (_is_starting(state, traits, nodes) or (traits.in_transit and not traits.control_plane)):
            tainted[traits] = nodes
        else:
            (away if taints else free)[traits] = nodes
    if oversize := oversize_cause(pod, free | away):
        return oversize
    # A control plane is often cordoned or tainted permanently, so its nodes explain nothing while there are others.
    workers = {traits: nodes for traits, nodes in away.items() if not traits.control_plane}
    scope = f" matching {' and '.join(map(str, demands))}" if size(groups) < size(state.node_groups.by_labels()) else ""
    if free:
        cause = contention_cause(pod, message, free) or _unspecified(message)
    elif tainted and (not away or (not workers and not all(each.control_plane for each in tainted))):
        cause = _taint_cause(pod, tainted, scope)
    else:
        cause = _away_cause(pod, workers or away, scope)
    maintenance = _in_maintenance(state, ref, away)
    if away and cause.topic != "away" and (workers or maintenance):
        cause = replace(
            cause, words=f"{cause.words}; {_spell_away(pod, workers or away)}", upstream=_some(workers or away)
        )
    if maintenance:
        return replace(cause, wait=Wait.MAINTENANCE, needs_action=False, upstream=_some(away))
    if any(_untolerated(each, pod) != [CORDON] for each in away):
        return replace(cause, wait=Wait.UNPROVEN, needs_action=False, upstream=_some(away))
    return cause


def _by_message(state: ClusterState, ref: Ref, pod: Pod, message: str) -> Cause:
    """Diagnose from the scheduler's message alone. An unnamed taint may only mean that a node is down for a while."""
    taints = [(key, value) for key, value in _NAMED_TAINT.findall(message) if not key.startswith("node-role.")]
    if "unschedulable" in message:
        return replace(_unspecified(message), wait=Wait.MAINTENANCE)
    if any(_PASSING_TAINT.match(key) for key, _ in taints) or re.search(r"taint(?:s|\(s\))", message):
        return replace(_unspecified(message), topic="unknown taint")
    if cause := contention_cause(pod, message, {}):
        return cause
    demands = list(demands_of(state.store, ref, pod))
    if taints:
        words = f"the pod does not tolerate the taint {listing('='.join(filter(None, each)) for each in taints)}"
        return Cause(
            "taint", words, "Add a toleration to the pod template, or remove the taint.", Wait.PROVEN, True, words
        )
    if demands and re.search("node (?:selector|affinity)", message):
        words = f"no node that it may use matches {' together with '.join(map(str, demands))}"
        return Cause(
            "selector", words, "Correct that constraint, or label a node to match it.", Wait.PROVEN, True, words
        )
    return _unspecified(message)


def _unspecified(message: str) -> Cause:
    return Cause("unscheduled", gist(message) or "the scheduler does not say why")


def _untolerated(traits: Traits, pod: Pod) -> list[Taint]:
    return [taint for taint in traits.taints if not any(_tolerates(each, taint) for each in pod.spec.tolerations)]


def _tolerates(toleration: Toleration, taint: Taint) -> bool:
    matches = toleration.key in ("", taint.key) and toleration.effect in ("", taint.effect)
    return matches and (toleration.operator == "Exists" or toleration.value == taint.value)


def _taint_cause(pod: Pod, tainted: Groups, scope: str) -> Cause:
    groups = {traits: nodes for traits, nodes in tainted.items() if not traits.control_plane} or tainted
    counts: Counter[str] = Counter()
    for traits, nodes in groups.items():
        for taint in _untolerated(traits, pod):
            if not _PASSING_TAINT.match(taint.key):
                counts[f"{'='.join(filter(None, (taint.key, taint.value)))}:{taint.effect}"] += len(nodes)
    names = sorted(counts, key=lambda each: (-counts[each], each))
    taints = listing(f"{each} on {counted(counts[each], 'node')}" for each in names)
    return Cause(
        "taint",
        f"the pod does not tolerate the taint{'s' * (len(names) > 1)} {taints}{scope}",
        f"Add a toleration for {names[0]} to the pod template, or remove that taint from a node.",
        Wait.PROVEN,
        needs_action=True,
        shared=("taint", names[0]),
    )


def _away_cause(pod: Pod, away: Groups, scope: str) -> Cause:
    nodes, cordoned = _some(away), any(CORDON in each.taints for each in away)
    return Cause(
        "away",
        f"no node{scope} is available: {_spell_away(pod, away)}" if scope else _spell_away(pod, away),
        f"Uncordon {listing(each.name for each in nodes)} once the work there is done." if cordoned else "",
        Wait.PROVEN,
        needs_action=True,
        shared="cordon" if cordoned else "nodes away",
        upstream=nodes,
    )


def _spell_away(pod: Pod, away: Groups) -> str:
    nodes, number = _some(away), size(away)
    who = (
        f"{nodes[0]} is"
        if number == 1
        else f"{counted(number, 'node')} ({', '.join(each.name for each in nodes[:3])}{', …' * (number > 3)}) are"
    )
    taints = {taint.key for each in away for taint in _untolerated(each, pod)}
    states = {"cordoned" if key == CORDON.key else f"tainted {key}" for key in taints}
    return f"{who} {' or '.join(sorted(states)[:3])}"


def _some(groups: Groups) -> tuple[Ref, ...]:
    return tuple(sorted(ref for nodes in groups.values() for ref in islice(nodes, _MOST_LOOKED_AT))[:20])


def _is_starting(state: ClusterState, traits: Traits, nodes: dict[Ref, Node]) -> bool:
    born = next(reversed(nodes.values())).metadata.creation_timestamp
    new = born is not None and state.now < born + _STARTUP
    return new and any(_STARTUP_TAINT.search(each.key) for each in traits.taints)


def _in_maintenance(state: ClusterState, pod: Ref, away: Groups) -> bool:
    """Whether the unavailable nodes will come back by themselves. A cordon alone does not show that."""
    if any(traits.in_transit or _is_starting(state, traits, nodes) for traits, nodes in away.items()):
        return True
    cordoned = {traits: nodes for traits, nodes in away.items() if CORDON in traits.taints}
    if not cordoned:
        return False
    upgrading = state.update.under_way or len({each.kubelet for each in state.node_groups.by_labels()}) > 1
    if upgrading or any(each.key.endswith("/not-ready") for traits in cordoned for each in traits.taints):
        return True
    # A pod whose template is older than the cordon replaces one that a drain has evicted.
    workload = workload_of(state.store, pod)
    entry = state.store.entries.get(workload) if workload else None
    rolled = (rolled_at(state.store, entry.ref) or entry.created) if entry else None
    times = (
        _cordoned_at(state, *each)
        for nodes in cordoned.values()
        for each in islice(reversed(nodes.items()), _MOST_LOOKED_AT)
    )
    return any(at and (rolled is None or rolled < at) and state.now - at < timedelta(hours=2) for at in times)


def _cordoned_at(state: ClusterState, ref: Ref, node: Node) -> datetime | None:
    entry = state.store.entries[ref]
    return cordoned_at(node) or (entry.health_since if entry.health_changed else None)
