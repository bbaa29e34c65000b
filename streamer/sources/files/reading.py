"""Find the evidence in one input, which is a file, a directory or an archive."""

import re
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

from models.errors import InputError
from models.facts import LogFound, Skipped, SourceType
from models.refs import Ref
from streamer.sources.files import git_history, limits
from streamer.sources.files.archives import STDIN, Member, Members, inner_members, is_archive, is_broken, label, members
from streamer.sources.files.container_logs import dumped_logs, prefer_previous, quoted_log
from streamer.sources.files.content import Content
from streamer.sources.files.limits import Damaged
from streamer.sources.files.options import ReadOptions
from streamer.sources.files.snapshots.alerts import firing_alerts, has_alerts
from streamer.sources.files.snapshots.layouts import Place, place_of
from streamer.sources.files.snapshots.snapshot import Snapshot
from streamer.sources.files.source import NothingUsable, Source, nothing_in, ordered_source, to_the_end
from streamer.sources.files.times import UNDATED, parse_time
from streamer.sources.files.unusable import lookalike, unreadable
from streamer.sources.formats import cvo, format_of, kubectl
from streamer.sources.formats.base import DUMPED_LOG, Format
from streamer.sources.merging.identity import Identities
from streamer.sources.observation import Record

_HAS_OBJECTS = re.compile(rb'(?:^|[ "{])(?:metadata|items)"?\s*:', re.MULTILINE)
_YAML_NAME = re.compile(r"\.ya?ml$", re.IGNORECASE)
_DUMP_NAME = re.compile(r"(?:\.(?:ya?ml|json)(?:\.\w{2,3})?|\.txt|\.out|/[^./]+)$", re.IGNORECASE)
_EVIDENCE_NAME = re.compile(r"(?:must-gather|inspect|audit)[^/]*$")
_NO_EVIDENCE = "there is no Kubernetes object, stream or log of changes in it"
_SQLITE = b"SQLite format 3\x00"
_CVO = "cluster-version-operator"
_HELD_STREAM_BYTES = limits.MIB  # a smaller stream in a folder is read at once, so as not to keep many files open


