"""A progress bar on stderr, for inputs that take a while to read."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

_QUIET_SECONDS = 1.0

Progress = Callable[[int, int | None], None]


@contextmanager
def reading_progress() -> Iterator[Progress | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress
    from rich.console import Console

    columns = (progress.TextColumn("Reading"), progress.BarColumn(), progress.DownloadColumn())
    bar = progress.Progress(*columns, progress.TimeRemainingColumn(), console=Console(stderr=True), transient=True)
    task, due = bar.add_task(""), time.monotonic() + _QUIET_SECONDS
    with ExitStack() as shown:

        def advance(done: int, total: int | None) -> None:
            bar.update(task, completed=done, total=total)
            if not bar.live.is_started and time.monotonic() > due:
                shown.enter_context(bar)

        yield advance
