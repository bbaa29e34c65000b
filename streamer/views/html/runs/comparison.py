"""Two upgrades on one time axis, each counted from its own start."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from models.machines import Phase
from models.report import Finding, Report
from streamer.fleet.comparison import Comparison, OperatorChange
from streamer.fleet.digest import Run, operator_name
from streamer.views.fleet import comparison as wording
from streamer.views.fleet.layout import spell_seconds
from streamer.views.html.assets import assets
from streamer.views.html.rendering import render
from streamer.views.html.runs.axis import Axis

_MOST_OPERATORS = 200
_MOST_FAULTS = 6  # on the axis


class Period(NamedTuple):
    start: float  # seconds into its run
    end: float
    finished: bool

    @property
    def words(self) -> str:
        return ("" if self.finished else "at least ") + spell_seconds(self.end - self.start)


class Row(NamedTuple):
    name: str
    a: Period | None
    b: Period | None
    change: OperatorChange | None = None
    style: str = ""


class _Timed(NamedTuple):
    run: Run
    report: Report

    def period(self, start: datetime | None, end: datetime | None) -> Period | None:
        origin, first, last = self.run.started, start or end, end or self.report.span.until
        if not (origin and first and last) or last < origin:
            return None
        return Period(max(0, (first - origin).total_seconds()), (last - origin).total_seconds(), end is not None)

    def whole(self) -> Period | None:
        length = self.run.length
        return Period(0, length.seconds, length.finished) if length else None

    def operators(self) -> dict[str, Period | None]:
        return {
            operator_name(each): self.period(each.started, each.finished)
            for each in self.report.operators
            if each.finished or each.phase not in (Phase.CURRENT, Phase.REMOVED)
        }

    def nodes(self) -> Period | None:
        updates = self.report.node_updates
        ends = [each.until for each in updates if each.until]
        end = max(ends) if ends and len(ends) == len(updates) else None
        return self.period(min(each.since for each in updates), end) if updates else None

    def faults(self, findings: Iterable[Finding]) -> Iterator[tuple[str, Period]]:
        for each in findings:
            if each.since and (period := self.period(each.since, each.until)):
                yield f"{each.rule}: {each.subject.rpartition('/')[2]}", period


def comparison_page(comparison: Comparison, report_a: Report, report_b: Report) -> str:
    a, b = _Timed(comparison.a, report_a), _Timed(comparison.b, report_b)
    in_a, in_b = a.operators(), b.operators()
    operators = [
        Row(each.operator, in_a.get(each.operator), in_b.get(each.operator), each) for each in comparison.operators
    ]
    timed = [each for each in operators if each.a or each.b]
    faults = [
        *(Row(name, None, period, style="fault") for name, period in b.faults(comparison.new_findings)),
        *(Row(name, period, None, style="fault") for name, period in a.faults(comparison.gone_findings)),
    ]
    rows = [
        Row("The whole run", a.whole(), b.whole(), style="total"),
        *faults[:_MOST_FAULTS],
        *sorted(timed[:_MOST_OPERATORS], key=lambda row: [each.start for each in (row.a, row.b) if each]),
        Row("Nodes", a.nodes(), b.nodes(), style="total"),
    ]
    drawn = [each for each in rows if each.a or each.b]
    return render(
        "runs/comparison.html",
        assets("summary.js", "cards", "charts"),
        comparison=comparison,
        rows=drawn,
        undrawn=len(operators) - len(timed[:_MOST_OPERATORS]),
        axis=Axis(max((each.end for row in drawn for each in (row.a, row.b) if each), default=0)),
        wording=wording,
    )
