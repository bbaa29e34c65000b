"""The interface between a live run and its outputs."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from models.report import News, Report


class Status(NamedTuple):
    """The state of the source: a connection, or a recording that is being played."""

    text: str
    troubled: bool = False
    synced: bool = True  # the first lists have arrived, so the report covers the whole cluster


class Display:
    """An output of a live run. It is a context manager, and does nothing until it is entered."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Restore the terminal, or close the file."""

    def announce(self, news: Sequence[News]) -> None:
        """Called once for each step, as it happens."""

    def show(self, report: Report, status: Status) -> None:
        """Called with the present state, a few times a second."""

    def end(self, report: Report) -> None:
        """Called with the final report."""
