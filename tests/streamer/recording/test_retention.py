import asyncio
from datetime import timedelta

import pytest

from models.facts import ChangeType, GapClosed, GapOpened, Listed, Notice, Tick, Unwatched
from streamer.recording import read_recording
from streamer.recording.writer import open_recorder
from tests.streamer.recording.samples import at, opened, record, seen


@pytest.fixture
def retained(tmp_path):
    def retained(records, since):
        path = record(tmp_path / "long.rolltrace", records)
        return [each for each in read_recording(record(path, [], forget=at(since))) if not isinstance(each, Notice)]

    return retained


def test_old_changes_become_a_list_of_what_they_left(retained):
    recent = [seen(50, ChangeType.DELETED, "api")]
    records = [
        opened(),
        seen(1, ChangeType.LISTED, "api"),
        seen(1, ChangeType.LISTED, "old"),
        Listed(at(2), "ServiceAccount", began=at(0)),
        Unwatched(at(2), "Secret", "forbidden"),
        seen(10, ChangeType.CHANGED, "api", step="2"),
        GapOpened(at(11), "Pod", at(11), "closed again"),
        GapClosed(at(12), "Pod"),
        GapOpened(at(13), "Node", at(13), "still open"),
        seen(20, ChangeType.DELETED, "old"),
    ]

    assert retained(records + recent, since=30) == [
        opened(20),
        seen(20, ChangeType.LISTED, "api", step="2"),
        Listed(at(20), "ServiceAccount"),
        Unwatched(at(20), "Secret", "forbidden"),
        GapOpened(at(20), "Node", at(20), "still open"),
        *recent,
    ]


RELIST = [
    opened(),
    seen(1, ChangeType.CREATED, "api"),
    seen(2, ChangeType.CREATED, "gone"),
    seen(11, ChangeType.LISTED, "api"),
    Listed(at(20), "ServiceAccount", began=at(10)),
]


def test_what_a_relist_did_not_find_is_left_out(retained):
    assert retained(RELIST, since=30) == [
        opened(20),
        seen(20, ChangeType.LISTED, "api"),
        Listed(at(20), "ServiceAccount"),
    ]


def test_the_cut_never_falls_inside_a_list(retained):
    baseline = [opened(2), seen(2, ChangeType.LISTED, "api"), seen(2, ChangeType.LISTED, "gone")]

    assert retained(RELIST, since=15) == baseline + RELIST[3:]


def test_nothing_changes_while_nothing_is_old(retained):
    assert retained(RELIST, since=0) == RELIST


def test_a_quiet_recording_expires_too(tmp_path):
    async def write():
        async with open_recorder(tmp_path / "quiet.rolltrace", "cluster-a") as recorder:
            for each in (
                seen(0, ChangeType.CREATED, "api"),
                seen(1, ChangeType.DELETED, "api"),
                Tick(at(40)),
                Tick(at(80)),
            ):
                recorder.add(each)
                await recorder.flush()
                await recorder.forget(each.at - timedelta(seconds=30))

    asyncio.run(write())

    assert [type(each) for each in read_recording(tmp_path / "quiet.rolltrace")] == [Notice, Tick]


def test_the_file_stops_growing(tmp_path):
    path, sizes = tmp_path / "long.rolltrace", []
    for hour in range(6):
        changes = [
            seen(hour * 3600 + step, ChangeType.CHANGED, f"account-{step}", hour=str(hour)) for step in range(100)
        ]
        sizes.append(record(path, changes, forget=at(hour * 3600)).stat().st_size)

    assert sizes[-1] <= sizes[2] * 1.1
    assert len(list(read_recording(path))) == 1 + 100 + 100  # a notice, the baseline and the last hour
