"""OpenShift CI's interval files: `e2e-events*.json` and `e2e-timelines*.json`.

The locator and the message were strings at first, then strings beside `tempStructured…` objects, and are objects now.
"""

import re
from collections.abc import Iterator
from typing import Any

from models.facts import Skipped, SourceType
from streamer.sources.files.content import Content
from streamer.sources.files.limits import Damaged
from streamer.sources.files.lists import Items
from streamer.sources.files.options import ReadOptions
from streamer.sources.files.pasted import TITLE_BYTES
from streamer.sources.files.times import UNCLEAR, UNDATED, parse_time
from streamer.sources.formats.base import Format, Sample
from streamer.sources.formats.monitor import Interval, facts_of, split_locator, split_message
from streamer.sources.observation import Record

_START = re.compile(rb'(?:\{\s*"items"\s*:\s*|^)\[\s*\{\s*"(?:level|source|locator|from|display|message|to)"', re.M)


def _recognises(sample: Sample) -> bool:
    return bool(_START.search(sample.head, 0, TITLE_BYTES)) and b'"locator"' in sample.head


def _read(content: Content, options: ReadOptions) -> Iterator[Record]:
    skipped = []

    def intervals() -> Iterator[Interval]:
        for number, item in enumerate(Items(content.whole()), 1):
            try:
                yield _interval(item)
            except Damaged as error:
                skipped.append(Skipped(UNDATED, f"{content.name}, interval {number}", str(error)))

    yield from facts_of(intervals(), options)
    yield from skipped


def _interval(item: Any) -> Interval:
    if isinstance(item, Damaged):
        raise item
    if not (isinstance(item, dict) and (start := parse_time(item.get("from")))):
        raise Damaged(f"its time {UNCLEAR}")
    locator, message = item.get("locator"), item.get("message")
    keys = _strings(locator.get("keys")) if isinstance(locator, dict) else split_locator(str(locator))
    if isinstance(message, dict):
        annotations, text = split_message(str(message.get("humanMessage") or ""))
        annotations |= _strings({"reason": message.get("reason")}) | _strings(message.get("annotations"))
    else:
        annotations, text = split_message(str(message or ""))
    source = str(item.get("source") or item.get("tempSource") or "")
    return Interval(start, parse_time(item.get("to")), str(item.get("level")), source, keys, annotations, text)


def _strings(value: object) -> dict[str, str]:
    return (
        {key: each for key, each in value.items() if each and isinstance(each, str)} if isinstance(value, dict) else {}
    )


FORMAT = Format("CI intervals", SourceType.CHANGES, _recognises, _read)
