"""Collect the objects of many files into one snapshot."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from models.facts import Alerted, ChangeType, Counted, CoverageEvent, Listed, LogFound, Seen, Skipped
from models.kinds import Kind
from models.objects.meta import Object
from models.refs import Ref
from streamer.sources.decode import NotAnObject, convert
from streamer.sources.files.limits import Damaged
from streamer.sources.files.lists import Items
from streamer.sources.files.options import ReadOptions
from streamer.sources.files.snapshots.clock import SAME_MOMENT, Dated, Moment, dated, moment_of
from streamer.sources.files.snapshots.layouts import LAYOUTS, Complete, Place
from streamer.sources.files.times import UNCLEAR, UNDATED, newest_time, parse_time
from streamer.sources.formats.base import DUMPED_LOG, encode
from streamer.sources.merging.identity import Identities
from streamer.sources.observation import Observation, Record

_POD_START = b"---\napiVersion: v1\nkind: Pod\n"
_POD_NAMING = re.compile(rb'\n  (name|namespace|resourceVersion): "?([\w.-]+)')


class Snapshot:
    def __init__(self, name: str, options: ReadOptions, identities: Identities) -> None:
        self.names = [name]
        self.layouts: set[str] = set()
        self.collected: datetime | None = None
        self.has_empty_list = False
        self.objects: dict[Ref, Object] = {}
        self.remarks: list[CoverageEvent | LogFound] = []  # undated until the moment is known
        self.alerts: list[Alerted] | None = None  # None if no file of alerts was read
        self._options = options
        self._identities = identities
        self._bodies: dict[Ref, bytes] = {}
        self._dated: dict[Ref, Dated | None] = {}
        self._complete: set[Complete] = set()
        self._repeats = 0
        self._last_event = UNDATED  # Insights shortens Events until they name no object, but they still date it

    @property
    def format(self) -> str:
        """An Insights archive holds a few paths like a must-gather's, so the later layout is the better guess."""
        return next((each.name for each in reversed(LAYOUTS) if each.name in self.layouts), "object dump")

    def add_file(self, name: str, data: bytes, place: Place) -> int:
        """Returns how many objects the file holds. Whatever else it holds is skipped."""
        if self._is_repeat(data):
            self._repeats += 1
            return 1
        items, found = Items(_without_logs(data)), 0
        whole, number = True, 0
        for number, item in enumerate(items, 1):
            try:
                if isinstance(item, Damaged):
                    raise item
                if _is_object(item, place.kind):
                    self.add(name, item if item.get("kind") else item | _type_of(place.kind))
                    found += 1
                elif isinstance(item, dict) and (at := parse_time(item.get("lastTimestamp"))):
                    self._last_event = max(self._last_event, at)
            except (Damaged, NotAnObject) as error:
                whole = False
                self.remarks.append(Skipped(UNDATED, f"{name}, object {number}" if number > 1 else name, str(error)))
        if items.whole_list and whole:
            self._complete.update(place.complete)
            self.has_empty_list |= not number
        return found

    def add(self, name: str, document: dict[str, Any]) -> None:
        ref, decoded = convert(document)
        if not decoded.metadata.creation_timestamp and _states_creation(document):
            self.remarks.append(Skipped(UNDATED, f"the age of {ref} in {name}", f"its creationTimestamp {UNCLEAR}"))
        self._identities.note(self.names[0], decoded, ref, name)
        if earlier := self.objects.get(ref):
            self._repeats += 1
            if _age(earlier) >= _age(decoded):
                return
        self.objects[ref] = decoded
        self._dated[ref] = None if self.collected else dated(ref, decoded, document, name)
        if self._options.bodies:
            self._bodies[ref] = encode(document)

    def _is_repeat(self, data: bytes) -> bool:
        """A must-gather holds most pods twice, and it is quicker to detect a copy than to load it."""
        if not (data.startswith(_POD_START) and data.count(b"\nkind: ") == 1):
            return False
        fields = {key: value.decode(errors="replace") for key, value in _POD_NAMING.findall(data)}
        known = self.objects.get(Ref("Pod", fields.get(b"namespace", ""), fields.get(b"name", "")))
        return bool(known and known.metadata.resource_version == fields.get(b"resourceVersion"))

    def merge(self, other: "Snapshot") -> None:
        """Add the objects of other dumps that were given on the same command line."""
        self.names += other.names
        self.remarks += other.remarks
        self.alerts = [*(self.alerts or ()), *(other.alerts or ())]
        self._repeats += other._repeats
        self._complete |= other._complete
        self.collected = max(filter(None, [self.collected, other.collected]), default=None)
        for ref, decoded in other.objects.items():
            self._repeats += ref in self.objects
            if ref not in self.objects or _age(decoded) > _age(self.objects[ref]):
                self.objects[ref] = decoded
                self._dated[ref] = other._dated[ref]
                if ref in other._bodies:
                    self._bodies[ref] = other._bodies[ref]

    def moment(self) -> Moment | None:
        if self.collected:
            return Moment(self.collected)
        objects = [each for each in self._dated.values() if each]
        if len(objects) * 10 < len(self.objects) and not any(each.object.metadata.uid for each in objects):
            return None  # manifests, of which a few may have a date
        moment = moment_of(objects)
        return (
            moment._replace(at=self._last_event) if timedelta() < self._last_event - moment.at < SAME_MOMENT else moment
        )

    def records(self, at: datetime) -> Iterator[Record]:
        for ref, decoded in self.objects.items():
            yield (
                Observation(at, ChangeType.LISTED, self._bodies[ref])
                if self._bodies
                else Seen(at, ref, decoded, ChangeType.LISTED)
            )
        complete = {(each.kind.label, each.namespace) for each in self._complete if each.layout in self.layouts}
        for kind, namespace in sorted(complete):
            yield Listed(at, kind, namespace)
        for remark in (*self.remarks, *(self.alerts or ())):
            remark.at = at
            yield remark
        if self._repeats:
            yield Counted(at, self._repeats)


def _without_logs(data: bytes) -> bytes:
    before, *logs = data.split(DUMPED_LOG)
    return b"\n".join([before, *(each.partition(b"==== END logs for ")[2].partition(b"\n")[2] for each in logs)])


def _is_object(item: object, kind: Kind | None) -> bool:
    return isinstance(item, dict) and isinstance(item.get("metadata"), dict) and bool(kind or item.get("kind"))


def _states_creation(document: dict[str, Any]) -> bool:
    """Whether the object has a real creationTimestamp. A manifest has none, null, or Go's zero time."""
    return not str(document["metadata"].get("creationTimestamp") or "0001").startswith(("0001", "1970"))


def _type_of(kind: Kind | None) -> dict[str, str]:
    return {"apiVersion": f"{kind.group}/v1".lstrip("/"), "kind": kind.name} if kind else {}


def _age(decoded: Object) -> tuple[int, datetime]:
    version = decoded.metadata.resource_version
    return int(version) if version.isdecimal() and len(version) < 30 else 0, newest_time(decoded) or UNDATED
