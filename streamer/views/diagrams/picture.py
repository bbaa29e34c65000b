"""What a diagram shows, in no diagram language. Keys are made up here, so no cluster text becomes an identifier."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum
from textwrap import wrap
from typing import NamedTuple

COLUMNS = 4  # cards side by side in a row
_SENTENCE = 80  # letters; a line this wide has room to keep each name whole
_MOST_CARDS = 120
_MOST_CARDS_IN_A_ROW = 40


class Style(NamedTuple):
    fill: str
    line: str
    text: str
    weight: int


class Tone(Enum):
    """Each tone goes with words on the box or the arrow, so colour is never the only sign."""

    PLAIN = Style("#ffffff", "#8c959f", "#57606a", 1)
    IDLE = Style("#f6f8fa", "#c4ccd4", "#6e7781", 1)
    MARKED = Style("#ddf4ff", "#0969da", "#0550ae", 2)
    WARNING = Style("#fff8c5", "#bf8700", "#7d4e00", 2)
    ERROR = Style("#ffebe9", "#cf222e", "#a40e26", 2)


@dataclass(eq=False)
class Box:
    title: str
    lines: list[str] = field(default_factory=list)
    tone: Tone = Tone.PLAIN
    above: str = ""  # small print over the title
    dashed: bool = False
    objects: tuple[str, ...] = ()
    findings: list[str] = field(default_factory=list)
    tooltip: str = ""


@dataclass(eq=False)
class Row:
    """A stage, with a card for each thing that runs in it."""

    title: str
    lines: list[str]
    cards: list[Box]
    in_order: bool = True  # it follows the row above
    period: tuple[float, float] | None = None  # when it ran, as fractions of the whole rollout


@dataclass(eq=False)
class Arrow:
    first: Box
    then: Box  # a box, or a card
    lines: list[str] = field(default_factory=list)
    tone: Tone = Tone.PLAIN
    dashed: bool = False
    findings: list[str] = field(default_factory=list)


@dataclass
class Picture:
    title: str
    notes: list[str] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    arrows: list[Arrow] = field(default_factory=list)
    summary: str = ""  # a sentence under the title, where the format has room
    sideways: bool = True  # arrows run across the page, not down

    @property
    def footnotes(self) -> list[str]:
        dashed = any(box.dashed for box in self.boxes) or any(arrow.dashed for arrow in self.arrows)
        return [*self.notes, *(["Dashed: named or inferred, but not seen."] if dashed else [])]

    def keyed(self) -> dict[Box | Row | Arrow, str]:
        cards = [card for row in self.rows for card in row.cards]
        groups: dict[str, Sequence[Box | Row | Arrow]]
        groups = {"stage": self.rows, "box": cards + self.boxes, "arrow": self.arrows}
        return {part: f"{name}{number}" for name, parts in groups.items() for number, part in enumerate(parts, 1)}


def fold_cards(rows: Sequence[Row]) -> None:
    """Put faults first, and fold what does not fit on a page."""
    urgency = [Tone.ERROR, Tone.WARNING, Tone.MARKED, Tone.PLAIN, Tone.IDLE]
    room = _MOST_CARDS_IN_A_ROW
    while room > 1 and sum(min(room, len(row.cards)) for row in rows) > _MOST_CARDS:
        room -= 1
    for row in rows:
        row.cards.sort(key=lambda card: urgency.index(card.tone))
        if len(row.cards) > room:
            rest = row.cards[room - 1 :]
            flagged = [card for card in rest if card.findings]
            row.cards[room - 1 :] = [
                Box(
                    f"{len(rest):,} more",
                    [f"{len(flagged):,} with findings"] if flagged else [],
                    flagged[0].tone if flagged else Tone.IDLE,
                    objects=tuple(name for card in rest for name in card.objects),
                    findings=[each for card in flagged for each in card.findings],
                )
            ]


def printable(text: str) -> str:
    return "".join(char if char.isprintable() else " " for char in text).strip()


def wrapped(text: str, width: int, most: int = 3) -> list[str]:
    """A long name keeps its end, which is where two of them differ."""
    lines = wrap(printable(text), width, break_on_hyphens=width < _SENTENCE)
    return lines if len(lines) <= most else [*lines[: most - 1], "…" + printable(text)[1 - width :]]
