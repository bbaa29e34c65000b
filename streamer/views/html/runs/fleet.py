"""Many upgrades: the most frequent root causes, and the spread of each operator's durations."""

from collections import Counter, defaultdict
from typing import NamedTuple

from streamer.fleet.summary import Durations, Fleet, Outlier
from streamer.views.fleet import summary as wording
from streamer.views.html.assets import assets
from streamer.views.html.rendering import render
from streamer.views.html.runs.axis import Axis

_MOST_ROWS = 100  # of each list


class Spread(NamedTuple):
    """The operators of one mode, as installs and updates cannot be set side by side."""

    mode: str
    operators: list[Durations]
    axis: Axis


def fleet_page(fleet: Fleet) -> str:
    modes = {run.input: run.mode for run in fleet.runs}
    outliers: dict[tuple[str, str], list[Outlier]] = defaultdict(list)
    for each in fleet.outliers:
        outliers[modes[each.input], each.operator].append(each)
    spreads = []
    for mode, _ in Counter(modes.values()).most_common():
        if operators := [each for each in fleet.operators if each.mode == mode]:
            spreads.append(Spread(mode, operators, Axis(max(each.max or 0 for each in operators))))
    return render(
        "runs/fleet.html",
        assets("summary.js", "cards", "charts"),
        fleet=fleet,
        spreads=spreads,
        outliers=outliers,
        most_rows=_MOST_ROWS,
        wording=wording,
    )
