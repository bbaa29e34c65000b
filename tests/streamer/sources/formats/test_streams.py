import bz2
import gzip
import io
import json
import lzma
import math
import os
import subprocess
import sys

import pytest
import yaml
import zstandard

from models.errors import InputError
from models.facts import ChangeType, Notice, Opened, Seen, Skipped, SourceType
from streamer.sources.inputs import ReadOptions, read_inputs
from tests.streamer.sources.evidence import (
    SAMPLES,
    body,
    changes,
    indented,
    lines,
    only,
    operator,
    read,
    stamp,
    watched,
)

DNS = "ClusterOperator/dns"


@pytest.mark.parametrize("name", ["watch.jsonl", "resourcewatch.json"])
def test_what_was_there_before_the_stream_is_no_creation(save, name):
    assert changes(read(save(SAMPLES[name]))) == [(0.5, "listed", DNS), (5.5, "changed", DNS), (9.5, "changed", DNS)]


def test_a_creation_that_was_seen_late_is_imprecise(save):
    stream = lines(watched(0.5, "ADDED", body("Secret/a/b", 0)), watched(60, "ADDED", body("Secret/a/c", 10)))
    assert [each.precision for each in only(Seen, read(save(stream)))][1] == 50


def test_time_never_goes_back_and_the_reader_is_told(save):
    facts = read(save(lines(*(watched(seconds, "MODIFIED", body("Secret/a/b")) for seconds in (100, 20)))))
    assert [each[0] for each in changes(facts)] == [100, 100]
    assert "goes back by up to 80 s" in only(Notice, facts)[0].text


@pytest.mark.parametrize("name", ["kubectl.json", "kubectl-events.json"])
def test_kubectl_changes_are_dated_by_their_objects(save, name):
    assert changes(read(save(SAMPLES[name]))) == [(-60, "listed", DNS), (5, "changed", DNS), (9, "changed", DNS)]


@pytest.mark.parametrize("events", [False, True])
def test_kubectl_prints_a_long_first_list_in_pages(save, events):
    pages = [
        {"apiVersion": "v1", "items": [body(f"Secret/a/{name}")], "kind": "SecretList", "metadata": metadata}
        for name, metadata in (("b", {"continue": "more", "resourceVersion": "9"}), ("c", {"resourceVersion": "9"}))
    ]
    later = body("Secret/a/b", revision=10)
    told = [*({"type": "ADDED", "object": each} for each in pages), {"type": "MODIFIED", "object": later}]
    text = "".join(json.dumps(each, separators=",:") + "\n" for each in told) if events else indented(*pages, later)
    found = [each[1:] for each in changes(read(save(text)))]
    assert found == [("listed", "Secret/a/b"), ("listed", "Secret/a/c"), ("changed", "Secret/a/b")]


def test_a_kubectl_change_without_a_new_time_supports_no_claim_about_order(save):
    facts = read(save(indented(body("Secret/a/b"), body("Secret/a/b", revision=2))))
    assert only(Seen, facts)[1].precision == math.inf


def test_objects_that_never_change_are_a_snapshot(save):
    facts = read(save(lines(body("Secret/a/b"), body("Secret/a/c"))))
    assert facts[0].source_type is SourceType.SNAPSHOT
    assert {each.how for each in only(Seen, facts)} == {ChangeType.LISTED}


def test_a_damaged_line_is_named_and_the_rest_is_read(save):
    first, second, third = SAMPLES["watch.jsonl"].splitlines(keepends=True)
    facts = read(save(first + second[:90] + "\n" + third, "w.jsonl"))
    assert [each[0] for each in changes(facts)] == [0.5, 9.5]
    assert only(Skipped, facts)[0].where.endswith("w.jsonl, line 2")


def test_a_malformed_field_costs_only_itself(save):
    odd = body("Deployment/a/b", metadata={"labels": {"on": True, "n": 1}}, spec={"replicas": []}, status=None)
    [seen] = only(Seen, read(save(lines(watched(0, "ADDED", odd)))))
    assert (seen.object.metadata.uid, seen.object.metadata.labels) == ("uid-b", {"on": "true", "n": "1"})


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress, zstandard.compress])
def test_compression_is_told_by_content(save, compress):
    assert len(changes(read(save(compress(SAMPLES["watch.jsonl"].encode()))))) == 3


def test_a_cut_off_gzip_gives_what_came_before_the_cut(save):
    packed = gzip.compress(lines(*(watched(n, "ADDED", body(f"Secret/a/s{n}", n)) for n in range(2000))).encode())
    facts = read(save(packed[: len(packed) // 2]))
    assert 800 < len(changes(facts)) < 1200
    assert [each.reason for each in only(Skipped, facts)] == ["it is cut off"]


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(SAMPLES["watch.jsonl"].encode()))))
    facts = read("-")
    assert (facts[0].name, len(changes(facts))) == ("standard input", 3)


def test_a_long_stream_in_a_folder_is_not_read_ahead(save):
    stream = lines(*(watched(n, "MODIFIED", body("ConfigMap/a/b", data={"k": "x" * 9000})) for n in range(300)))
    path = save({"watch.jsonl": stream})
    records = read_inputs([str(path)])
    next(records)
    os.truncate(path / "watch.jsonl", len(stream) // 2)
    assert len(only(Seen, records)) < 160


def test_progress_reaches_the_size_of_the_input(save):
    path, calls = save(SAMPLES["watch.jsonl"]), []
    read(path, progress=lambda *done: calls.append(done))
    assert calls[-1] == (path.stat().st_size,) * 2


def test_bodies_are_the_objects_as_written(save):
    records = list(read_inputs([str(save(SAMPLES["watch.jsonl"]))], ReadOptions(bodies=True)))
    assert json.loads(records[1].body) == operator("dns", False, -60)


def test_a_recording_is_read_and_a_packed_one_is_explained(save, request):
    recording = (request.path.parents[2] / "recording" / "version-1.rolltrace").read_bytes()
    facts = read(save(recording))
    assert [each.format for each in only(Opened, facts)] == ["cluster"]
    assert {each.how for each in only(Seen, facts)} == set(ChangeType)
    with pytest.raises(InputError, match="unpack it first"):
        read(save(gzip.compress(recording), "packed"))


def test_resourcewatch_history(save):
    path = "namespaces/shop/core/secrets/tls.yaml"
    folder = save({"namespaces/shop/core/secrets/old.yaml": yaml.safe_dump(body("Secret/shop/old"))})

    def commit(seconds, subject, author):
        environment = os.environ | {"GIT_COMMITTER_DATE": stamp(seconds), "GIT_CONFIG_GLOBAL": os.devnull}
        git = ["git", "-c", f"user.name={author}", "-c", "user.email=ci@example.com"]
        for arguments in (["init", "-q"], ["add", "-A"], ["commit", "-qm", f"{subject} secrets/tls -n shop"]):
            subprocess.run([*git, *arguments], cwd=folder, env=environment, check=True)

    commit(0, "added", "unknown")
    save({path: yaml.safe_dump(body("Secret/shop/tls", 5))})
    commit(5, "added", "helm")
    save({path: "{broken"})
    commit(6, "modifed", "helm")
    (folder / "namespaces/shop/core/secrets/old.yaml").unlink()
    commit(9, "removed", "unknown")
    facts = read(folder)
    assert changes(facts) == [
        (0, "listed", "Secret/shop/old"),
        (5, "created", "Secret/shop/tls"),
        (9, "deleted", "Secret/shop/old"),
    ]
    assert [each.actor for each in only(Seen, facts)] == ["", "helm", ""]
    assert only(Skipped, facts)[0].where.endswith(path)
