"""The command, with a real dask scheduler and two worker processes on loopback."""

import json
import math
import os
import signal
import socket
import zipfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import dask
import pytest
from distributed import Client, LocalCluster

from streamer.cli.commands import fleet as command
from streamer.fleet import workers
from tests.support.rollouts import update


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"allowed_failures": 1}}
    with (
        dask.config.set(workers.DASK_SETTINGS),
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


@pytest.fixture
def fleet(rolltrace, client):
    return partial(rolltrace, "fleet", "--scheduler", client.scheduler.address, "-o", "json")


@pytest.fixture(autouse=True)
def runs(tmp_path, monkeypatch):
    """Six updates, of which two have the same race."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(command, "_SECONDS_BETWEEN_LINES", math.inf)
    Path("runs").mkdir()
    for number in range(6):
        update(to=f"4.2.{number // 2}", late={"dns": 30 * (number > 3)}).write(Path(f"runs/{number}.jsonl"))


@pytest.fixture
def web(tmp_path):
    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    with (
        ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as server,
        ThreadPoolExecutor() as pool,
    ):
        pool.submit(server.serve_forever, 0.05)
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def rates(run):
    return [(each["signature"]["rule"], each["runs"], each["of"]) for each in json.loads(run.out)["findings"]]


def test_a_bad_input_is_reported_and_the_rest_are_summed(fleet):
    Path("runs/notes.txt").write_text("hello\n")
    run = fleet("runs/*", "runs/1.jsonl", "missing.tar", "none/*", "nosuch://a/b")
    assert (run.status, rates(run)) == (0, [("late-prerequisite", 2, 6)])
    failed = [each["input"] for each in json.loads(run.out)["failed"]]
    assert failed == ["missing.tar", "none/*", "nosuch://a/b", "runs/notes.txt"]
    assert all(f"skipped {name}: " in run.err for name in failed)


def test_only_what_changed_is_analysed_again(fleet):
    first = fleet("runs/*")
    again = fleet("runs/*")
    assert (again.out, again.err) == (first.out, "rolltrace: 6 inputs analysed before, 0 to do\n")
    update(late={"dns": 30}).write(Path("runs/0.jsonl"))
    changed = fleet("runs/*")
    assert ("5 inputs analysed before, 1 to do" in changed.err, rates(changed)) == (True, [("late-prerequisite", 3, 6)])
    assert "before" not in fleet("runs/*", "--no-cache").err
    Path("quiet.toml").write_text('[[silence]]\nrule = "late-prerequisite"\nreason = "known"\n')
    assert rates(fleet("runs/*", "--config", "quiet.toml")) == []


def test_a_log_gets_lines_of_progress(fleet, monkeypatch):
    monkeypatch.setattr(command, "_SECONDS_BETWEEN_LINES", -1)
    assert fleet("runs/*").err.splitlines() == [f"rolltrace: {done} of 6 done" for done in range(1, 7)]


def test_a_damaged_cache_only_costs_time(fleet):
    first = fleet("runs/*")
    for entry in Path("cache").rglob("*.json"):
        entry.write_bytes(entry.read_bytes()[:40])
    assert fleet("runs/*") == first


def test_inputs_come_through_fsspec_and_lose_their_tokens(fleet, web):
    with zipfile.ZipFile("runs.zip", "w") as archive:
        archive.write("runs/4.jsonl", "one/deep/watch.jsonl")
        archive.write("runs/0.jsonl", "two/watch.jsonl")
    run = fleet(f"zip://*::{Path('runs.zip').resolve()}", f"{web}/runs/5.jsonl?token=hunter2")
    assert rates(run) == [("late-prerequisite", 2, 3)]
    assert "hunter2" not in run.out + run.err + "".join(each.read_text() for each in Path("cache").rglob("*.json"))


def dies_on(name, marker, analyse):
    """The real task, in a worker that is killed at this input: once, or every time if there is no marker file."""

    def task(location, **arguments):
        if location.name == name and not (marker and marker.exists()):
            if marker:
                marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return analyse(location, **arguments)

    return task


def test_a_workers_death_loses_nothing(fleet, monkeypatch, tmp_path):
    monkeypatch.setattr(workers, "analyse", dies_on("runs/4.jsonl", tmp_path / "died", workers.analyse))
    run = fleet("runs/*")
    assert (tmp_path / "died").exists()
    assert (rates(run), json.loads(run.out)["failed"]) == ([("late-prerequisite", 2, 6)], [])


def test_an_input_that_kills_every_worker_is_the_only_loss(fleet, monkeypatch):
    monkeypatch.setattr(workers, "analyse", dies_on("runs/0.jsonl", None, workers.analyse))
    run = fleet("runs/*")
    [failed] = json.loads(run.out)["failed"]
    assert (failed["input"], rates(run)) == ("runs/0.jsonl", [("late-prerequisite", 2, 5)])
    assert "died" in failed["reason"]


def test_workers_of_another_build_are_refused(fleet, monkeypatch):
    monkeypatch.setattr(workers, "program_id", lambda: "another")
    run = fleet("runs/*")
    assert (run.status, "another build" in run.err) == (2, True)


def test_without_a_scheduler_it_starts_its_own(rolltrace):
    assert rolltrace("fleet", "runs/*", "--workers", "2", "--out", "fleet.csv") == (0, "", "")
    assert '"finding","late-prerequisite","Deployment/openshift-dns/dns-operator"' in Path("fleet.csv").read_text()


def test_a_scheduler_that_is_not_there_is_one_line(rolltrace, monkeypatch):
    monkeypatch.setattr(workers, "_CONNECT_SECONDS", 0.5)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        run = rolltrace("fleet", "runs/*", "--scheduler", f"tcp://127.0.0.1:{closed.getsockname()[1]}")
    assert (run.status, run.err.count("\n"), "cannot reach" in run.err) == (2, 1, True)


def test_nothing_readable_is_an_error(rolltrace):
    run = rolltrace("fleet", "missing")
    assert (run.status, run.out) == (2, "")
