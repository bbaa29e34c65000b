"""When a pod in trouble counts as stalled."""

from datetime import datetime, timedelta
from itertools import islice

from graph.cluster_state import ClusterState
from graph.queries.pod_trouble import Kind, Trouble, unready_since
from graph.queries.pod_trouble.cause import Cause, Wait
from graph.queries.pod_trouble.diagnosis import DEFAULT_SCHEDULER, cause_of
from graph.queries.pod_trouble.symptom import BACK_OFF_RESET, FIRST_BACK_OFF, length_of
from graph.rollout.nodes import is_in_transit
from graph.rules.workloads.stalled_rollout import ABOUT
from graph.rules.workloads.stalled_rollout.failing_pods import FailingPod, FailingPods, Stall
from graph.rules.workloads.stalled_rollout.thresholds import BACK_OFF, time_allowed
from models.objects.cluster import Node
from models.objects.pods import Pod
from models.objects.workloads import Deployment
from models.refs import Ref
from models.state.changes import Change

_LOOK_AGAIN = timedelta(seconds=30)  # nodes, claims and quotas change without the pod changing
_SHORT_RUN = timedelta(minutes=1)
_JOBS = ("Job", "CronJob")


class PodTimer:
    def __init__(self, state: ClusterState) -> None:
        self._state = state
        self._shortest_wait = min(time_allowed(state.settings, each) for each in Wait if each is not Wait.NONE)
        self.last_scheduled: datetime | None = None
        self._leaving: dict[str, dict[Ref, datetime]] = {}  # by namespace: when each terminating pod should be gone
        self._left: dict[str, datetime] = {}  # by namespace: when a pod last went

    def note_leaving(self, change: Change) -> None:
        """A pod holds its place on its node until it has stopped."""
        ref, pod = change.ref, change.object
        if not (isinstance(pod, Pod) and pod.spec.node_name):
            return
        if change.deleted:
            self._leaving.get(ref.namespace, {}).pop(ref, None)
            self._left[ref.namespace] = change.at
        elif deadline := pod.metadata.deletion_timestamp:
            self._leaving.setdefault(ref.namespace, {})[ref] = deadline

    def got_new_node(self, failing: FailingPod, pod: Pod) -> bool:
        """It waited only for a node to be added, and no longer than a pod may. An autoscaler need not say so."""
        state = self._state
        if failing.kind is not Kind.UNSCHEDULED or not (
            node := state.store.present(Ref("Node", "", pod.spec.node_name))
        ):
            return False
        soon = state.now < failing.since + time_allowed(state.settings, Wait.UNPROVEN)
        return soon and node.created is not None and node.created >= failing.since

    def forget(self, before: datetime) -> None:
        self._leaving = {namespace: pods for namespace, pods in self._leaving.items() if pods}
        self._left = {namespace: at for namespace, at in self._left.items() if at >= before}

    def examine(self, workload: Ref, pods: FailingPods, failing: FailingPod, pod: Pod, trouble: Trouble) -> None:
        """Note whether it has stalled, and when to look again."""
        state = self._state
        if trouble.recovers_at:
            pods.look_again(failing, trouble.recovers_at)
        if workload.kind in _JOBS and trouble.kind is Kind.UNREADY:
            return  # a Job's pod need not be ready
        # Most pods are ready before any cause could count, and are never diagnosed.
        earliest = failing.since + self._shortest_wait
        if trouble.kind < Kind.CRASHING and state.now < earliest:
            pods.look_again(failing, earliest)
            return
        cause = cause_of(state, failing.ref, pod, trouble)
        # A pod without a workload is often unready by design. OpenShift's guard pods, for example, mirror another pod.
        if (
            workload.kind == "Pod"
            and trouble.kind < Kind.CRASHING
            and not cause.needs_action
            and cause.topic != "scheduler"
        ):
            return
        since = failing.since if failing.witnessed else min(failing.since, cause.since or failing.since)
        wait, start = self._wait(workload, pods, pod, trouble, cause, since)
        due, stall = start + time_allowed(state.settings, wait), failing.stall
        if trouble.recovers_at and (pod.ready and wait is Wait.UNPROVEN):
            return  # it may well have recovered
        # An autoscaler can take a while to say that it brings a node.
        young = state.now < since + time_allowed(state.settings, Wait.UNPROVEN)
        excused = wait is Wait.MAINTENANCE and trouble.kind is Kind.UNSCHEDULED and young
        if due <= state.now or (stall and not excused):
            # Between two tries, a pod's status can say less than it did.
            if stall is None or cause.topic or not stall.cause.topic:
                pods.set_stall(failing, Stall(failing.ref, trouble, cause, since))
        else:
            pods.set_stall(failing, None)
            pods.look_again(failing, min(due, state.now + _LOOK_AGAIN))

    def _wait(
        self, workload: Ref, pods: FailingPods, pod: Pod, trouble: Trouble, cause: Cause, since: datetime
    ) -> tuple[Wait, datetime]:
        """How long it may last, and from when."""
        state, wait = self._state, cause.wait
        if wait is Wait.ROOM:
            usual = time_allowed(state.settings, Wait.UNPROVEN)
            leaving = max(islice(reversed(self._leaving.get(workload.namespace, {}).values()), 20), default=None)
            if leaving and leaving + usual > state.now:
                return Wait.UNPROVEN, max(since, min(leaving, since + time_allowed(state.settings, Wait.MAINTENANCE)))
            queued = workload.kind in _JOBS or state.update.under_way or self._is_replacing_pods(workload, pods)
            if queued or state.now >= since + usual:
                return Wait.UNPROVEN, since
            return wait, max(since, self._left.get(workload.namespace, since))
        if wait is Wait.SCHEDULER and pod.spec.scheduler_name == DEFAULT_SCHEDULER:
            # A scheduler that places other pods is alive, and has a long queue.
            busy = self.last_scheduled and self.last_scheduled > since + _LOOK_AGAIN
            return Wait.UNPROVEN if busy else wait, since
        node = state.store.get(Ref("Node", "", pod.spec.node_name), Node)
        if node and is_in_transit(node) and not cause.needs_action:
            return Wait.MAINTENANCE, since
        if trouble.kind is Kind.CRASHING and self._is_looping(pod, trouble, since):
            return Wait.NONE, since
        if wait is not Wait.UNPROVEN:
            return wait, since
        ready = node.condition("Ready", "True") if node else None
        placed = pod.condition("PodScheduled", "True")
        starts = [each.last_transition_time for each in (ready, placed) if each]
        # The time that its image took is not the container's. Each restart pulls again.
        pulled = state.store.events.about(Ref("Pod", pod.metadata.namespace, pod.metadata.name)).get("Pulled")
        first_run = trouble.kind is Kind.UNREADY or not cause.topic
        starts += [pulled.first] if pulled and first_run else []
        return wait, max([since, *filter(None, starts)])

    def _is_replacing_pods(self, workload: Ref, pods: FailingPods) -> bool:
        """An old pod will leave once a new one that is starting is ready."""
        body = self._state.store.get(workload, Deployment)
        return body is not None and body.status.replicas > body.updated and len(pods.pods) > pods.unscheduled

    def _is_looping(self, pod: Pod, trouble: Trouble, since: datetime) -> bool:
        """Its back-off has reached the threshold, as the kubelet says or as its restarts imply."""
        now, limit = self._state.now, self._state.settings.limit(ABOUT.name, BACK_OFF)
        if trouble.back_off >= limit:
            return True
        status = next(each for each in pod.containers if each.name == trouble.container)
        run, running = status.last_run, status.state.running
        if run is None or length_of(run) >= BACK_OFF_RESET or (run.exit_code == 0 and not status.state.waiting):
            return False
        if running and pod.ready and (not running.started_at or now > running.started_at + length_of(run)):
            return False  # it has outlived its last run
        unready = unready_since(pod)
        never_ready = bool(not pod.ready and unready and run.started_at and unready <= run.started_at)
        # A container that takes long to crash takes long to grow its back-off.
        if never_ready and status.restart_count >= 2 and length_of(run) > FIRST_BACK_OFF and now >= since + 3 * limit:
            return True
        pauses = status.restart_count - (running is not None)
        implied: timedelta = FIRST_BACK_OFF * 2 ** min(pauses - 1, 5)
        return not trouble.back_off and (never_ready or length_of(run) < _SHORT_RUN) and pauses > 0 and implied >= limit
