import fcntl
import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from tests.cluster.harness.objects import named
from tests.cluster.harness.waiting import wait_for
from tests.cluster.watch.running import (
    recorded,
    roll_without_account,
    set_operator,
    set_pool,
    set_version,
    supply_account,
)


@pytest.mark.parametrize("by", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP], ids=lambda each: each.name)
def test_a_signal_ends_it_with_a_report_of_all_that_had_arrived(watch, admin, recording, by):
    watcher = watch("-o", "json", "--record", recording)
    set_operator(admin, "dns", "4.1.0")
    watcher.wait_until(lambda: recorded(recording, "dns"), "it arrived")  # the engine still holds it back
    assert watcher.stop(by) == 0
    assert [each["name"] for each in json.loads(watcher.out)["operators"]] == ["dns"]
    assert [each.name for each in recording.parent.glob("upgrade*")] == [recording.name]


def test_joined_in_mid_update_it_infers_the_past_and_ends_only_when_the_nodes_are_done(watch, admin, tmp_path):
    set_version(admin, "4.2.0", "Partial")
    set_operator(admin, "etcd", "4.2.0")
    set_operator(admin, "dns", "4.1.0", progressing=True)
    set_pool(admin, "worker", 0, 2)
    watcher = watch("--until-complete", "--out", tmp_path / "report.json")
    watcher.wait_for_output("4.1.0 → 4.2.0: progressing; 1 of 2 operators current; nodes worker 0/2; waiting on dns")

    set_operator(admin, "dns", "4.2.0")
    set_version(admin, "4.2.0", "Completed")
    watcher.wait_for_output("waiting on pool worker")
    assert "dns: updating → current" in watcher.out
    assert "\x1b" not in watcher.out

    set_pool(admin, "worker", 2, 2)
    assert watcher.wait() == 0
    report = json.loads((tmp_path / "report.json").read_text())
    assert (report["cluster"]["state"], report["pools"][0]["updated"]) == ("complete", 2)
    etcd = next(each for each in report["operators"] if each["name"] == "etcd")
    assert etcd["phase"] == "current"
    assert all(step["inferred"] for step in etcd["transitions"])


def test_running_out_of_time_before_the_update_is_complete_fails_the_step(watch, admin):
    set_version(admin, "4.2.0", "Partial")
    watcher = watch("--until-complete", "--duration", "1s")
    assert watcher.wait() == 1
    assert "not complete after 1s" in watcher.err


def test_fail_on_heeds_findings_and_the_configurations_silences(watch, admin, namespace, tmp_path):
    config = tmp_path / "rolltrace.toml"
    config.write_text('[[silence]]\nrule = "late-prerequisite"\nreason = "known"\n')
    strict, lenient = watch("--fail-on", "warning"), watch("--fail-on", "warning", "--config", config)
    roll_without_account(admin, namespace)
    strict.wait_for_output("opened: late-prerequisite")
    assert (strict.stop(), lenient.stop()) == (1, 0)


def test_why_asks_the_cluster_once(rolltrace, cluster, admin, namespace):
    def why():
        run = rolltrace(
            "why", "deploy/api", "-n", namespace, "--live", "--kubeconfig", cluster.kubeconfig, "-o", "json"
        )
        assert run.status == 0, run.err
        return json.loads(run.out)

    roll_without_account(admin, namespace)
    root = wait_for(lambda: why()["root"], "the refusal to have lasted")
    assert (root["rule"], root["cause"]) == ("late-prerequisite", f"ServiceAccount/{namespace}/api")
    supply_account(admin, namespace)
    assert why()["root"] is None


