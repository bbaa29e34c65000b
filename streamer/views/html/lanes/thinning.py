"""Keep the page small, whatever the size of the cluster."""

from collections.abc import Collection, Sequence

import msgspec

from streamer.views.html.lanes.lane import Lane, Mark

BUDGET = 3_800_000  # bytes of lanes
_FIELD_SIZE = 18  # three numbers


def thin(lanes: Sequence[Lane], first: Collection[str], budget: int = BUDGET) -> None:
    """Drop marks until the lanes fit: from the busiest lanes, and from those in `first` last of all."""
    _thin_bars(lanes, budget * 2 // 3)
    ranked = [
        ((turn // 8 if lane.id in first else turn, lane.id not in first), number, index)
        for number, lane in enumerate(lanes)
        for turn, index in enumerate(_by_worth(lane.marks))
    ]
    room = budget - _size_without_marks(lanes)
    kept: list[list[int]] = [[] for _ in lanes]
    values: set[object] = set()
    for _, number, index in sorted(ranked):
        room -= _added_size(lanes[number].marks[index], values)
        if room < 0:
            break
        kept[number].append(index)
    for lane, indexes in zip(lanes, kept, strict=True):
        lane.omitted += len(lane.marks) - len(indexes)
        lane.marks = [lane.marks[index] for index in sorted(indexes)]


def _thin_bars(lanes: Sequence[Lane], budget: int) -> None:
    """Lanes that flap lose their earliest bars."""
    most = max((len(tier) for lane in lanes for tier in (lane.bars, lane.under)), default=0)
    while most > 1 and _size_without_marks(lanes) > budget:
        most //= 2
        for lane in lanes:
            lane.omitted += len(lane.bars[:-most]) + len(lane.under[:-most])
            lane.bars, lane.under = lane.bars[-most:], lane.under[-most:]


def _size_without_marks(lanes: Sequence[Lane]) -> int:
    return _size([msgspec.structs.replace(lane, marks=[]) for lane in lanes])


def _by_worth(marks: Sequence[Mark]) -> list[int]:
    """Ordinary Events come last. Within a sort, the first and the latest come before those between."""
    return sorted(range(len(marks)), key=lambda at: (marks[at].sort == "event", min(at, len(marks) - 1 - at)))


def _added_size(mark: Mark, values: set[object]) -> int:
    """The page holds each value once, however many fields have it."""
    new = {value for field in mark.fields for value in field} - values
    values |= new
    return _size(mark._replace(fields=())) + 1 + _FIELD_SIZE * len(mark.fields) + sum(_size(each) + 1 for each in new)


def _size(value: object) -> int:
    encoded = msgspec.json.encode(value)
    return len(encoded) + 5 * encoded.count(b"<")  # which the page writes as an escape
