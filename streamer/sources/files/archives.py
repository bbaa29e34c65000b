"""The files in an input: a directory, an archive, or one file. Nothing is unpacked to disk."""

import io
import os
import re
import sys
import tarfile
import zipfile
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass
from functools import partial
from itertools import islice
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from models.errors import InputError
from streamer.sources.files import limits
from streamer.sources.files.content import UNPACKING_ERRORS, Content, Meter, as_utf8, counting, decompressed
from streamer.sources.files.limits import Damaged, OverLimit
from streamer.sources.files.pasted import undecorated

STDIN = "-"
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
_NOT_DATA = re.compile(r"/(?:\.git/|__MACOSX/|\._)")


class Member(NamedTuple):
    """A file of an input. Open it before asking for the next; `open` may raise Damaged."""

    path: str  # within the directory or archive; empty if the input is this one file
    open: Callable[[], Content]
    file: str = ""  # where it lies, unless that is in an archive or a pipe
    meter: Meter | None = None  # of the archive that it is in


Members = Generator[Member, None, None]


def read_members(given: str, wanted: Callable[[str], bool] = lambda path: True) -> Iterator[tuple[str, bytes]]:
    """The path and the UTF-8 bytes of each wanted file. Any damage is an InputError."""
    for member in members(given):
        path = member.path or Path(given).name
        try:
            if is_broken(member) or wanted(path):
                content = member.open()
                data = content.whole()
                if content.damage:
                    raise Damaged(content.damage)
                yield path, data
        except Damaged as error:
            raise InputError(f"cannot read {label(given, member.path)}: {error}") from None


def members(given: str, advance: Callable[[int], None] = lambda size: None) -> Members:
    """Yield each file of the input. `advance` is called with the number of stored bytes read, to show progress."""
    return _checked(given, _members(given, Meter(label(given), advance)))


def inner_members(member: Member, content: Content) -> Members:
    """The files of an archive that is itself a member. It counts towards the limits of the outer one."""
    if member.file:
        return members(member.file)
    assert member.meter
    return _checked(content.name, _archive(content.name, content, member.meter))


def _checked(given: str, found: Iterator[Member]) -> Members:
    try:
        for count, member in enumerate(found):
            if count >= limits.MEMBERS:
                raise _too_many(given)
            if _ABSOLUTE.match(member.path) or "/../" in f"/{member.path}/":
                raise InputError(f"{label(given)} is refused: the path {member.path[:120]!r} leads out of the archive")
            if not (member.path.endswith("/") or _NOT_DATA.search(f"/{member.path}")):
                yield member
    except OSError as error:
        raise InputError(f"cannot read {label(given)}: {error.strerror or error}") from None


def label(given: str, path: str = "") -> str:
    """What to call an input, or a file in it."""
    name = "standard input" if given == STDIN else given
    return f"{name.rstrip('/')}/{path}" if path else name


def stored_size(given: str) -> int | None:
    path = Path(given)
    if given != STDIN and path.is_dir():
        return sum(file.stat().st_size for _, file in _files_under(given))
    return path.stat().st_size if given != STDIN and path.is_file() else None


def is_archive(head: bytes) -> bool:
    return head[257:262] == b"ustar" or head.startswith((b"PK\x03\x04", b"PK\x05\x06"))


@dataclass
class _Broken:
    reason: str

    def __call__(self) -> Content:
        raise Damaged(self.reason)


def is_broken(member: Member) -> bool:
    """Whether this stands for a part of an archive that cannot be listed."""
    return isinstance(member.open, _Broken)


def _too_many(given: str) -> OverLimit:
    return OverLimit(f"{label(given)} holds over {limits.MEMBERS:,} files, which is the limit")


def _members(given: str, meter: Meter) -> Iterator[Member]:
    if given != STDIN and Path(given).is_dir():
        yield from _directory(given, meter)
        return
    with nullcontext(sys.stdin.buffer) if given == STDIN else Path(given).open("rb") as file:
        stored = Content(label(given), counting(file.read, meter.add_stored))
        content = decompressed(stored, meter)
        if not is_archive(content.head):
            yield Member("", partial(_as_text, content), "" if given == STDIN else given)
        elif _is_zip(content.head) and content is stored and file.seekable():
            yield from _zip(given, file, meter, meter.add_stored)
        else:
            yield from _archive(given, content, meter)


def _is_zip(head: bytes) -> bool:
    return head.startswith(b"PK") and head[257:262] != b"ustar"


def _archive(given: str, content: Content, meter: Meter) -> Iterator[Member]:
    """A zip archive has its index at the end, so one that is not a plain file is held in memory."""
    if not _is_zip(content.head):
        yield from _tar(given, content, meter)
        return
    try:
        yield from _zip(given, io.BytesIO(content.whole()), meter, lambda size: None)
    except Damaged as error:
        yield Member("", _Broken(f"{error} for a zip archive in a pipe or in another archive; unpack that first"))


