"""The result of a pod's diagnosis: the cause, its remedy, and how long to wait before reporting it."""

from collections.abc import Hashable
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import Enum, auto

from graph.engine.claims import evidence
from models.refs import Ref
from models.report import Evidence
from models.state.changes import EventSummary
from models.state.store import ObjectStore

_CLOCK_SKEW = timedelta(seconds=30)


class Wait(Enum):
    """How long the fault must last before it is reported."""

    NONE = auto()  # it has already repeated, or will never clear by itself
    PROVEN = auto()
    ROOM = auto()  # like PROVEN, unless a terminating pod will make room
    SCHEDULER = auto()
    UNPROVEN = auto()  # healthy pods do the same for a while
    MAINTENANCE = auto()  # a node update or an autoscaler will fix it


@dataclass(frozen=True, slots=True)
class Cause:
    topic: str  # a workload's pods with the same topic are counted together
    words: str  # a clause with the deciding value
    remedy: str = ""
    wait: Wait = Wait.UNPROVEN
    needs_action: bool = False  # it will not heal by itself
    shared: Hashable = None  # workloads with the same value here make one finding
    object: Ref | None = None  # the quota, claim or other object that is to blame
    upstream: tuple[Ref, ...] = ()  # a fault of these would explain it
    prevents: Ref | None = None  # an object that the pod needs, and that this cause keeps from being made
    evidence: tuple[Evidence, ...] = ()
    since: datetime | None = None  # if it began before the object's status says
    quotes_container: bool = False  # it quotes the container's log or termination message


def warnings_of(store: ObjectStore, ref: Ref, *reasons: str) -> list[EventSummary]:
    """The newest first."""
    return [each for each in store.events.warnings(ref) if each.reason in reasons and is_current(store, each)]


def is_current(store: ObjectStore, event: EventSummary) -> bool:
    """False for an Event about an earlier object of the same name, such as a StatefulSet's previous pod."""
    entry = store.entries.get(event.about)
    if entry and entry.last_deleted:
        return event.last > entry.last_deleted
    return not (entry and entry.created) or event.last >= entry.created - _CLOCK_SKEW


def quoted(*events: EventSummary | None) -> tuple[Evidence, ...]:
    return tuple(evidence(e.first, e.about, f"{e.reason}: {e.message}", e.count) for e in events if e)