def test_why_answers_a_user_who_may_read_only_that_namespace(rolltrace, cluster, admin, namespace):
    rule = {"apiGroups": ["*"], "resources": ["*"], "verbs": ["list"]}
    role = {"apiGroup": "rbac.authorization.k8s.io", "kind": "Role", "name": "reader"}
    subject = {"kind": "ServiceAccount", "name": "default", "namespace": namespace}
    admin.create(named("Role", "reader", namespace, rules=[rule]))
    admin.create(named("RoleBinding", "reader", namespace, subjects=[subject], roleRef=role))
    roll_without_account(admin, namespace)
    flags = ("-n", namespace, "--live", "--kubeconfig", cluster.kubeconfig_of("default", namespace), "-o", "json")

    def root():
        run = rolltrace("why", "deploy/api", *flags)
        assert run.status == 0, run.err
        return json.loads(run.out)["root"]

    assert wait_for(root, "the refusal to have lasted")["cause"] == f"ServiceAccount/{namespace}/api"


def test_a_misspelled_namespace_does_not_pass_but_one_that_is_created_meanwhile_does(watch, admin, namespace):
    misspelled, awaited = (watch("--fail-on", "warning", "-n", f"{namespace}-{each}") for each in ("shpo", "shop"))
    assert f"namespace {namespace}-shop does not exist" in awaited.err
    admin.namespace(f"{namespace}-shop")
    set_operator(admin, "dns", "4.1.0")
    awaited.wait_for_output("1 of 1")

    assert (misspelled.stop(), awaited.stop()) == (2, 0)
    assert f"rolltrace: namespace {namespace}-shpo does not exist" in misspelled.err
    assert f"Not watched: namespace {namespace}-shpo" in misspelled.out


def test_a_reader_that_leaves_ends_it_quietly_if_it_only_prints(watch, admin):
    watcher = watch("-o", "jsonl", stdout=subprocess.PIPE)
    watcher.process.stdout.close()
    set_operator(admin, "dns", "4.1.0")
    assert watcher.wait() == 0
    assert "Traceback" not in watcher.err
    assert "Broken" not in watcher.err


@pytest.mark.parametrize(("reader", "by"), [("leaves", signal.SIGINT), ("stalls", signal.SIGTERM)])
def test_the_recording_and_the_report_do_not_depend_on_the_reader(watch, admin, recording, tmp_path, reader, by):
    ours, theirs = os.pipe()
    if reader == "leaves":
        os.close(ours)
    else:
        os.write(theirs, b"x" * fcntl.fcntl(theirs, fcntl.F_GETPIPE_SZ))
    report = tmp_path / "report.json"
    watcher = watch("--record", recording, "--out", report, wait=False, stdout=theirs, stderr=theirs)
    set_operator(admin, "dns", "4.1.0")
    watcher.wait_until(lambda: Path(f"{recording}-wal").exists() and recorded(recording, "dns"), "it records")
    time.sleep(5)  # by now it has printed its headline
    set_operator(admin, "etcd", "4.1.0")
    watcher.wait_until(lambda: recorded(recording, "etcd"), "it goes on recording")

    assert watcher.stop(by) == 0
    assert {each["name"] for each in json.loads(report.read_text())["operators"]} == {"dns", "etcd"}


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["--duration", "soon"], "is not a duration"),
        (["--retain", "7"], "would keep next to nothing"),
        (["--listen", "http://localhost"], "is not [HOST:]PORT"),
        (["--out", "missing/report.html"], "cannot write missing/report.html"),
        (["--record", "missing/a.rolltrace"], "its folder is missing"),
        (["--record", "a", "--out", "./a"], "would overwrite the recording"),
        (["--kind", "unicorns"], "has no kind 'unicorns'"),
        (["--context", "elsewhere"], "elsewhere"),
    ],
)
def test_a_bad_flag_is_refused_before_the_watch_begins(rolltrace, cluster, tmp_path, monkeypatch, arguments, says):
    monkeypatch.chdir(tmp_path)
    run = rolltrace("watch", "--kubeconfig", cluster.kubeconfig, "--duration", "1s", *arguments)
    assert (run.status, run.out) == (2, "")
    assert says in run.err
