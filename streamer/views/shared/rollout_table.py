"""Releases as a tree of revisions, hooks, waves and workloads with a bar each, for the text report and the screen."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import groupby
from typing import NamedTuple

from models.machines import UNHEALTHY, Health, Phase
from models.report import HookStep, Operator, Report, Rollout, RolloutStep, WaveStep
from models.words import counted, listing
from streamer.views.shared import rollouts
from streamer.views.shared.bars import CELLS, Cell, bar

_MOST_WORKLOADS = 8  # under one step
_LONGEST_LEAD = timedelta(hours=1)  # how far the axis reaches back before the evidence
_EMPTY: Cell = (" ", "")


class Row(NamedTuple):
    label: str  # indented by its depth
    style: str
    shows: Rollout | RolloutStep | Operator | None
    state: Cell = ("", "")
    length: str = ""


def window(report: Report, shown: Sequence[Rollout], now: datetime) -> tuple[datetime, datetime]:
    began = report.span.since or now
    start = max(min(each.since or began for each in shown), began - _LONGEST_LEAD)
    return start, max(start, *(rollouts.end_of(each, now) for each in shown))


def by_release(shown: Sequence[Rollout]) -> list[list[Rollout]]:
    """Those that are in trouble come first, then those that run, then the most recent."""
    releases = [list(each) for _, each in groupby(shown, rollouts.release_of)]
    releases.sort(key=lambda each: each[-1].since.timestamp() if each[-1].since else 0, reverse=True)
    return sorted(releases, key=lambda each: rollouts.urgency(each[-1]))


def rows_of(release: Sequence[Rollout], report: Report, now: datetime, most: int | None) -> Iterator[Row]:
    """An earlier revision that succeeded is one row. `most` limits the revisions and the workloads."""
    yield Row(rollouts.release_title(release[0]), "bold", None)
    if most and len(release) > most:
        yield Row(f"  {counted(len(release) - most, 'earlier revision')}", "dim", None)
    workloads = {each.object: each for each in report.operators}
    for rollout in release[-(most or 0) :]:
        yield _timed(f"  {rollouts.revision_title(rollout)}", rollout, now)
        is_latest = rollout is release[-1]
        for step in rollout.steps if is_latest or not most or rollout.state != "succeeded" else ():
            own = [workloads[name] for name in step.objects if is_latest and name in workloads]
            others = [name for name in step.objects if not own and (is_latest or name not in workloads)]
            named = listing((name.rpartition("/")[2] for name in others), 1)
            label = f"{step.name}: {named}" if named and isinstance(step, HookStep | WaveStep) else step.name
            yield _timed(f"    {label}", step, now)
            yield from _workload_rows(own, _MOST_WORKLOADS if most else len(own))
    if rest := [
        workloads[name] for name in release[-1].workloads if name in workloads and name not in release[-1].objects
    ]:
        yield Row("    not changed", "dim", None)
        yield from _workload_rows(rest, _MOST_WORKLOADS if most else len(rest))


def cells_of(row: Row, start: datetime, end: datetime, width: int) -> list[Cell]:
    shows = row.shows
    if isinstance(shows, Operator):
        return list(bar(shows, start, end, width))
    if shows is None or shows.since is None or (shows.until or end) < start:
        return [_EMPTY] * width
    first, last = (
        min(width - 1, max(0, int((at - start) / (end - start) * width))) for at in (shows.since, shows.until or end)
    )
    cells = [CELLS[Phase.UPDATING if isinstance(shows, Rollout) else Phase.DEPLOYING]] * (last - first + 1)
    if shows.state in ("failed", "rolled-back", "stuck"):
        cells[-1] = CELLS[Health.UNAVAILABLE]
    return [*[_EMPTY] * first, *cells, *[_EMPTY] * (width - 1 - last)]


def _timed(label: str, part: Rollout | RolloutStep, now: datetime) -> Row:
    length = rollouts.length_of(part, now)
    words = length + "+" * (part.until is None) if length else ""
    return Row(label, "", part, (part.state.replace("-", " "), rollouts.STYLES[part.state]), words)


def _workload_rows(workloads: list[Operator], most: int) -> Iterator[Row]:
    ranked = sorted(workloads, key=lambda each: (each.health not in UNHEALTHY, each.phase is Phase.CURRENT))
    for each in ranked[:most]:
        state = each.health if each.health in UNHEALTHY else each.phase
        yield Row(f"      {each.kind}/{each.object.rpartition('/')[2]}", "", each, (str(state), CELLS[state][1]))
    if ranked[most:]:
        yield Row(f"      {counted(len(ranked) - most, 'more workload')}", "dim", None)


def clipped(label: str, width: int) -> str:
    return label.ljust(width) if len(label) <= width else label[: width - 1] + "…"
