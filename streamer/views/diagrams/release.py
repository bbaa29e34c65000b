"""A release by itself: its run levels in order, and the operators that each updates side by side."""

from collections.abc import Sequence
from itertools import groupby

from graph.release.apply_order import Lane, Step
from graph.release.cvo_order import ReleaseOrder
from models.release import Manifest
from models.words import counted, listing
from streamer.views.diagrams.picture import Box, Picture, Row, Tone, fold_cards

_MOST_ROWS = 30


def release_order(order: ReleaseOrder) -> Picture:
    """ClusterOperators, which the update waits for, and Jobs, which split a level, get a card."""
    groups: list[list[Step]] = []
    for waits, steps in groupby(order.steps, lambda step: any(map(_awaited, step.lanes))):
        run = list(steps)
        groups += [[step] for step in run] if waits else [run]
    rows = [_row(steps) for steps in groups[: _MOST_ROWS - 1]]
    if rest := [step for steps in groups[_MOST_ROWS - 1 :] for step in steps]:
        rows.append(_row(rest))
    fold_cards(rows)
    title = f"Release {order.version}".strip()
    size = _size([lane for step in order.steps for lane in step.lanes])
    note = "In an update, each row waits for the one above. The components of one level are applied side by side."
    return Picture(f"{title}: {counted(len(order.operators), 'ClusterOperator')}, {size}", [note], rows)


def _awaited(lane: Lane) -> list[Manifest]:
    return [each for each in lane.manifests if each.ref.kind in ("ClusterOperator", "Job") and not each.tombstone]


def _row(steps: Sequence[Step]) -> Row:
    lanes = [lane for step in steps for lane in step.lanes]
    cards = [_card(lane) for lane in lanes if _awaited(lane)]
    if rest := [lane for lane in lanes if not _awaited(lane)]:
        cards.append(_folded(rest, "other component" if cards else "component"))
    first, last = steps[0].name, steps[-1].name
    return Row(first if first == last else f"{first} to {last.removeprefix('level ')}", [], cards)


def _card(lane: Lane) -> Box:
    first, *others = (each.ref for each in _awaited(lane))
    objects, files = tuple(map(str, (first, *others))), listing(dict.fromkeys(it.file for it in lane.manifests), 30)
    if first.kind == "Job":
        return Box(first.name, ["Job: applied alone"], Tone.MARKED, objects=objects, tooltip=files)
    also = f" · then {counted(len(others), 'operator')}" if others else ""
    return Box(first.name, [_size([lane]) + also], objects=objects, tooltip=files)


def _folded(lanes: Sequence[Lane], noun: str) -> Box:
    """A file whose name has no component is a barrier: nothing is applied beside it."""
    names = list(dict.fromkeys(lane.component for lane in lanes if lane.component))
    files = [lane.manifests[0].file for lane in lanes]
    if not names:
        return Box(listing(files, 1), ["barrier: applied alone"], Tone.IDLE, tooltip=listing(files, 30))
    title = names[0] if len(names) == 1 else counted(len(names), noun)
    return Box(title, [_size(lanes)], Tone.IDLE, tooltip=listing(names, 30))


def _size(lanes: Sequence[Lane]) -> str:
    return counted(sum(len(lane.manifests) for lane in lanes), "manifest")
