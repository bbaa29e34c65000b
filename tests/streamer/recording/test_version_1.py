"""Format version 1 is frozen. Never write its two files again: they stand for those that users have kept."""

import json
import shutil
from pathlib import Path

import msgspec
import pytest

from models import facts
from streamer.recording import read_export, read_recording
from streamer.recording.export import export_lines
from streamer.recording.lines import line_of, record_of
from tests.streamer.recording.samples import added_since_version_1, one_of_each, opened, record

EXPORT = Path(__file__).with_name("version-1.jsonl")


@pytest.fixture
def recording(tmp_path):
    return Path(shutil.copy(EXPORT.with_suffix(".rolltrace"), tmp_path))


def test_both_files_open_whole(recording):
    assert list(read_recording(recording)) == one_of_each()
    assert list(read_export(EXPORT.read_bytes().splitlines(), "export")) == one_of_each()


def test_both_replay_to_one_report(rolltrace, recording):
    first, second = (json.loads(rolltrace("replay", each, "-o", "json").out) for each in (recording, EXPORT))
    assert first == second
    assert [each["name"] for each in first["operators"]] == ["dns"]


def test_the_recording_can_be_appended_to(recording):
    assert list(read_recording(record(recording, [opened(30)]))) == [*one_of_each(), opened(30)]


def test_what_is_written_today_has_every_field_that_it_had():
    for today, then in zip(export_lines(one_of_each()), EXPORT.read_bytes().splitlines(), strict=True):
        today, then = json.loads(today), json.loads(then)
        assert today.pop("fact", {}).items() >= then.pop("fact", {}).items()
        assert today.items() >= then.items()


def test_every_type_of_fact_has_a_line():
    types = {each for each in vars(facts).values() if isinstance(each, type) and issubclass(each, facts.Fact)}
    assert [record_of(line_of(each)) for each in added_since_version_1()] == added_since_version_1()
    written = {type(each) for each in (*one_of_each(), *added_since_version_1()) if line_of(each)}
    assert types - written == {facts.Fact, facts.CoverageEvent, facts.Seen}


def test_a_later_release_may_add_fields_and_types():
    header, *lines = map(json.loads, EXPORT.read_bytes().splitlines())
    later = [each | {"more": 1} | ({"fact": each["fact"] | {"more": 1}} if "fact" in each else {}) for each in lines]
    later.append(lines[-1] | {"type": "Invented"})

    *known, notice = read_export(map(msgspec.json.encode, (header | {"more": 1}, *later)), "export")

    assert known == one_of_each()
    assert "a newer rolltrace" in notice.text
