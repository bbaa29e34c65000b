"""How long each kind of cause must last."""

from datetime import timedelta

from graph.queries.pod_trouble.cause import Wait
from graph.rules.workloads.stalled_rollout import ABOUT
from models.settings import Settings, Threshold

UNREADY = Threshold("unready_after", timedelta(minutes=5), "a pod that is unready for this long has stalled")
BACK_OFF = Threshold("back_off", timedelta(seconds=40), "a pod whose CrashLoopBackOff delay reaches this has stalled")
MAINTENANCE = Threshold(
    "maintenance_after", timedelta(minutes=30), "replaces unready_after while a node is updated, added or drained"
)
PROVEN = Threshold(
    "proven_after",
    timedelta(seconds=20),
    "replaces the default of unready_after if the cause is proven",
    follows=UNREADY,
)
SCHEDULER = Threshold(
    "scheduler_after",
    timedelta(seconds=45),
    "replaces the default of unready_after if no scheduler has seen the pod",
    follows=UNREADY,
)

_THRESHOLDS = {
    Wait.PROVEN: PROVEN,
    Wait.ROOM: PROVEN,
    Wait.SCHEDULER: SCHEDULER,
    Wait.UNPROVEN: UNREADY,
    Wait.MAINTENANCE: MAINTENANCE,
}


def time_allowed(settings: Settings, wait: Wait) -> timedelta:
    return timedelta() if wait is Wait.NONE else settings.limit(ABOUT.name, _THRESHOLDS[wait])
