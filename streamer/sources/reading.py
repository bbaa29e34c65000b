"""Finds the evidence in one input, be it a file or a tree."""

import re
from collections.abc import Callable, Iterator
from itertools import chain

from models.errors import InputError
from models.facts import LogFound, Nature, Opened, Skipped
from models.refs import Ref
from streamer.sources.containers import Member, is_broken, label, members
from streamer.sources.content import Content
from streamer.sources.formats import format_of
from streamer.sources.formats.base import Format
from streamer.sources.identity import Identities
from streamer.sources.limits import Damaged
from streamer.sources.observation import Record
from streamer.sources.options import ReadOptions
from streamer.sources.snapshots.layouts import Place, place_of
from streamer.sources.snapshots.snapshot import Snapshot
from streamer.sources.source import Source, dated, nothing_in, to_the_end
from streamer.sources.times import UNDATED, parse_time

_HAS_OBJECTS = re.compile(rb'(?:^|[ "{])(?:metadata|items)"?\s*:', re.MULTILINE)
_DUMP_SUFFIXES = (".yaml", ".yml", ".json")


class Reading:
    """What one input holds. Streams are left unread; all else is read at once, because it must be sorted."""

    def __init__(self, given: str, options: ReadOptions, identities: Identities) -> None:
        self.given = given
        self.snapshot = Snapshot(options, identities)
        self.streams: list[Source] = []
        self.changes: dict[Format, list[Record]] = {}
        self._options = options

    def read(self, advance: Callable[[int], None]) -> None:
        files = members(self.given, advance)
        for member in files:
            try:
                if member.path or is_broken(member):
                    self._in_tree(member)
                else:
                    self._alone(member.open(), files)
                    break
            except Damaged as error:
                self.snapshot.remarks.append(Skipped(UNDATED, label(self.given, member.path), str(error)))
        if not (self.streams or self.changes or self.snapshot.objects):
            raise nothing_in(label(self.given), "a folder of other files", self.snapshot.remarks)
        self.snapshot.names.append(label(self.given))

    def _alone(self, content: Content, files: Iterator[Member]) -> None:
        if not content.head.strip():
            raise InputError(f"{content.name} is empty" + (f": {content.damage}" if content.damage else ""))
        if (format := format_of(content.head)) and format.nature is Nature.STREAM:
            # Asking for the next file is what closes this one.
            self._stream(
                content, format, chain(to_the_end(content, format.read(content, self._options)), _ended(files))
            )
        elif format:
            self._changes(content, format)
        elif not (_HAS_OBJECTS.search(content.head) and (self._dump(content, Place()) or self.snapshot.remarks)):
            raise InputError(f"{content.name} is not in a format that rolltrace reads")

    def _in_tree(self, member: Member) -> None:
        place = place_of(member.path)
        if place.layout:
            self.snapshot.layouts.add(place.layout)
        if place.log:
            namespace, pod, container = place.log
            self.snapshot.remarks.append(LogFound(UNDATED, Ref("Pod", namespace, pod), container, member.path))
        elif member.path.rpartition("/")[2] == "timestamp":
            times = [
                self.snapshot.collected,
                *map(parse_time, member.open().head.decode(errors="replace").splitlines()),
            ]
            self.snapshot.collected = max(filter(None, times), default=None)
        elif not place.unread:
            content = member.open()
            if format := format_of(content.head):
                self._changes(content, format)
            elif member.path.endswith(_DUMP_SUFFIXES) and _HAS_OBJECTS.search(content.head):
                self._dump(content, place)

    def _dump(self, content: Content, place: Place) -> int:
        return self.snapshot.add_file(content.name, content.whole(), place)

    def _changes(self, content: Content, format: Format) -> None:
        self.changes.setdefault(format, []).extend(to_the_end(content, format.read(content, self._options)))

    def _stream(self, content: Content, format: Format, records: Iterator[Record]) -> None:
        leading: list[Record] = []
        for record in records:
            leading.append(record)
            if record.at is not UNDATED:
                opened = Opened(record.at, content.name, format.name, format.nature)
                self.streams.append(Source(self.given, opened, chain(dated(leading, record.at), records)))
                return
        raise nothing_in(content.name, format.name, leading)


def _ended(files: Iterator[Member]) -> Iterator[Record]:
    for _ in files:
        pass
    yield from ()
