"""JSON Lines that `jq -s` or a log store's export has wrapped in one array."""

import re
from collections.abc import Iterable
from functools import cache

from streamer.sources.files.content import Content
from streamer.sources.files.limits import Damaged
from streamer.sources.files.lists import Items
from streamer.sources.files.options import ReadOptions
from streamer.sources.formats.base import Format, encode
from streamer.sources.observation import Record

_ARRAY = re.compile(rb"\s*\[\s*\{")


def first_line(head: bytes) -> bytes:
    """The first item as a line, if the file is an array of changes. An array of objects is a dump."""
    first = next(iter(Items(head)), None) if _ARRAY.match(head) else None
    return _line(first) if isinstance(first, dict) and first.keys() & {"object", "auditID"} else b""


@cache
def in_array(format: Format) -> Format:
    def read(content: Content, options: ReadOptions) -> Iterable[Record]:
        return format.read(Content.of(map(_line, Items(content.whole())), content), options)

    return format._replace(read=read)


def _line(item: object) -> bytes:
    """A damaged item stays a damaged line, for the format's reader to name."""
    return b"{?}\n" if isinstance(item, Damaged) else encode(item) + b"\n"
