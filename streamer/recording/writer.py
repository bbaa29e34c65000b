"""Write a recording, so that a crash loses only what came since the last flush."""

import asyncio
import os
import sqlite3
from collections.abc import AsyncIterator, Collection, Iterator, Sequence
from contextlib import asynccontextmanager, closing, contextmanager
from datetime import datetime
from importlib.metadata import version
from pathlib import Path

import aiosqlite

from models.errors import InputError
from models.facts import Listed, Tick
from streamer.recording.database import BATCHES, FULL_BATCH, IDENTIFY, SCHEMA, Batch, check_format, compress, explain
from streamer.recording.lines import line_of
from streamer.recording.retention import baseline, expired
from streamer.sources.observation import Record

_MOST_SMALL_BATCHES = 120
_SHORTEST_RUN = 1 << 20  # bytes of lines; a quiet cluster's run grows for longer, or it would hardly compress


class Recorder:
    """Each flush commits a small batch. Those compress badly, so a run of them is then replaced by one."""

    def __init__(self, database: aiosqlite.Connection, path: Path, next_seq: int) -> None:
        self.path = path
        self._database = database
        self._writing = asyncio.Lock()
        self._first_seq = self._next_seq = next_seq
        self._pending: list[Record] = []
        self._run: list[bytes] = []  # the lines of the batches from _first_seq on, less their Ticks
        self._run_since = float("inf")
        self._ending_run = False

    def add(self, record: Record) -> None:
        """Take a record that is already redacted. It reaches the file with the next flush."""
        self._pending.append(record)

    async def flush(self) -> None:
        async with self._writing:
            if not self._pending:
                return
            records, self._pending = self._pending, []
            # Only the latest Tick matters: it says how far the recording reaches.
            lines = [line_of(each) for each in records if not isinstance(each, Tick)]
            tick = [line_of(records[-1])] if isinstance(records[-1], Tick) else []
            since = min(_earliest(each) for each in records).timestamp()
            self._run += lines
            self._run_since = min(self._run_since, since)

            seq, size = self._next_seq, sum(map(len, self._run))
            merging = self._ending_run or size >= FULL_BATCH or seq - self._first_seq >= _MOST_SMALL_BATCHES
            if merging:
                seq, since, lines = self._first_seq, self._run_since, self._run
            blob = await asyncio.to_thread(compress, lines + tick) if merging else compress(lines + tick, level=1)
            batch = Batch(seq, since, records[-1].at.timestamp(), blob)
            await self._replace("seq >= ?", seq, [batch])
            # This comes after the write, because if the disk is full, a later merge still needs the whole run.
            self._next_seq = seq + 1
            if merging and (self._ending_run or size >= _SHORTEST_RUN):
                self._first_seq, self._run, self._run_since, self._ending_run = seq + 1, [], float("inf"), False

    async def forget(self, before: datetime) -> None:
        """Replace the batches that ended before this time by the state that they led to."""
        with _explained(self.path):
            async with self._writing:
                self._ending_run = True  # only a run that has ended can expire
                spans = await self._database.execute_fetchall("SELECT seq, since, until FROM batches ORDER BY seq")
                last = expired([(*span,) for span in spans], before.timestamp(), self._first_seq)
                if last is None:
                    return
                rows = await self._database.execute_fetchall(f"{BATCHES} WHERE seq <= ? ORDER BY seq", [last])
        kept = await asyncio.to_thread(baseline, [Batch(*row) for row in rows])
        async with self._writing:
            await self._replace("seq <= ?", last, kept)

    async def _replace(self, where: str, seq: int, batches: Sequence[Batch]) -> None:
        with _explained(self.path):
            try:
                await self._database.execute(f"DELETE FROM batches WHERE {where}", [seq])
                insert = "INSERT INTO batches (seq, since, until, lines) VALUES (?, ?, ?, ?)"
                await self._database.executemany(insert, batches)
                await self._database.commit()
            except BaseException:
                await self._database.rollback()
                raise

    async def seal(self) -> None:
        """Flush, and merge the last run of small batches."""
        self._ending_run = True
        await self.flush()


@asynccontextmanager
async def open_recorder(path: Path, cluster: str, namespaces: Collection[str] = ()) -> AsyncIterator[Recorder]:
    """Start a recording of the cluster with this identity, or append to one."""
    with _explained(path), _sole_writer(path):
        async with aiosqlite.connect(path) as database:
            is_new = await _one(database, "SELECT count(*) FROM sqlite_master") == 0
            if await asyncio.to_thread(_has_hard_link, path):
                await _refuse_if_open_elsewhere(database, path)
            if is_new:
                await database.executescript(SCHEMA)
            check_format(next(iter(await database.execute_fetchall(IDENTIFY))), path)
            await _claim(database, path, cluster, ",".join(sorted(set(namespaces))))
            # Checkpointing each commit keeps the main file whole, for those who copy it without its side files.
            await database.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                f"PRAGMA wal_autocheckpoint = 1; PRAGMA journal_size_limit = {FULL_BATCH};"
            )
            yield Recorder(database, path, await _one(database, "SELECT coalesce(max(seq), 0) + 1 FROM batches"))


def _has_hard_link(path: Path) -> bool:
    return path.stat().st_nlink > 1


async def _refuse_if_open_elsewhere(database: aiosqlite.Connection, path: Path) -> None:
    """A writer under another name has its own lock file and write-ahead log, so two would damage the recording.

    Each connection in WAL mode holds a shared lock on the file itself, which makes an exclusive lock fail.
    """
    try:
        await database.executescript(
            "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; PRAGMA locking_mode = NORMAL; COMMIT"
        )
    except sqlite3.OperationalError as error:
        if error.sqlite_errorname != "SQLITE_BUSY":
            raise
        raise InputError(f"cannot record to {path}: another program has it open, perhaps by a hard link") from None


async def _claim(database: aiosqlite.Connection, path: Path, cluster: str, namespaces: str) -> None:
    ours = {"cluster": cluster, "namespaces": namespaces, "created_by": f"rolltrace {version('rolltrace')}"}
    await database.executemany("INSERT OR IGNORE INTO about (key, value) VALUES (?, ?)", ours.items())
    await database.commit()
    about = {row[0]: row[1] for row in await database.execute_fetchall("SELECT key, value FROM about")}
    if (recorded := about["cluster"]) != cluster:
        raise InputError(f"{path} is a recording of another cluster ({recorded}, not {cluster}); use a new file")
    if about["namespaces"] != namespaces:
        # Otherwise, objects that are no longer watched would seem never to change again.
        watched = about["namespaces"] or "all namespaces"
        raise InputError(f"{path} is a recording of {watched}; watch the same, or use a new file")


async def _one(database: aiosqlite.Connection, query: str) -> int:
    return int(next(iter(await database.execute_fetchall(query)))[0])


def _earliest(record: Record) -> datetime:
    return record.began if isinstance(record, Listed) and record.began else record.at


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise InputError(f"cannot record to {path}: {explain(error)}") from None


@contextmanager
def _sole_writer(path: Path) -> Iterator[None]:
    """Keep other writers out with SQLite's own lock on an empty file. It is portable, and ends with the process."""
    lock = Path(f"{os.path.realpath(path)}-lock")  # the same for every symlink to the recording
    with closing(sqlite3.connect(lock, timeout=0)) as holder:
        try:
            holder.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname != "SQLITE_BUSY":
                raise
            raise InputError(f"another rolltrace is recording to {path}") from None
        try:
            yield
        finally:
            holder.close()
            lock.unlink(missing_ok=True)
