import sys
from typing import Annotated

from typer import Argument

from streamer.cli import options
from streamer.cli.output import write

Name = Annotated[str | None, Argument(metavar="RULE", help="The rule to explain.", show_default=False)]


def command(rule: Name = None, output: options.TextOrJson = options.Plain.TEXT, out: options.Out = None) -> None:
    """List the rules, or explain one.

    For one rule, shows how the fault happens, how it is detected, how to fix it, known false alarms, and thresholds.

    Example: rolltrace rules late-prerequisite
    """
    from graph.rules import explanations
    from streamer.config import known_rule
    from streamer.views import reference
    from streamer.views.formats.json import as_json

    pages = [reference.page(name) for name in ([known_rule(rule)] if rule else explanations())]
    on_terminal = out is None and sys.stdout.isatty()
    if output is options.Plain.JSON:
        write(as_json(pages[0] if rule else pages), out)
    else:
        write(reference.as_text(pages[0], on_terminal) if rule else reference.as_list(pages, on_terminal), out)
