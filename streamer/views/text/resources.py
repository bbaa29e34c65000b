"""The timeline of the custom resources whose status changed."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from models.machines import Health, Phase
from models.report import Report, Resource
from models.status import FAILED, PAUSED, PROGRESSING, READY, HealthStatus
from models.words import counted
from streamer.views.shared.bars import CELLS, Cell, runs_of
from streamer.views.shared.rollout_table import clipped
from streamer.views.text.sheet import Sheet
from streamer.views.text.timeline import axis

# The most notable first.
_CELLS: dict[HealthStatus | None, Cell] = {
    FAILED: CELLS[Health.UNAVAILABLE],
    PROGRESSING: CELLS[Phase.UPDATING],
    PAUSED: CELLS[Phase.WAITING],
    READY: CELLS[Phase.CURRENT],
}
_EMPTY = CELLS[Phase.REMOVED]
_MOST_ROWS = 8
_ROUTINE = timedelta(seconds=30)  # many controllers are progressing for a moment at every interval


def write_resources(sheet: Sheet, report: Report, unfolded: bool) -> None:
    start, end = report.span.since, report.span.until
    if not (start and end and end > start):
        return
    releases = {each.object for each in report.rollouts}  # these have their rows already
    changed = [each for each in report.resources if each.periods and each.object not in releases]
    notable = [each for each in changed if unfolded or _is_notable(each, end)]
    notable.sort(key=lambda each: (each.status is not FAILED, each.status is READY))
    if not (shown := notable[: None if unfolded else _MOST_ROWS]):
        return
    names = min(max(len("Resources"), *(len(_title(each)) for each in shown)), sheet.width * 2 // 5)
    width = max(sheet.width - names - max(len(each.status) for each in shown) - 3, 10)
    bars = [list(_bar(each, start, end, width)) for each in shown]
    sheet.line()
    sheet.line((f"{'Resources':{names}} ", "bold"), (f"{axis(start, end, width)} state", "dim"))
    for each, cells in zip(shown, bars, strict=True):
        style = "" if each.status is READY else _CELLS.get(each.status, _EMPTY)[1]
        sheet.line(clipped(_title(each), names), " ", *runs_of(cells), " ", (each.status, style))
    drawn = [(status, cell) for status, cell in reversed(_CELLS.items()) if any(cell in cells for cells in bars)]
    sheet.line(*(span for status, cell in drawn for span in (cell, (f" {status}  ", "dim"))))
    if rest := len(notable) - len(shown):
        sheet.line((f"{counted(rest, 'more resource')}; --all shows them.", "dim"))


def _title(resource: Resource) -> str:
    kind, _, name = resource.object.partition("/")
    return f"{kind.partition('.')[0]}/{name}"


def _spans(resource: Resource, end: datetime) -> Iterator[tuple[HealthStatus | None, datetime, datetime]]:
    ends = [*(each.since for each in resource.periods[1:]), end]
    return ((each.status, each.since, until) for each, until in zip(resource.periods, ends, strict=True))


def _is_notable(resource: Resource, end: datetime) -> bool:
    spans = _spans(resource, end)
    return any(status is FAILED or (status is PROGRESSING and last - first > _ROUTINE) for status, first, last in spans)


def _bar(resource: Resource, start: datetime, end: datetime, width: int) -> Iterator[Cell]:
    """Each cell shows the most notable status of its period, so that a short failure is never lost."""
    spans, step = list(_spans(resource, end)), (end - start) / width
    for cell in range(width):
        left, right = start + step * cell, end if cell == width - 1 else start + step * (cell + 1)
        held = {status for status, since, until in spans if since <= right and until > left}
        yield next((glyph for status, glyph in _CELLS.items() if status in held), _EMPTY)
