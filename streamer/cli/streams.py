"""Standard output and standard error for a watch, which must go on whatever their readers do."""

import errno
import io
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO

from models.errors import InputError

_MOST_BYTES = 16 << 20
_CHUNK = 4096  # bytes; small, so that a slow reader is seen to be reading
_READER_LEFT = (errno.EPIPE, errno.ECONNRESET, errno.EIO)  # EIO: the terminal was closed


class QueuedStream(io.RawIOBase):
    """A write never blocks or fails: a thread passes it on. If too much waits, the oldest writes are dropped."""

    def __init__(self, stream: TextIO, most_bytes: int = _MOST_BYTES) -> None:
        stream.flush()
        self.error: OSError | None = None  # once it is set, nothing more is written
        self.dropped_lines = 0
        self.patience: float | None = None  # seconds that `drain` waits for a reader that takes nothing
        # The buffer has a lock, which a blocked thread would still hold when Python exits.
        self._target: Any = getattr(stream.buffer, "raw", stream.buffer)
        self._most_bytes = most_bytes
        self._queue: deque[bytes] = deque()
        self._queued = self._sent = 0
        self._ending = False
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._send_all, daemon=True)
        self._thread.start()
        self.text = io.TextIOWrapper(self, stream.encoding, stream.errors, line_buffering=True)  # type: ignore[type-var]

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return bool(self._target.isatty())

    def fileno(self) -> int:
        return int(self._target.fileno())

    def write(self, data: Any) -> int:
        if data and not self.error:
            with self._changed:
                while self._queued > self._most_bytes:
                    oldest = self._queue.popleft()
                    self._queued -= len(oldest)
                    self.dropped_lines += oldest.count(b"\n")
                self._queue.append(bytes(data))
                self._queued += len(data)
                self._changed.notify()
        return len(data)

    def drain(self) -> bool:
        """Wait until all is written. False if the reader stopped reading for too long."""
        self.text.flush()
        with self._changed:
            self._ending = True
            self._changed.notify()
        sent = -1
        while self._thread.is_alive() and sent != self._sent:
            sent = self._sent
            self._thread.join(self.patience)
        return not self._thread.is_alive()

    def _send_all(self) -> None:
        try:
            while data := memoryview(self._next()):
                while data:
                    if (written := self._target.write(data[:_CHUNK])) is None:  # a full pipe that does not block
                        time.sleep(0.05)
                    else:
                        data, self._sent = data[written:], self._sent + written
        except OSError as error:
            self.error = error

    def _next(self) -> bytes:
        with self._changed:
            self._changed.wait_for(lambda: self._queue or self._ending)
            data = self._queue.popleft() if self._queue else b""
            self._queued -= len(data)
            return data


@contextmanager
def queued_streams() -> Iterator[QueuedStream]:
    """Put both streams behind queues, and give standard output's."""
    out, err = QueuedStream(sys.stdout), QueuedStream(sys.stderr)
    try:
        with redirect_stdout(out.text), redirect_stderr(err.text):
            yield out
    finally:
        if not out.drain():
            print("rolltrace: standard output is not being read, so its last lines were dropped", file=err.text)
        if out.dropped_lines:
            print(f"rolltrace: standard output was read too slowly: dropped {out.dropped_lines:,} lines", file=err.text)
        err.patience = out.patience
        err.drain()
    if out.error and out.error.errno not in _READER_LEFT:
        raise InputError(f"cannot write the output: {out.error.strerror}")
