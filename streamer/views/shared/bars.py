"""An operator's history as a row of cells. Each cell's glyph says all that its colour does."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import groupby

from models.machines import Health, Phase
from models.report import Operator

Cell = tuple[str, str]  # the glyph, and its style as rich spells it

# The most notable first.
CELLS: dict[Phase | Health, Cell] = {
    Health.UNAVAILABLE: ("x", "bold red"),
    Health.DEGRADED: ("!", "bold yellow"),
    Phase.UPDATING: ("█", "cyan"),
    Phase.DEPLOYING: ("▒", "cyan"),
    Phase.DECLARED: ("░", "magenta"),
    Phase.WAITING: ("·", "dim"),
    Phase.CURRENT: ("─", "green"),
    Phase.REMOVED: (" ", "dim"),
}
_ARRIVAL = ("▌", "cyan")  # it went straight from waiting to current
_BUSY = {Phase.UPDATING, Phase.DEPLOYING}


def overlaid(bars: Iterable[Iterable[Cell]]) -> list[Cell]:
    """One bar for several operators: each cell is the most notable of theirs."""
    order = list(CELLS.values())
    order.insert(order.index(CELLS[Phase.DECLARED]), _ARRIVAL)
    return [min(cells, key=order.index) for cells in zip(*bars, strict=True)]


def bar(operator: Operator, start: datetime, end: datetime, width: int) -> Iterator[Cell]:
    """Each cell shows the most notable state of its period, so that a short rollout is never lost."""
    steps = list(reversed(operator.transitions))
    now: dict[str, Phase | Health] = {"phase": Phase.REMOVED}
    for cell in range(width + 1):
        states, healths, leapt = set(now.values()), {now.get("health")}, False
        while steps and steps[-1].at <= start + (end - start) * cell / width:
            step = steps.pop()
            now[step.machine] = step.after
            states.add(step.after)
            healths.add(now.get("health"))
            leapt |= (step.before, step.after) == (Phase.WAITING, Phase.CURRENT)
        # A cell with a brief failure and a rollout shows the rollout.
        shown = states & _BUSY if states & _BUSY and len(healths) > 1 else states
        if cell and leapt and not shown & _BUSY:
            yield _ARRIVAL
        elif cell:
            yield next(CELLS[state] for state in CELLS if state in shown)


def runs_of(cells: Iterable[Cell]) -> list[Cell]:
    """Equal neighbours joined, so that each run is styled once."""
    return [(glyph * len(list(run)), style) for (glyph, style), run in groupby(cells)]
