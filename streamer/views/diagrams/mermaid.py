"""A Picture as a Mermaid flowchart. GitHub draws up to 50,000 characters and 500 edges, which folding stays under."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise

from streamer.views.diagrams.picture import COLUMNS, Arrow, Box, Picture, Row, Tone, wrapped

# Mermaid looks for directives, Markdown, icons, maths and HTML inside quotes, so only these pass as they are.
_SPECIAL = re.compile(r"[^A-Za-z0-9 ,./()-]|(?<=direction) |(?<=^\d)\.|^-|(?<=www)\.")
_LETTERS = 32

Keys = Mapping[Box | Row | Arrow, str]


def to_mermaid(picture: Picture) -> str:
    keys = picture.keys()
    rows = {card: row for row in picture.rows for card in row.cards}
    heading = _label([picture.title], picture.notes, 80)
    lines = [f"heading[{heading}]:::heading", *(line for row in picture.rows for line in _row(row, keys))]
    lines += [_box(box, keys[box]) for box in picture.boxes]
    # Mermaid styles a link by its number, so the arrows come before the links that only arrange things.
    for arrow in picture.arrows:
        shaft = "-.->" if arrow.dashed else "==>" if arrow.tone is Tone.ERROR else "-->"
        label = f"|{_label([], arrow.lines)}|" if arrow.lines else ""
        lines.append(f"{keys[arrow.first]} {shaft}{label} {keys[arrow.then]}")
    for number, arrow in enumerate(picture.arrows):
        if arrow.tone is Tone.ERROR:
            lines.append(f"linkStyle {number} stroke:{arrow.tone.value.line},stroke-width:3px")
    lines += _arrangement(picture, keys)
    lines.append("classDef heading fill:none,stroke:none")
    for tone in dict.fromkeys(box.tone for box in (*rows, *picture.boxes)):
        fill, line, _, weight = tone.value
        lines.append(f"classDef {tone.name.lower()} fill:{fill},stroke:{line},stroke-width:{weight}px,color:#1f2328")
    lines += [f"style {keys[box]} stroke-dasharray:5 4" for box in (*rows, *picture.boxes) if box.dashed]
    lines += [f"style {keys[row]} fill:#8c959f1a,stroke:#8c959f" for row in picture.rows]
    direction = "LR" if picture.sideways and not picture.rows else "TB"
    return f"flowchart {direction}\n" + "".join(f"  {line}\n" for line in lines)


def _text(text: str) -> str:
    return _SPECIAL.sub(lambda match: f"#{ord(match[0])};", text)


def _label(titles: Iterable[str], rest: Iterable[str], letters: int = _LETTERS, above: str = "") -> str:
    lines = [_text(line) for line in wrapped(above, letters)]
    lines += [f"<b>{_text(line)}</b>" for title in titles for line in wrapped(title, letters)]
    lines += [_text(line) for text in rest for line in wrapped(text, letters, 5)]
    return '"' + ("<br>".join(lines) or " ") + '"'


def _box(box: Box, key: str) -> str:
    return f"{key}({_label([box.title], box.lines, above=box.above)}):::{box.tone.name.lower()}"


def _row(row: Row, keys: Keys) -> Iterator[str]:
    yield f'subgraph {keys[row]}["{_text(" · ".join([row.title, *row.lines]))}"]'
    yield "  direction TB"
    yield from (f"  {_box(card, keys[card])}" for card in row.cards)
    yield "end"


def _arrangement(picture: Picture, keys: Keys) -> Iterator[str]:
    """Invisible links wrap each row's cards into a grid, and keep the heading on top."""
    for row in picture.rows:
        for card, below in zip(row.cards, row.cards[COLUMNS:], strict=False):
            yield f"{keys[card]} ~~~ {keys[below]}"
    for above, row in pairwise(picture.rows):
        yield f"{keys[above]} {'-->' if row.in_order else '~~~'} {keys[row]}"
    if picture.rows:
        yield f"heading ~~~ {keys[picture.rows[0]]}"
