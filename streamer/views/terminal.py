"""Text from a cluster stays text on a terminal, also by way of a file."""

import json
import re
from collections.abc import Callable

# Control characters, and those that reorder or break a line.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
# What can stand for one of those in JSON. An escaped backslash is matched too, or it could start a false escape.
# Two patterns are far quicker to search for than one that has both.
_SUSPECTS_IN_JSON = re.compile(r"\\(?:u00[01].|[\\bfrt])"), re.compile(r"[^\x00-\x7e][^\x00-\x7e]*")


def plain(text: str) -> str:
    """One line, with each character that a terminal would act on spelled out."""
    return _UNSAFE.sub(lambda found: " " if found[0] in "\t\n\r" else ascii(found[0])[1:-1], text)


def without_controls(text: str) -> str:
    """The same, but tabs and line breaks stay."""
    return _UNSAFE.sub(lambda found: found[0] if found[0] in "\t\n" else plain(found[0]), text)


def spelled_in_json(document: str, spell: Callable[[str], str]) -> str:
    """Apply `plain` or `without_controls` to the strings of a JSON document. Their line feeds stay."""
    for suspect in _SUSPECTS_IN_JSON:
        document = suspect.sub(
            lambda found: json.dumps(spell(json.loads(f'"{found[0]}"')), ensure_ascii=False)[1:-1], document
        )
    return document
