"""The nodes of an update, live: a row for each busy one, and a line for each step."""

from collections.abc import Iterator
from datetime import datetime

from rich.text import Text

from models.report import NodeUpdate, Report
from models.words import counted, spell_duration
from streamer.views.shared import nodes
from streamer.views.terminal import plain


def node_rows(report: Report, height: int) -> list[Text]:
    going = nodes.busy(report)
    shown = going if len(going) <= height else going[: max(0, height - 1)]
    names = max((len(nodes.name(each)) for each in shown), default=0)
    rows = [
        Text.assemble(
            f"  {plain(nodes.name(each)):{names}}  ",
            (nodes.state_words(each, report.span.until), nodes.CELLS[nodes.step(each)][1]),
            (plain(f"  {nodes.detail(each)}".rstrip()), "dim"),
        )
        for each in shown
    ]
    rest = len(going) - len(shown)
    return rows + [Text(f"  and {counted(rest, 'more busy node')}", "dim")] * bool(rest)


class NodeLines:
    """Gives each step of each node once. Of what happened before the watch, it gives only the present step."""

    def __init__(self) -> None:
        self._printed: set[tuple[str, str, datetime | None]] = set()

    def new(self, report: Report) -> Iterator[tuple[datetime, str]]:
        began, now = report.span.since, report.span.until
        printed, self._printed = self._printed, set()
        for update in report.node_updates if began and now else ():
            for step in update.steps:
                self._printed.add(key := (update.node, step.step, step.at))
                witnessed = step.at and began and step.at >= began
                if key not in printed and now and (witnessed or (step is update.steps[-1] and not update.until)):
                    yield step.at if witnessed and step.at else now, _sentence(update, step.step)


def _sentence(update: NodeUpdate, step: str) -> str:
    words = nodes.detail(update) if step == nodes.step(update) else ""
    if step == "done" and update.until:
        step, words = "replaced" if update.replaced else step, f"took {spell_duration(update.until - update.since)}"
    return f"node {nodes.name(update)}: {step}" + (f" ({words})" if words else "")
