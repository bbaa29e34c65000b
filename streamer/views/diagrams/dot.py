"""A Picture in Graphviz's language. All text goes into HTML-like labels, through one escape."""

from collections.abc import Iterable, Iterator, Mapping
from html import escape
from itertools import pairwise

from streamer.views.diagrams.picture import COLUMNS, Arrow, Box, Picture, Row, Tone, wrapped

_FONTS = "Arial,Liberation Sans,Helvetica,sans-serif"
_INK, _GROUND, _TRACK, _BAR = "#1f2328", "#f6f8fa", "#e4e8ec", "#57606a"
_HEAD_WIDTH, _CARD_WIDTH, _GAP = 112, 176, 4  # points
_CARD_LETTERS, _BOX_LETTERS, _HEADING_LETTERS = 26, 32, 90

Keys = Mapping[Box | Row | Arrow, str]


def to_dot(picture: Picture, heading: bool = True) -> str:
    keys = picture.keyed()
    lines = [
        f'graph [rankdir={"LR" if picture.sideways else "TB"}, fontname="{_FONTS}", pad=0.2, nodesep=0.2, '
        'ranksep=0.35, bgcolor="white", labelloc=t, labeljust=l]',
        f'node [fontname="{_FONTS}", shape=box, style="rounded,filled", margin="0.2,0.08"]',
        f'edge [fontname="{_FONTS}", arrowsize=0.8]',
        *([f"label=<{_heading(picture)}>"] if heading else []),
        *_rows(picture, keys),
        *(_box(box, keys[box]) for box in picture.boxes),
        *_arrows(picture, keys),
        *_anchors(picture, keys),
    ]
    return "digraph rolltrace {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def _text(text: str) -> str:
    # Graphviz expands \N and its like even in an HTML-like label.
    return escape(text.replace("\\", "\\\\"))


def _lines(texts: Iterable[str], size: int, colour: str, letters: int, bold: bool = False, most: int = 3) -> list[str]:
    lines = [_text(line) for text in texts for line in wrapped(text, letters, most)]
    return [f'<font point-size="{size}" color="{colour}">{f"<b>{it}</b>" if bold else it}</font>' for it in lines]


def _stack(lines: Iterable[str], align: str = "center", margin: int = 0) -> str:
    """A table, since Graphviz spaces the lines of one text unevenly where their sizes differ."""
    cells = "".join(f'<tr><td align="{align}">{line}</td></tr>' for line in lines) or "<tr><td></td></tr>"
    return f'<table border="0" cellspacing="{margin}" cellpadding="1">{cells}</table>'


def _heading(picture: Picture) -> str:
    parts = picture.title.split(": ", 1) if len(picture.title) > _HEADING_LETTERS else [picture.title]
    title = _lines(parts, 16, _INK, _HEADING_LETTERS, bold=True)
    notes = _lines([picture.summary, *picture.footnotes], 11, Tone.PLAIN.value.text, _HEADING_LETTERS + 20, most=5)
    return _stack([*title, *notes, " "], "left")


def _words(box: Box, letters: int) -> list[str]:
    small = box.tone.value.text
    return [
        *_lines([box.above], 10, small, letters + 8),
        *_lines([box.title], 12, small if box.tone is Tone.IDLE else _INK, letters, bold=True),
        *_lines(box.lines, 10, small, letters + 10),
    ]


def _box(box: Box, key: str) -> str:
    ink = box.tone.value
    dashed = ', style="rounded,filled,dashed"' if box.dashed else ""
    look = f'color="{ink.line}", fillcolor="{ink.fill}", penwidth={ink.weight}{dashed}'
    return f"{key} [id={key}, {look}, label=<{_stack(_words(box, _BOX_LETTERS))}>]"


def _rows(picture: Picture, keys: Keys) -> Iterator[str]:
    """A row is one node, a table, since Graphviz has no other way to wrap twenty operators into a grid."""
    targets = {arrow.then for arrow in picture.arrows}
    columns = min(COLUMNS, max((len(row.cards) for row in picture.rows), default=1))
    for row in picture.rows:
        yield f'{keys[row]} [id={keys[row]}, shape=plain, style="", label=<{_table(row, columns, targets, keys)}>]'
    if picture.rows:
        yield "{ rank=same; " + "; ".join(keys[row] for row in picture.rows) + " }"
    for above, row in pairwise(picture.rows):
        look = f'color="{Tone.PLAIN.value.text}"' if row.in_order else "style=invis"
        yield f"{keys[above]} -> {keys[row]} [{look}]"


