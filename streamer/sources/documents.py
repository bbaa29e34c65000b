"""YAML and JSON text as plain values, within the limits."""

import re
from collections.abc import Iterable, Iterator, Sized
from itertools import accumulate, chain
from typing import Any

import msgspec
import ryaml

from streamer.sources import limits
from streamer.sources.content import check_size
from streamer.sources.limits import TOO_DEEP, Damaged

# Go writes these strings bare, and YAML 1.1 gives them a meaning that loaders refuse as a value.
_BARE_SIGN = re.compile(rb"(?<=[:-] )(=|<<)(?=[ \t]*\r?$)", re.MULTILINE)
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]")
_ANCHOR = re.compile(rb"&(?<![\w&/=>\"']&)[\w-]")
_QUOTED = re.compile(rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"?', re.DOTALL)
_SQUARE = bytes.maketrans(b"{}", b"[]")
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
_STEP = {ord("["): 1, ord("]"): -1}
_LINE_NUMBER = re.compile(r"line (\d+)")
_JSON_START = re.compile(rb'\s*(\{\s*["}]|\[\s*[{\]])')


def load_documents(data: bytes) -> list[Any]:
    """Every document of a YAML or JSON file, less the empty ones. Raises Damaged."""
    if is_json(data):
        return (
            [load_json(value) for _, value in json_values(data.split(b"\n"))] if b"\n{" in data else [load_json(data)]
        )
    return load_yaml(data)


def is_json(data: bytes) -> bool:
    return bool(_JSON_START.match(data))


def load_json(data: bytes) -> Any:
    check_size(data)
    check_nesting(data)
    try:
        value = msgspec.json.decode(data.decode(errors="replace"))
    except msgspec.DecodeError as error:
        raise Damaged("it is cut off" if "truncated" in str(error) else "it is not valid JSON") from None
    except RecursionError:
        raise Damaged(TOO_DEEP) from None
    return value


def load_yaml(data: bytes) -> list[Any]:
    check_size(data)
    check_nesting(data)
    if b"*" in data and _ANCHOR.search(data):
        # The loader copies what `<<` merges, so aliases are first measured with that key disarmed.
        _check_aliases(_yaml(data.replace(b"<<", b"<_").replace(b"merge", b"merg_")), len(data) + limits.ALIAS_BYTES)
    return _yaml(data)


def check_nesting(data: bytes) -> None:
    """Before parsing, because the YAML loader's time grows with the square of the depth of brackets."""
    if _is_deep(data) and _is_deep(_QUOTED.sub(b"", data)):
        raise Damaged(TOO_DEEP)


def _is_deep(data: bytes) -> bool:
    brackets = data.translate(_SQUARE, _NOT_BRACKETS)
    for _ in range(3):  # nearly all brackets are in pairs that hold few others
        brackets = brackets.replace(b"[]", b"")
    steps = map(_STEP.__getitem__, brackets)
    return len(brackets) > limits.NESTING and max(accumulate(steps)) + 3 > limits.NESTING


def _yaml(data: bytes) -> list[Any]:
    try:
        try:
            documents = ryaml.loads_all(data.decode(errors="replace"))
        except (ryaml.ConstructorError, ryaml.ReaderError):
            documents = ryaml.loads_all(_CONTROL.sub("\ufffd", _BARE_SIGN.sub(rb'"\1"', data).decode(errors="replace")))
    except (ryaml.InvalidYamlError, ValueError, OverflowError) as error:
        line = _LINE_NUMBER.search(str(error))
        raise Damaged("it is not valid YAML" + (f" (line {line[1]})" if line else "")) from None
    except RecursionError:
        raise Damaged(TOO_DEEP) from None
    return [document for document in documents or () if document is not None]


def json_values(lines: Iterable[bytes]) -> Iterator[tuple[int, bytes]]:
    """Each line with its number, or each run of lines that indents one value, as kubectl and jq print them."""
    held: list[bytes] = []
    first = size = 0
    for number, line in enumerate(lines, 1):
        if held:
            if not line.startswith(b"{"):
                size += len(line) + 1
                if size - len(line) <= limits.OBJECT_BYTES:
                    held.append(line)
                if not line.startswith(b"}"):
                    continue
                line = line[1:]
                held[-1] = b"}" if size <= limits.OBJECT_BYTES else held[-1]
            yield first, b"\n".join(held)
            held = []
        if len(line) > 8 or line.strip() not in (b"{", b""):
            if not line.isspace():
                yield number, line
        elif line.strip():
            held, first, size = [line], number, 0
    if held:
        yield first, b"\n".join(held)


def _check_aliases(documents: list[Any], most_bytes: int) -> None:
    """Aliases share their value, so loading is cheap. It is walking the result that could take for ever."""
    level = documents
    for _ in range(limits.NESTING):
        most_bytes -= sum(len(each) for each in level if isinstance(each, Sized))
        if most_bytes < 0:
            raise Damaged(limits.over("what its YAML aliases expand to", limits.ALIAS_BYTES))
        inner = (
            chain(each, each.values()) if isinstance(each, dict) else each for each in level if _holds_values(each)
        )
        if not (level := list(chain.from_iterable(inner))):
            return
    raise Damaged(TOO_DEEP)


def _holds_values(value: object) -> bool:
    return isinstance(value, dict | list | tuple)
