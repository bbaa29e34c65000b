import json
import os
from pathlib import Path

import jsonschema
import pytest

from streamer.views.formats.text import render
from streamer.views.result import Result
from tests.graph.rules.openshift.leftover.test_label import labelled
from tests.graph.rules.ordering.late_prerequisite.test_reference import late_account
from tests.graph.rules.ordering.removed_prerequisite.test_reference import pull_secret_deleted
from tests.support.bodies import cluster_operator, deployment, pod, replica_set, settled_version
from tests.support.story import Story

EXPECTED = Path(__file__).with_name("expected")
SCHEMA = Path(__file__).parents[4] / "docs" / "report.schema.json"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")
    late_account(40).write(Path("late.jsonl"))
    labelled().write(Path("label.jsonl"))
    pull_secret_deleted().write(Path("secret.jsonl"))


def report(rolltrace, *arguments):
    return json.loads(rolltrace("replay", *arguments, "-o", "json").out)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("demo", ["demo"]),
        ("replay-late", ["replay", "late.jsonl"]),
        ("replay-label", ["replay", "label.jsonl", "--all"]),
        ("why-secret", ["why", "clusterversion", "secret.jsonl"]),
        ("why-nothing", ["why", "sa/default", "late.jsonl"]),
    ],
)
def test_the_text_is_what_a_user_should_see(rolltrace, name, arguments):
    run = rolltrace(*arguments)
    if os.environ.get("UPDATE_EXPECTED"):
        (EXPECTED / f"{name}.txt").write_text(run.out, encoding="utf-8")
    assert (run.status, run.out) == (0, (EXPECTED / f"{name}.txt").read_text(encoding="utf-8"))


def test_the_json_fits_its_schema(rolltrace):
    jsonschema.validate(json.loads(rolltrace("demo", "-o", "json").out), json.loads(SCHEMA.read_text()))


@pytest.mark.parametrize(("level", "status"), [("warning", 1), ("ERROR", 0)])
def test_fail_on_sets_the_status(rolltrace, level, status):
    assert rolltrace("replay", "late.jsonl", "--fail-on", level).status == status


def test_the_name_of_the_file_implies_the_format(rolltrace):
    assert rolltrace("replay", "late.jsonl", "--out", "r.json").out == ""
    assert json.loads(Path("r.json").read_text())["schema"] == 1


@pytest.mark.parametrize("at", ["10:00:20", "+30s", "2025-03-04T10:00:20Z", "4 Mar 2025 12:00:20 +02:00"])
def test_at_shows_the_state_at_a_moment(rolltrace, at):
    shown = report(rolltrace, "late.jsonl", "--at", at)
    assert (shown["span"]["to"], shown["findings"][0]["outcome"]) == ("2025-03-04T10:00:20Z", "waiting")


def test_since_leaves_out_what_was_over(rolltrace):
    assert len(report(rolltrace, "late.jsonl", "--since", "10:00:30")["findings"]) == 1
    assert report(rolltrace, "late.jsonl", "--since", "10:00:42")["findings"] == []


def test_now_lets_durations_run_on(rolltrace):
    assert "at least 59 min 55 s" in report(rolltrace, "label.jsonl", "--now", "11:00")["findings"][1]["summary"]


def test_a_namespace_narrows_it(rolltrace):
    assert len(report(rolltrace, "late.jsonl", "-n", "shop")["findings"]) == 1
    elsewhere = report(rolltrace, "late.jsonl", "-n", "depot")
    assert (elsewhere["findings"], elsewhere["operators"]) == ([], [])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["replay", "gone.jsonl"], "gone.jsonl"),
        (["replay", "late.jsonl", "--at", "03/04/2025"], "two ways"),
        (["replay", "late.jsonl", "--at", "teatime"], "not a time"),
        (["replay", "late.jsonl", "--at", "2020-01-01"], "the evidence begins at 2025-03-04 09:59:50"),
        (["replay", "late.jsonl", "--since", "12:00"], "the evidence ends"),
        (["replay", "late.jsonl", "--out", "no/such/folder.txt"], "cannot write"),
        (["why", "deploy/apy", "-n", "shop", "late.jsonl"], "did you mean Deployment/shop/api?"),
        (["why", "deploy", "late.jsonl"], "does not name an object"),
        (["why", "deploy/api"], "files to read or --live"),
        (["rules", "late"], "is not a rule"),
    ],
)
def test_bad_input_gets_one_line(rolltrace, arguments, cause):
    run = rolltrace(*arguments)
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1)
    assert cause in run.err


def test_a_damaged_line_is_skipped_counted_and_named(rolltrace):
    lines = Path("late.jsonl").read_text().splitlines()
    Path("late.jsonl").write_text("\n".join([*lines[:2], '{"observedAt": "20', *lines[2:]]))
    run = rolltrace("replay", "late.jsonl", "-o", "json")
    assert (run.status, len(json.loads(run.out)["coverage"]["skipped"])) == (0, 1)
    assert "skipped late.jsonl" in run.err


def test_text_from_a_cluster_stays_text(rolltrace):
    story = Story(settled_version()).at(0).apply(cluster_operator("sky", down="\x1b]0;owned\x07\x1b[2J\u202e [bold]x"))
    out = rolltrace("replay", story.write(Path("hostile.jsonl")), "--now", "+1h").out
    assert r"\x1b]0;owned\x07\x1b[2J\u202e [bold]x" in out
    assert not {"\x1b", "\x07", "\u202e"} & set(out)


def test_colour_needs_a_terminal_that_wants_it(monkeypatch):
    result = Result(late_account(40).report(), on_terminal=True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert "\x1b[" in render(result)
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b[" not in render(result)


def test_a_broken_cluster_takes_a_screenful():
    story = Story().at(0)
    for number in range(200):
        name = f"shop/app{number}"
        story.apply(
            deployment(name, ready=0), replica_set(name), pod(f"{name}-5d7f-x", f"ReplicaSet/{name}-5d7f", False)
        )
    text = render(Result(story.report(until=400)))
    assert text.startswith("The cluster has 200 faults.\n")
    assert len(text.partition("Timeline")[0].splitlines()) < 45
