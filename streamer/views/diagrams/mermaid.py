"""A Picture as a Mermaid flowchart. GitHub draws up to 50,000 characters and 500 edges."""

import re
from collections.abc import Iterable, Iterator, Mapping
from copy import deepcopy
from itertools import pairwise

from streamer.views.diagrams.picture import COLUMNS, Arrow, Box, Picture, Row, Tone, printable, wrapped

# Mermaid looks for directives, Markdown, icons, maths and HTML inside quotes, so only these pass as they are.
_SPECIAL = re.compile(r"[^A-Za-z0-9 ,./()-]|(?<=direction) |(?<=^\d)\.|^-|(?<=www)\.")
# Maths and icons are found even when written as entities, so a space of no width breaks them up.
_LIVE_AS_AN_ENTITY = re.compile(r"\$|:(?=fa-)")
_NOT_FOR_A_TITLE = re.compile(r"[^A-Za-z0-9 ,./():+_·-]")
_SPACING = "nodeSpacing: 20, rankSpacing: 25, padding: 8, wrappingWidth: 420, subGraphTitleMargin: {bottom: 6}"
_LETTERS = 42
_MOST_CHARACTERS = 50_000

Keys = Mapping[Box | Row | Arrow, str]


def to_mermaid(picture: Picture) -> str:
    source, letters = _source(picture), 64
    # Folding limits the boxes, but not how long their names are.
    while len(source) >= _MOST_CHARACTERS and letters:
        source, letters = _source(_clipped(picture, letters)), letters // 2
    return source


def _clipped(picture: Picture, letters: int) -> Picture:
    def clip(text: str) -> str:
        return text if len(text) <= letters else text[:letters] + "…"

    picture = deepcopy(picture)
    for part in picture.keyed():
        part.lines = [clip(line) for line in part.lines]
        if not isinstance(part, Arrow):
            part.title = clip(part.title)
    return picture


def _source(picture: Picture) -> str:
    keys = picture.keyed()
    rows = {card: row for row in picture.rows for card in row.cards}
    lines = [line for row in picture.rows for line in _row(row, keys)]
    lines += [_box(box, keys[box]) for box in picture.boxes]
    # Mermaid styles a link by its number, so the arrows come before the links that only arrange things.
    for arrow in picture.arrows:
        shaft = "-.->" if arrow.dashed else "==>" if arrow.tone is Tone.ERROR else "-->"
        # Mermaid lays a subgraph out badly if a link enters it, so the link ends on the row and names the card.
        row = rows.get(arrow.then)
        words = [*arrow.lines, f"to {arrow.then.title}"] if row and len(row.cards) > 1 else arrow.lines
        label = f"|{_label([], words)}|" if words else ""
        lines.append(f"{keys[arrow.first]} {shaft}{label} {keys[row or arrow.then]}")
    for number, arrow in enumerate(picture.arrows):
        if arrow.tone is Tone.ERROR:
            lines.append(f"linkStyle {number} stroke:{arrow.tone.value.line},stroke-width:3px")
    lines += _arrangement(picture, keys)
    if picture.footnotes:
        lines += [f"notes[{_label([], picture.footnotes, 48)}]", "style notes fill:none,stroke:none"]
        lines += [f"{keys[row]} ~~~ notes" for row in picture.rows[-1:]]
    for tone in dict.fromkeys(box.tone for box in (*rows, *picture.boxes)):
        fill, line, _, weight = tone.value
        lines.append(f"classDef {tone.name.lower()} fill:{fill},stroke:{line},stroke-width:{weight}px,color:#1f2328")
    lines += [f"style {keys[box]} stroke-dasharray:5 4" for box in (*rows, *picture.boxes) if box.dashed]
    lines += [f"style {keys[row]} fill:#8c959f1a,stroke:#8c959f" for row in picture.rows]
    direction = "LR" if picture.sideways and not picture.rows else "TB"
    # The title is YAML, where entities are not read, so what is not plain is left out of it.
    title = " ".join(wrapped(_NOT_FOR_A_TITLE.sub(" ", picture.title), 200, 1))
    head = f'---\ntitle: "{title}"\nconfig:\n  flowchart: {{{_SPACING}}}\n---\nflowchart {direction}\n'
    return head + "".join(f"  {line}\n" for line in lines)


def _text(text: str) -> str:
    return _SPECIAL.sub(lambda match: f"#{ord(match[0])};", _LIVE_AS_AN_ENTITY.sub("\\g<0>\u200b", text))


def _label(titles: Iterable[str], rest: Iterable[str], letters: int = _LETTERS, above: str = "") -> str:
    lines = [_text(line) for line in wrapped(above, letters)]
    lines += [f"<b>{_text(line)}</b>" for title in titles for line in wrapped(title, letters)]
    lines += [_text(line) for text in rest for line in wrapped(text, letters, 5)]
    return '"' + ("<br>".join(lines) or " ") + '"'


def _box(box: Box, key: str) -> str:
    return f"{key}({_label([box.title], box.lines, above=box.above)}):::{box.tone.name.lower()}"


def _row(row: Row, keys: Keys) -> Iterator[str]:
    title = printable(" · ".join([row.title, *row.lines]))
    yield f'subgraph {keys[row]}["{_text(title) or " "}"]'
    yield "  direction TB"
    yield from (f"  {_box(card, keys[card])}" for card in row.cards)
    yield "end"


def _arrangement(picture: Picture, keys: Keys) -> Iterator[str]:
    """Invisible links wrap each row's cards into a grid."""
    for row in picture.rows:
        for card, below in zip(row.cards, row.cards[COLUMNS:], strict=False):
            yield f"{keys[card]} ~~~ {keys[below]}"
    for above, row in pairwise(picture.rows):
        yield f"{keys[above]} {'-->' if row.in_order else '~~~'} {keys[row]}"
