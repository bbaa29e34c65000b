import asyncio
import random
import sqlite3
from contextlib import closing
from hashlib import sha256

import pytest

from models.errors import InputError
from models.facts import ChangeType, Skipped, Tick
from streamer.recording import read_recording, writer
from streamer.recording.database import FULL_BATCH
from streamer.recording.export import export_lines
from streamer.recording.writer import open_recorder
from tests.streamer.recording.samples import at, flush_each, one_of_each, opened, record, seen


@pytest.fixture
def path(tmp_path):
    return tmp_path / "upgrade #1?.rolltrace"


def sql(path, statement):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(statement).fetchall()


def test_every_kind_of_record_reads_back_as_it_was_and_only_one_file_is_left(path):
    assert list(read_recording(record(path, one_of_each()))) == one_of_each()
    assert list(path.parent.iterdir()) == [path]
    assert sql(path, "PRAGMA journal_mode") == [("wal",)]


def test_small_batches_are_merged_and_only_the_last_tick_stays(path):
    changes = [seen(second, ChangeType.CHANGED, "api", step=str(second)) for second in range(121)]
    ticking = [each for change in changes for each in (change, Tick(change.at))]

    assert [each for each in read_recording(record(path, ticking)) if each not in changes] == [ticking[-1]]
    assert list(read_recording(path))[:-1] == changes
    assert sql(path, "SELECT count(*) FROM batches") == [(2,)]


def test_a_trickle_of_changes_takes_an_eighth_of_its_export(path, monkeypatch):
    """Small batches are merged more often than changes come, as on a quiet cluster."""
    monkeypatch.setattr(writer, "_MOST_SMALL_BATCHES", 2)
    spec = {f"setting-{number}": sha256(bytes(number)).hexdigest() for number in range(200)}
    changes = {step: seen(step, ChangeType.CHANGED, "api", step=str(step), **spec) for step in range(0, 60, 3)}

    record(path, [changes.get(step) or Tick(at(step)) for step in range(60)])

    assert path.stat().st_size * 8 < sum(map(len, export_lines(read_recording(path))))


def test_it_can_be_read_while_it_is_written(path):
    async def write_and_read():
        async with open_recorder(path, "cluster-a") as recorder:
            await flush_each(recorder, one_of_each())
            early_reader = read_recording(path)
            first = next(early_reader)
            recorder.add(seen(20, ChangeType.CREATED, "later"))
            await recorder.seal()
            return [first, *early_reader], list(read_recording(path))

    early, late = asyncio.run(write_and_read())

    assert early == one_of_each()
    assert late == [*one_of_each()[:-1], seen(20, ChangeType.CREATED, "later")]


def test_a_disk_that_fills_during_a_merge_costs_nothing_that_was_written(path):
    async def write():
        async with open_recorder(path, "cluster-a") as recorder:
            await flush_each(recorder, one_of_each())
            await recorder._database.execute("PRAGMA max_page_count = 20")
            large = seen(20, ChangeType.CREATED, "large", noise=random.Random(0).randbytes(FULL_BATCH // 2).hex())
            for each, step in ((large, recorder.flush), (Tick(at(21)), recorder.seal)):
                recorder.add(each)
                with pytest.raises(InputError, match="the disk is full"):
                    await step()

    asyncio.run(write())

    assert list(read_recording(path)) == one_of_each()


def test_it_takes_more_of_the_same_cluster_and_nothing_of_another(path):
    record(path, [opened(0)])
    record(path, [opened(9)])
    with pytest.raises(InputError, match="another cluster"):
        record(path, [opened(20)], cluster="cluster-b")
    with pytest.raises(InputError, match="recording of all namespaces"):
        record(path, [opened(20)], namespaces=["shop"])

    assert list(read_recording(path)) == [opened(0), opened(9)]


@pytest.mark.parametrize("through_symlink", [False, True])
def test_a_second_writer_is_refused(path, through_symlink):
    link = path.with_name("latest")
    link.symlink_to(path)

    async def open_twice():
        async with open_recorder(path, "cluster-a"), open_recorder(link if through_symlink else path, "cluster-a"):
            pass

    with pytest.raises(InputError, match="another rolltrace is recording"):
        asyncio.run(open_twice())


def test_a_hard_link_does_not_let_a_second_writer_in(path):
    link = path.with_name("latest")

    async def open_twice():
        async with open_recorder(path, "cluster-a"):
            link.hardlink_to(path)
            async with open_recorder(link, "cluster-a"):
                pass

    with pytest.raises(InputError, match="another program has it open"):
        asyncio.run(open_twice())
    link.unlink()
    assert list(read_recording(record(path, [opened()]))) == [opened()]


def test_a_file_with_a_hard_link_is_recorded_to_and_can_be_read_meanwhile(path):
    path.with_name("backup").hardlink_to(record(path, [opened(0)]))

    async def append():
        async with open_recorder(path, "cluster-a") as recorder:
            assert list(read_recording(path)) == [opened(0)]
            recorder.add(opened(9))
            await recorder.flush()
            return list(read_recording(path))

    assert asyncio.run(append()) == [opened(0), opened(9)]


def test_a_newer_version_is_refused_for_reading_and_for_writing(path):
    sql(record(path, [opened()]), "PRAGMA user_version = 2")

    with pytest.raises(InputError, match=r"format version 2.*upgrade"):
        list(read_recording(path))
    with pytest.raises(InputError, match="format version 2"):
        record(path, [opened(9)])


@pytest.mark.parametrize(
    "make",
    [lambda path: sql(path, "CREATE TABLE orders (id)"), lambda path: path.write_text("notes\n" * 99)],
    ids=["database", "text"],
)
def test_someone_elses_file_is_left_as_it_was(path, make):
    make(path)
    before = path.read_bytes()

    with pytest.raises(InputError, match="not a recording"):
        record(path, [opened()])
    with pytest.raises(InputError, match="not a recording"):
        list(read_recording(path))
    assert path.read_bytes() == before


def test_a_missing_folder_is_named_as_the_cause(tmp_path):
    with pytest.raises(InputError, match="folder is missing"):
        record(tmp_path / "absent" / "upgrade.rolltrace", [opened()])


def test_a_damaged_batch_costs_only_its_own_records(path):
    sql(record(path, one_of_each()), "UPDATE batches SET lines = substr(lines, 1, 30) WHERE seq = 2")

    expected = one_of_each()
    expected[1] = Skipped(at(1), f"{path}, batch 2", "it is damaged")
    assert list(read_recording(path)) == expected
