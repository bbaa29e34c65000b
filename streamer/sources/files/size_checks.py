"""Refuses text that is past the limits before it is loaded, since loading it is what would take the time and memory."""

import re
from itertools import accumulate

from streamer.sources.files import limits
from streamer.sources.files.limits import TOO_DEEP, Damaged

SHORT_BYTES = 2 * limits.VALUES  # too short to hold too many values

_QUOTED = re.compile(rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"?', re.DOTALL)
_SQUARE = bytes.maketrans(b"{}", b"[]")
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
_STEP = {ord("["): 1, ord("]"): -1}
_ANCHOR = re.compile(r"&([\w-]+)", re.ASCII)
_ALIAS = re.compile(r"\*([\w-]+)", re.ASCII)
_DEEP_BLOCK = "- " * limits.NESTING
_LONG_BASE_60 = re.compile(r":[0-5]?[0-9](?::[0-5]?[0-9]){500}")  # YAML 1.1 has these, and they load in quadratic time
# The YAML loader's time grows with length times depth of brackets. This much of that product takes about a second.
_CHEAP_WORK = 10**9


def check_size(data: bytes) -> None:
    if len(data) > limits.OBJECT_BYTES:
        raise Damaged(limits.over("one object", limits.OBJECT_BYTES))


def check_json(data: bytes) -> None:
    check_size(data)
    if len(data) > SHORT_BYTES and data.count(b",") > limits.VALUES:
        raise Damaged(limits.TOO_MANY_VALUES)
    if _is_deep(_brackets(data)) and _is_deep(_brackets(_QUOTED.sub(b"", data))):
        raise Damaged(TOO_DEEP)


def check_yaml(text: str) -> None:
    """Check cheaply first, and parse if in doubt: only a parser knows which brackets and aliases are just text."""
    if _LONG_BASE_60.search(text):
        raise Damaged("a number in it has hundreds of digits")
    brackets = _brackets(text.encode())
    # An empty pair adds nothing to the depth of what follows it, and managedFields are full of them.
    may_be_slow = (brackets.count(b"[") - text.count("{}") - text.count("[]")) * len(text) > _CHEAP_WORK
    anchors = set(_ANCHOR.findall(text))
    may_alias = bool(anchors) and not anchors.isdisjoint(_ALIAS.findall(text))
    if len(text) > SHORT_BYTES or may_be_slow or may_alias or _is_deep(brackets) or _DEEP_BLOCK in text:
        _measure_yaml(text)


def is_unfinished(data: bytes) -> bool:
    """Whether JSON ends inside a bracket."""
    brackets = _brackets(_QUOTED.sub(b"", data))
    return brackets.count(b"[") > brackets.count(b"]")


def _brackets(data: bytes) -> bytes:
    return data.translate(_SQUARE, _NOT_BRACKETS)


def _is_deep(brackets: bytes) -> bool:
    for _ in range(3):  # nearly all brackets are in pairs that hold few others
        brackets = brackets.replace(b"[]", b"")
    return limits.NESTING - 2 in accumulate(map(_STEP.__getitem__, brackets))


def _measure_yaml(text: str) -> None:
    """PyYAML is slower than the loader, but it hands over one value at a time, so it can stop early."""
    import yaml

    sizes: dict[str | None, int] = {}  # of each anchor's value, expanded
    inside: list[tuple[str | None, int]] = []  # each open collection's anchor, and the size at its start
    size = added = 0
    try:
        for count, event in enumerate(yaml.parse(text, yaml.CSafeLoader)):
            if isinstance(event, yaml.ScalarEvent):
                sizes[event.anchor] = len(event.value) + 2
                size += sizes[event.anchor]
            elif isinstance(event, yaml.CollectionStartEvent):
                inside.append((event.anchor, size))
                size += 2
            elif isinstance(event, yaml.CollectionEndEvent):
                anchor, start = inside.pop()
                sizes[anchor] = size - start
            elif isinstance(event, yaml.AliasEvent):
                if any(anchor == event.anchor for anchor, _ in inside):
                    raise Damaged(TOO_DEEP)
                size += sizes.get(event.anchor, 0)
                added += sizes.get(event.anchor, 0)
            if len(inside) > limits.NESTING:
                raise Damaged(TOO_DEEP)
            if added > limits.ALIAS_BYTES:
                raise Damaged(limits.over("what its YAML aliases expand to", limits.ALIAS_BYTES))
            if count > limits.VALUES:
                raise Damaged(limits.TOO_MANY_VALUES)
    except yaml.YAMLError as error:
        # libyaml looks ahead, and so can meet its own limit before we meet ours.
        raise Damaged(TOO_DEEP) if "depth" in str(error) else ValueError(str(error)) from None
