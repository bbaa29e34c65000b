"""What a caller can ask of the file readers."""

from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple


class ReadOptions(NamedTuple):
    year: int | None = None  # of the first line, in logs whose lines have none
    logs: bool = False  # keep the last lines of containers' logs
    bodies: bool = False  # give objects as Observations, with their JSON, rather than as Seen
    progress: Callable[[int, int | None], None] | None = None  # bytes done, and in all if that is known
    now: Callable[[datetime], datetime] | None = None  # what --now means for evidence that begins at a given time
