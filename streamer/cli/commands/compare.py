from enum import StrEnum
from typing import Annotated

from typer import Argument, Option

from streamer.cli import options
from streamer.cli.output import exit_on, name_skipped, write
from streamer.cli.progress import reading_progress


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    HTML = "html"


_BY_SUFFIX = {".json": Format.JSON, ".html": Format.HTML}

Output = Annotated[
    Format | None,
    Option("-o", "--output", case_sensitive=False, help="The format. Default: from --out's extension, else text."),
]
FailOn = Annotated[
    options.Level | None,
    Option("--fail-on", case_sensitive=False, help="Exit with 1 if a finding new in B has this severity or higher."),
]


def command(
    a: Annotated[str, Argument(metavar="A", help="The good upgrade: any input of replay.", show_default=False)],
    b: Annotated[str, Argument(metavar="B", help="The upgrade to compare with A.", show_default=False)],
    output: Output = None,
    out: options.Out = None,
    unfolded: options.Everything = False,
    fail_on: FailOn = None,
    config: options.Config = None,
) -> None:
    """Compare a bad upgrade with a good one.

    Shows which findings are new in B, which operators took longer, and which operators updated in a different order.
    The largest differences come first.

    Example: rolltrace compare staging.rolltrace production.rolltrace
    """
    from models.report import Report
    from streamer.fleet.comparison import compare
    from streamer.replay import Replay
    from streamer.views.fleet.comparison import as_text
    from streamer.views.formats.json import as_json

    def report_of(evidence: str) -> Report:
        with reading_progress() as progress:
            report = Replay([evidence], config=config, progress=progress).run().report
        name_skipped(report)
        return report

    first, second = report_of(a), report_of(b)
    comparison = compare(a, first, b, second)
    match output or _BY_SUFFIX.get(out.suffix.lower() if out else "", Format.TEXT):
        case Format.TEXT:
            write(as_text(comparison, unfolded), out)
        case Format.JSON:
            write(as_json(comparison), out)
        case Format.HTML:
            from streamer.views.html.runs.comparison import comparison_page

            write(comparison_page(comparison, first, second), out)
    exit_on(Report(findings=comparison.new_findings), fail_on)
