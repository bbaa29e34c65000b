"""YAML and JSON text as plain values, within the limits."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from streamer.sources.files import limits
from streamer.sources.files.limits import TOO_DEEP, Damaged
from streamer.sources.files.size_checks import check_json, check_size, check_yaml, is_unfinished

# Go writes these strings bare, and YAML 1.1 gives them a meaning that loaders refuse as a value.
_BARE_SIGN = re.compile(r"(?<=[:-] )(=|<<)(?=[ \t]*\r?$)", re.MULTILINE)
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]")
_INVALID = "it is not valid YAML"
_LINE_NUMBER = re.compile(r"line (\d+)")
_JSON_START = re.compile(rb'\s*(\{\s*["}]|\[\s*[{\]])')


def is_json(data: bytes) -> bool:
    return bool(_JSON_START.match(data))


def load_json(data: bytes) -> Any:
    check_json(data)
    try:
        value = msgspec.json.decode(data.decode(errors="replace"))
    except msgspec.DecodeError:
        raise Damaged(limits.CUT_OFF if is_unfinished(data) else "it is not valid JSON") from None
    except RecursionError:
        raise Damaged(TOO_DEEP) from None
    return value


def load_yaml(data: bytes, first_line: int = 1) -> list[Any]:
    """Every document that is not empty. Raises Damaged."""
    check_size(data)
    text = data.decode(errors="replace")
    try:
        return _yaml(text, first_line)
    except Damaged as error:
        if (
            str(error).startswith(_INVALID)
            and (mended := _CONTROL.sub("\ufffd", _BARE_SIGN.sub(r'"\1"', text))) != text
        ):
            return _yaml(mended, first_line)
        raise


def _yaml(text: str, first_line: int) -> list[Any]:
    import ryaml

    try:
        check_yaml(text)
        return [document for document in ryaml.loads_all(text) or () if document is not None]
    except Damaged:
        raise
    except (ValueError, OverflowError, LookupError, AttributeError) as error:  # the last two for `!!int x` and its like
        line = _LINE_NUMBER.search(str(error))
        raise Damaged(_INVALID + (f" (line {int(line[1]) + first_line - 1})" if line else "")) from None
    except RecursionError:
        raise Damaged(TOO_DEEP) from None


def json_values(lines: Iterable[bytes]) -> Iterator[tuple[int, bytes]]:
    """Each line with its number, or each run of lines that indents one value, as kubectl and jq print them."""
    held: list[bytes] = []
    first = size = 0
    for number, line in enumerate(lines, 1):
        if held:
            if not line.startswith(b"{"):
                size += len(line) + 1
                if number - first > limits.VALUES:
                    raise Damaged(limits.TOO_MANY_VALUES)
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
