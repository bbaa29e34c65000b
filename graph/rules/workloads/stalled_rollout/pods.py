"""A workload's pods do not come up."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from typing import NamedTuple

from graph.engine.claims import Claim
from graph.engine.rule import Rule
from graph.queries.pod_trouble import Kind, Trouble, trouble_of, unready_since
from graph.queries.pod_trouble.cause import Cause
from graph.queries.workloads import workload_of, workload_or_self
from graph.rules.workloads.stalled_rollout import ABOUT
from graph.rules.workloads.stalled_rollout.claims import pod_claim
from graph.rules.workloads.stalled_rollout.failing_pods import FailingPod, FailingPods
from graph.rules.workloads.stalled_rollout.job_runs import JobRuns, owner_of_runs
from graph.rules.workloads.stalled_rollout.own_status import status_claim, stuck_by_status
from graph.rules.workloads.stalled_rollout.pod_timer import PodTimer
from graph.rules.workloads.stalled_rollout.refusals import refusal_of
from graph.rules.workloads.stalled_rollout.thresholds import (
    BACK_OFF,
    MAINTENANCE,
    PROVEN,
    SCHEDULER,
    UNREADY,
    time_allowed,
)
from models.kinds import WORKLOAD_KINDS
from models.objects.pods import Pod
from models.objects.workloads import Job, Workload
from models.refs import Ref
from models.state.changes import Change, EventSummary

# If a stalled pod goes from the state on the left to one on the right, its first fault is over.
_PROGRESS = {
    Kind.INCURABLE: (Kind.WAITING, Kind.UNREADY, Kind.CRASHING),
    Kind.WAITING: (Kind.UNREADY, Kind.CRASHING),
    Kind.CRASHING: (Kind.UNREADY,),
}
_CATCH_UP = timedelta(minutes=1)  # a workload's status lags its pods


class _Reported(NamedTuple):
    claim: Claim
    cause: Cause | None


class StalledWorkload(Rule[Ref]):
    """The key is a workload, a CronJob, or a pod that has neither."""

    about = ABOUT
    needs = (("Pod", *sorted(WORKLOAD_KINDS)),)
    kinds = WORKLOAD_KINDS | {"Pod", "CronJob"}
    reasons = frozenset({"*", "Scheduled", "Killing", "TriggeredScaleUp", "Nominated"})
    thresholds = (UNREADY, BACK_OFF, MAINTENANCE, PROVEN, SCHEDULER)

    def prepare(self) -> None:
        self._failing: dict[Ref, FailingPods] = {}
        self._key_of: dict[Ref, Ref] = {}  # by pod
        self._reported: dict[Ref, _Reported] = {}
        self._recovered: dict[Ref, datetime] = {}  # when a workload's last failing pod recovered or went
        self._scaled_up: set[Ref] = set()  # workloads whose reported pod has just got a new node
        self._timer, self._runs = PodTimer(self.state), JobRuns(self.state)

    def on_change(self, change: Change) -> None:
        ref, body = change.ref, change.object
        if isinstance(body, Pod):
            self._note_pod(change, body)
        elif isinstance(body, Job):
            for key in self._runs.note(ref, body):
                self.enqueue(key)
            if (owner := owner_of_runs(self.store, ref)) != ref and ref in self._failing:
                for failing in self._failing.pop(ref).pods.values():  # they were listed before their Job
                    self._track(owner, replace(failing, due=None, stall=None))
                self.enqueue(ref)
        elif ref in self._reported or (isinstance(body, Workload) and not body.rolled_out):
            self.enqueue(ref)

    def on_event(self, event: EventSummary) -> None:
        if event.reason == "Scheduled":
            self._timer.last_scheduled = max(event.last, self._timer.last_scheduled or event.last)
        elif key := self._key_of.get(event.about):
            stall = self._failing[key].pods[event.about].stall
            # Once the cause is known, a repeated Event adds only to a count, which is read at the end.
            if not (stall and stall.cause.evidence and event.warning):
                self._failing[key].changed[event.about] = None
                self.enqueue(key)

    def on_end(self) -> None:
        for pods in self._failing.values():
            pods.changed.update(dict.fromkeys(pods.pods))

    def forget(self, before: datetime) -> None:
        self._runs.forget()
        self._recovered = {key: at for key, at in self._recovered.items() if at >= before}
        self._timer.forget(before)

    def evaluate(self, key: Ref) -> Iterator[Claim]:
        last = self._reported.pop(key, None)
        excused, recovered = self._examine(key)
        excused |= key in self._scaled_up
        self._scaled_up.discard(key)
        pods = self._failing.get(key)
        alike = pods.worst() if pods else None
        cause = alike.example.cause if alike else last.cause if last else None
        claim = self._runs.claim(key, cause)
        if claim is None:
            claim = pod_claim(self.state, key, alike) if alike else None if pods else self._by_status(key)
        if claim:
            # The cause is now known better, so the new claim replaces the old one.
            if last and (last.claim.cause, last.claim.shared_cause) != (claim.cause, claim.shared_cause):
                self.withdraw()
            self._reported[key] = _Reported(claim, cause)
            yield claim
        elif last and excused:
            self.withdraw()
        elif last and recovered:
            yield replace(last.claim, until=recovered)

    def _note_pod(self, change: Change, pod: Pod) -> None:
        ref, key = change.ref, self._key_of.get(change.ref)
        if change.deleted or pod.metadata.deletion_timestamp:
            self._timer.note_leaving(change)
        trouble = trouble_of(pod, self.state.now) if not change.deleted and self.store.entries[ref].has_body else None
        if key is None:
            if trouble:
                since = change.at if change.witnessed else min(unready_since(pod) or change.at, change.at)
                workload = owner_of_runs(self.store, workload_or_self(self.store, ref))
                self._track(workload, FailingPod(ref, trouble.kind, since, change.witnessed))
            elif pod.status.phase == "Failed" and (job := workload_of(self.store, ref)):
                self.enqueue(owner_of_runs(self.store, job))
            return
        if key in self._reported and self._timer.got_new_node(self._failing[key].pods[ref], pod):
            self._scaled_up.add(key)
        if trouble:
            self._failing[key].changed[ref] = None
        else:
            self._untrack(key, ref)
        self.enqueue(key)

    def _track(self, key: Ref, failing: FailingPod) -> None:
        self._key_of[failing.ref] = key
        if key not in self._failing:
            self._failing[key] = FailingPods()
        self._failing[key].add(failing)
        self.enqueue(key)

    def _untrack(self, key: Ref, pod: Ref) -> None:
        del self._key_of[pod]
        self._failing[key].remove(pod)
        if not self._failing[key].pods:
            del self._failing[key]
            self._recovered[key] = self.state.now

    def _examine(self, key: Ref) -> tuple[bool, datetime | None]:
        """Examine the pods that have changed or are due.

        Returns whether one turned out to wait for node maintenance, and since when a crashing one has stayed up.
        """
        excused, recovered = False, None
        pods = self._failing.get(key) or FailingPods()
        for failing in pods.take_work(self.state.now):
            pod = self.store.get(failing.ref, Pod)
            trouble = trouble_of(pod, self.state.now) if pod else None
            if pod is None or trouble is None:
                ready = pod.condition("Ready", "True") if pod else None
                recovered = max(ready.last_transition_time or self.state.now, failing.since) if ready else None
                self._untrack(key, failing.ref)
                continue
            failing = self._at_its_stage(pods, failing, trouble)
            was_stalled = failing.stall is not None
            self._timer.examine(key, pods, failing, pod, trouble)
            excused |= was_stalled and failing.stall is None
        if due := pods.next_due:
            self.lasted(due, timedelta())
        return excused, recovered

    def _at_its_stage(self, pods: FailingPods, failing: FailingPod, trouble: Trouble) -> FailingPod:
        """Restart the pod's timer when it is scheduled, or gets past its fault."""
        old, new = failing.kind, trouble.kind
        moved = (old is Kind.UNSCHEDULED) != (new is Kind.UNSCHEDULED)
        if moved or (failing.stall and new in _PROGRESS.get(old, ())):
            failing = FailingPod(failing.ref, new, self.state.now, witnessed=True)
            pods.add(failing)
        failing.kind = new
        return failing

    def _by_status(self, key: Ref) -> Claim | None:
        workload, recovered = self.store.get(key, Workload), self._recovered.get(key)
        stuck = stuck_by_status(self.state, key, workload) if workload else None
        if workload is None or stuck is None:
            self._recovered.pop(key, None)
            return None
        if refusal_of(self.state, key, workload) or (recovered and not self.lasted(recovered, _CATCH_UP)):
            return None
        overdue = self.lasted(stuck.since, time_allowed(self.state.settings, stuck.wait))
        return status_claim(self.state, key, stuck) if overdue else None
