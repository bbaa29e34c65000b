"""The page holds each field's path and value once. One change's new value is the next one's old, and may be long."""

from collections.abc import Iterable

from streamer.views.html.lanes.lane import Lane


def share_values(lanes: Iterable[Lane]) -> list[str]:
    """Replace the strings in the marks' fields by their places in the list that is returned."""
    places: dict[str, int] = {}

    def place(value: object) -> int | None:
        return places.setdefault(value, len(places)) if isinstance(value, str) else None

    for lane in lanes:
        lane.marks = [mark._replace(fields=[[*map(place, each)] for each in mark.fields]) for mark in lane.marks]
    return list(places)
