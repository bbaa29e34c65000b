"""Remove the extra text that comes with data copied from a terminal, a ticket or a chat."""

import re
from collections.abc import Iterator

from streamer.sources.files.content import Content
from streamer.sources.files.limits import MIB

TITLE_BYTES = 128 * 1024  # kubectl can print hundreds of warnings before its output
NO_BREAK_SPACE = "\xa0".encode()
YAML_OBJECT = re.compile(rb"^(?:apiVersion|kind|items|metadata):", re.MULTILINE)

_PASTED_BYTES = 64 * MIB  # nobody pastes more, and each copy of it would count
_LONG_LINE_BYTES = 64 * 1024
_FOOTER_BYTES = 4096
_NO_BREAK_LAYOUT = re.compile(rb'^ *(?:[\w"-]+:)?\xc2\xa0', re.MULTILINE)
# A code fence, a Ctrl-C, a warning from kubectl, or the prompt of sh, zsh or PowerShell.
_FRAMING = (
    rb"(?:```|~~~|\{(?:code|noformat)[^\n}]{0,20}\}|\^C|PS [^\n>]{1,200}>|\xe2\x9d\xaf|\xe2\x9e\x9c"
    rb"|Warning: |[IWE]\d{4} \d\d:\d\d:\d\d\.\d+ "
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
    """Remove a title or a warning above the data, and the shell prompts around and between its parts."""
    if _CLEAN_START.match(data) and not _FRAMING_LINE.search(data, max(0, len(data) - _FOOTER_BYTES)):
        return data
    if len(data) <= _PASTED_BYTES:
        data = _FRAMING_LINE.sub(b"", data)
    start = _JSON_START.search(data, 0, TITLE_BYTES)
    if not start or YAML_OBJECT.search(data, 0, start.start()):
        start = _YAML_START.search(data, 0, TITLE_BYTES)
    if not start or _CLEAN_START.match(data):
        return data
    return b"\n" * data.count(b"\n", 0, start.start()) + memoryview(data)[start.start() :]  # lines keep their numbers


def undecorated(content: Content) -> Content:
    """Remove colour codes and the indentation that all lines share. Turn no-break spaces into spaces."""
    head, margin = content.head, _margin(content.head)
    unbroken = NO_BREAK_SPACE in head and _NO_BREAK_LAYOUT.search(head)
    if b"\0" in head or not (margin or unbroken or b"\x1b[" in head):
        return content
    decoration = re.compile(rb"^%b|\x1b\[[\d;]{0,30}[mK]" % margin, re.MULTILINE)
    pieces = (decoration.sub(b"", piece) or b"\n" for piece in _at_line_ends(content.chunks()))
    return Content.of((each.replace(NO_BREAK_SPACE, b" ") for each in pieces) if unbroken else pieces, content)


def _margin(head: bytes) -> bytes:
    if not (found := _MARGIN.match(head)):
        return b""
    ended = [line for line in head.split(b"\n")[:-1] if line.strip()]
    return found[1] if ended and all(line.startswith(found[1]) for line in ended) else b""


def _at_line_ends(chunks: Iterator[bytes]) -> Iterator[bytes]:
    held = b""
    for chunk in chunks:
        text = held + chunk
        end = text.rfind(b"\n", -_LONG_LINE_BYTES) + 1 or len(text)
        held = text[end:]
        yield text[:end]
    if held:
        yield held
