"""Lines of text that fit the terminal, in colour only where that is wanted."""

import os
import shutil
import textwrap
from datetime import UTC, datetime

from rich.style import Style

from streamer.views.terminal import plain

Span = str | tuple[str, str]  # with a style, as rich spells it

_WIDTHS = range(60, 141)
_IN_A_PIPE = 110


class Sheet:
    def __init__(self, on_terminal: bool, today: datetime | None = None) -> None:
        columns = shutil.get_terminal_size((_IN_A_PIPE, 24)).columns
        self.width = min(max(columns, _WIDTHS.start), _WIDTHS.stop - 1)
        self.lines: list[str] = []
        self._coloured = on_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        self._today = today and today.astimezone(UTC).date()

    def __str__(self) -> str:
        return "\n".join(self.lines).strip("\n") + "\n"

    def line(self, *spans: Span) -> None:
        """One line, however long, so that a command can be copied."""
        if spans or self.lines[-1:] != [""]:
            self.lines.append("".join(map(self._painted, spans)).rstrip())

    def paragraph(self, lead: Span, text: str, style: str = "", most: int | None = None) -> None:
        """Wrapped lines are indented to where the text starts. No name is ever broken, so each can be searched for."""
        indent = len(lead if isinstance(lead, str) else lead[0])
        lines = textwrap.wrap(
            plain(text),
            max(self.width - indent, 20),
            break_long_words=False,
            break_on_hyphens=False,
            max_lines=most,
            placeholder=" …",
        )
        for number, line in enumerate(lines):
            self.line(" " * indent if number else lead, (line, style))

    def clock(self, at: datetime | None) -> str:
        """The time of day, after the date if that is not the report's."""
        if at is None:
            return ""
        at = at.astimezone(UTC)
        return f"{at:%H:%M:%S}" if at.date() == self._today else f"{at:%Y-%m-%d %H:%M:%S}"

    def _painted(self, span: Span) -> str:
        text, style = (span, "") if isinstance(span, str) else span
        return Style.parse(style).render(plain(text)) if style and self._coloured else plain(text)
