"""A node's update, step by step, on its lane."""

from models.report import NodeUpdate
from streamer.views.html.history.states import Look
from streamer.views.html.lanes.lane import Bar, Lane, cover, millis
from streamer.views.shared.nodes import detail

_LONGEST_DETAIL = 4000
_LOOKS = {"draining": Look.ROLLING, "updating": Look.WORKING, "rebooting": Look.SILENT, "failed": Look.BROKEN}


def add_node_update(lane: Lane, update: NodeUpdate) -> None:
    """A node is not ready while it reboots, which is no trouble. Where its update has not ended, that may be."""
    if update.until is None:
        rebooting = bool(update.steps) and update.steps[-1].step in ("rebooting", "failed")
        down = lane.bars and lane.bars[-1].look is Look.BROKEN and not rebooting
        lane.under += lane.bars[-1:] if down else []
    cover(lane, _steps(update))


def _steps(update: NodeUpdate) -> list[Bar]:
    pool = f"pool {update.pool}" if update.pool else ""
    steps = [(millis(each.at), each.step) for each in update.steps if each.at and each.step in _LOOKS]
    if update.steps and update.steps[-1].at is None and update.steps[-1].step in _LOOKS:
        # A snapshot shows the step that a node is at, but not since when.
        steps = [(millis(update.since), update.steps[-1].step)]
    if not steps or millis(update.since) < steps[0][0]:
        steps.insert(0, (millis(update.since), "updating"))
    ends = [*(at for at, _ in steps[1:]), millis(update.until) if update.until else None]
    whys = [*[pool] * (len(steps) - 1), detail(update, _LONGEST_DETAIL) or pool]
    return [Bar(at, end, _LOOKS[step], step, why) for (at, step), end, why in zip(steps, ends, whys, strict=True)]
