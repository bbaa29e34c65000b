"""The schema and the compression of the recording's SQLite file, shared by its reader and its writer."""

import sqlite3
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import zstandard

from models.errors import InputError
from streamer.recording.lines import VERSION, check_version

APPLICATION_ID = int.from_bytes(b"RLTR")

# Merging and retention free pages all the time, and auto_vacuum can be chosen only for a new file.
SCHEMA = f"""
PRAGMA auto_vacuum = FULL;
BEGIN;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
CREATE TABLE about (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE batches (seq INTEGER PRIMARY KEY, since REAL NOT NULL, until REAL NOT NULL, lines BLOB NOT NULL);
COMMIT;
"""
IDENTIFY = "SELECT * FROM pragma_application_id, pragma_user_version"
BATCHES = "SELECT seq, since, until, lines FROM batches"

FULL_BATCH = 4 << 20  # bytes of lines; larger batches compress no better
_LARGEST_BATCH = 256 << 20


class Batch(NamedTuple):
    """A row of `batches`. Times are seconds since 1970."""

    seq: int
    since: float  # the time of its first record, or the start of a list that it completes
    until: float
    lines: bytes

    @property
    def end(self) -> datetime:
        return datetime.fromtimestamp(self.until, UTC)


def compress(lines: Sequence[bytes], level: int = 6) -> bytes:
    return zstandard.ZstdCompressor(level=level, write_checksum=True).compress(b"".join(lines))


def decompress(blob: bytes) -> list[bytes]:
    """Raises ValueError if the batch is damaged."""
    try:
        if not 0 <= zstandard.frame_content_size(blob) <= _LARGEST_BATCH:
            raise ValueError("the batch is too large")
        return zstandard.decompress(blob).splitlines(keepends=True)
    except (zstandard.ZstdError, TypeError) as error:
        raise ValueError("the batch is damaged") from error


def check_format(identified: Sequence[int], path: Path) -> None:
    """Check that the row which IDENTIFY returned describes a recording that this version can read."""
    application, version = identified
    if application != APPLICATION_ID:
        raise InputError(f"{path} is a SQLite file, but not a recording of rolltrace")
    check_version(version, str(path))


def explain(error: sqlite3.Error) -> str:
    return {
        "SQLITE_FULL": "the disk is full",
        "SQLITE_IOERR_WRITE": "the disk is full, or failing",
        "SQLITE_IOERR_SHMSIZE": "the disk is full",
        "SQLITE_NOTADB": "it is not a recording of rolltrace",
        "SQLITE_CORRUPT": "it is damaged or cut short",
        "SQLITE_CANTOPEN": "its folder is missing, or permission is denied",
    }.get(getattr(error, "sqlite_errorname", ""), str(error))