def _table(row: Row, columns: int, targets: set[Box], keys: Keys) -> str:
    # A card that an arrow ends on takes a whole line, so that the arrow crosses no other card.
    lines = [_card(card, keys[card], columns) for card in row.cards if card in targets]
    cells = [_card(card, keys[card], 1) for card in row.cards if card not in targets]
    cells += [f'<td width="{_CARD_WIDTH}"></td>'] * (-len(cells) % columns)
    lines += ["".join(cells[start : start + columns]) for start in range(0, len(cells), columns)]
    lines += [_period(*row.period, columns)] if row.period else []
    words = [*_lines([row.title], 12, _INK, 15, bold=True), *_lines(row.lines, 10, Tone.PLAIN.value.text, 22)]
    head = f'rowspan="{len(lines)}" width="{_HEAD_WIDTH}" align="left" balign="left" cellpadding="4"'
    lines[0] = f"<td {head}>{'<br/>'.join(words)}</td>{lines[0]}"
    look = f'color="#d0d7de" bgcolor="{_GROUND}" cellborder="0" cellspacing="{_GAP}" cellpadding="2"'
    return f"<table {look}>" + "".join(f"\n    <tr>{line}</tr>" for line in lines) + "</table>"


def _card(card: Box, key: str, span: int) -> str:
    ink = card.tone.value
    look = f'border="{ink.weight}" color="{ink.line}" bgcolor="{ink.fill}"' + ' style="dashed"' * card.dashed
    size = f'colspan="{span}" width="{span * (_CARD_WIDTH + _GAP) - _GAP}"'
    # Only a cell with a tooltip becomes an element of its own in the SVG.
    words = "<br/>".join(_words(card, _CARD_LETTERS * span))
    return f'<td id="{key}" port="{key}" tooltip="{key}" {size} {look} cellpadding="4">{words}</td>'


def _period(start: float, end: float, columns: int) -> str:
    """A thin bar, which makes the rows read as a Gantt chart."""
    width = columns * (_CARD_WIDTH + _GAP) - _GAP
    left = min(round(start * width), width - 2)
    length = max(2, round(end * width) - left)
    pieces = [(left, _TRACK), (length, _BAR), (width - left - length, _TRACK)]
    cells = "".join(f'<td width="{size}" height="4" bgcolor="{colour}"></td>' for size, colour in pieces if size > 0)
    bar = f'<table border="0" cellspacing="0" cellpadding="0"><tr>{cells}</tr></table>'
    return f'<td colspan="{columns}" cellpadding="0">{bar}</td>'


def _arrows(picture: Picture, keys: Keys) -> Iterator[str]:
    ports = {card: f"{keys[row]}:{keys[card]}:e" for row in picture.rows for card in row.cards}
    for arrow in picture.arrows:
        ink, fault = arrow.tone.value, arrow.tone is Tone.ERROR
        look = [f"id={keys[arrow]}", f'color="{ink.line}"', f"penwidth={2.5 if fault else 1.2}"]
        look += ["style=dashed"] * arrow.dashed
        if words := _lines(arrow.lines, 12 if fault else 10, ink.text, 24, bold=fault):
            look.append(f"label=<{_stack(words, margin=3)}>")
        ends = [keys[arrow.first], ports.get(arrow.then) or keys[arrow.then]]
        if picture.rows:
            # Laid out backwards, so that the faults stand to the right of the stages.
            ends.reverse()
            look.append("dir=back")
        yield f"{ends[0]} -> {ends[1]} [{', '.join(look)}]"


def _anchors(picture: Picture, keys: Keys) -> Iterator[str]:
    """A fault that hit no operator stands beside the stages too, or it would read as the first of them."""
    tied = {arrow.first for arrow in picture.arrows}
    for row in picture.rows[:1]:
        yield from (f"{keys[row]} -> {keys[box]} [style=invis]" for box in picture.boxes if box not in tied)
