"""YAML and JSON text as plain values, within the limits."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
import ryaml

from streamer.sources import limits
from streamer.sources.content import check_size
from streamer.sources.limits import TOO_DEEP, Damaged

# Go writes these strings bare, and YAML 1.1 gives them a meaning that loaders refuse as a value.
_BARE_SIGN = re.compile(rb"(?<=[:-] )(=|<<)(?=[ \t]*\r?$)", re.MULTILINE)
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]")
_ANCHOR = re.compile(rb"&[\w-]")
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
    try:
        value = msgspec.json.decode(data.decode(errors="replace"))
    except msgspec.DecodeError as error:
        raise Damaged("it is cut off" if "truncated" in str(error) else "it is not valid JSON") from None
    except RecursionError:
        raise Damaged(TOO_DEEP) from None
    return value


def load_yaml(data: bytes) -> list[Any]:
    check_size(data)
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
    documents = [document for document in documents or () if document is not None]
    if b"*" in data and _ANCHOR.search(data):
        _check_shape(documents, len(data) + limits.ALIAS_VALUES)
    return documents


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


def _check_shape(documents: list[Any], most_values: int) -> None:
    """Aliases share their value, so loading is cheap. It is walking the result that could take for ever."""
    level = documents
    for _ in range(limits.NESTING):
        inner = [each.values() if isinstance(each, dict) else each for each in level if isinstance(each, dict | list)]
        most_values -= sum(map(len, inner))
        if most_values < 0:
            raise Damaged(f"its YAML aliases expand past the limit of {limits.ALIAS_VALUES:,} values")
        if not (level := [value for values in inner for value in values]):
            return
    raise Damaged(TOO_DEEP)
