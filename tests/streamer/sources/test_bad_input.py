import gzip
import json
import re

import pytest
import yaml
import zstandard

from models.errors import InputError
from models.facts import Seen, Skipped
from streamer.sources import limits
from tests.streamer.sources.evidence import (
    SAMPLES,
    body,
    changes,
    indented,
    klog,
    lines,
    listing,
    only,
    read,
    stamp,
    tar,
    watched,
)

POD = yaml.safe_dump(body("Pod/a/b"))


@pytest.mark.parametrize(
    ("data", "says"),
    [
        ("", "is empty"),
        ("Dear team,\n", "no format that rolltrace reads"),
        ("NAME   VERSION   AVAILABLE\ndns    4.1.0     True\n", "the table that `oc get` prints"),
        ("Name:         api\nNamespace:    shop\n", "oc describe"),
        ("apiVersion: v1\nclusters:\n- name: a\nkind: Config\n", "kubeconfig"),
        ("# v2 git bundle\n", "git clone"),
        ("Error from server (Forbidden): pods is forbidden\n", "a message from oc"),
        ("type: ADDED\nobject:\n  apiVersion: v1\n  kind: Pod\n  metadata:\n    name: a\n", "-o json"),
        (klog("serving", file="main.go"), "log of a container"),
        (klog("ClusterVersionOperator 4.1.0", file="start.go").replace("I0514", "I1399"), "holds nothing to replay"),
        (indented(listing()), "empty list"),
        ("apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\n", "--release"),
        (b"\x00\x01\x02\x03\xff" * 9, "format|binary"),
        (gzip.compress(POD.encode())[:12], "cut off"),
        ({"notes.md": "hello"}, "holds nothing to replay"),
        ({"inner.tar": tar({"pod.yaml": POD})}, "inner.tar"),
        (tar({"../pod.yaml": POD}), "leads out of the archive"),
        (tar({"/etc/pod.yaml": POD}), "leads out of the archive"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_one_line_says_what_is_wrong(save, rolltrace, data, says):
    path = save(data)
    run = rolltrace("replay", path)
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1)
    assert re.search(says, run.err) and str(path) in run.err


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match=r"nowhere\.jsonl: No such file"):
        read(tmp_path / "nowhere.jsonl")


def test_damage_among_good_files_is_counted_and_named(save, rolltrace):
    run = rolltrace("replay", save({"good.yaml": POD, "bad.yaml": "metadata: [\n"}), "-o", "json")
    [skip] = json.loads(run.out)["coverage"]["skipped"]
    assert run.status == 0 and skip["where"].endswith("bad.yaml") and "bad.yaml" in run.err


def test_a_damaged_file_given_beside_a_good_one_is_skipped(save):
    facts = read(save(POD, "good.yaml"), save("metadata: [\n", "bad.yaml"))
    assert (len(only(Seen, facts)), only(Skipped, facts)[0].where[-8:]) == (1, "bad.yaml")


def test_an_empty_list_given_beside_a_full_one_is_no_error(save):
    assert len(only(Seen, read(save(POD, "pods.yaml"), save(listing(), "jobs.json")))) == 1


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
    ],
    ids=range(7),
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
        ("FILE_BYTES", POD, "the file is over the limit"),
    ],
    ids=["members", "file"],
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
