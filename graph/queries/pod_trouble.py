"""What keeps a pod from being ready."""

import re
from datetime import datetime, timedelta
from enum import IntEnum
from typing import NamedTuple

from graph.queries.workloads import crashes
from models.objects.pods import Pod
from models.words import parse_duration

_INCURABLE = frozenset({"CreateContainerConfigError", "InvalidImageName", "ErrImageNeverPull"})
# The kubelet gives the same reason for these, which do pass.
_PASSING = re.compile(r"not found|failed to sync|timed out|deadline exceeded|not yet been read|not registered|refused")
_BACK_OFF = re.compile(r"[Bb]ack-off ((?:\d{1,2}m)?\d{1,2}s) ")


class Kind(IntEnum):
    """From the vaguest to the most telling."""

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


def trouble_of(pod: Pod) -> Trouble | None:
    if pod.ready or not pod.active:
        return None
    waits = [(each.name, each.state.waiting) for each in pod.containers if each.state.waiting]
    for name, wait in waits:
        if wait.reason in _INCURABLE and not _PASSING.search(wait.message):
            return Trouble(Kind.INCURABLE, f"{wait.reason}: {wait.message}", name)
    crash = crashes(pod)
    for name, wait in waits:
        if wait.reason == "CrashLoopBackOff":
            pause = _BACK_OFF.search(wait.message)
            words = crash.words if crash else f"container {name} is in {wait.reason}"
            return Trouble(Kind.CRASHING, words, name, parse_duration(pause[1]) if pause else timedelta())
    if crash and any(each.name == crash.container and each.state.terminated for each in pod.containers):
        return Trouble(Kind.CRASHING, crash.words, crash.container)
    if unscheduled := pod.condition("PodScheduled", "False"):
        if unscheduled.reason == "SchedulingGated":
            return None  # a queue holds it back on purpose
        return Trouble(Kind.UNSCHEDULED, f"not scheduled: {unscheduled.message or unscheduled.reason}")
    if waits and not any(each.state.running for each in pod.status.init_container_statuses if not each.ready):
        name, wait = max(waits, key=lambda pair: (bool(pair[1].message), pair[1].reason != "PodInitializing"))
        return Trouble(Kind.WAITING, ": ".join(filter(None, (wait.reason, wait.message))), name)
    ready = pod.condition("Ready")
    return Trouble(Kind.UNREADY, f"not ready: {ready.message}" if ready and ready.message else "not ready")


def unready_since(pod: Pod) -> datetime | None:
    ready = pod.condition("Ready")
    return (ready.last_transition_time if ready else None) or pod.metadata.creation_timestamp
