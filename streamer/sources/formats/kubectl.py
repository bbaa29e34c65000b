"""What `kubectl get -w -o json` prints, with or without `--output-watch-events`.

It holds no time of arrival, so each change is dated by the newest time in its object.
"""

import re
from collections.abc import Iterator
from datetime import datetime
from itertools import chain
from math import inf
from typing import Any, NamedTuple

from models.facts import ChangeType, Notice, Opened, Seen, Skipped, SourceType
from models.objects.meta import Object
from models.refs import Ref
from streamer.sources.decode import NotAnObject, convert
from streamer.sources.files import limits
from streamer.sources.files.content import Content
from streamer.sources.files.documents import json_values, load_json
from streamer.sources.files.limits import Damaged
from streamer.sources.files.options import ReadOptions
from streamer.sources.files.times import UNDATED, newest_time
from streamer.sources.formats.base import Damage, Format, Sample, as_asked
from streamer.sources.formats.watch import NO_CHANGE
from streamer.sources.observation import HOWS, Record

# Unless told `--chunk-size=0`, kubectl prints a first list of over 500 objects a page at a time.
_PAGE_EVENT = re.compile(rb'^\{"type":"ADDED","object":\{"apiVersion":"[^"]+","items":\[', re.MULTILINE)
_PAGE_END = re.compile(rb'\n        "continue": "[^"]+",[^{}]{1,200}\}\s+\}\s+\{')
_YAML = re.compile(rb"^(?:apiVersion: |---\s*$)", re.MULTILINE)


class _Printed(NamedTuple):
    how: ChangeType | None  # None without --output-watch-events
    ref: Ref
    object: Object
    document: Any  # kept only if bodies were asked for


def begins_with_pages(data: bytes) -> bool:
    """Without `--output-watch-events`, only the end of the first page tells it from a dump."""
    return _PAGE_END.search(data, 0, limits.OBJECT_BYTES) is not None


def _recognises(sample: Sample) -> bool:
    if _PAGE_EVENT.search(sample.head):
        return True
    if any("items" in each for each in sample.objects) or sample.first_key or _YAML.search(sample.head):
        return False
    events = sum(isinstance(each.get("object"), dict) and "type" in each for each in sample.objects)
    return bool(events) or sum("kind" in each and "metadata" in each for each in sample.objects) > 1


def _read(content: Content, options: ReadOptions) -> Iterator[Record]:
    printed = _printed(content, options)
    listed: dict[Ref, _Printed] = {}
    skipped: list[Skipped] = []
    first_change = None
    # Nothing marks the end of the first list, but no object is in it twice.
    for each in printed:
        if isinstance(each, Skipped):
            skipped.append(each)
        elif each.ref in listed or each.how in (ChangeType.CHANGED, ChangeType.DELETED):
            first_change = each
            break
        else:
            listed[each.ref] = each
    dating = list(listed.values()) or filter(None, [first_change])
    if not (start := max(filter(None, (newest_time(each.object) for each in dating)), default=None)):
        yield from skipped
        return
    # It may have been given a name or a selector, so what it lacks is not known to be absent.
    yield Opened(start, content.name, FORMAT.name, SourceType.STREAM if first_change else SourceType.SNAPSHOT, True)
    for each in listed.values():
        yield as_asked(Seen(start, each.ref, each.object, ChangeType.LISTED), each.document, options)
    yield from (Skipped(start, each.where, each.reason) for each in skipped)
    if first_change:
        yield Notice(start, f"{content.name} has no times of arrival, so its changes are dated by their objects' times")
        times = {ref: newest_time(each.object) or UNDATED for ref, each in listed.items()}
        yield from _changes(chain([first_change], printed), start, times, options)


def _changes(
    printed: Iterator[_Printed | Skipped], now: datetime, times: dict[Ref, datetime], options: ReadOptions
) -> Iterator[Record]:
    for each in printed:
        if isinstance(each, Skipped):
            yield Skipped(now, each.where, each.reason)
            continue
        stated = newest_time(each.object) or UNDATED
        how = each.how or (ChangeType.CHANGED if each.ref in times else ChangeType.CREATED)
        is_dated = stated >= now and stated > times.get(each.ref, UNDATED)
        now, times[each.ref] = max(now, stated), stated
        if how is ChangeType.DELETED:
            del times[each.ref]
        yield as_asked(Seen(now, each.ref, each.object, how, 1.0 if is_dated else inf), each.document, options)


def _printed(content: Content, options: ReadOptions) -> Iterator[_Printed | Skipped]:
    damage = Damage(content)
    for number, text in json_values(content.lines()):
        try:
            document: Any = load_json(text)
            name = ""
            if isinstance(document, dict) and "object" in document and "kind" not in document:
                name, document = str(document.get("type")).strip().upper(), document["object"]
            page = document.get("items") if isinstance(document, dict) else None
            for each in () if name in NO_CHANGE else page if isinstance(page, list) else [document]:
                yield _Printed(HOWS.get(name), *convert(each), each if options.bodies else None)
        except (Damaged, NotAnObject) as error:
            yield from damage.line(number, text, error)


FORMAT = Format("kubectl watch", SourceType.STREAM, _recognises, _read)
