"""A new pod waits for what an old pod holds, and the old pod waits for its rollout to get a new pod ready."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from graph.cluster_state import ClusterState
from graph.engine.claims import Claim, evidence, race
from graph.engine.commands import POD_LOSS
from graph.queries.pod_trouble.cause import warnings_of
from graph.queries.pod_trouble.scheduling import awaits_node
from graph.queries.workloads import pods_of, workload_of
from graph.rules.ordering.wait_cycle.rings import Ring, Wait, by_way_of
from models.objects.pods import Pod
from models.objects.workloads import Deployment
from models.refs import Ref
from models.report import Evidence

REASONS = ("FailedScheduling", "FailedAttachVolume")

_TAKEN = re.compile(r"anti-affinity|didn't have free ports")
_VOLUME_USERS = re.compile(r"Multi-Attach error .{0,400} used by pod\(s\) (.{1,2000})")
_PERCENT = re.compile(r"([0-9]{1,3})%")
_RECREATE = "Then let the rollout remove a pod first: maxUnavailable: 1, or the Recreate strategy."


class _Hold(NamedTuple):
    holder: Ref
    what: str
    sign: Evidence
    certain: bool = False
    lock: Ref | None = None


def is_stalled(state: ClusterState, ref: Ref, is_long_ago: Callable[[datetime], bool]) -> bool:
    """Whether this is a Deployment that has kept its old pods for long."""
    if not keeps_old_pods(state, ref):
        return False
    entry = state.store.entries[ref]
    return bool(entry.rolled is None or entry.object.condition("Progressing", "False") or is_long_ago(entry.rolled))


def waits(state: ClusterState, ref: Ref, is_long_ago: Callable[[datetime], bool]) -> Iterator[Wait]:
    """A Deployment waits for a pod that holds what its new pod needs. An old pod waits for its own Deployment.

    `is_long_ago` has timed these waits already, so they have no `since`.
    """
    store = state.store
    deployment = workload_of(store, ref) if ref.kind == "Pod" else ref
    if not (deployment and is_stalled(state, deployment, is_long_ago)):
        return
    overdue = store.entries[deployment].object.condition("Progressing", "False")
    pods = sorted(pods_of(store, deployment).items(), key=lambda pair: pair[0])
    ready = [(each, pod) for each, pod in pods if pod.ready]
    locks = [(each, pod) for each, pod in ready if store.owned_by(each)]
    for new, pod in pods:
        since = pod.metadata.creation_timestamp
        if pod.ready or not since or not (overdue or is_long_ago(since)):
            continue
        if ref != deployment and ref in _older(ready, pod):
            fact = evidence(None, deployment, "its maxUnavailable comes to 0, so no ready pod may go first")
            yield Wait(deployment, ref, None, [fact])
            return
        if ref == deployment and (hold := _hold(state, new, pod, _older(ready, pod), _older(locks, pod))):
            yield _wait(state, deployment, new, since, hold)
            return


def _hold(state: ClusterState, ref: Ref, pod: Pod, old: Iterator[Ref], owning: Iterator[Ref]) -> _Hold | None:
    """`old` are the ready pods of earlier revisions, and `owning` those of them that own an object."""
    events, unscheduled = warnings_of(state.store, ref, *REASONS), pod.condition("PodScheduled", "False")
    if not pod.spec.node_name and pod.status.phase != "Running":
        event = next((each for each in events if _TAKEN.search(each.message)), None)
        message = (unscheduled.message if unscheduled else "") or (event.message if event else "")
        if _TAKEN.search(message) and (first := next(old, None)) and not awaits_node(state, ref, pod, message):
            what = "a place on a node" if "anti-affinity" in message else "a host port"
            return _Hold(first, what, evidence(event.first if event else None, ref, message))
    elif pod.status.phase == "Pending":
        for event in events:
            if users := _VOLUME_USERS.search(event.message):
                named = [Ref("Pod", ref.namespace, name) for name in re.split(r"[,\s]+", users[1])]
                # If it is none of its own, it can be an old pod of another rollout that is stuck too.
                holder = next((each for each in old if each in named), named[0])
                return _Hold(holder, "a volume", evidence(event.first, ref, event.message), certain=True)
    elif all(each.state.running for each in pod.status.container_statuses):
        for holder in owning:
            for lock in state.store.owned_by(holder):
                if lock.kind in ("ConfigMap", "Lease.coordination.k8s.io"):
                    sign = evidence(None, lock, f"is owned by {holder}, as a leader's lock is until its pod is gone")
                    return _Hold(holder, f"the lock {lock}", sign, lock=lock)
    return None


def _wait(state: ClusterState, deployment: Ref, pod: Ref, since: datetime, hold: _Hold) -> Wait:
    def reword(claim: Claim, ring: Ring) -> Claim:
        kept = "the rollout keeps the old pod until the new one is ready"
        if (owner := ring[1].first) != deployment:
            kept = f"{owner} keeps that pod while it waits for this rollout{by_way_of(ring[3:])}"
        return replace(
            claim,
            since=since,
            summary=lambda duration: (
                f"{deployment} {duration.was} deadlocked for {duration.lasted}: its new pod needs {hold.what} "
                f"that the old {hold.holder} holds, and {kept}."
            ),
            check=[state.commands.describe(pod), state.commands.get(deployment, "-o", "yaml")],
            remedy=f"Delete {hold.holder}, which may be its last ready pod.{POD_LOSS} "
            + ("Then have the pod report ready before it is the leader." if hold.lock else _RECREATE),
            race=race(hold.holder, pod, None, since),
            harms=[pod, *(each.then for each in ring[2:])],
        )

    facts = [evidence(since, pod, "created, and has not become ready"), hold.sign]
    via = [pod, hold.lock] if hold.lock else [pod]
    return Wait(hold.holder, deployment, None, facts, not hold.certain, via, reword=reword)


def keeps_old_pods(state: ClusterState, ref: Ref) -> bool:
    """It is in a rolling update that may leave no replica unavailable. A percentage is rounded down."""
    if (deployment := state.store.get(ref, Deployment)) is None:
        return False
    strategy, status = deployment.spec.strategy, deployment.status
    if status.replicas <= status.updated_replicas or strategy.type == "Recreate" or deployment.spec.paused:
        return False
    allowed = "25%" if strategy.rolling_update.max_unavailable is None else strategy.rolling_update.max_unavailable
    percent = _PERCENT.fullmatch(str(allowed))
    return int(percent[1]) * deployment.wanted < 100 if percent else allowed == 0


def _older(pods: list[tuple[Ref, Pod]], new: Pod) -> Iterator[Ref]:
    return (ref for ref, pod in pods if _precedes(pod, new))


def _precedes(old: Pod, new: Pod) -> bool:
    born, later = old.metadata.creation_timestamp, new.metadata.creation_timestamp
    return old.metadata.owner_references != new.metadata.owner_references and bool(born and later and born <= later)
