"""The API server's reason for a refusal, without the object that it may quote."""

import re

from models.scrubbing import scrub
from models.scrubbing.replacements import without_leading_object

_LONGEST = 1000
_QUOTED_OBJECT = re.compile(
    r"(?:Invalid|Unsupported|Duplicate) value: (?=[^\s{\[]{0,80}[{\[])|(?<=\.value: )Invalid value: "
)
_END_OF_STRING = '": '
_DIFF = re.compile(r"\n|\\n")


def refusal_message(text: str) -> str:
    """An invalid pod template is quoted whole, or as a diff, with the values of its environment."""
    if quoted := _QUOTED_OBJECT.search(text):
        text = text[: quoted.end()] + without_leading_object(text[quoted.end() :], _END_OF_STRING)
    return scrub(_DIFF.split(text[: 4 * _LONGEST], maxsplit=1)[0])[:_LONGEST].strip()
