"""Read one file once from start to end, and decompress it if needed."""

import bz2
import codecs
import gzip
import io
import json
import lzma
import re
import tarfile
import zipfile
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

import zstandard

from streamer.sources.files import limits
from streamer.sources.files.limits import Damaged, OverLimit

Read = Callable[[int], bytes]

UNPACKING_ERRORS = (EOFError, OSError, zlib.error, lzma.LZMAError, zstandard.ZstdError, tarfile.TarError, zipfile.error)
_HEAD_BYTES = 256 * 1024
_CHUNK_BYTES = 256 * 1024
_MOST_LAYERS = 3
_CARRIAGE_RETURN = re.compile(rb"[^\r\n\0]{0,65536}+\r")  # at the end of the first line
_DECOMPRESSORS: dict[bytes, Callable[[Any], Read]] = {
    # read1 hands over what came before a cut, which read would drop.
    b"\x1f\x8b": lambda packed: gzip.GzipFile(fileobj=packed).read1,
    b"\xfd7zXZ\x00": lambda packed: lzma.LZMAFile(packed).read1,  # noqa: SIM115
    b"BZh": lambda packed: bz2.BZ2File(packed).read1,
    b"\x28\xb5\x2f\xfd": lambda packed: (
        zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True).read1
    ),
}


class Meter:
    """Counts one input's bytes as stored and as unpacked, to show progress and to stop a decompression bomb."""

    def __init__(self, name: str, advance: Callable[[int], None] = lambda size: None) -> None:
        self._name = name
        self._advance = advance
        self._stored = 0
        self._unpacked = 0

    def add_stored(self, size: int) -> None:
        self._stored += size
        self._advance(size)

    def check_members(self, count: int) -> None:
        """Refuse an archive of very many empty files early. A tar archive has no index to count them in."""
        if count > max(limits.FREE_MEMBERS, self._stored // limits.MEMBER_BYTES):
            limit = f"the limit is one per {limits.MEMBER_BYTES} bytes"
            raise OverLimit(f"{self._name} holds too many files for its size; {limit}")

    def add_unpacked(self, size: int) -> None:
        self._unpacked += size
        if self._unpacked > max(limits.FREE_EXPANSION_BYTES, limits.EXPANSION * self._stored):
            raise OverLimit(f"{self._name} expands to over {limits.EXPANSION} times its size, which is the limit")


def counting(read: Read, count: Callable[[int], None]) -> Read:
    def counted(size: int) -> bytes:
        data = read(size)
        count(len(data))
        return data

    return counted


class Content(io.RawIOBase):
    """Bytes whose `head` can be looked at first. Where they cannot be unpacked, they end, and `damage` says so."""

    def __init__(self, name: str, read: Read, packed: "Content | None" = None) -> None:
        self.name = name
        self._read: Read | None = read
        self._packed = packed
        self._damage = ""
        self._last_chunks: deque[bytes] = deque(maxlen=3)
        head = bytearray()
        while len(head) < _HEAD_BYTES and (more := self._pull(_HEAD_BYTES)):
            head += more
        self.head = bytes(head)
        self._unread = io.BytesIO(self.head)

    @classmethod
    def of(cls, pieces: Iterator[bytes], origin: "Content") -> "Content":
        """Content that is made from another, piece by piece."""
        return cls(origin.name, lambda size: next(pieces, b""), origin)

    @property
    def damage(self) -> str:
        return self._damage or (self._packed.damage if self._packed else "")

    @property
    def was_packed(self) -> bool:
        return self._packed is not None

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        return self.readall() if size < 0 else self._unread.read(size) or self._pull(size)

    def readinto(self, buffer: Any) -> int:
        data = self.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def chunks(self) -> Iterator[bytes]:
        while chunk := self.read(_CHUNK_BYTES):
            self._last_chunks.append(chunk)
            yield chunk

    def end(self) -> bytes:
        """The last bytes of the file. Anything unread before them is skipped."""
        deque(self.chunks(), maxlen=0)
        return b"".join(self._last_chunks)[-_CHUNK_BYTES:]

    def whole(self) -> bytes:
        data = io.BytesIO()
        for chunk in self.chunks():
            data.write(chunk)
            if data.tell() > limits.FILE_BYTES:
                raise Damaged(limits.over("the file", limits.FILE_BYTES))
        return data.getvalue()

    def lines(self) -> Iterator[bytes]:
        """Lines without their line feed. One over the limit is cut just past it, which `check_size` then refuses."""
        begun: list[bytes] = []
        size = blank = 0
        for chunk in self.chunks():
            blank = blank + len(chunk) if chunk.isspace() else 0
            if blank > limits.BLANK_BYTES:
                raise Damaged(limits.over("a run of blank lines", limits.BLANK_BYTES))
            chunk = without_marks(chunk)
            # This finds line feeds five times as fast as `split` does.
            ended = [line.removesuffix(b"\n") for line in io.BytesIO(chunk)]
            rest = b"" if chunk.endswith(b"\n") else ended.pop() if ended else b""
            if ended:
                ended[0] = b"".join([*begun, ended[0]])
                begun, size = [], 0
                yield from ended
            if size <= limits.OBJECT_BYTES:
                begun.append(rest)
                size += len(rest)
        if size:
            yield b"".join(begun)

    def _pull(self, size: int) -> bytes:
        try:
            return self._read(size) if self._read and size else b""
        except UNPACKING_ERRORS as error:
            self._read = None
            cut = isinstance(error, EOFError | tarfile.ReadError)
            self._damage = limits.CUT_OFF if cut else getattr(error, "strerror", "") or "its packing is damaged"
            return b""


def decompressed(content: Content, meter: Meter) -> Content:
    for _ in range(_MOST_LAYERS):
        for magic, decompressor in _DECOMPRESSORS.items():
            if content.head.startswith(magic):
                read = counting(decompressor(io.BufferedReader(content, _CHUNK_BYTES)), meter.add_unpacked)
                content = Content(content.name, read, content)
                break
    return content


def without_marks(data: bytes) -> bytes:
    """Remove the byte-order marks that `cat` leaves where it joins files."""
    return data.replace(codecs.BOM_UTF8, b"") if b"\xef" in data else data


def as_utf8(content: Content) -> Content:
    """Convert to UTF-8 with line feeds and no byte-order mark. PowerShell's `>` writes UTF-16."""
    encoding = json.detect_encoding(content.head)
    if encoding == "utf-8" and not _CARRIAGE_RETURN.match(content.head):
        return content
    text = io.TextIOWrapper(io.BufferedReader(content), encoding, errors="replace")
    return Content.of(iter(lambda: text.read(_CHUNK_BYTES).encode(), b""), content)
