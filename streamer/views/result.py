"""What a view is given."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from models.report import Graph, Report
from streamer.sources.observation import Record


@dataclass(frozen=True)
class Result:
    report: Report
    graph: Callable[[], Graph] = lambda: Graph((), ())
    # A second pass over the evidence, with unredacted bodies. It gives nothing where the input cannot be read twice.
    records: Callable[[], Iterable[Record]] = tuple
    unfolded: bool = False  # the user asked for everything
    on_terminal: bool = False
