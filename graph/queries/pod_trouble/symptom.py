"""What a pod's own status says is wrong with it."""

import re
from datetime import datetime, timedelta
from enum import IntEnum
from typing import NamedTuple

from graph.queries.workloads import crashes
from models.objects.pods import ContainerStatus, Pod, Run
from models.words import counted, parse_duration

FIRST_BACK_OFF = timedelta(seconds=10)
BACK_OFF_RESET = timedelta(minutes=10)  # the kubelet forgets the crashes of a container that has run for this long

_INCURABLE = frozenset({"CreateContainerConfigError", "InvalidImageName", "ErrImageNeverPull"})
# Temporary errors, for which the kubelet uses the same reasons.
_PASSING = re.compile(r"not found|failed to sync|timed out|deadline exceeded|not yet been read|not registered|refused")
_CRASHED = ("CrashLoopBackOff", "RunContainerError", "PostStartHookError")
_BACK_OFF = re.compile(r"[Bb]ack-off ((?:\d{1,2}m)?\d{1,2}s) ")
NO_DETAIL = "not ready"  # the words for a pod whose status says no more than that
_SHORTEST_RECOVERY = timedelta(minutes=1)


class Kind(IntEnum):
    """Ordered from the least specific to the most."""

    UNREADY = 0
    UNSCHEDULED = 1
    WAITING = 2
    CRASHING = 3
    INCURABLE = 4


class Trouble(NamedTuple):
    kind: Kind
    words: str
    container: str = ""
    back_off: timedelta = timedelta()  # the kubelet doubles it with each crash in a row
    recovers_at: datetime | None = None  # the container runs again, and has recovered if it still does then


def trouble_of(pod: Pod, now: datetime | None = None) -> Trouble | None:
    """Given `now`, a container that has only just been restarted still counts as crashing, even if it is ready."""
    if not pod.active:
        return None
    restarted = _just_restarted(pod, now) if now else None
    if pod.ready:
        return restarted
    waits = [(each.name, each.state.waiting) for each in pod.containers if each.state.waiting]
    for name, wait in waits:
        if is_incurable(wait.reason, wait.message):
            return Trouble(Kind.INCURABLE, f"{wait.reason}: {wait.message}", name)
    crash = crashes(pod)
    for name, wait in waits:
        if wait.reason in _CRASHED:
            pause = _BACK_OFF.search(wait.message)
            words = crash.words if crash and crash.container == name else f"container {name} is in {wait.reason}"
            return Trouble(Kind.CRASHING, words, name, parse_duration(pause[1]) if pause else timedelta())
    if crash and any(each.name == crash.container and _has_died(each) for each in pod.containers):
        return Trouble(Kind.CRASHING, crash.words, crash.container)
    return restarted or _not_started(pod)


def is_incurable(reason: str, error: str) -> bool:
    return reason in _INCURABLE and not _PASSING.search(error)


def unready_since(pod: Pod) -> datetime | None:
    ready = pod.condition("Ready")
    return (ready.last_transition_time if ready else None) or pod.metadata.creation_timestamp


def length_of(run: Run) -> timedelta:
    """Zero for one that never started."""
    return max(run.finished_at - run.started_at, timedelta()) if run.started_at and run.finished_at else timedelta()


def _has_died(container: ContainerStatus) -> bool:
    return container.state.terminated is not None and container.state.terminated.exit_code != 0


def _just_restarted(pod: Pod, now: datetime) -> Trouble | None:
    """A container in a crash loop runs, and may be ready, for a while after each start."""
    for each in pod.containers:
        if each.restart_count and (running := each.state.running) and (run := each.last_state.terminated):
            started, lasted = running.started_at or run.finished_at, length_of(run)
            recovers_at = started + min(max(2 * lasted, _SHORTEST_RECOVERY), BACK_OFF_RESET) if started else now
            if now < recovers_at and lasted < BACK_OFF_RESET:
                words = f"container {each.name} has just been restarted, {counted(each.restart_count, 'time')} in all"
                return Trouble(Kind.CRASHING, words, each.name, recovers_at=recovers_at)
    return None


def _not_started(pod: Pod) -> Trouble | None:
    if unscheduled := pod.condition("PodScheduled", "False"):
        if unscheduled.reason == "SchedulingGated":
            return None  # a queue holds it back on purpose
        return Trouble(Kind.UNSCHEDULED, f"not scheduled: {unscheduled.message or unscheduled.reason}")
    if not (pod.spec.node_name or pod.status.conditions or pod.containers) and pod.status.phase == "Pending":
        return None if pod.spec.scheduling_gates else Trouble(Kind.UNSCHEDULED, "no scheduler has looked at it")
    waits = [(each.name, each.state.waiting) for each in pod.containers if each.state.waiting]
    if waits and not any(each.state.running for each in pod.status.init_container_statuses if not each.ready):
        name, wait = max(waits, key=lambda pair: (bool(pair[1].message), pair[1].reason != "PodInitializing"))
        return Trouble(Kind.WAITING, ": ".join(filter(None, (wait.reason, wait.message))), name)
    ready = pod.condition("Ready")
    return Trouble(Kind.UNREADY, f"not ready: {ready.message}" if ready and ready.message else NO_DETAIL)
