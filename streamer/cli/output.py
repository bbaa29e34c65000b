"""Results go to stdout or a file; complaints go to stderr."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

import typer

from models.errors import InputError
from streamer.cli.options import Format, Level
from streamer.views.terminal import plain

if TYPE_CHECKING:
    from models.report import Finding, Report
    from streamer.views.result import Result

_BY_SUFFIX = {".json": Format.JSON, ".html": Format.HTML, ".md": Format.MARKDOWN, ".xml": Format.JUNIT}
_MOST_SKIPS_NAMED = 10


def complain(message: str) -> None:
    with _unless_reader_left(sys.stderr):
        print(f"rolltrace: {plain(message)}", file=sys.stderr, flush=True)


@contextmanager
def _unless_reader_left(stream: TextIO) -> Iterator[None]:
    """`| head` is no error, and must not change the exit status."""
    try:
        yield
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def format_for(format: Format | None, out: Path | None) -> Format:
    return format or _BY_SUFFIX.get(out.suffix.lower() if out else "", Format.TEXT)


def emit(result: "Result", format: Format | None, out: Path | None) -> None:
    """Render a result, and name on stderr the input that was skipped."""
    name_skipped(result.report)
    view = import_module(f"streamer.views.formats.{format_for(format, out)}")
    write(view.render(replace(result, on_terminal=out is None and sys.stdout.isatty())), out)


def write(content: str | bytes, out: Path | None = None) -> None:
    if out is None:
        with _unless_reader_left(sys.stdout):
            typer.echo(content, nl=False)
        return
    try:
        out.write_bytes(content if isinstance(content, bytes) else content.encode(errors="replace"))
    except OSError as error:
        raise InputError(f"cannot write {out}: {error.strerror}") from None


def name_skipped(report: "Report") -> None:
    skipped = report.coverage.skipped
    for skip in skipped[:_MOST_SKIPS_NAMED]:
        complain(f"skipped {skip.where}: {skip.reason}")
    if len(skipped) > _MOST_SKIPS_NAMED:
        complain(f"skipped {len(skipped) - _MOST_SKIPS_NAMED} more; -o json lists them in coverage.skipped")


def exit_on(report: "Report", level: Level | None, counted: "Sequence[Finding] | None" = None) -> None:
    """Exit with 1 if a finding reaches the level. `counted` narrows that to the findings of one rollout."""
    from streamer.views.shared.unready import unready_resources

    failing = list(Level)[list(Level).index(level) :] if level else []
    reaching = [each for each in report.findings if Level(each.severity) in failing and not each.silenced]
    if any(counted is None or each in counted for each in reaching):
        raise typer.Exit(1)
    if reaching:
        complain(f"--fail-on leaves out {len(reaching)} of the findings: not of this rollout, or cured by a retry")
    for each in unready_resources(report) if counted is None else ():
        if (Level.ERROR if each.status == "failed" else Level.WARNING) in failing:
            complain(f"{each.object} is {each.status}")
            raise typer.Exit(1)
