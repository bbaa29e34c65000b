"""Plain text in columns and paragraphs. Everything that passes through here is made safe for a terminal."""

import shutil
from collections.abc import Collection, Iterator, Sequence
from datetime import timedelta
from textwrap import wrap

from models.words import spell_duration
from streamer.fleet.digest import Length
from streamer.views.terminal import plain

_WIDEST = 120


def paragraph(text: str, indent: int = 0, lead: str = "") -> list[str]:
    width = max(40, min(_WIDEST, shutil.get_terminal_size((_WIDEST, 24)).columns))
    first, rest = lead.ljust(indent), " " * indent
    return wrap(
        plain(text), width, initial_indent=first, subsequent_indent=rest, break_long_words=False, break_on_hyphens=False
    )


def table(rows: Sequence[Sequence[str]], right: Collection[int] = ()) -> Iterator[str]:
    cells = [[plain(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = ((str.rjust if at in right else str.ljust)(cell, widths[at]) for at, cell in enumerate(row))
        yield ("  " + "  ".join(padded)).rstrip()


def rest_of(items: Sequence[object], most: int | None) -> list[str]:
    left = len(items[most:]) if most else 0
    return [f"  and {left:,} more; --all shows them"] if left else []


def spell_seconds(seconds: float | None) -> str:
    return "-" if seconds is None else spell_duration(timedelta(seconds=seconds))


def spell_length(length: Length) -> str:
    return ("" if length.finished else "at least ") + spell_seconds(length.seconds)


def page(*sections: Sequence[str]) -> str:
    return "\n\n".join("\n".join(lines) for lines in sections if lines) + "\n"
