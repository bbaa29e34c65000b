"""SVG and PNG, laid out by the Graphviz inside pygraphviz's wheel."""

import os
from functools import cache
from typing import TYPE_CHECKING
from xml.etree import ElementTree

from models.errors import InputError
from streamer.views.diagrams.dot import to_dot
from streamer.views.diagrams.picture import Arrow, Box, Picture, printable

if TYPE_CHECKING:
    import pygraphviz

_SYSTEM_PACKAGES = "libglib2.0-0 libx11-6 libxext6 libxrender1 fonts-dejavu-core"
_SVG = "http://www.w3.org/2000/svg"
_DOTS_PER_INCH = 144


def to_png(picture: Picture) -> bytes:
    layout = _parsed(to_dot(picture))
    layout.graph_attr["dpi"] = _DOTS_PER_INCH
    return bytes(layout.draw(format="png", prog="dot"))


def to_svg(picture: Picture, prefix: str = "rolltrace", heading: bool = True) -> str:
    """One element, fit for a file or a page. Boxes and arrows name their objects and findings in `data-` attributes."""
    root = ElementTree.fromstring(_parsed(to_dot(picture, heading)).draw(format="svg", prog="dot"))
    parts = {key: part for part, key in picture.keyed().items()}
    for element in root.iter():
        element.tag = element.tag.removeprefix(f"{{{_SVG}}}")
    for group in list(root.iter("g")):
        key = group.attrib.pop("id", "").removeprefix("a_")
        group.attrib.pop("class", None)
        # Graphviz titles each element with its key, and wraps each card in a link to nowhere.
        group[:] = [
            each for child in group if child.tag != "title" for each in (child if child.tag == "a" else [child])
        ]
        if isinstance(part := parts.get(key), Box | Arrow):
            group.set("id", f"{prefix}-{key}")
            _describe(group, part)
    root.attrib |= {"xmlns": _SVG, "role": "img", "aria-label": printable(picture.title)}
    return ElementTree.tostring(root, encoding="unicode") + "\n"


def _parsed(dot: str) -> "pygraphviz.AGraph":
    try:
        import pygraphviz
    except ImportError as error:  # the wheel leaves out a few libraries, which only a minimal system lacks
        raise InputError(f"Graphviz cannot load ({error}); on Debian, apt-get install {_SYSTEM_PACKAGES}") from None
    _load_fonts()
    return pygraphviz.AGraph(string=dot)


@cache
def _load_fonts() -> None:
    """The wheel's fontconfig is older than most systems' font settings, and prints warnings as it reads them."""
    import pygraphviz

    stderr, nowhere = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    try:
        os.dup2(nowhere, 2)
        pygraphviz.AGraph(string="graph { a }").draw(format="svg", prog="dot")
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)
        os.close(nowhere)


def _describe(group: ElementTree.Element, part: Box | Arrow) -> None:
    title = ElementTree.Element("title")
    group.insert(0, title)
    group.set("data-findings", " ".join(part.findings))
    if isinstance(part, Box):
        group.attrib |= {"class": "box", "data-objects": printable(" ".join(part.objects))}
        title.text = printable(part.tooltip or (part.objects[0] if len(part.objects) == 1 else part.title))
    else:
        group.set("class", "arrow")
        title.text = printable(f"{part.first.title} → {part.then.title}")
