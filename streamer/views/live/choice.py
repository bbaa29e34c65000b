"""The screen for a terminal that can hold one, and plain lines for anything else."""

import sys

from rich.console import Console

from streamer.views.live.display import Display
from streamer.views.live.lines import PlainLines
from streamer.views.live.screen import Screen


def has_screen() -> bool:
    # FORCE_COLOR, which CI systems set, makes rich take a pipe for a terminal.
    return sys.stdout.isatty() and not Console().is_dumb_terminal


def display_for_people() -> Display:
    return Screen(Console(highlight=False)) if has_screen() else PlainLines(sys.stdout)
