"""A workload's own status says that it is stuck, and no pod says why."""

from datetime import datetime
from typing import NamedTuple

from graph.cluster_state import ClusterState
from graph.engine.claims import Claim, evidence, seen_if
from graph.queries.pod_trouble.admission import admission_cause
from graph.queries.pod_trouble.cause import Wait
from graph.rollout.nodes import is_in_transit
from graph.rules.workloads.stalled_rollout.thresholds import time_allowed
from models.objects.cluster import Node
from models.objects.workloads import DaemonSet, Job, StatefulSet, Workload
from models.refs import Ref
from models.report import Severity
from models.words import gist


class Stuck(NamedTuple):
    since: datetime
    wait: Wait
    words: str
    fact: str
    dated: bool = True  # otherwise `since` is only the earliest that it can have begun


def stuck_by_status(state: ClusterState, ref: Ref, workload: Workload) -> Stuck | None:
    if isinstance(workload, Job) or workload.rolled_out or not workload.wanted or workload.spec.paused:
        return None
    entry = state.store.entries[ref]
    if lapsed := workload.condition("Progressing", "False"):
        since = lapsed.last_transition_time or entry.health_since
        return Stuck(since, Wait.NONE, gist(lapsed.message or lapsed.reason), lapsed.words)
    if held := _held_by_old_pod(state, ref):
        return held
    if (
        state.store.coverage.complete("Pod", ref.namespace)
        and workload.status.replicas + workload.status.current_number_scheduled
    ):
        return None  # the pods give a better diagnosis
    pods = f"{workload.ready} of its {workload.wanted} pods are ready"
    if (down := workload.condition("Available", "False")) and down.last_transition_time:
        return Stuck(down.last_transition_time, Wait.UNPROVEN, pods, down.words)
    # The Events of a refusal run out, but a quota or a LimitRange that leaves no room is still there.
    if workload.status.replicas + workload.status.current_number_scheduled < workload.wanted:
        cause = admission_cause(state.store, ref, workload.spec.template.spec, "")
        pods += f", and {cause.words}" if cause.object else ""
    if workload.ready:
        return _partly_ready(state, ref, workload, pods)
    if entry.health_is_dated:
        return Stuck(max(entry.health_since, entry.rolled or entry.health_since), Wait.UNPROVEN, pods, pods)
    # A DaemonSet and a StatefulSet have no conditions. One pod that is down may only be restarting.
    written = max((each.time for each in workload.metadata.managed_fields if each.time), default=None)
    if written or (entry.created and workload.wanted > 1):
        return Stuck(written or entry.health_since, Wait.UNPROVEN, pods, pods, dated=written is not None)
    return None


def _partly_ready(state: ClusterState, ref: Ref, workload: Workload, pods: str) -> Stuck | None:
    """A DaemonSet or a StatefulSet has no progress deadline. While it rolls, its status changes with each pod."""
    if not isinstance(workload, DaemonSet | StatefulSet) or workload.ready >= workload.wanted:
        return None
    entry = state.store.entries[ref]
    writes = (each for each in workload.metadata.managed_fields if each.manager == "kube-controller-manager")
    since = min(max((each.time for each in writes if each.time), default=entry.seen), entry.seen)
    # The nodes are read only once it is overdue, as its status changes often and they are many.
    is_overdue = state.now >= since + time_allowed(state.settings, Wait.UNPROVEN)
    nodes = state.store.all("Node", Node) if is_overdue else ()
    excused = state.update.under_way or any(is_in_transit(node) for _, node in nodes)
    return Stuck(since, Wait.MAINTENANCE if excused else Wait.UNPROVEN, f"only {pods}", pods)


def _held_by_old_pod(state: ClusterState, ref: Ref) -> Stuck | None:
    """A StatefulSet's new pod takes the old one's name, so it must wait until that has gone."""
    for pod in state.store.not_ready_owned_by(ref) if ref.kind == "StatefulSet" else ():
        entry = state.store.entries[pod]
        # Without finalizers it waits for its kubelet, and a node that is down has a rule of its own.
        if pod.kind == "Pod" and entry.object.metadata.finalizers and (due := entry.object.metadata.deletion_timestamp):
            words = f"{pod} is stuck in Terminating, as {entry.health.message}"
            return Stuck(due, Wait.UNPROVEN, words, words)
    return None


def status_claim(state: ClusterState, ref: Ref, stuck: Stuck) -> Claim:
    since = stuck.since if stuck.dated else None
    return Claim(
        subject=ref,
        since=since,
        severity=Severity.ERROR if stuck.wait is Wait.NONE else Severity.WARNING,
        certainty=seen_if(stuck.dated),
        summary=lambda duration: (
            f"{ref} {duration.was} unable to roll out for {duration.lasted}: {stuck.words.rstrip('.')}."
        ),
        evidence=[evidence(since, ref, stuck.fact)],
        check=[state.commands.describe(ref), state.commands.run("get", "pods", "-o", "wide", namespace=ref.namespace)],
        upstream=[ref],
    )
