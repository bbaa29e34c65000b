import sys
import time
from collections.abc import Iterable, Iterator
from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, TypeVar

from typer import Argument, Option

from models.errors import InputError
from streamer.cli import options
from streamer.cli.output import complain, write

_SECONDS_BETWEEN_LINES = 10

T = TypeVar("T")


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    CSV = "csv"
    HTML = "html"


_BY_SUFFIX = {".json": Format.JSON, ".csv": Format.CSV, ".html": Format.HTML}
_INPUTS = "One upgrade each, in any form that replay reads: a path, a URL such as s3://, or a quoted glob pattern."

Inputs = Annotated[list[str], Argument(metavar="INPUT", help=_INPUTS, show_default=False)]
Output = Annotated[
    Format | None,
    Option("-o", "--output", case_sensitive=False, help="The format. Default: from --out's extension, else text."),
]
Scheduler = Annotated[
    str | None, Option("--scheduler", metavar="ADDRESS", help="Use this dask scheduler's workers, not local ones.")
]
Workers = Annotated[
    int | None, Option("--workers", min=1, max=256, metavar="N", help="Local worker processes. Default: one per CPU.")
]
NoCache = Annotated[bool, Option("--no-cache", help="Do not read or write cached results.")]


def command(
    inputs: Inputs,
    output: Output = None,
    out: options.Out = None,
    unfolded: options.Everything = False,
    scheduler: Scheduler = None,
    workers: Workers = None,
    no_cache: NoCache = False,
    config: options.Config = None,
) -> None:
    """Count how often each fault occurs across many upgrades.

    Groups findings that are alike, and shows how often and in which versions each occurs. Also shows how long each
    operator usually takes, and the outliers. An unreadable input is reported and skipped. Results are cached, so a
    second run reads only new inputs. Needs the extra rolltrace[fleet].

    Example: rolltrace fleet 'runs/*/must-gather.tar.gz' --out fleet.csv
    """
    if not (find_spec("distributed") and find_spec("fsspec")):
        raise InputError("fleet needs dask; install rolltrace with its extra, rolltrace[fleet]")
    if scheduler and workers:
        raise InputError("--workers starts local workers, so it does not go with --scheduler")

    from streamer.config import load_settings
    from streamer.fleet.cache import Cache
    from streamer.fleet.digest import Failure
    from streamer.fleet.locations import locate
    from streamer.fleet.summary import summarise
    from streamer.fleet.survey import survey
    from streamer.views.fleet.sheet import as_csv
    from streamer.views.fleet.summary import as_text
    from streamer.views.formats.json import as_json
    from streamer.views.html.runs.fleet import fleet_page

    load_settings(config)  # a mistake in it is one error, not one for each input
    settings = config.read_bytes() if config else b""
    located, results = locate(inputs), []
    if len(located) == 1 and Path(inputs[0]).is_dir():
        complain(f"a folder counts as one run; for each thing in it, give '{Path(inputs[0], '*')}'")
    cache = None if no_cache else Cache(settings)
    for result in _with_progress(survey(located, settings, cache, scheduler, workers, complain), len(located)):
        if isinstance(result, Failure):
            complain(f"skipped {result.input}: {result.reason}")
        results.append(result)
    fleet = summarise(results)
    if not fleet.runs:
        raise InputError("no input could be read")
    match output or _BY_SUFFIX.get(out.suffix.lower() if out else "", Format.TEXT):
        case Format.TEXT:
            write(as_text(fleet, unfolded), out)
        case Format.JSON:
            write(as_json(fleet), out)
        case Format.CSV:
            write(as_csv(fleet), out)
        case Format.HTML:
            write(fleet_page(fleet), out)


def _with_progress(results: Iterable[T], total: int) -> Iterator[T]:
    """A bar on a terminal; in a log, a line now and then."""
    if sys.stderr.isatty():
        from rich import progress
        from rich.console import Console

        columns = (progress.TextColumn("Analysing"), progress.BarColumn(), progress.MofNCompleteColumn())
        console = Console(stderr=True)
        with progress.Progress(*columns, progress.TimeRemainingColumn(), console=console, transient=True) as bar:
            yield from bar.track(results, total)
        return
    last = time.monotonic()
    for done, result in enumerate(results, 1):
        yield result
        if time.monotonic() - last > _SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            complain(f"{done:,} of {total:,} done")
