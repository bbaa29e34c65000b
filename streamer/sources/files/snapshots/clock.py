"""Estimate when a snapshot was taken: the newest time in it that its other objects confirm."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import takewhile
from operator import attrgetter
from typing import Any, NamedTuple

from models.health import health
from models.objects.events import Event
from models.objects.meta import Object
from models.objects.openshift import ClusterVersion
from models.refs import Ref
from models.status import FAILED, PROGRESSING
from models.words import listing, spell_duration
from streamer.sources.files.times import newest_time, parse_time

# A kubelet posts its status every 5 minutes, and collecting a snapshot takes some minutes more.
SAME_MOMENT = timedelta(minutes=30)
_LONGEST_SILENT_UPDATE = timedelta(days=7)
_LONGEST_QUIET = timedelta(days=365)
_USUAL_THRESHOLD = timedelta(minutes=5)
_FEW = 0.05  # of the objects

# A status also holds times that are still to come, such as notAfter and nextScheduleTime.
_PAST = re.compile(r"last\w*(?:Time|Timestamp|At)|(?:start|finish|reconcil|updat)edAt|(?:start|completion)Time")
_STATUS_DEPTH = 4  # a pod's containerStatuses[].lastState.terminated.finishedAt
_OPERATORS = ("ClusterVersion", "ClusterOperator")


class Dated(NamedTuple):
    """The newest time that one object states."""

    at: datetime
    ref: Ref
    object: Object
    file: str
    is_heartbeat: bool  # of a Ready node, and so at most minutes older than the snapshot


class Moment(NamedTuple):
    at: datetime
    doubt: str = ""  # what the reader of the report should be told


def dated(ref: Ref, decoded: Object, document: dict[str, Any], file: str) -> Dated | None:
    """Also reads the times that we do not keep: heartbeats, restarts, a custom resource's last sync."""
    stated = set(_past_times(document.get("status"), _STATUS_DEPTH))
    at = max(filter(None, [newest_time(decoded), *(parse_time(time) for _, time in stated)]), default=None)
    ready = ref.kind == "Node" and decoded.condition("Ready", "True") is not None
    is_heartbeat = ready and any(key == "lastHeartbeatTime" for key, _ in stated)
    return Dated(at, ref, decoded, file, is_heartbeat) if at else None


def moment_of(objects: Sequence[Dated]) -> Moment:
    objects = sorted(objects, key=attrgetter("at"))
    if later := _apart_from_operators(objects):
        operators = [each for each in objects if each.ref.kind in _OPERATORS]
        apart = spell_duration(later[-1].at - operators[-1].at)
        doubt = f"The files disagree: the times in {_files(later)} run {apart} past those of the ClusterOperators."
        if any(_is_updating(each.object) for each in operators):
            return Moment(operators[-1].at, f"{doubt} The operators' time is used; --now sets another.")
        return Moment(objects[-1].at, f"{doubt} The later time is used; --now sets another.")
    heartbeats = [each.at for each in objects if each.is_heartbeat]
    heartbeat = heartbeats[(len(heartbeats) - 1) // 2] if heartbeats else None  # one node's clock may be wrong
    if heartbeat and (ahead := [each for each in objects if each.at - heartbeat > SAME_MOMENT]):
        if _are_few(ahead, len(objects)):
            return _without(ahead, objects[-len(ahead) - 1].at)
        apart = spell_duration(ahead[-1].at - heartbeat)
        doubt = f"The files disagree: the Nodes' heartbeats are {apart} older than the newest time in {_files(ahead)}."
        return Moment(ahead[-1].at, f"{doubt} The later time is used; --now sets another.")
    if len(objects) > 1 and not heartbeat and _is_lone(objects[-1], objects[-2].at):
        return _without(objects[-1:], objects[-2].at)
    return Moment(objects[-1].at, "" if heartbeat else _too_soon_to_tell(objects))


def _too_soon_to_tell(objects: list[Dated]) -> str:
    """A dump is dated by its newest time. If that is when a failure began, the failure always looks new."""
    recent = takewhile(lambda each: objects[-1].at - each.at < _USUAL_THRESHOLD, reversed(objects))
    for each in recent:
        state = health(each.ref.kind, each.object)
        if state.status in (PROGRESSING, FAILED) and objects[-1].at - (state.since or each.at) < _USUAL_THRESHOLD:
            return (
                f"The snapshot does not say when it was taken, so {each.ref} may have been unready for longer "
                "than it shows. Give the time with --now, or include the Nodes."
            )
    return ""


def _past_times(value: object, depth: int) -> Iterator[tuple[str, str | datetime]]:
    for part in value if isinstance(value, list) else (value,):
        for key, each in part.items() if isinstance(part, dict) else ():
            if isinstance(each, dict | list):
                if depth > 1:
                    yield from _past_times(each, depth - 1)
            elif isinstance(each, str | datetime) and _PAST.fullmatch(str(key)):
                yield key, each


def _apart_from_operators(objects: list[Dated]) -> list[Dated]:
    """The objects of files that cannot have been taken together with ClusterVersion and the ClusterOperators."""
    operators = [each for each in objects if each.ref.kind in _OPERATORS]
    if not operators:
        return []
    last, files = operators[-1].at, {each.file for each in operators}
    later = [each for each in objects if each.at - last > SAME_MOMENT]
    if any(each.file in files for each in later):
        return []
    # Operators can be quiet for months, but not in an update, and not while every node is replaced.
    made = [each.object.metadata.creation_timestamp for each in objects if each.ref.kind == "Node"]
    if made and all(each and each > last for each in made):
        return later
    updating = any(_is_updating(each.object) for each in operators)
    return later if updating and objects[-1].at - last > _LONGEST_SILENT_UPDATE else []


def _is_updating(decoded: Object) -> bool:
    history = decoded.status.history if isinstance(decoded, ClusterVersion) else ()
    return bool(history) and history[0].state != "Completed"


def _are_few(ahead: list[Dated], total: int) -> bool:
    """Recent times are always few. But several in Pods or Events mean that those were collected later."""
    active = sum(each.ref.kind in ("Pod", "Event", *_OPERATORS) for each in ahead)
    return len(ahead) <= max(1, _FEW * total) and active <= 1


def _is_lone(newest: Dated, before: datetime) -> bool:
    """An Event has the time of its sender's clock. One that has been repeating since the others' time is believed."""
    if isinstance(event := newest.object, Event):
        repeating = event.times > 1 and event.first is not None and event.first - before <= SAME_MOMENT
        return newest.at - before > (_LONGEST_QUIET if repeating else SAME_MOMENT)
    return newest.at - before > _LONGEST_QUIET


def _without(ahead: list[Dated], at: datetime) -> Moment:
    names = str(ahead[0].ref) if len(ahead) == 1 else f"{len(ahead)} objects in {_files(ahead)}"
    by = spell_duration(ahead[-1].at - at)
    return Moment(
        at,
        f"The times disagree: {names} {'is' if len(ahead) == 1 else 'are'} dated {by} after everything else, "
        "and did not set the clock; --now sets it.",
    )


def _files(objects: list[Dated]) -> str:
    return listing(sorted({each.file.rpartition("/")[2] for each in objects}))
