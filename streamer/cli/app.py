"""The `rolltrace` program."""

import atexit
import gc
import os
import pkgutil
import sys
from importlib import import_module
from typing import Annotated

import typer

from models.errors import InputError
from streamer.cli import commands
from streamer.cli.output import complain

_ORDER = ["demo", "watch", "replay", "why", "graph", "preflight", "compare", "fleet", "export", "rules"]


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"rolltrace {version('rolltrace')}")
        raise typer.Exit


def _overview(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Find out why a Kubernetes or OpenShift upgrade or rollout is stuck, live or from saved files.

    rolltrace never changes a cluster. The exit status is 0 on success. It is 1 if a finding reaches --fail-on, or if
    watch --until-complete fails. It is 2 for bad usage, bad input or an unreachable cluster.

    Example: rolltrace replay must-gather.tar.gz
    """


def build_app() -> typer.Typer:
    # Without rich's markup, --help need not import rich.
    app = typer.Typer(
        callback=_overview,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    for name in sorted((module.name for module in pkgutil.iter_modules(commands.__path__)), key=_ORDER.index):
        app.command(name)(import_module(f"{commands.__name__}.{name}").command)
    return app


def main() -> None:
    # A name or a bar that the terminal's encoding lacks must not end the run.
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    # What the engine keeps lives long and has few cycles, so frequent collections only cost time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)  # skips the last collection, at exit
    try:
        build_app()()
    except InputError as error:
        complain(str(error))
        sys.exit(2)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
