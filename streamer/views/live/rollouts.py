"""The screen's table of Helm's, Argo CD's and Flux's rollouts."""

from msgspec.structs import replace
from rich.text import Text

from models.report import Operator, Report, Rollout
from models.words import counted
from streamer.views.shared import rollout_table as table
from streamer.views.shared.rollouts import notable
from streamer.views.terminal import plain

_STATE = len("rolled back 59 min 59 s+")
_SHORTEST_BAR = 12


def rollout_lines(report: Report, width: int, height: int) -> tuple[list[Text], Report]:
    """The lines, and a copy of the report without the workloads that they show."""
    now, shown = report.span.until, notable(report)
    if not (shown and now) or height < 3:
        return [], report
    releases, rows, count = table.by_release(shown), list[table.Row](), 0
    for release in releases[:height]:
        room = height - 1 - len(rows) - (release is not releases[-1])
        own = _fitted(release, report, room if len(releases) == 1 else min(room, max(height // 2, 4)))
        if len(own) < 2:
            break
        rows, count = rows + own, count + 1
    start = table.window(report, [each for release in releases[: count or 1] for each in release], now)[0]
    names = max(8, min(max((len(row.label) for row in rows if row.shows), default=0), (width - _STATE) * 3 // 5))
    bars = width - names - _STATE - 2
    bars = bars if bars >= _SHORTEST_BAR and start < now else 0
    axis = f"{start:%H:%M:%S}".ljust(bars - 3) + "now" if bars else ""
    lines = [Text(f"{'ROLLOUT':{names}} {'STATE':{_STATE}} {axis}", "dim")]
    for row in rows:
        line = Text(plain(table.clipped(row.label, names) if row.shows else row.label), row.style)
        if row.shows:
            line.append_tokens([(" ", ""), row.state, (f" {row.length}".ljust(_STATE + 1 - len(row.state[0])), "dim")])
            line.append_tokens(table.cells_of(row, start, now, bars) if bars else [])
        lines.append(line)
    if len(releases) > count:
        lines.append(Text(counted(len(releases) - count, "more release"), "dim"))
    placed = {row.shows.object for row in rows if isinstance(row.shows, Operator)}
    return lines, replace(report, operators=tuple(each for each in report.operators if each.object not in placed))


def _fitted(release: list[Rollout], report: Report, height: int) -> list[table.Row]:
    """Fit the rows on the screen. Drop earlier revisions first, and then finished steps and workloads."""
    assert report.span.until
    rows = list(table.rows_of(release, report, report.span.until, 3))
    if len(rows) > height:
        rows = list(table.rows_of(release[-1:], report, report.span.until, 1))
    done = [row for row in rows[2:] if row.state[0] in ("succeeded", "current")][: max(0, len(rows) - height)]
    return [row for row in rows if row not in done][: max(height, 0)]
