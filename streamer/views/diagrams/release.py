"""A release by itself: its run levels in order, and the components that each applies side by side."""

from itertools import groupby

from graph.apply_order import Lane
from graph.release_order import ReleaseOrder
from models.words import counted, listing
from streamer.views.diagrams.picture import Box, Picture, Row, Tone

_MOST_ROWS = 40
_MOST_CARDS = 120


def release_order(order: ReleaseOrder) -> Picture:
    rows = []
    for name, steps in groupby(order.steps, lambda step: step.name):
        rows += [_row(name, step.lanes) for step in steps]
    manifests = sum(len(lane.manifests) for step in order.steps for lane in step.lanes)
    title = f"Release {order.version}".strip()
    return Picture(
        f"{title}: {counted(manifests, 'manifest')}, {counted(len(order.operators), 'ClusterOperator')}",
        ["In an update, each row waits for the one above. The components of a row are applied side by side."],
        rows,
    )


def _row(name: str, lanes: tuple[Lane, ...]) -> Row:
    cards = [_card(lane) for lane in lanes]
    return Row(name, [counted(sum(len(lane.manifests) for lane in lanes), "manifest")], cards)


def _card(lane: Lane) -> Box:
    operators = [each.ref.name for each in lane.manifests if each.ref.kind == "ClusterOperator"]
    return Box(lane.component or "?", [counted(len(lane.manifests), "manifest"), listing(operators)], Tone.PLAIN)
