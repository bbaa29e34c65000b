"""The items of a YAML or JSON file. A long or damaged list is read item by item, so one bad item costs only itself."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, count, pairwise
from typing import Any

import msgspec

from streamer.sources.files import limits
from streamer.sources.files.documents import is_json, load_json, load_yaml
from streamer.sources.files.joined import parts
from streamer.sources.files.limits import Damaged
from streamer.sources.files.pasted import TITLE_BYTES, without_framing

_AT_ONCE_BYTES = 2 * limits.MIB
_WINDOW_BYTES = 256 * 1024
_COMMA = re.compile(r"\s*,\s*(?=\S)")
_JSON_BREAK = re.compile(rb"\n(?=\{)")
_YAML_BREAK = re.compile(rb"\n(?=---[ \t]*\r?\n|apiVersion: )")
_YAML_ITEMS = re.compile(rb"^items:\s*?\n( *)- ", re.MULTILINE)
_JSON_ITEMS = re.compile(rb'(?:"items"\s*:\s*|\A\s*)\[\s*?(\n[ \t]*)?\{')
_CUT = "the list is cut off before its closing `kind: List`, so its last object and any later ones are left out"
_KIND = re.compile(rb'"kind"\s*:\s*"(\w+List)"')
_API_VERSION = re.compile(rb'"apiVersion"\s*:\s*"([\w./-]+)"')


class _RawList(msgspec.Struct, rename="camel"):
    items: list[msgspec.Raw] | None
    api_version: Any = None
    kind: Any = None
    metadata: Any = None


class Items:
    """Each object of a file, or a Damaged in its place. A list gives its items the kind that they lack."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self.whole_list = False  # once read: whether the file was a list, undamaged and not one page of several

    def __iter__(self) -> Iterator[Any]:
        damaged, unusable = False, 0
        for number, item in enumerate(self._all()):
            damaged |= isinstance(item, Damaged)
            unusable += not (isinstance(item, dict) and len(item) > 2)
            if unusable > limits.UNREADABLE or number >= limits.ITEMS:
                self.whole_list = False
                yield Damaged(limits.TOO_DAMAGED if number < limits.ITEMS else limits.TOO_LONG)
                return
            if item is not None:
                yield item
        self.whole_list &= not damaged

    def _all(self) -> Iterator[Any]:
        for line, part in parts(self._data):
            if is_json(part):
                yield from self._json(part)
            else:
                yield from self._yaml(part, line)
                yield None  # so that a part which holds nothing counts as unusable

    def _opened(self, document: Any) -> Iterator[Any]:
        if isinstance(document, list):
            self.whole_list = True
            yield from document
        elif isinstance(document, dict) and _is_list(document):
            yield from self._of_list(document, iter(document.get("items") or ()))
        else:
            yield document

    def _of_list(self, envelope: dict[str, Any], items: Iterator[Any]) -> Iterator[Any]:
        metadata = envelope.get("metadata")
        self.whole_list = not (isinstance(metadata, dict) and metadata.get("continue"))
        kind = str(envelope.get("kind") or "").removesuffix("List")
        for item in items:
            if kind and isinstance(item, dict) and not item.get("kind"):
                item |= {"kind": kind, "apiVersion": envelope.get("apiVersion") or ""}
            yield item

    def _json(self, part: bytes) -> Iterator[Any]:
        for data in _pieces(part, _JSON_BREAK, b"\n}", b"}"):
            try:
                yield from self._opened(load_json(data)) if len(data) < _AT_ONCE_BYTES else self._long_json(data)
            except Damaged as error:
                yield from self._damaged_json(data, error)

    def _long_json(self, data: bytes) -> Iterator[Any]:
        try:
            if len(data) > limits.OBJECT_BYTES:
                _check_length(data)
            raw = msgspec.json.decode(data, type=_RawList | list[msgspec.Raw])
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            return self._opened(load_json(data))
        raw = _RawList(raw) if isinstance(raw, list) else raw
        envelope = {"apiVersion": raw.api_version, "kind": raw.kind, "metadata": raw.metadata}
        return self._of_list(envelope, (_json_item(bytes(item)) for item in raw.items or ()))

    def _damaged_json(self, data: bytes, error: Damaged) -> Iterator[Any]:
        """Indentation still shows where items begin and end. Without it, they are taken up to the first bad one."""
        if not (start := _JSON_ITEMS.search(data, 0, TITLE_BYTES)):
            yield error
            return
        fields = {"kind": _KIND, "apiVersion": _API_VERSION}
        envelope = {key: found[1].decode() for key in fields if (found := fields[key].search(data, 0, start.start()))}
        items = _indented(data, start.end() - 1, start[1]) if start[1] else _unindented(data, start.end() - 1)
        damaged = False
        for item in self._of_list(envelope, items):
            damaged |= isinstance(item, Damaged)
            yield item
        if not damaged:
            yield error

    def _yaml(self, data: bytes, first_line: int) -> Iterator[Any]:
        # Lists that were appended to one file have no `---` between them, and would load as the last alone.
        if len(data) < _AT_ONCE_BYTES and data.count(b"\napiVersion: ") <= data.count(b"\n---") + (
            data[:11] != b"apiVersion:"
        ):
            with suppress(Damaged):
                if not any(map(_is_cut, documents := load_yaml(data))):
                    yield from chain.from_iterable(map(self._opened, documents))
                    return
        for line, document in _numbered(_yaml_documents(data), first_line):
            if start := _YAML_ITEMS.search(document):
                yield from self._long_yaml(document, start, line)
            else:
                for each in _yaml_items(document, line) or [None]:  # an empty document counts as unusable
                    yield from [Damaged(_CUT)] if _is_cut(each) else self._opened(each)

    def _long_yaml(self, data: bytes, start: re.Match[bytes], line: int) -> Iterator[Any]:
        first = start.start(1)
        after = re.compile(rb"\n(?=[^\s#-])").search(data, first)
        end = after.end() if after else len(data)
        envelope: object = next(iter(_yaml_items(without_framing(data[: start.start()] + data[end:]), line)), {})
        is_cut = not after and isinstance(envelope, dict) and _is_cut(envelope | {"items": None})
        starts = (found.end() for found in re.compile(rb"\n(?=%b- )" % start[1]).finditer(data, first, end))
        texts = (data[begin:stop] for begin, stop in pairwise(chain([first], starts, [] if is_cut else [end])))
        pieces = (_yaml_items(text, at) for at, text in _numbered(texts, line + data.count(b"\n", 0, first)))
        items = (each[0] if isinstance(each, list) and each else each for piece in pieces for each in piece)
        yield from self._of_list(envelope if isinstance(envelope, dict) else {}, items)
        if is_cut or not isinstance(envelope, dict):
            yield Damaged(_CUT if is_cut else "what follows its last object is not valid YAML")
        self.whole_list &= isinstance(envelope, dict) and "kind" in envelope


