"""A ClusterOperator's conditions as signals, with the changes that came before the evidence began."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from graph.rollout.operators.state import Signal
from models.machines import Progress, Symptom
from models.objects.events import Event
from models.objects.meta import Condition
from models.refs import Ref
from models.status import FAILED, by_condition

EVENT_REASON = "OperatorStatusChanged"

_OPERATOR = re.compile(r"Status for clusteroperator/([a-z0-9.-]{1,253}) changed: ")
_CHANGE = re.compile(
    r'(?:changed: |,)(Available|Degraded|Progressing) changed from \w+ to (True|False)(?: \("((?:[^"\\]|\\.)*+))?'
)


def health_signal(available: Condition | None, degraded: Condition | None) -> Signal:
    if available and available.status == "False":
        return Signal(Symptom.DOWN, by_condition(FAILED, available).words, available.last_transition_time)
    times = [each.last_transition_time for each in (available, degraded) if each and each.last_transition_time]
    if degraded and degraded.status == "True":
        return Signal(Symptom.IMPAIRED, by_condition(FAILED, degraded).words, max(times, default=None))
    return Signal(Symptom.WELL, "available, and not degraded", max(times, default=None))


def rollout_signal(progressing: Condition) -> Signal:
    """For an operator that has the cluster's version already."""
    since = progressing.last_transition_time
    if progressing.status == "True":
        return Signal(Progress.WORKING, progressing.words, since, same_version=True)
    return Signal(Progress.ARRIVED, progressing.words, since)


def in_order(changes: Iterable[Condition]) -> list[Condition]:
    dated = [(each.last_transition_time, each) for each in changes if each.last_transition_time]
    return [each for _, each in sorted(dated, key=lambda pair: pair[0]) if each.status != "Unknown"]


def past_health(changes: Sequence[Condition]) -> Iterator[Signal]:
    latest: dict[str, Condition] = {}
    for change in changes:
        if change.type in ("Available", "Degraded"):
            latest[change.type] = change
            signal = health_signal(latest.get("Available"), latest.get("Degraded"))
            if signal.value is not Symptom.WELL or "Available" in latest:
                yield signal


def past_rollouts(changes: Sequence[Condition], settled: datetime | None) -> Iterator[Signal]:
    """Those after the last install or update."""
    for change in changes:
        at = change.last_transition_time
        if change.type == "Progressing" and at and settled and at > settled:
            yield rollout_signal(change)


def changes_in(event: Event) -> Iterator[tuple[Ref, Condition]]:
    """Most operators write an Event for each change: `… changed: Degraded changed from False to True ("why")`."""
    if operator := _OPERATOR.match(event.text):
        for type, status, quoted in _CHANGE.findall(event.text):
            message = quoted.replace("\\n", "\n").replace('\\"', '"')
            for at in filter(None, {event.first, event.last}):
                condition = Condition(type=type, status=status, message=message, last_transition_time=at)
                yield Ref("ClusterOperator", "", operator[1]), condition
