"""A row per operator, in rollout order, with a bar that fits the terminal."""

from collections import Counter
from datetime import UTC, datetime, timedelta

from models.machines import ACTIVE, UNHEALTHY, Health, Phase
from models.refs import CLUSTER_VERSION
from models.report import Operator, Report, Severity
from models.words import counted, gist, listing, spell_duration
from streamer.views.shared.bars import CELLS, Cell, bar, overlaid, runs_of
from streamer.views.shared.progress import has_failed, noun
from streamer.views.text.sheet import Sheet, Span

_MOST_OTHERS = 12  # rows besides ClusterOperators
_MOST_MESSAGES = 4
_FEWEST_FOLDED = 6
_LARGE_SHARE = 0.1  # of the critical path
_SHORTEST = timedelta(seconds=2)


def write_timeline(sheet: Sheet, report: Report, unfolded: bool) -> None:
    if not (report.operators and report.span.until):
        return
    start, end = _window(report, report.span.until)
    shown = list(report.operators) if unfolded else _notable(report, start)
    rows = [[each] for each in shown] if unfolded else _folded(shown, report)
    sheet.line()
    # One row of guessed times would only repeat that all are current.
    if len(rows) > 1 or (rows and (len(rows[0]) == 1 or not _all_inferred(rows))):
        _write_rows(sheet, report, rows, start, end)
    names = {each.object for each in shown}
    if rest := [each for each in report.operators if each.object not in names]:
        what = counted(len(rest), "more " * bool(rows) + noun(rest))
        sheet.paragraph("", f"{what}: {_tally(rest)}. --all shows them.", "dim")
    busy = [each for each in shown if each.phase in ACTIVE and each.message and each.health not in UNHEALTHY]
    for each in busy if unfolded else busy[:_MOST_MESSAGES]:
        sheet.paragraph((f"{each.name}: ", "bold"), each.message if unfolded else gist(each.message, 160))
    if legs := sorted(report.critical_path, key=lambda leg: -leg.share)[:3]:
        shares = (f"{_leg_name(leg.object)} {leg.share:.0%}" for leg in legs)
        sheet.paragraph(
            ("Critical path: ", "bold"), f"{counted(len(report.critical_path), 'step')}, chiefly {listing(shares, 4)}"
        )
    for operator in shown:
        if operator.note and operator.phase is Phase.WAITING:
            sheet.paragraph(("Next: ", "bold"), f"{operator.name} is {operator.note}")
            break


def _leg_name(name: str) -> str:
    return "the cluster-version operator" if name == str(CLUSTER_VERSION) else name.rpartition("/")[2]


def _tally(operators: list[Operator]) -> str:
    states = Counter(
        "failed" if has_failed(each) else each.health if each.health in UNHEALTHY else each.phase for each in operators
    )
    if len(states) == 1:
        return "all " * (len(operators) > 1) + next(iter(states))
    return ", ".join(f"{number:,} {state}" for state, number in states.most_common())


def _folded(operators: list[Operator], report: Report) -> list[list[Operator]]:
    """The healthy ones that are current share a row, and so do those that have not begun."""
    kept = {leg.object for leg in report.critical_path if leg.share >= _LARGE_SHARE}
    kept |= set(report.cluster.waiting_on) if report.cluster.mode != "install" else set()  # an install waits on all
    kept |= {each.subject for each in report.findings if each.severity is not Severity.INFO}
    alike: dict[Phase, list[Operator]] = {Phase.CURRENT: [], Phase.DECLARED: [], Phase.WAITING: []}
    for each in operators:
        if each.phase in alike and each.kind == "ClusterOperator" and each.health not in UNHEALTHY:
            alike[each.phase] += [] if each.object in kept else [each]
    groups = {phase: group for phase, group in alike.items() if len(group) >= _FEWEST_FOLDED}
    folded = {each.object for group in groups.values() for each in group}
    rows = [groups.get(Phase.CURRENT), *([each] for each in operators if each.object not in folded)]
    return [row for row in (*rows, groups.get(Phase.DECLARED), groups.get(Phase.WAITING)) if row]


