"""What a live run tells, and whom."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from models.report import News, Report


class Status(NamedTuple):
    """The state of the source: a connection, or a recording that is being played."""

    text: str
    troubled: bool = False
    synced: bool = True  # the first lists are in, so the report speaks of the whole cluster


class Display:
    """It is used as a context manager, and does nothing until it is entered."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Give back the terminal or the file."""

    def tell(self, news: Sequence[News]) -> None:
        """Take each step once, as it happens."""

    def show(self, report: Report, status: Status) -> None:
        """Take the present state, a few times a second."""

    def end(self, report: Report) -> None:
        """Take the final report."""
