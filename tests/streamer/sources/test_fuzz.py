import bz2
import gzip
import json
import lzma
import os
from contextlib import suppress

import pytest
import zstandard
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from models.errors import InputError
from models.facts import Skipped
from streamer.engine import Engine
from tests.streamer.sources.evidence import SAMPLES, at, lines, only, read, stamp, tar

fuzz = settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", "250")), suppress_health_check=list(HealthCheck))

FILES = [text.encode() for text in SAMPLES.values()]
ARCHIVE = tar(
    {"namespaces/shop/core/pods.yaml": SAMPLES["dump.yaml"], "timestamp": stamp(0), "audit.log": SAMPLES["audit.log"]}
)
FILES += [ARCHIVE.rstrip(b"\0"), *(pack(ARCHIVE) for pack in (lzma.compress, bz2.compress, zstandard.compress))]
FILES += [gzip.compress(FILES[0], mtime=0)]
SPLINTERS = [
    b"",
    b"\n",
    b"\n}",
    b"\n{",
    b"\n---\n",
    b'"',
    b"[",
    b"null",
    b"\xff",
    b"\\ud800",
    b"9" * 30,
    b"&a ",
    b"*a",
    b"!!set ",
    b"? ",
    b"- ",
    b"\0",
    b"99",
    b"\r",
]
TIMES = ["0001-01-01T00:00:00Z", "9999-12-31T23:59:59-23:00", "0001-01-01T00:00:00+23:00", "2024-13-45", "1e999", "²"]
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | st.sampled_from(TIMES),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["name", "kind", "items", "keys"]), inner)
    ),
    max_leaves=3,
)


def replays_or_is_refused(*paths, bodies=False):
    """Anything but a report or an InputError fails the test."""
    with suppress(InputError):
        facts, engine = read(*paths, bodies=bodies), Engine()
        for fact in facts:
            engine.feed(fact)
        engine.finish()
        assert engine.report().coverage.sources


@fuzz
@given(
    st.sampled_from(FILES),
    st.lists(st.tuples(st.integers(0, 9999), st.integers(0, 12), st.sampled_from(SPLINTERS)), min_size=1, max_size=4),
    st.booleans(),
)
def test_damaged_bytes(save, data, edits, bodies):
    for position, length, splinter in edits:
        position %= len(data) + 1
        data = data[:position] + splinter + data[position + length :]
    replays_or_is_refused(save(data), bodies=bodies)


@fuzz
@given(st.sampled_from(FILES), st.integers(0, 9999))
def test_a_cut_anywhere(save, data, position):
    replays_or_is_refused(save(data[: position % len(data)]))


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@fuzz
@given(st.sampled_from([text for text in SAMPLES.values() if text.startswith("{")]), st.data(), VALUES, st.booleans())
def test_any_value_in_any_field_beside_a_sound_stream(save, text, data, value, bodies):
    documents = json.loads("[" + text.replace("}\n{", "},{") + "]")
    everywhere = list(places(documents))
    parent, key = everywhere[data.draw(st.integers(0, len(everywhere) - 1))]
    parent[key] = value
    replays_or_is_refused(save(lines(*documents)), save(SAMPLES["watch.jsonl"], "sound"), bodies=bodies)


@pytest.mark.parametrize("value", ["!!int ''", "!!bool x", "!!timestamp x"])
def test_a_yaml_tag_that_does_not_fit_its_value(save, value):
    with pytest.raises(InputError, match="it is not valid YAML"):
        read(save(f"kind: Pod\nmetadata:\n  name: {value}\n"))


@pytest.mark.parametrize("time", ["0001-01-01T00:00:00Z", "9999-12-31T23:59:59Z"])
def test_an_exports_line_with_an_impossible_time(save, time):
    facts = read(save(SAMPLES["export.jsonl"].replace(f'"observedAt": "{stamp(5)}"', f'"observedAt": "{time}"')))
    assert [each.at for each in only(Skipped, facts)] == [at(0)]