def _check_length(data: bytes) -> None:
    """Counts items as they are parsed, since a list of very many short ones outgrows its text."""
    counter = count()

    class Item(msgspec.Struct, gc=False):
        def __post_init__(self) -> None:
            if next(counter) >= limits.ITEMS:
                raise OverflowError

    try:
        msgspec.json.decode(data, type=msgspec.defstruct("List", [("items", list[Item])]) | list[Item])
    except OverflowError:
        raise Damaged(limits.TOO_LONG) from None


def _is_cut(document: object) -> bool:
    """kubectl sorts keys, so a list in YAML says its kind only after its items."""
    return (
        isinstance(document, dict)
        and document.keys() - {"kind"} == {"apiVersion", "items"}
        and not str(document.get("kind")).endswith("List")
    )


def _is_list(document: dict[str, Any]) -> bool:
    kind = str(document.get("kind") or "List")
    return "items" in document and kind.endswith("List") and isinstance(document["items"], list | None)


def _pieces(data: bytes, breaks: re.Pattern[bytes], *endings: bytes) -> Iterator[bytes]:
    begin = 0
    for found in breaks.finditer(data):
        if data[max(begin, found.start() - 64) : found.start()].rstrip().endswith(endings):
            yield data[begin : found.start()]
            begin = found.end()
    yield data[begin:]


def _yaml_documents(data: bytes) -> Iterator[bytes]:
    begin = 0
    for found in _YAML_BREAK.finditer(data):
        repeated = data.startswith(b"apiVersion: ", begin) or data.find(b"\napiVersion: ", begin, found.start()) >= 0
        if repeated or data.startswith(b"---", found.end()):
            yield data[begin : found.end()]
            begin = found.end()
    yield data[begin:]


def _numbered(texts: Iterator[bytes], line: int) -> Iterator[tuple[int, bytes]]:
    for text in texts:
        yield line, text
        line += text.count(b"\n")


def _yaml_items(data: bytes, first_line: int) -> list[Any]:
    try:
        return load_yaml(data, first_line)
    except Damaged as error:
        return [error]


def _json_item(data: bytes) -> Any:
    try:
        return load_json(data)
    except Damaged as error:
        return error


def _indented(data: bytes, begin: int, indent: bytes) -> Iterator[Any]:
    while begin >= 0:
        end = data.find(indent + b"}", begin)
        if end < 0:
            yield Damaged(limits.CUT_OFF)
            return
        end += len(indent) + 1
        yield _json_item(data[begin:end])
        begin = data.find(indent + b"{", end)


def _unindented(data: bytes, begin: int) -> Iterator[Any]:
    decoder, window = json.JSONDecoder(), _WINDOW_BYTES
    while window <= limits.OBJECT_BYTES:
        text, position = data[begin : begin + window].decode("latin-1"), 0  # so that positions count bytes
        with suppress(ValueError, RecursionError):
            while True:
                end = decoder.raw_decode(text, position)[1]
                following = _COMMA.match(text, end)
                if not following and not text[end:].lstrip().startswith("]") and begin + window < len(data):
                    break
                yield _json_item(data[begin + position : begin + end])
                if not following:
                    return
                position = following.end()
        begin, window = begin + position, _WINDOW_BYTES if position else window * 4
