"""The nodes of an update: a tally for each pool, and a lane for each node that matters."""

import sys
from datetime import datetime, timedelta

from models.report import NodeUpdate, Report
from models.words import counted, spell_duration
from streamer.views.shared import nodes
from streamer.views.shared.bars import runs_of
from streamer.views.text.sheet import Sheet

_MOST_ROWS = 12
_MOST_NAMES = 3
_SHORTEST = timedelta(seconds=5)
_NARROWEST = 16


def write_nodes(sheet: Sheet, report: Report, unfolded: bool) -> None:
    if not (report.node_updates or any(each.pending for each in report.pools)):
        return
    sheet.line()
    for number, (pool, tally) in enumerate(nodes.pool_tallies(report)):
        sheet.paragraph(("      " if number else "Nodes ", "bold"), f"{pool}: {tally}" if pool else tally)
    shown = nodes.by_importance(report)[: None if unfolded else _MOST_ROWS]
    shown.sort(key=lambda each: (each.pool or "", each.since, each.node))
    if shown:
        _write_rows(sheet, shown, report.span.until)
    if rest := len(report.node_updates) - len(shown):
        sheet.line((f"  … and {counted(rest, 'more node')}. --all lists them.", "dim"))
    for line in nodes.idle(report, sys.maxsize if unfolded else _MOST_NAMES):
        sheet.paragraph("  ", line, "dim")


def _write_rows(sheet: Sheet, shown: list[NodeUpdate], now: datetime | None) -> None:
    states = [nodes.state_words(each, now) for each in shown]
    names = max(len(nodes.name(each)) for each in shown)
    start = min(each.since for each in shown)
    end = max(each.until or now or start for each in shown)
    width = sheet.width - names - max(map(len, states)) - 6
    steps = [step for each in shown for step in each.steps]
    timed = len(steps) > 1 and all(step.at for step in steps)
    width = width if timed and width >= _NARROWEST and end - start >= _SHORTEST else 0
    drawn: set[tuple[str, str]] = set()
    details = [nodes.detail(each) for each in shown]
    for number, (each, state) in enumerate(zip(shown, states, strict=True)):
        cells = list(nodes.lane(each, start, end, width))
        drawn.update(cells)
        runs = runs_of(cells)
        style = "" if each.until else nodes.CELLS[nodes.step(each)][1]
        sheet.line(f"  {nodes.name(each):{names}}  ", *runs, "  " * bool(runs), (state, style))
        if details[number] and details[number] not in details[:number]:
            alike = details.count(details[number]) - 1
            sheet.paragraph("    ", details[number] + (f" (and {alike} more below)" if alike else ""), "dim")
    if drawn:
        legend = [(cell, (f" {state}  ", "dim")) for state, cell in reversed(nodes.CELLS.items()) if cell in drawn]
        period = f"from {sheet.clock(start)}, over {spell_duration(end - start)}"
        sheet.line("  ", *(span for pair in legend for span in pair), (period, "dim"))
