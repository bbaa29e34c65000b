"""The timeline of Helm's, Argo CD's and Flux's rollouts, with each workload under its release."""

from datetime import timedelta

from msgspec.structs import replace

from models.report import Operator, Report
from models.words import counted, listing
from streamer.views.shared import rollout_table as table
from streamer.views.shared.bars import runs_of
from streamer.views.shared.rollouts import notable, release_of
from streamer.views.text.sheet import Sheet
from streamer.views.text.timeline import axis

_MOST_RELEASES, _MOST_REVISIONS = 6, 5
_SHORTEST = timedelta(seconds=2)


def write_rollouts(sheet: Sheet, report: Report, unfolded: bool) -> Report:
    """Returns a copy of the report without what was written, for the timeline of everything else."""
    now, shown = report.span.until, notable(report)
    if unfolded:
        latest = {release_of(each): each for each in report.rollouts}
        wanted = {*map(id, shown), *map(id, latest.values())}
        shown = [each for each in report.rollouts if id(each) in wanted]
    if not (shown and now):
        return report
    releases = table.by_release(shown)
    chosen = releases if unfolded else releases[:_MOST_RELEASES]
    rows = [row for each in chosen for row in table.rows_of(each, report, now, None if unfolded else _MOST_REVISIONS)]
    start, end = table.window(report, [each for release in chosen for each in release], now)
    names = min(max(len(row.label) for row in rows if row.shows), sheet.width * 2 // 5)
    states = max(len(row.state[0]) + len(row.length) + 1 for row in rows)
    width = max(sheet.width - names - states - 2, 10) if end - start >= _SHORTEST else 0
    sheet.line()
    sheet.line((f"{'Rollouts':{names}} ", "bold"), (f"{axis(start, end, width)} state" if width else "", "dim"))
    for row in rows:
        cells = table.cells_of(row, start, end, width) if width else []
        runs = runs_of(cells)
        if row.shows:
            sheet.line(
                table.clipped(row.label, names), " ", *runs, " ", row.state, (row.length and f" {row.length}", "dim")
            )
        else:
            sheet.line((row.label, row.style))
    if rest := len(releases) - len(chosen):
        sheet.line((f"{counted(rest, 'more release')}; --all shows them.", "dim"))
    placed = {row.shows.object for row in rows if isinstance(row.shows, Operator)}
    report = replace(report, operators=tuple(each for each in report.operators if each.object not in placed))
    if report.cluster.is_install_or_update or not report.critical_path:
        return report
    slowest = sorted(report.critical_path, key=lambda leg: -leg.share)[:5]
    legs = (f"{leg.object.rpartition('/')[2]} {leg.share:.0%}" for leg in report.critical_path if leg in slowest)
    sheet.paragraph(("Critical path: ", "bold"), listing(legs, 5))
    return replace(report, critical_path=())
