"""A row per operator, in rollout order, with a bar that fits the terminal."""

from datetime import UTC, datetime, timedelta
from itertools import groupby

from models.machines import Health, Phase
from models.report import Operator, Report
from models.words import counted, listing, spell_duration
from streamer.views.bars import CELLS, Cell, bar
from streamer.views.text.sheet import Sheet, Span

_MOST_OTHERS = 12  # rows besides ClusterOperators
_UNWELL = (Health.DEGRADED, Health.UNAVAILABLE)
_SHORTEST = timedelta(seconds=2)


def write_timeline(sheet: Sheet, report: Report, unfolded: bool) -> None:
    if not (report.operators and report.span.until):
        return
    start, end = _window(report, report.span.until)
    rows = list(report.operators) if unfolded else _notable(report, start)
    sheet.line()
    if rows:
        _write_rows(sheet, report, rows, start, end)
    if rest := len(report.operators) - len(rows):
        what = "more workload" if rows else "workload"
        sheet.line((f"{counted(rest, what)}, mostly settled; --all shows them.", "dim"))
    if legs := sorted(report.critical_path, key=lambda leg: -leg.share)[:3]:
        shares = (f"{leg.object.rpartition('/')[2]} {leg.share:.0%}" for leg in legs)
        sheet.paragraph(
            ("Critical path: ", "bold"), f"{counted(len(report.critical_path), 'step')}, chiefly {listing(shares, 4)}"
        )
    for operator in rows:
        if operator.note and operator.phase is Phase.WAITING:
            sheet.paragraph(("Next: ", "bold"), f"{operator.name} is {operator.note}")
            break


def _window(report: Report, until: datetime) -> tuple[datetime, datetime]:
    """The install or update; a snapshot may have been taken long after it."""
    cluster, since = report.cluster, report.span.since or until
    if cluster.started is None:
        return since, until
    if cluster.completed and cluster.completed < since:
        return cluster.started, cluster.completed
    return cluster.started, until


def _notable(report: Report, start: datetime) -> list[Operator]:
    def dullness(each: Operator) -> tuple[bool, bool, bool]:
        return each.health not in _UNWELL, each.phase is Phase.CURRENT, not (each.finished and each.finished >= start)

    others = [each for each in report.operators if each.kind != "ClusterOperator"]
    others = sorted(others, key=dullness)[:_MOST_OTHERS]
    if len(report.operators) > _MOST_OTHERS:
        others = [each for each in others if not all(dullness(each))]
    return [each for each in report.operators if each.kind == "ClusterOperator" or each in others]


def _write_rows(sheet: Sheet, report: Report, rows: list[Operator], start: datetime, end: datetime) -> None:
    states = [_state(each, report) for each in rows]
    longest_state = max(sum(len(text) for text, _ in state) for state in states)
    names = min(max(len("Timeline"), *(len(each.name) for each in rows)), sheet.width // 3)
    width = max(sheet.width - names - longest_state - 3, 10) if end - start >= _SHORTEST else 0
    steps = [step for each in rows for step in each.transitions]
    inferred = bool(steps) and all(step.inferred for step in steps)
    if width:
        sheet.line(
            (f"{'Timeline':{names}} ", "bold"),
            (_axis(start, end, width), "dim"),
            (" state", "dim"),
        )
    glyphs: set[Cell] = set()
    for operator, state in zip(rows, states, strict=True):
        name = operator.name if len(operator.name) <= names else "…" + operator.name[1 - names :]
        cells = list(bar(operator, start, end, width)) if width else []
        glyphs.update(cells)
        runs = [(glyph * len(list(run)), style) for (glyph, style), run in groupby(cells)]
        sheet.line(f"{name:{names}} ", *runs, " ", *state)
    legend: list[Span] = [
        span
        for state, cell in reversed(CELLS.items())
        if cell in glyphs and cell[1]
        for span in (cell, (f" {state}  ", "dim"))
    ]
    if legend:
        sheet.line(*legend)
    if inferred:
        sheet.line(("The timeline is inferred from creation times, conditions and Events.", "dim"))


def _axis(start: datetime, end: datetime, width: int) -> str:
    length = end - start
    style = "%b %d" if length > timedelta(days=2) else "%H:%M" if length > timedelta(minutes=10) else "%H:%M:%S"
    left, right = (f"{at.astimezone(UTC):{style}}" for at in (start, end))
    middle = f" {spell_duration(length)} "
    room = width - len(left) - len(right)
    return left + (middle if len(middle) <= room else "").center(max(room, 1)) + right


def _state(operator: Operator, report: Report) -> list[tuple[str, str]]:
    spans = [(str(operator.phase), "" if operator.phase is Phase.CURRENT else CELLS[operator.phase][1])]
    end = operator.finished or report.span.until
    if operator.started and end and end > operator.started and operator.phase is not Phase.REMOVED:
        spans.append((f" {spell_duration(end - operator.started)}{'' if operator.finished else '+'}", "dim"))
    if operator.health in _UNWELL:
        spans.append((f" {operator.health}", CELLS[operator.health][1]))
    return spans
