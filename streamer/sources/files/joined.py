"""Files that were joined into one with `cat` or `>>`, some YAML and some JSON."""

import re
from collections.abc import Iterator

from streamer.sources.files.content import without_marks
from streamer.sources.files.documents import is_json
from streamer.sources.files.pasted import without_framing

_JSON_BEGINS = re.compile(rb'\n(?=\{\s{0,16}")(?<![\[,]\n)')
_TEXT_BEGINS = re.compile(rb"\n(?=[A-Za-z]|---)")
_JSON_ENDED = re.compile(rb"(?:\n[}\]]|[^\s{\[][}\]])\s*\Z")
_LOOK_BACK = 64


def parts(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Each stretch that is all YAML or all JSON, with the number of its first line."""
    data = without_framing(without_marks(data))
    begin, line, in_json = 0, 1, is_json(data)
    while (end := _json_end(data, begin) if in_json else _yaml_end(data, begin)) < len(data):
        yield line, without_framing(data[begin:end])
        begin, line, in_json = end, line + data.count(b"\n", begin, end), not in_json
    yield line, without_framing(data[begin:]) if begin else data


def _yaml_end(data: bytes, begin: int) -> int:
    found = _JSON_BEGINS.search(data, begin)
    return found.end() if found else len(data)


def _json_end(data: bytes, begin: int) -> int:
    for found in _TEXT_BEGINS.finditer(data, begin):
        if _JSON_ENDED.search(data, max(begin, found.start() - _LOOK_BACK), found.start()):
            return found.end()
    return len(data)
