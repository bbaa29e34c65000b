"""What comes along when data is copied out of a terminal, a ticket or a chat."""

import re

from streamer.sources.content import Content

TITLE_BYTES = 4096
# A code fence, a Ctrl-C, or the prompt of sh, zsh or PowerShell.
_FRAMING = (
    rb"(?:```|~~~|\{(?:code|noformat)[^\n}]{0,20}\}|\^C|PS [^\n>]{1,200}>|\xe2\x9d\xaf|\xe2\x9e\x9c"
    rb"|(?:\(\S{1,40}\) )?(?:\[[^\n\]\"]{1,200}\] ?[$#]|[\w.-]{1,64}[@-]\S{1,200}(?: \S{1,200} %|[$#])|[$%])(?!\S))"
)
_FRAMING_LINE = re.compile(rb"^%b.*" % _FRAMING, re.MULTILINE)
_MARGIN = re.compile(rb"(?:[ \t]*+\n)*+([ \t]+)")
_JSON_START = re.compile(rb'^(?:\{\s*"|\[\s*\{)', re.MULTILINE)
_YAML_START = re.compile(rb"^(?:---|(?:- )?[a-z]\w*:(?: +\S*| +[&\[{\"'].*| .*#.*)?[ \t]*$)", re.MULTILINE)
_CLEAN_START = re.compile(rb'---\n|apiVersion: |\s*(?:\{\s*["}]|\[\s*[{\]])')


def is_framing(line: bytes) -> bool:
    return bool(_FRAMING_LINE.match(line))


def without_framing(data: bytes) -> bytes:
    """Less a title or a warning above the data, and the prompts around and between its parts."""
    if _CLEAN_START.match(data) and not _FRAMING_LINE.search(data, max(0, len(data) - TITLE_BYTES)):
        return data
    data = _FRAMING_LINE.sub(b"", data)
    start = _JSON_START.search(data, 0, TITLE_BYTES) or _YAML_START.search(data, 0, TITLE_BYTES)
    return data[start.start() :] if start and not _CLEAN_START.match(data) else data


def without_margin(content: Content) -> Content:
    """Less the indentation that all of its lines share."""
    if not (found := _MARGIN.match(content.head)):
        return content
    margin = found[1]
    ended = [line for line in content.head.split(b"\n")[:-1] if line.strip()]
    if not (ended and all(line.startswith(margin) for line in ended)):
        return content
    lines = (line.removeprefix(margin) + b"\n" for line in content.lines())
    return Content.of(lines, content)
