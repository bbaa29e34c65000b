"""A new pod needs what an old pod holds, and the rollout keeps the old pod until the new one is ready."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from graph.engine.claims import Claim, evidence, race, seen_if
from graph.engine.commands import POD_LOSS
from graph.engine.rule import Rule
from graph.queries.pod_trouble.scheduling import awaits_node
from graph.queries.workloads import pods_of, workload_of
from graph.rules.ordering.wait_cycle import ABOUT
from models.objects.pods import Pod
from models.objects.workloads import Deployment
from models.refs import Ref
from models.report import Evidence, Outcome, Severity
from models.settings import Threshold
from models.state.changes import Change, EventSummary

KEPT_OUT = Threshold(
    "old_pod_after", timedelta(minutes=5), "a new pod that an old pod blocks for this long is a deadlock"
)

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


class OldPodCycle(Rule[Ref]):
    about = ABOUT
    variant = """A Deployment may not remove an old pod until a new pod is ready, but the new pod needs something that
    the old pod holds: its place on a node (anti-affinity, a host port), a volume (Multi-Attach error), or a leader
    election lock."""
    needs = (("Deployment",), ("Pod",))
    kinds = frozenset({"Deployment", "Pod"})
    reasons = frozenset({"FailedScheduling", "FailedAttachVolume"})
    thresholds = (KEPT_OUT,)

    def prepare(self) -> None:
        self._surging: dict[str, set[Ref]] = {}  # by namespace, those that have been at it for long
        self._told: dict[Ref, EventSummary] = {}  # by pod

    def on_change(self, change: Change) -> None:
        ref, body = change.ref, change.object
        if type(body) is Deployment and self.store.get(ref, Deployment) and _keeps_old_pods(body):
            self.enqueue(ref)
        elif ref.namespace in self._surging:
            self._enqueue_workload(ref)

    def on_event(self, event: EventSummary) -> None:
        if _TAKEN.search(event.message) or _VOLUME_USERS.search(event.message):
            self._told[event.about] = event
            self._enqueue_workload(event.about)

    def forget(self, before: datetime) -> None:
        self._told = {pod: event for pod, event in self._told.items() if self.store.present(pod)}

    def _enqueue_workload(self, ref: Ref) -> None:
        if (workload := workload_of(self.store, ref)) and workload in self._surging.get(ref.namespace, ()):
            self.enqueue(workload)

    def evaluate(self, key: Ref) -> Iterator[Claim]:
        body = self.store.get(key, Deployment)
        if body is None or not _keeps_old_pods(body):
            self._surging.get(key.namespace, set()).discard(key)
            if not self._surging.get(key.namespace):
                self._surging.pop(key.namespace, None)
            return
        overdue, rolled = body.condition("Progressing", "False"), self.store.entries[key].rolled
        if rolled and not (overdue or self.lasted(rolled, KEPT_OUT)):
            return
        self._surging.setdefault(key.namespace, set()).add(key)
        pods = sorted(pods_of(self.store, key).items(), key=lambda pair: pair[0])
        ready = [(ref, pod) for ref, pod in pods if pod.ready]
        locks = [(ref, pod) for ref, pod in ready if self.store.owned_by(ref)]
        for ref, pod in pods:
            since = pod.metadata.creation_timestamp
            kept_out = since and not pod.ready and (overdue or self.lasted(since, KEPT_OUT))
            if since and kept_out and (hold := self._hold(ref, pod, _older(ready, pod), _older(locks, pod))):
                yield self._claim(key, ref, since, hold)
                return

    def _hold(self, ref: Ref, pod: Pod, old: Iterator[Ref], owning: Iterator[Ref]) -> _Hold | None:
        """`old` are the ready pods of earlier revisions, and `owning` those of them that own an object."""
        event, unscheduled = self._told.get(ref), pod.condition("PodScheduled", "False")
        if not pod.spec.node_name and pod.status.phase != "Running":
            message = (unscheduled.message if unscheduled else "") or (event.message if event else "")
            if _TAKEN.search(message) and (first := next(old, None)) and not awaits_node(self.state, ref, pod, message):
                what = "a place on a node" if "anti-affinity" in message else "a host port"
                return _Hold(first, what, evidence(event.first if event else None, ref, message))
        elif pod.status.phase == "Pending":
            users = _VOLUME_USERS.search(event.message) if event else None
            for holder in old if users else ():
                if event and users and holder.name in re.split(r"[,\s]+", users[1]):
                    return _Hold(holder, "a volume", evidence(event.first, ref, event.message), certain=True)
        elif all(each.state.running for each in pod.status.container_statuses):
            for holder in owning:
                for lock in self.store.owned_by(holder):
                    if lock.kind in ("ConfigMap", "Lease.coordination.k8s.io"):
                        sign = evidence(
                            None, lock, f"is owned by {holder}, as a leader's lock is until its pod is gone"
                        )
                        return _Hold(holder, f"the lock {lock}", sign, lock=lock)
        return None

    def _claim(self, deployment: Ref, pod: Ref, since: datetime, hold: _Hold) -> Claim:
        return Claim(
            subject=deployment,
            cause=hold.holder,
            since=since,
            severity=Severity.ERROR,
            outcome=Outcome.WILL_NOT_HEAL,
            certainty=seen_if(hold.certain),
            summary=lambda duration: (
                f"{deployment} {duration.was} deadlocked for {duration.lasted}: its new pod needs {hold.what} "
                f"that the old {hold.holder} holds, and the rollout keeps the old pod until the new one is ready."
            ),
            evidence=[
                evidence(since, pod, "created, and has not become ready"),
                hold.sign,
                evidence(None, deployment, "its maxUnavailable comes to 0, so no ready pod may go first"),
            ],
            also=[pod, *([hold.lock] if hold.lock else [])],
            check=[self.state.commands.describe(pod), self.state.commands.get(deployment, "-o", "yaml")],
            remedy=f"Delete {hold.holder}, which may be its last ready pod.{POD_LOSS} "
            + ("Then have the pod report ready before it is the leader." if hold.lock else _RECREATE),
            race=race(hold.holder, pod, None, since),
            harms=[pod],
        )


def _keeps_old_pods(deployment: Deployment) -> bool:
    """It is in a rolling update that may leave no replica unavailable. A percentage is rounded down."""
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
