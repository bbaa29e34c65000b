"""Watch streams: JSON Lines of a time, a type of change and an object."""

from collections.abc import Iterator
from typing import Any

import msgspec

from models.facts import ChangeType, Counted, SourceType
from models.objects.meta import Undecoded
from models.objects.times import Time, plausible
from streamer.sources.decode import AnyTagged, NotAnObject, convert, identify
from streamer.sources.files.content import Content
from streamer.sources.files.documents import json_values, load_json
from streamer.sources.files.limits import Damaged
from streamer.sources.files.options import ReadOptions
from streamer.sources.files.size_checks import SHORT_BYTES, check_json
from streamer.sources.files.times import UNCLEAR, parse_time
from streamer.sources.formats.base import Damage, Format, Sample, as_asked
from streamer.sources.formats.stream_clock import Timeline
from streamer.sources.observation import HOWS, Record

NO_CHANGE = ("BOOKMARK", "ERROR")


class Dialect:
    """A watcher's field names for a line's time and type, and its names for the types."""

    def __init__(self, time_key: str, type_key: str, hows: dict[str, ChangeType]) -> None:
        self._time_key, self._type_key, self._hows = time_key, type_key, hows
        self._hows_in_capitals = {name.upper(): how for name, how in hows.items()}
        self._tagged, self._other, self._raw = map(self._decoder, (AnyTagged, Undecoded, msgspec.Raw))

    def _decoder(self, object_type: Any) -> Any:
        fields: list[Any] = [("at", Time), ("type", str), ("object", object_type)]
        line = msgspec.defstruct("Line", fields, rename={"at": self._time_key, "type": self._type_key}, gc=False)
        return msgspec.json.Decoder(line).decode

    def recognises(self, sample: Sample) -> bool:
        return sample.has(self._time_key, "object") or sample.first_key == self._time_key

    def read(self, content: Content, options: ReadOptions) -> Iterator[Record]:
        timeline, damage = Timeline(), Damage(content)
        for number, text in json_values(content.lines()):
            try:
                if len(text) > SHORT_BYTES:
                    check_json(text)
                try:
                    line = self._tagged(text)
                except msgspec.ValidationError:
                    line = self._other(text)
                if not plausible(line.at):
                    raise Damaged
                seen = timeline.seen(line.at, self._hows[line.type], *identify(line.object))
                yield as_asked(seen, self._raw(text).object, options) if options.bodies else seen
            except (msgspec.DecodeError, ValueError, KeyError, RecursionError):
                try:
                    yield self._unusual(load_json(text), timeline, options)
                except (Damaged, NotAnObject) as error:
                    yield from damage.line(number, text, error, timeline.now)
        yield from timeline.notices(content.name)

    def _unusual(self, line: object, timeline: Timeline, options: ReadOptions) -> Record:
        """The slow way, for a line with a null, a malformed field or another spelling."""
        if not isinstance(line, dict):
            raise Damaged("it is not a watch event")
        name = str(line.get(self._type_key)).strip().upper()
        if name in NO_CHANGE:
            return Counted(timeline.now, 1)
        if name not in self._hows_in_capitals:
            raise Damaged(f"its {self._type_key} is none of {', '.join(self._hows)}")
        if not (at := parse_time(line.get(self._time_key))):
            raise Damaged(f"its {self._time_key} {UNCLEAR}")
        seen = timeline.seen(at, self._hows_in_capitals[name], *convert(line.get("object")))
        return as_asked(seen, line["object"], options)


_WATCH = Dialect("observedAt", "type", HOWS)
_RESOURCEWATCH = Dialect(
    "observationTime",
    "observationType",
    {"add": ChangeType.CREATED, "update": ChangeType.CHANGED, "delete": ChangeType.DELETED},
)

FORMAT = Format("watch stream", SourceType.STREAM, _WATCH.recognises, _WATCH.read)
RESOURCEWATCH = Format("resourcewatch JSON", SourceType.STREAM, _RESOURCEWATCH.recognises, _RESOURCEWATCH.read)
