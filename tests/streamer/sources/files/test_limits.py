import json
import subprocess
import sys
import tarfile

import pytest
import yaml
import zstandard

from models.errors import InputError
from models.facts import Seen, Skipped
from streamer.sources.files import limits
from tests.streamer.sources.evidence import (
    SAMPLES,
    as_bytes,
    body,
    changes,
    lines,
    listing,
    only,
    read,
    stamp,
    tar,
    watched,
)

POD = yaml.safe_dump(body("Pod/a/b"))


def aliases(level):
    return "a0: &a0 {x: 1}\n" + "".join(f"a{n}: &a{n} {level % ', '.join([f'*a{n - 1}'] * 9)}\n" for n in range(1, 14))


@pytest.mark.parametrize(
    ("rest", "says"),
    [
        ("x: " + "[" * 200_000, "nested deeper"),
        ("x: " + '["]",' * 100_000, "nested deeper"),
        ("x: &a [*a]", "nested deeper"),
        (aliases("[%s]"), "aliases"),
        (aliases("{<<: [%s]}"), "aliases"),
        (f"s: &s {'x' * 100_000}\nl: [{'*s,' * 5000}]", "aliases"),
        ("x: " + "x" * limits.OBJECT_BYTES, "over the limit of 16 MiB"),
        ("x:\n" + "- " * 100_000, "nested deeper"),
        ("x: 1" + ":1" * 500_000, "hundreds of digits"),
    ],
    ids=range(9),
)
def test_an_object_past_a_limit(save, rest, says):
    with pytest.raises(InputError, match=says):
        read(save(POD + rest))


def test_modest_aliases_are_expanded(save):
    [seen] = only(Seen, read(save("x: &x {name: b}\nkind: Pod\nmetadata:\n  <<: *x\n  creationTimestamp: " + stamp(0))))
    assert seen.ref.name == "b"


def test_an_oversized_line_costs_only_itself(save):
    huge = lines(watched(0, "ADDED", body("ConfigMap/a/b", data={"k": "x" * limits.OBJECT_BYTES})))
    facts = read(save(huge + SAMPLES["watch.jsonl"]))
    assert (len(changes(facts)), len(only(Skipped, facts))) == (3, 1)


def test_a_decompression_bomb(save):
    bomb = zstandard.compress(POD.encode()) + zstandard.compress(b"#" * limits.MIB) * 4000
    with pytest.raises(InputError, match="expands to over 500 times"):
        read(save(bomb))


@pytest.mark.parametrize(
    ("limit", "data", "says"),
    [
        ("MEMBERS", tar({f"{n}.yaml": POD for n in range(11)}), "over 10 files"),
        ("MEMBERS", {f"{n}.yaml": POD for n in range(11)}, "over 10 files"),
        ("FILE_BYTES", POD, "the file is over the limit"),
    ],
    ids=["archive", "folder", "file"],
)
def test_an_input_past_a_limit(save, monkeypatch, limit, data, says):
    monkeypatch.setattr(limits, limit, 10)
    with pytest.raises(InputError, match=says):
        read(save(data))


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (SAMPLES["watch.jsonl"] + "{x\n" * 60_000, limits.TOO_DAMAGED),
        (SAMPLES["watch.jsonl"] + "\n" * 2 * limits.BLANK_BYTES, "a run of blank lines is over the limit of 1 MiB"),
        (json.dumps(listing(body("Pod/a/b"), *[{}] * 60_000)), limits.TOO_DAMAGED),
    ],
    ids=["lines", "blank", "items"],
)
def test_endless_rubbish_is_given_up_on(save, data, reason):
    assert only(Skipped, read(save(data)))[-1].reason == reason


# Runs the program with its address space capped, so that a refusal that comes too late is a crash.
CAPPED = """
import resource
resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
from streamer.cli.app import main
main()
"""
POD_JSON = json.dumps(body("Pod/a/b"))[:-1]


def endless(start, unit, mebibytes, end=b""):
    """Compressed, but not so well that the limit on expansion is what stops it."""
    padding = b"\x50\x2a\x4d\x18" + (4096).to_bytes(4, "little") + bytes(4096)  # a frame that zstd skips
    frame = zstandard.compress(unit * (limits.MIB // len(unit))) + padding
    return zstandard.compress(as_bytes(start)) + frame * mebibytes + zstandard.compress(end)


def header(name, size, type=tarfile.REGTYPE):
    entry = tarfile.TarInfo(name)
    entry.size, entry.type = size, type
    return entry.tobuf(tarfile.GNU_FORMAT)


HOSTILE = {
    "a huge file": (lambda: endless(POD, b"#", 2000), "the file is over the limit of 400 MiB"),
    "a huge line": (lambda: endless('{"observedAt": "', b"a", 1200), "one object is over the limit of 16 MiB"),
    "many values in YAML": (lambda: endless(POD + "x: [", b"a,", 15, b"]"), "over 1,000,000 values"),
    "many values in JSON": (lambda: endless(POD_JSON + ',"x":[', b"{},", 15, b"{}]}"), "over 1,000,000 values"),
    "many items": (lambda: endless('{"items":[', b"{},", 300, b"{}]}"), "over 50,000 of its lines or items"),
    "many documents": (lambda: endless("metadata:\n", b"---\n", 60), "over 50,000 of its lines or items"),
    "deep JSON": (lambda: endless(POD_JSON + ',"x":', b"[", 15), "nested deeper"),
    "aliases": (lambda: POD + aliases("[%s]"), "what its YAML aliases expand to"),
    "a bomb in an archive": (
        lambda: zstandard.compress(header("a.bin", 4000 * limits.MIB)) + zstandard.compress(bytes(limits.MIB)) * 4000,
        "expands to over 500 times",
    ),
    "a flood of empty files": (
        lambda: endless(b"", header("a.yaml", 0), 200),
        "holds too many files for its size",
    ),
    "a huge name in an archive": (
        lambda: endless(header("a", 1200 * limits.MIB, tarfile.GNUTYPE_LONGNAME), b"a", 1200),
        "a header in the archive is over the limit",
    ),
}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on the address space")
@pytest.mark.parametrize("name", HOSTILE)
def test_a_refusal_is_one_line_under_a_memory_cap(save, name):
    make, says = HOSTILE[name]
    command = [sys.executable, "-c", CAPPED, "replay", save(make())]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (run.returncode, run.stderr.count("\n")) == (2, 1), run.stderr
    assert says in run.stderr
