"""Remove credentials from free text, and keep the words that explain a failure.

Structs scrub their text as they are made, so rules and views never see a message that has not been through here.
"""

import re
from functools import lru_cache
from typing import Any

from msgspec.structs import force_setattr

from models.scrubbing.forms import FORMS
from models.scrubbing.replacements import WITHHELD as WITHHELD

_TEXT_FIELD = re.compile(r"(?:message|note|reason|error|description|summary|url)$", re.I)
_SHORT, _LONG = 1024, 16384
_LONGEST_OUTPUT = 2048
_HINTS = tuple({hint for form in FORMS for hint in form.hints})


def scrub(text: str) -> str:
    """The text without the credentials that can be told by their form. Scrubbing twice changes nothing more."""
    return _scrub_short(text) if len(text) <= _SHORT else _scrub_long(text) if len(text) <= _LONG else _scrub(text)


@lru_cache(maxsize=4096)
def is_text_field(name: str) -> bool:
    return _TEXT_FIELD.search(name) is not None


def scrub_on_creation(struct: Any) -> None:
    """Make a new struct class scrub its text fields, such as `message`, so that no source or kind can forget to."""
    names = [name for name in struct.__annotations__ if is_text_field(name)]
    then = getattr(struct, "__post_init__", None)

    def post_init(self: Any) -> None:
        for name in names:
            if (text := getattr(self, name)) and type(text) is str and not text.isalpha():
                force_setattr(self, name, scrub(text))
        if then:
            then(self)

    if names:
        struct.__post_init__ = post_init


def scrub_output(text: str) -> str:
    """A container's own output. A long one keeps its start and its end, where the cause usually is."""
    text, half = scrub(text), _LONGEST_OUTPUT // 2 - 2
    return text if len(text) <= _LONGEST_OUTPUT else f"{text[:half]}\n…\n{text[-half:]}"


def termination_message(text: str, exit_code: object) -> str:
    """The scrubbed message of a failed run. A successful run's message is dropped: it is a result, perhaps a token."""
    return scrub_output(text) if exit_code else ""


def _scrub(text: str) -> str:
    lower = text.lower()
    if hinted := {hint for hint in _HINTS if hint in lower}:
        for hints, pattern, replacement, precheck in FORMS:
            if not hinted.isdisjoint(hints) and (precheck is None or precheck.search(text.lower())):
                text = pattern.sub(replacement, text)
    return text


# Controllers repeat their messages.
_scrub_short, _scrub_long = lru_cache(maxsize=8192)(_scrub), lru_cache(maxsize=256)(_scrub)
