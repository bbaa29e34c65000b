"""Event logs: an Event to a line, as kubernetes-event-exporter writes them, or `kubectl get events -w -o json`."""

from collections.abc import Iterator

from models.facts import ChangeType, Seen, SourceType
from streamer.sources.decode import NotAnObject, convert
from streamer.sources.files.content import Content
from streamer.sources.files.documents import json_values, load_json
from streamer.sources.files.limits import Damaged
from streamer.sources.files.options import ReadOptions
from streamer.sources.files.times import UNCLEAR, newest_time
from streamer.sources.formats.base import Damage, Format, Sample, as_asked, without_prefix
from streamer.sources.observation import Record


def _is_event(document: object) -> bool:
    return isinstance(document, dict) and "metadata" in document and bool({"involvedObject", "regarding"} & {*document})


def _recognises(sample: Sample) -> bool:
    objects = [each for each in sample.objects if "metadata" in each]
    return bool(objects) and all(map(_is_event, objects))


def _read(content: Content, options: ReadOptions) -> Iterator[Record]:
    damage = Damage(content)
    for number, line in json_values(content.lines()):
        text = without_prefix(line)
        if not text.lstrip().startswith(b"{"):
            continue  # the exporter's own log goes to the same place
        try:
            if _is_event(document := load_json(text)):
                document = {"apiVersion": "v1"} | document | {"kind": "Event"}
                ref, event = convert(document)
                if not (at := newest_time(event)):
                    raise Damaged(f"its time {UNCLEAR}")
                yield as_asked(Seen(at, ref, event, ChangeType.CREATED, 1.0), document, options)
            elif "metadata" in document:
                raise Damaged("it is not an Event")
        except (Damaged, NotAnObject) as error:
            yield from damage.line(number, text, error)


FORMAT = Format("Event log", SourceType.CHANGES, _recognises, _read)