def _files_under(root: str) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Each file with its path below the root. Links to folders are not followed, and unreadable folders are files."""
    folders = [("", root)]
    while folders:
        prefix, folder = folders.pop()
        inner = []
        for entry in sorted(os.scandir(folder), key=attrgetter("name")):
            if not entry.is_dir(follow_symlinks=False):
                if entry.is_file():
                    yield prefix + entry.name, entry
            elif not os.access(entry, os.R_OK | os.X_OK):
                yield prefix + entry.name, entry
            elif entry.name != ".git":
                inner.append((f"{prefix}{entry.name}/", entry.path))
        folders += reversed(inner)


def _as_text(content: Content) -> Content:
    return content if is_archive(content.head) else undecorated(as_utf8(content))


def _opened(name: str, open_bytes: Callable[[], Callable[[int], bytes]], meter: Meter) -> Content:
    try:
        return _as_text(decompressed(Content(name, open_bytes()), meter))
    except (*UNPACKING_ERRORS, RuntimeError, ValueError) as error:  # zipfile's, for encryption and unknown methods
        raise Damaged(getattr(error, "strerror", "") or "it is encrypted or damaged") from None


def _directory(given: str, meter: Meter) -> Iterator[Member]:
    def open_bytes(file: str) -> Callable[[int], bytes]:
        return opened.enter_context(io.FileIO(file)).read

    files = list(islice(_files_under(given), limits.MEMBERS + 1))
    if len(files) > limits.MEMBERS:
        raise _too_many(given)
    with ExitStack() as opened:
        for path, file in files:
            meter.add_stored(file.stat().st_size)
            yield Member(path, partial(_opened, label(given, path), partial(open_bytes, file.path), meter), file.path)
            opened.close()


class _TarStream(io.RawIOBase):
    """tarfile reads a long name or a list of attributes whole, whatever size it claims. This stops it."""

    def __init__(self, content: Content) -> None:
        self._content = content
        self._position = 0
        self._entry_end = 0

    def allow(self, entry: tarfile.TarInfo) -> None:
        stored = entry.size if entry.sparse is None else sum(size for _, size in entry.sparse)  # type: ignore[misc, has-type]
        self._entry_end = entry.offset_data + stored

    def read(self, size: int = -1) -> bytes:
        if self._position > self._entry_end + limits.HEADER_BYTES:
            raise Damaged(f"a header in the archive is over the limit of {limits.HEADER_BYTES // 1024} KiB")
        data = self._content.read(size)
        self._position += len(data)
        return data


def _tar(given: str, content: Content, meter: Meter) -> Iterator[Member]:
    def open_bytes(entry: tarfile.TarInfo) -> Callable[[int], bytes]:
        file = archive.extractfile(entry)
        assert file
        # Counted again, because a sparse file is larger than what the archive holds of it.
        return counting(file.read, meter.add_unpacked) if entry.issparse() else file.read

    stream = _TarStream(content)
    try:
        with tarfile.open(fileobj=stream, mode="r|", bufsize=64 * 1024) as archive:
            for count, entry in enumerate(iter(archive.next, None), 1):
                meter.check_members(count)
                stream.allow(entry)
                archive.members.clear()  # type: ignore[attr-defined]
                path = entry.name.replace("\\", "/").removeprefix("./") + ("" if entry.isfile() else "/")
                yield Member(path, partial(_opened, label(given, path), partial(open_bytes, entry), meter), meter=meter)
    except Damaged as error:
        yield Member("", _Broken(str(error)))
    except (*UNPACKING_ERRORS, ValueError, RecursionError):
        yield Member("", _Broken(content.damage or "the archive is cut off or damaged"))
    else:
        if content.damage:
            yield Member("", _Broken(content.damage))


def _zip(given: str, file: object, meter: Meter, advance: Callable[[int], None]) -> Iterator[Member]:
    def open_bytes(entry: zipfile.ZipInfo) -> Callable[[int], bytes]:
        return counting(archive.open(entry).read, meter.add_unpacked)

    try:
        archive = zipfile.ZipFile(file)  # type: ignore[call-overload]
    except (*UNPACKING_ERRORS, ValueError, NotImplementedError):
        yield Member("", _Broken("the archive is cut off or damaged"))
        return
    if len(archive.infolist()) > limits.MEMBERS:
        raise _too_many(given)
    for entry in archive.infolist():
        path = entry.filename.replace("\\", "/").removeprefix("./")
        advance(entry.compress_size)
        yield Member(path, partial(_opened, label(given, path), partial(open_bytes, entry), meter), meter=meter)
