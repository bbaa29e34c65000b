"""Text from a cluster stays text on a terminal, also by way of a file."""

import re

# Control characters, and those that reorder or break a line.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def plain(text: str) -> str:
    """One line, with each character that a terminal would act on spelled out."""
    return _UNSAFE.sub(lambda found: " " if found[0] in "\t\n\r" else ascii(found[0])[1:-1], text)


def without_controls(text: str) -> str:
    """The same, but tabs and line breaks stay."""
    return _UNSAFE.sub(lambda found: found[0] if found[0] in "\t\n" else plain(found[0]), text)