class Reading:
    """What one input holds. Streams are left unread; all else is read at once, because it must be sorted."""

    def __init__(self, given: str, options: ReadOptions, identities: Identities, depth: int = 0) -> None:
        self.name = label(given)
        self.snapshot = Snapshot(self.name, options, identities)
        self.streams: list[Source] = []
        self.logs: dict[Format, list[list[Record]]] = {}  # a list for each file
        self._given = given
        self._options = options
        self._identities = identities
        self._depth = depth
        self._first_unread = ""  # what it is, in case the input has nothing else
        self._inner: list[Reading] = []

    def read(self, advance: Callable[[int], None]) -> None:
        if self._given != STDIN and git_history.is_history(Path(self._given)):
            records = git_history.read_history(Path(self._given), self._options)
            self.streams.append(ordered_source(self.name, git_history.NAME, SourceType.STREAM, records))
        else:
            self._read_files(members(self._given, advance))

    def with_inner(self) -> Iterator["Reading"]:
        """This reading and that of each archive inside it, since each can be a separate snapshot."""
        yield self
        for inner in self._inner:
            yield from inner.with_inner()

    def _read_files(self, files: Members) -> None:
        for member in files:
            try:
                if not (member.path or is_broken(member)):
                    self._alone(member, files)
                    break
                self._in_tree(member)
            except Damaged as error:
                self.snapshot.remarks.append(Skipped(UNDATED, label(self._given, member.path), str(error)))
        prefer_previous([each for each in self.snapshot.remarks if isinstance(each, LogFound)])
        self._inner = [each for each in self._inner if self._wants(each.name)]
        if not (self.streams or self.logs or self.snapshot.objects or self._inner or self.snapshot.alerts is not None):
            why = "it has only an empty list" if self.snapshot.has_empty_list else self._first_unread or _NO_EVIDENCE
            raise nothing_in(self.name, why, self.snapshot.remarks)

    def _wants(self, archive: str) -> bool:
        """Whether to open this inner archive. Collectors also save archives that we cannot use, such as metrics."""
        return not self.snapshot.layouts or bool(_EVIDENCE_NAME.search(archive))

    def _inner_archive(self, member: Member, content: Content) -> None:
        if self._depth >= limits.ARCHIVE_DEPTH:
            raise Damaged(f"it lies in over {limits.ARCHIVE_DEPTH} archives, which is the limit")
        inner = Reading(content.name, self._options, self._identities, self._depth + 1)
        try:
            inner._read_files(inner_members(member, content))
        except NothingUsable as problem:
            self.snapshot.remarks += [each for each in problem.remarks if isinstance(each, Skipped)]
        else:
            if inner.snapshot.moment() or inner.streams or inner.logs or inner._inner:  # not a chart or a release
                self._inner.append(inner)

    def _alone(self, member: Member, files: Members) -> None:
        content = member.open()
        if not content.head.strip():
            raise Damaged(content.damage) if content.damage else InputError(f"{self.name} is empty")
        if content.head.startswith(_SQLITE):
            self._recording(member, content)
        elif has_alerts(content.head):
            self._alerts(content)
        elif (format := format_of(content.head)) and format.source_type is SourceType.STREAM:
            self._stream(content, format, files)
        elif format:
            self._log(content, format)
        elif _HAS_OBJECTS.search(content.head):
            if kubectl.begins_with_pages(data := content.whole()):
                self._stream(Content.of(iter([data]), content), kubectl.FORMAT, files)
            elif not (self._dump(content, data, Place()) or self.snapshot.remarks or self.snapshot.has_empty_list):
                raise unreadable(self.name, content.head)
        else:
            raise unreadable(self.name, content.head)

    def _in_tree(self, member: Member) -> None:
        place = place_of(member.path)
        if place.layout:
            self.snapshot.layouts.add(place.layout)
        if place.log:
            self._container_log(member, *place.log)
        elif member.path.rpartition("/")[2] == "timestamp":
            times = map(parse_time, member.open().head.decode(errors="replace").splitlines())
            self.snapshot.collected = max(filter(None, [self.snapshot.collected, *times]), default=None)
        elif not place.unread:
            self._by_content(member, member.open(), place)

    def _by_content(self, member: Member, content: Content, place: Place) -> None:
        if content.damage and not content.head:
            raise Damaged(content.damage)
        if is_archive(content.head):
            if self._wants(member.path):
                self._inner_archive(member, content)
        elif content.head.startswith(_SQLITE):
            if member.path.endswith(".rolltrace"):
                self._recording(member, content)
        elif has_alerts(content.head):
            self._alerts(content)
        elif not _YAML_NAME.search(member.path) and (format := format_of(content.head)):
            if (
                format.source_type is SourceType.STREAM
                and member.file
                and Path(member.file).stat().st_size > _HELD_STREAM_BYTES
            ):
                files = members(member.file)
                self._stream(next(files).open(), format, files)
            else:
                self._log(content, format)
        elif _DUMP_NAME.search(f"/{member.path}") and _HAS_OBJECTS.search(content.head):
            self._dump(content, content.whole(), place)
        elif not (self._first_unread or self.snapshot.objects):
            self._first_unread = lookalike(member.path, content.head)

    def _container_log(self, member: Member, namespace: str, pod: str, container: str) -> None:
        ref, found = Ref("Pod", namespace, pod), []
        is_cvo = container == _CVO or (not container and pod.startswith(_CVO))
        if is_cvo or self._options.logs:
            content = member.open()
            if is_cvo:
                self._log(content, cvo.FORMAT)
            elif not container:
                found = list(dumped_logs(member.path, content.lines()))
            if self._options.logs and not found:
                found = [quoted_log(ref, container, member.path, content.end())]
        self.snapshot.remarks += found or [LogFound(UNDATED, ref, container, member.path)]

    def _alerts(self, content: Content) -> None:
        self.snapshot.alerts = [*(self.snapshot.alerts or ()), *firing_alerts(content.whole())]

    def _dump(self, content: Content, data: bytes, place: Place) -> int:
        found = self.snapshot.add_file(content.name, data, place)
        if self._options.logs and DUMPED_LOG in data:
            self.snapshot.remarks += dumped_logs(content.name, data.splitlines())
        if content.damage:
            raise Damaged(content.damage)
        return found

    def _log(self, content: Content, format: Format) -> None:
        self.logs.setdefault(format, []).append(list(to_the_end(content, format.read(content, self._options))))

    def _stream(self, content: Content, format: Format, files: Members) -> None:
        def records() -> Iterator[Record]:
            with closing(files):
                yield from to_the_end(content, format.read(content, self._options))

        self.streams.append(ordered_source(content.name, format.name, format.source_type, records()))

    def _recording(self, member: Member, content: Content) -> None:
        from streamer.recording.reader import read_recording

        if not (member.file and Path(member.file).is_file()) or content.was_packed:
            raise InputError(f"{content.name} is a recording, which can be read only as a plain file; unpack it first")
        self.streams.append(
            ordered_source(content.name, "recording", SourceType.STREAM, read_recording(Path(member.file)))
        )
