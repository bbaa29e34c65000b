"""Read a recording, also while it is being written."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from models.errors import InputError
from models.facts import Skipped
from streamer.recording.database import BATCHES, IDENTIFY, Batch, check_format, decompress, explain
from streamer.recording.lines import record_of
from streamer.sources.observation import Record


def read_recording(path: Path) -> Iterator[Record]:
    """The records that the file held when reading began, in the order of their arrival."""
    record = None
    try:
        with closing(sqlite3.connect(_uri(path), uri=True)) as database:
            database.execute("PRAGMA query_only = ON")
            check_format(database.execute(IDENTIFY).fetchone(), path)
            for row in database.execute(f"{BATCHES} ORDER BY seq"):
                for record in _records(Batch(*row), path):
                    yield record
    except sqlite3.Error as error:
        if record is None:
            raise InputError(f"cannot read {path}: {explain(error)}") from None
        yield Skipped(record.at, f"the rest of {path}", explain(error))


def _records(batch: Batch, path: Path) -> list[Record]:
    try:
        return [record_of(line) for line in decompress(batch.lines)]
    except (ValueError, RecursionError):
        return [Skipped(batch.end, f"{path}, batch {batch.seq}", "it is damaged")]


def _uri(path: Path) -> str:
    """A WAL file is read through two side files, which only a connection that may write can make and remove."""
    path = path.resolve()
    if os.access(path, os.W_OK) and os.access(path.parent, os.W_OK):
        return f"{path.as_uri()}?mode=rw"
    return f"{path.as_uri()}?{'mode=ro' if Path(f'{path}-wal').exists() else 'immutable=1'}"
