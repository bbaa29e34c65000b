"""Watch streams: JSON Lines of `observedAt`, `type` and `object`."""

from collections.abc import Iterator
from datetime import datetime, timedelta

import msgspec

from models.facts import Counted, How, Nature, Notice, Seen
from models.objects.meta import Object, Other, Time
from models.refs import Ref
from streamer.sources import limits
from streamer.sources.content import Content
from streamer.sources.decode import AnyTagged, NotAnObject, convert, identify
from streamer.sources.documents import json_values, load_json
from streamer.sources.formats.base import Damage, Format, Sample, encode
from streamer.sources.limits import Damaged
from streamer.sources.observation import Observation, Record
from streamer.sources.options import ReadOptions
from streamer.sources.times import UNDATED, parse_time, plausible

HOWS = {"ADDED": How.CREATED, "MODIFIED": How.CHANGED, "DELETED": How.DELETED}
_ROUNDING = timedelta(seconds=1)  # a creationTimestamp has whole seconds
_USUAL_LAG_S = 3.0


class _Line(msgspec.Struct, rename="camel", gc=False):
    observed_at: Time
    type: str
    object: AnyTagged


class _OtherLine(_Line):
    object: Other


class _Body(msgspec.Struct):
    object: msgspec.Raw


_decode_tagged = msgspec.json.Decoder(_Line).decode
_decode_other = msgspec.json.Decoder(_OtherLine).decode
_decode_body = msgspec.json.Decoder(_Body).decode


class Timeline:
    """Turns what a watcher wrote into facts: time never goes back, and what was already there is no creation."""

    def __init__(self) -> None:
        self.now = UNDATED
        self.furthest_back = 0.0
        self._start = UNDATED
        self._whole_seconds = True

    def seen(self, at: datetime, how: How, ref: Ref, decoded: Object) -> Seen:
        if at.microsecond:
            self._whole_seconds = False
        precision = 1.0 if self._whole_seconds else 0.0
        if at >= self.now:
            if self._start is UNDATED:
                self._start = at
            self.now = at
        else:
            back = (self.now - at).total_seconds()
            self.furthest_back = max(self.furthest_back, back)
            precision += back
        if how is How.CREATED and (created := decoded.metadata.creation_timestamp):
            if created <= self._start - _ROUNDING or (created < self._start and at - self._start < _ROUNDING):
                how = How.LISTED
            elif (lag := (at - created).total_seconds()) > _USUAL_LAG_S:
                precision = max(precision, lag)
        return Seen(self.now, ref, decoded, how, precision)

    def notices(self, name: str) -> Iterator[Notice]:
        if self.furthest_back > 10:
            yield Notice(
                self.now,
                f"{name} is not in order of time: it goes back by up to {self.furthest_back:,.0f} s. "
                "If it was joined from several files, give them as separate inputs.",
            )


def _recognises(sample: Sample) -> bool:
    return sample.has("observedAt", "object") or sample.first_key == "observedAt"


def _read(content: Content, options: ReadOptions) -> Iterator[Record]:
    timeline, damage = Timeline(), Damage(content)
    for number, text in json_values(content.lines()):
        try:
            try:
                line = _decode_tagged(text)
            except msgspec.ValidationError:
                line = _decode_other(text)
            if len(text) > limits.OBJECT_BYTES or not plausible(line.observed_at):
                raise Damaged
            seen = timeline.seen(line.observed_at, HOWS[line.type], *identify(line.object))
            yield (
                Observation(seen.at, seen.how, bytes(_decode_body(text).object), seen.precision)
                if options.bodies
                else seen
            )
        except (msgspec.DecodeError, ValueError, KeyError, RecursionError):
            try:
                yield _unusual(load_json(text), timeline, options)
            except (Damaged, NotAnObject) as error:
                yield from damage.line(number, text, error, timeline.now)
    yield from timeline.notices(content.name)


def _unusual(line: object, timeline: Timeline, options: ReadOptions) -> Record:
    """The slow way, for a line with a null, a malformed field or another spelling."""
    if not isinstance(line, dict):
        raise Damaged("it is not a watch event")
    event_type = str(line.get("type")).strip().upper()
    if event_type in ("BOOKMARK", "ERROR"):
        return Counted(timeline.now, 1)
    if event_type not in HOWS:
        raise Damaged("its type is not ADDED, MODIFIED or DELETED")
    if not (at := parse_time(line.get("observedAt"))):
        raise Damaged("its observedAt is missing or ambiguous; write it like 2025-01-31T09:30:00Z")
    seen = timeline.seen(at, HOWS[event_type], *convert(line.get("object")))
    return Observation(seen.at, seen.how, encode(line["object"]), seen.precision) if options.bodies else seen


FORMAT = Format("watch stream", Nature.STREAM, _recognises, _read)
