"""The interface of a file format, and helpers for its reader."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import msgspec

from models.facts import Seen, Skipped, SourceType
from streamer.sources.files import limits
from streamer.sources.files.content import Content
from streamer.sources.files.documents import json_values, load_json
from streamer.sources.files.limits import CUT_OFF, Damaged
from streamer.sources.files.options import ReadOptions
from streamer.sources.files.pasted import is_framing
from streamer.sources.files.size_checks import check_json
from streamer.sources.files.times import UNDATED
from streamer.sources.observation import Observation, Record

DUMPED_LOG = b"\n==== START logs for "  # `kubectl cluster-info dump` prints each container's log between its lists

_FIRST_KEY = re.compile(rb'^\s*\{\s*"(\w+)"\s*:', re.MULTILINE)
_PREFIX = re.compile(rb'(?:[^\s{]+[ \t]){1,3}(?=\{")')
_JSON_LINE = re.compile(rb'^(?:[^\s{]{1,253}[ \t]){0,3}\{"|^\{|\A\s*\{', re.MULTILINE)
_SAMPLED_VALUES = 200
_NAMED_DAMAGE = 1000


class Sample:
    """The start of a file, from which its format is recognised."""

    def __init__(self, head: bytes) -> None:
        self.head = head.partition(DUMPED_LOG)[0]

    @cached_property
    def objects(self) -> list[dict[str, Any]]:
        """The JSON objects that follow one another at the top level."""
        found = []
        if start := _JSON_LINE.search(self.head):
            for _, value in islice(json_values(self.head[start.start() :].split(b"\n")), _SAMPLED_VALUES):
                with suppress(Damaged):
                    found.append(load_json(without_prefix(value)))
        return [each for each in found if isinstance(each, dict)]

    @property
    def first_key(self) -> str:
        """The first key of the JSON. It is the only clue when the first object is longer than the sample."""
        key = None if self.objects else _FIRST_KEY.search(self.head, 0, 4096)
        return key[1].decode() if key else ""

    def has(self, *keys: str) -> bool:
        return any(all(key in each for key in keys) for each in self.objects)


class Format(NamedTuple):
    """A file of changes over time. Dumps and trees of objects are snapshots, which have layouts instead."""

    name: str
    source_type: SourceType
    recognises: Callable[[Sample], bool]
    # A stream's records come in order, and may begin with an Opened of its own. Others are sorted afterwards.
    read: Callable[[Content, ReadOptions], Iterable[Record]]


class Damage:
    """Names the lines of a file that cannot be read."""

    def __init__(self, content: Content) -> None:
        self._content = content
        self._count = 0
        data = _JSON_LINE.search(content.head)
        self._title_lines = content.head.count(b"\n", 0, data.start()) if data else 0

    def line(self, number: int, text: bytes, reason: object, at: datetime = UNDATED) -> Iterator[Skipped]:
        if self._count >= limits.UNREADABLE:
            raise Damaged(limits.TOO_DAMAGED)
        if is_framing(text) or (number <= self._title_lines and b'":' not in text):
            return
        if str(reason) == CUT_OFF == self._content.damage:
            return  # that is said once, of the file
        self._count += 1
        if self._count < _NAMED_DAMAGE:
            yield Skipped(at, f"{self._content.name}, line {number}", str(reason))
        elif self._count == _NAMED_DAMAGE:
            yield Skipped(at, f"{self._content.name}, from line {number} on", "more lines are damaged than are named")


def without_prefix(line: bytes) -> bytes:
    """Remove the node, pod or time that `oc adm node-logs`, `kubectl logs` and Fluentd put before a line."""
    prefix = _PREFIX.match(line, 0, 1024)
    return line[prefix.end() :] if prefix else line


def as_asked(seen: Seen, document: object, options: ReadOptions) -> Record:
    """An object's state, with its JSON if the caller asked for that."""
    return Observation(seen.at, seen.how, encode(document), seen.precision, seen.actor) if options.bodies else seen


def encode(document: object) -> bytes:
    """Encode an object as JSON. Its depth is limited, because the caller walks all of it recursively."""
    try:
        try:
            body = msgspec.json.encode(document)
        except TypeError:  # YAML allows keys that JSON does not
            body = msgspec.json.encode(_with_text_keys(document))
    except RecursionError:
        raise Damaged(limits.TOO_DEEP) from None
    check_json(body)
    return body


def _with_text_keys(value: object) -> object:
    if isinstance(value, dict):
        return {str(key): _with_text_keys(each) for key, each in value.items()}
    return [_with_text_keys(each) for each in value] if isinstance(value, list | tuple | set) else value
