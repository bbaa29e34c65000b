"""A lane, and those of objects and operators."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from msgspec import Struct

from models.machines import Health, Phase
from models.report import Cluster, Disruption, Operator, Resource, Transition
from models.state.differences import Difference
from streamer.views.html.history.life import Life, Sort
from streamer.views.html.history.states import LOOKS, Look

_LOOKS: dict[Phase | Health, Look] = {
    Phase.DECLARED: Look.SILENT,
    Phase.WAITING: Look.WAITING,
    Phase.DEPLOYING: Look.ROLLING,
    Phase.UPDATING: Look.WORKING,
    Phase.CURRENT: Look.READY,
    Phase.REMOVED: Look.GONE,
    Health.DEGRADED: Look.IMPAIRED,
    Health.UNAVAILABLE: Look.BROKEN,
}


class Bar(NamedTuple):
    since: int  # milliseconds since 1970, as every time in the page
    until: int | None  # None: to the end of the evidence
    look: Look
    label: str
    why: str = ""


class Mark(NamedTuple):
    at: int
    sort: Sort
    text: str
    fields: Sequence[Difference] | Sequence[Sequence[int | None]]  # in the page, as places in its list of values


class Lane(Struct, omit_defaults=True):
    id: str
    kind: str  # empty for a lane that only groups others
    name: str
    parent: str = ""
    namespace: str = ""  # where the lanes above it do not tell
    note: str = ""
    bars: list[Bar] = []
    under: list[Bar] = []  # a second tier: an operator's bad health, a disruption, or a node's trouble in its update
    marks: list[Mark] = []
    omitted: int = 0  # marks and bars
    share: float = 0.0  # of the critical path
    prominent: bool = False  # it shows although nobody opened the lane above it


def millis(at: datetime) -> int:
    return round(at.timestamp() * 1000)


def object_lane(name: str, life: Life | None) -> Lane:
    lane = Lane(name, name.partition("/")[0], life.ref.name if life else name.rpartition("/")[2])
    if life:
        ends = [millis(each.since) for each in life.periods[1:]]
        lane.bars = [
            Bar(millis(since), until, state.look, state.label, state.why)
            for (since, state), until in zip(life.periods, [*ends, None], strict=False)
        ]
        moments = sorted(life.moments, key=lambda each: each.at)
        lane.marks = [Mark(millis(each.at), each.sort, each.text, each.fields) for each in moments]
        lane.omitted = life.dropped
    return lane


def operator_lane(operator: Operator, life: Life | None) -> Lane:
    lane = object_lane(operator.object, life)
    lane.namespace, _, lane.name = operator.name.rpartition("/")
    lane.note = operator.note
    lane.bars, lane.under = (
        list(_bars([step for step in operator.transitions if step.machine == machine]))
        for machine in ("phase", "health")
    )
    return lane


def version_lane(life: Life, cluster: Cluster) -> Lane:
    """Where its conditions do not reach back to the update, its history does."""
    lane = object_lane(str(life.ref), life)
    known = [bar.since for bar in lane.bars if bar.look is not Look.EXISTS]
    until = min([*known, *([millis(cluster.completed)] if cluster.completed else [])], default=0)
    if cluster.started and millis(cluster.started) < until:
        cover(lane, [Bar(millis(cluster.started), until, Look.WORKING, "Progressing", "from its history")])
    return lane


def add_health(lane: Lane, resource: Resource, began: datetime) -> None:
    """For an object whose history was not kept."""
    why = ": ".join(filter(None, (resource.reason, resource.message)))
    lane.bars = lane.bars or [Bar(millis(resource.since or began), None, LOOKS[resource.status], resource.status, why)]


def disruption_bar(disruption: Disruption) -> Bar:
    until = millis(disruption.until) if disruption.until else None
    return Bar(millis(disruption.since), until, Look.BROKEN, "unavailable", disruption.reason)


def cover(lane: Lane, bars: Sequence[Bar]) -> None:
    """Put these, which follow one another, in the place of the lane's own bars for that period."""
    since, until = bars[0].since, bars[-1].until
    before = [bar._replace(until=min(bar.until or since, since)) for bar in lane.bars if bar.since < since]
    after = [
        bar._replace(since=max(bar.since, until))
        for bar in lane.bars
        if until is not None and (bar.until is None or bar.until > until)
    ]
    lane.bars = [*before, *bars, *after]


def _bars(steps: list[Transition]) -> Iterator[Bar]:
    for step, following in pairwise([*steps, None]):
        if step and (look := _LOOKS.get(step.after)):
            why = step.reason + " (dated by the objects' timestamps)" * step.inferred
            label = "deleted" if look is Look.GONE else step.after
            yield Bar(millis(step.at), millis(following.at) if following else None, look, label, why)
