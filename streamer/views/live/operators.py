"""The screen's table of operators. Those that matter least fold away until it fits."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from rich.text import Text

from models.machines import Health, Phase
from models.report import Operator, Report, Transition
from streamer.views.shared.bars import CELLS, bar
from streamer.views.shared.progress import has_failed, noun
from streamer.views.shared.spelling import short_name
from streamer.views.terminal import plain

_MARKS = {
    Phase.CURRENT: "✓",
    Phase.REMOVED: "-",
    Phase.DEPLOYING: "›",
    Phase.UPDATING: "»",
    Phase.DECLARED: "?",
    Phase.WAITING: "·",
}
_PHASES = {phase: (mark, CELLS[phase][1]) for phase, mark in _MARKS.items()}  # each in the style of its bar
_UNHEALTHY_STYLES = {Health.DEGRADED: "yellow", Health.UNAVAILABLE: "red"}
_BUSY = (Phase.DEPLOYING, Phase.UPDATING, Phase.DECLARED)
_DONE = (Phase.CURRENT, Phase.REMOVED)
_FIXED = len("✓  deploying unavailable 59m59s ")
_SHORTEST_BAR = 12


def age(length: timedelta) -> str:
    """At most six characters, like kubectl's AGE column."""
    seconds = max(0, int(length.total_seconds()))
    if seconds >= 10 * 86400:
        return f"{seconds // 86400}d"
    for size, unit, smaller, small_unit in ((86400, "d", 3600, "h"), (3600, "h", 60, "m"), (60, "m", 1, "s")):
        if seconds >= size:
            return f"{seconds // size}{unit}{seconds % size // smaller:02}{small_unit}"
    return f"{seconds}s"


def main_transition(operator: Operator) -> Transition | None:
    """The step into the state that matters: its health while that is bad, else its phase."""
    machine = "health" if operator.health in _UNHEALTHY_STYLES else "phase"
    return next((step for step in reversed(operator.transitions) if step.machine == machine), None)


def operator_table(report: Report, width: int, height: int) -> list[Text]:
    if not (report.operators and report.span.since and report.span.until) or height < 2:
        return []
    now = report.span.until
    start = min(report.cluster.started or report.span.since, now)
    shown, folded = _choose(report, height - 1)
    longest = max((len(short_name(each.object)) for each in report.operators), default=0)
    name_width = max(8, min(longest, (width - _FIXED) * 4 // 7))
    bar_width = width - _FIXED - name_width

    axis = (
        start.strftime("%H:%M" if now - start < timedelta(days=1) else "%b %d").ljust(bar_width - 3) + "now"
        if bar_width >= _SHORTEST_BAR
        else ""
    )
    lines = [
        Text(f"  {noun(report.operators).upper():{name_width}} {'PHASE':9} {'HEALTH':11} {'FOR':>6} {axis}", "dim")
    ]
    lines += [_fold(phase, each, shown, width) for phase, each in folded.items() if phase in _DONE]
    for operator in shown:
        lines.append(_row(operator, name_width, now))
        if axis:
            lines[-1].append_tokens(bar(operator, start, now, bar_width))
    lines += [_fold(phase, each, shown, width) for phase, each in folded.items() if phase not in _DONE]
    return lines[:height]


def _choose(report: Report, height: int) -> tuple[list[Operator], dict[Phase, list[Operator]]]:
    """Those that get a row, in rollout order, and the rest by phase, which get a line for each."""
    awaited = set(report.cluster.waiting_on)

    def claim(each: Operator) -> tuple[object, ...]:
        busy = each.object in awaited or each.phase in _BUSY
        waiting = each.phase is Phase.WAITING  # of these, the next in the rollout's order matter most
        moved = each.transitions[-1].at.timestamp() if each.transitions and not waiting else 0
        return each.health not in _UNHEALTHY_STYLES, not busy, each.kind != "ClusterOperator", waiting, -moved

    ranked = sorted(report.operators, key=claim)
    rows = min(len(ranked), height)
    while rows and rows + len({each.phase for each in ranked[rows:]}) > height:
        rows -= 1
    chosen = {each.object for each in ranked[:rows]}
    rest = [each for each in report.operators if each.object not in chosen]
    folded = {phase: found for phase in _PHASES if (found := [each for each in rest if each.phase is phase])}
    return [each for each in report.operators if each.object in chosen], folded


def _row(operator: Operator, name_width: int, now: datetime) -> Text:
    mark, style = _PHASES[operator.phase]
    warning = _UNHEALTHY_STYLES.get(operator.health)
    step, spelled = main_transition(operator), plain(short_name(operator.object))
    if len(spelled) > name_width:  # long names tend to differ at their ends
        spelled = f"{spelled[: (name_width - 1) // 2]}…{spelled[-(name_width // 2) :]}"
    name = Text(spelled, "bold" if warning or operator.phase in _BUSY else "")
    name.truncate(name_width, overflow="ellipsis", pad=True)
    return Text.assemble(
        ("! " if warning else f"{mark} ", warning or style),
        name,
        (f" {'failed' if has_failed(operator) else operator.phase:9}", style),
        (f" {operator.health:11}", warning or "dim"),
        f" {age(now - step.at) if step else '':>6} ",
    )


def _fold(phase: Phase, operators: Sequence[Operator], shown: Sequence[Operator], width: int) -> Text:
    mark, style = _PHASES[phase]
    more = " more" if any(each.phase is phase for each in shown) else ""
    unhealthy = sum(each.health in _UNHEALTHY_STYLES for each in operators)
    names = ", ".join(short_name(each.object) for each in operators[:width])
    return Text.assemble(
        (f"{mark} {len(operators):,}{more} {phase}", style),
        (f" ({unhealthy:,} unhealthy)" if unhealthy else "", "red"),
        (f": {plain(names)}", "dim"),
    )