def _window(report: Report, until: datetime) -> tuple[datetime, datetime]:
    """The install or update; a snapshot may have been taken long after it."""
    cluster, since = report.cluster, report.span.since or until
    if cluster.started is None:
        return since, until
    if cluster.completed and cluster.completed < since and cluster.state == "complete":
        return cluster.started, cluster.completed
    return cluster.started, until


def _notable(report: Report, start: datetime) -> list[Operator]:
    def reasons_to_omit(each: Operator) -> tuple[bool, bool, bool]:
        return each.health not in UNHEALTHY, each.phase is Phase.CURRENT, not (each.finished and each.finished >= start)

    others = [each for each in report.operators if each.kind != "ClusterOperator"]
    others = sorted(others, key=reasons_to_omit)[:_MOST_OTHERS]
    if len(report.operators) > _MOST_OTHERS:
        others = [each for each in others if not all(reasons_to_omit(each))]
    return [each for each in report.operators if each.kind == "ClusterOperator" or each in others]


def _all_inferred(rows: list[list[Operator]]) -> bool:
    return {step.inferred for row in rows for each in row for step in each.transitions} == {True}


def _write_rows(sheet: Sheet, report: Report, rows: list[list[Operator]], start: datetime, end: datetime) -> None:
    states = [_state(row[0], report) if len(row) == 1 else [(str(row[0].phase), "dim")] for row in rows]
    titles = [row[0].name if len(row) == 1 else counted(len(row), "operator") for row in rows]
    longest_state = max(sum(len(text) for text, _ in state) for state in states)
    names = min(max(len("Timeline"), *map(len, titles)), sheet.width // 3)
    width = max(sheet.width - names - longest_state - 3, 10) if end - start >= _SHORTEST else 0
    if width:
        sheet.line(
            (f"{'Timeline':{names}} ", "bold"),
            (axis(start, end, width), "dim"),
            (" state", "dim"),
        )
    glyphs: set[Cell] = set()
    for row, title, state in zip(rows, titles, states, strict=True):
        name = title if len(title) <= names else "…" + title[1 - names :]
        cells = overlaid(bar(each, start, end, width) for each in row) if width else []
        glyphs.update(cells)
        runs = runs_of(cells)
        sheet.line(f"{name:{names}} ", *runs, " ", *state)
    legend: list[Span] = [
        span
        for state, cell in reversed(CELLS.items())
        if cell in glyphs and cell[0].strip()
        for span in (cell, (f" {state}  ", "dim"))
    ]
    if legend:
        sheet.line(*legend)
    if _all_inferred(rows):
        sheet.line(("The timeline is inferred from creation times, conditions and Events.", "dim"))


def axis(start: datetime, end: datetime, width: int) -> str:
    length = end - start
    style = "%b %d" if length > timedelta(days=2) else "%H:%M" if length > timedelta(minutes=10) else "%H:%M:%S"
    left, right = (f"{at.astimezone(UTC):{style}}" for at in (start, end))
    middle = f" {spell_duration(length)} "
    room = width - len(left) - len(right)
    return left + (middle if len(middle) <= room else "").center(max(room, 1)) + right


def _state(operator: Operator, report: Report) -> list[tuple[str, str]]:
    if has_failed(operator):
        return [("failed", CELLS[Health.UNAVAILABLE][1])]
    spans = [(str(operator.phase), "" if operator.phase is Phase.CURRENT else CELLS[operator.phase][1])]
    since, until = operator.started, operator.finished
    if operator.phase in ACTIVE and (until or not since):  # it is current, and rolls out a change of configuration
        since, until = next(step.at for step in reversed(operator.transitions) if step.machine == "phase"), None
    end = until or report.span.until
    if since and end and end > since and operator.phase is not Phase.REMOVED:
        spans.append((f" {spell_duration(end - since)}{'' if until else '+'}", "dim"))
    if operator.health in UNHEALTHY:
        spans.append((f" {operator.health}", CELLS[operator.health][1]))
    return spans
