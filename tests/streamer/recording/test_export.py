import pytest

from models.errors import InputError
from models.facts import ChangeType, LogFound, Refused, Seen, Skipped
from models.refs import Ref
from streamer.recording import read_export
from streamer.recording.export import export_lines
from streamer.sources.decode import decode, fact_of
from tests.streamer.recording.samples import at, one_of_each, seen
from tests.support.canaries import CANARY


def test_every_kind_of_record_reads_back_as_it_was():
    decoded = Seen(at(20), *decode(seen(20, ChangeType.CHANGED, "api").body), ChangeType.CHANGED, 1.0, "helm")

    *records, last = read_export(export_lines([*one_of_each(), decoded]), "export")

    assert records == one_of_each()
    assert fact_of(last) == decoded


def test_an_export_that_was_saved_on_windows_reads_the_same():
    lines = [line.replace(b"\n", b"\r\n") for line in export_lines(one_of_each())]

    assert list(read_export([b"\xef\xbb\xbf" + lines[0], b"\r\n", *lines[1:], b"\r\n"], "export")) == one_of_each()


def test_a_time_with_an_offset_is_read_as_utc():
    tick = b'{"observedAt":"2031-03-04T15:30:00+05:30","type":"Tick","fact":{}}'

    (read,) = read_export([b'{"rolltrace":1}', tick], "export")

    assert read.at.isoformat() == "2031-03-04T10:00:00+00:00"


@pytest.mark.parametrize("time", [b"0001-01-01T00:00:00+23:00", b"9999-12-31T23:59:59Z"])
def test_a_time_at_the_calendars_edge_is_damage(time):
    lines = [*export_lines(one_of_each()), b'{"observedAt":"%s","type":"Tick","fact":{}}' % time]

    assert list(read_export(lines, "export"))[-1] == Skipped(at(19), "export, line 21", "it is damaged")


def test_facts_without_an_object_are_redacted_too():
    pod = Ref("Pod", "shop", "api")
    records = [
        Refused(at(0), pod, "create", 500, f"cannot call https://hook:{CANARY}@hooks.example/"),
        LogFound(at(1), pod, "app", "current.log", (CANARY,)),
    ]

    written = b"".join(export_lines(records))

    assert b"https://hooks.example/" in written
    assert CANARY.encode() not in written


def test_a_cut_off_tail_is_skipped_and_named():
    *lines, last = export_lines(one_of_each())

    read = list(read_export([*lines, last[:20]], "export"))

    assert read == [*one_of_each()[:-1], Skipped(at(18), "export, line 20", "it is damaged")]


@pytest.mark.parametrize(
    ("first", "refusal"),
    [(b'{"rolltrace":2}', "format version 2"), (b'{"rolltrace":1}', "no records"), (b'{"rolltrace"', "does not begin")],
)
def test_what_cannot_be_read_is_refused(first, refusal):
    with pytest.raises(InputError, match=refusal):
        list(read_export([first], "export"))
