"""The timeline of the custom resources whose status changed."""

from collections.abc import Iterator
from datetime import datetime

from msgspec.structs import replace

from models.machines import Health, Phase
from models.report import Report, Resource, StatusPeriod
from models.status import FAILED, PAUSED, PROGRESSING, READY, HealthStatus
from models.words import counted
from streamer.views.shared.bars import CELLS, Cell, overlaid, runs_of
from streamer.views.shared.resources import had_trouble, spans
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
_FEWEST_FOLDED = 3


def write_resources(sheet: Sheet, report: Report, unfolded: bool) -> None:
    start, end = report.span.since, report.span.until
    if not (start and end and end > start):
        return
    releases = {each.object for each in report.rollouts}  # these have their rows already
    others = [each for each in report.resources if each.object not in releases]
    changed = [each for each in others if each.periods and (unfolded or had_trouble(each, end))]
    if not changed:
        return
    # What had failed before the evidence began belongs beside them.
    faulty = {each.subject for each in report.findings if not each.until}
    unchanged = (each for each in others if not each.periods and each.status is FAILED and each.object in faulty)
    notable = [*(replace(each, periods=(StatusPeriod(start, FAILED),)) for each in unchanged), *changed]
    notable.sort(key=lambda each: (each.status is not FAILED, each.status is READY))
    rows = [[each] for each in notable] if unfolded else _folded(notable)[:_MOST_ROWS]
    _write_rows(sheet, rows, start, end)
    if rest := len(notable) - sum(map(len, rows)):
        sheet.line((f"{counted(rest, 'more resource')}; --all shows them.", "dim"))


def _folded(resources: list[Resource]) -> list[list[Resource]]:
    """Many of one kind, with one status and reason, share a row. Otherwise they would push out all the others."""
    alike: dict[object, list[Resource]] = {}
    for each in resources:
        alike.setdefault((each.object.partition("/")[0], each.status, each.reason), []).append(each)
    return [row for same in alike.values() for row in ([same] if len(same) >= _FEWEST_FOLDED else [[e] for e in same])]


def _write_rows(sheet: Sheet, rows: list[list[Resource]], start: datetime, end: datetime) -> None:
    names = min(max(len("Resources"), *(len(_title(row)) for row in rows)), sheet.width * 2 // 5)
    width = max(sheet.width - names - max(len(row[0].status) for row in rows) - 3, 10)
    bars = [overlaid(_bar(each, start, end, width) for each in row) for row in rows]
    sheet.line()
    sheet.line((f"{'Resources':{names}} ", "bold"), (f"{axis(start, end, width)} state", "dim"))
    for row, cells in zip(rows, bars, strict=True):
        status = row[0].status
        style = "" if status is READY else _CELLS.get(status, _EMPTY)[1]
        sheet.line(clipped(_title(row), names), " ", *runs_of(cells), " ", (status, style))
    drawn = [(status, cell) for status, cell in reversed(_CELLS.items()) if any(cell in cells for cells in bars)]
    sheet.line(*(span for status, cell in drawn for span in (cell, (f" {status}  ", "dim"))))


def _title(row: list[Resource]) -> str:
    label, _, name = row[0].object.partition("/")
    kind = label.partition(".")[0]
    return f"{len(row):,} of kind {kind}" if len(row) > 1 else f"{kind}/{name}"


def _bar(resource: Resource, start: datetime, end: datetime, width: int) -> Iterator[Cell]:
    """Each cell shows the most notable status of its period, so that a short failure is never lost."""
    periods, step = list(spans(resource, end)), (end - start) / width
    for cell in range(width):
        left, right = start + step * cell, end if cell == width - 1 else start + step * (cell + 1)
        held = {status for status, since, until in periods if since <= right and until > left}
        yield next((glyph for status, glyph in _CELLS.items() if status in held), _EMPTY)
