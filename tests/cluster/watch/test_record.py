import json
import resource
import secrets
import signal
import sqlite3
import time
from contextlib import closing
from itertools import count

from streamer.recording import read_recording
from streamer.recording.database import decompress
from streamer.replay import Replay
from tests.cluster.harness import crds
from tests.cluster.harness.objects import named
from tests.cluster.watch.running import recorded, roll_without_account, set_version, supply_account
from tests.support import canaries


def replayed(rolltrace, path):
    run = rolltrace("replay", path, "-o", "json")
    assert run.status == 0, run.err
    return json.loads(run.out)


def config_maps(recording, namespace):
    return {each.ref.name for each in Replay([str(recording)]).engine().store.of_kind("ConfigMap", namespace)}


def test_live_replay_and_export_give_one_report(watch, rolltrace, admin, namespace, recording, tmp_path):
    watcher = watch("-o", "jsonl", "--record", recording)
    roll_without_account(admin, namespace)
    roll_without_account(admin, namespace, "cart")
    watcher.wait_for_output('"opened"')
    meanwhile = replayed(rolltrace, recording)
    supply_account(admin, namespace)
    watcher.wait_for_output('"closed"')
    assert watcher.stop() == 0

    *steps, last = watcher.steps
    live = last["report"]
    assert sorted(each["outcome"] == "healed" for each in live["findings"]) == [False, True]
    ids = {each["id"] for each in live["findings"]}
    assert {each["finding"]["id"] for each in steps if each["type"] == "finding"} == ids
    assert {each["id"] for each in meanwhile["findings"]} == ids
    assert replayed(rolltrace, recording) == live
    assert rolltrace("export", recording, "--out", tmp_path / "export.jsonl").status == 0
    assert replayed(rolltrace, tmp_path / "export.jsonl") == live


def test_after_kill_9_little_is_lost_and_the_next_run_goes_on(watch, rolltrace, admin, namespace, recording):
    first = watch("-o", "jsonl", "--record", recording)
    roll_without_account(admin, namespace)
    written = {}
    while '"opened"' not in first.out:
        name = admin.apply(named("ConfigMap", f"c{len(written)}", namespace))["metadata"]["name"]
        written[name] = time.monotonic()
        time.sleep(0.05)
        assert len(written) < 1000
    killed = time.monotonic()
    first.stop(signal.SIGKILL)
    assert config_maps(recording, namespace) >= {name for name, at in written.items() if at < killed - 2} > {"c0"}

    admin.delete("ConfigMap", "c0", namespace)
    supply_account(admin, namespace)
    second = watch("-o", "jsonl", "--record", recording)
    second.wait_for_output('"closed"')
    assert second.stop() == 0
    report = second.steps[-1]["report"]
    (opened,) = (each["finding"]["id"] for each in first.steps if each.get("step") == "opened")
    assert [(each["id"], each["outcome"]) for each in report["findings"]] == [(opened, "healed")]
    gap = report["coverage"]["gaps"][0]
    assert gap["reason"] == "rolltrace was not running"
    assert gap["from"] < gap["to"]
    assert config_maps(recording, namespace) == set(written) - {"c0"}
    assert replayed(rolltrace, recording) == report


def test_it_does_not_append_another_cluster(watch, admin, recording):
    assert watch("--record", recording).stop() == 0
    before = list(read_recording(recording))
    set_version(admin, "4.2.0", "Completed")  # which brings a clusterID
    other = watch("--record", recording, wait=False)
    assert other.wait() == 2
    assert "a recording of another cluster" in other.err
    assert list(read_recording(recording)) == before


def test_a_full_disk_ends_it_with_the_report_an_error_and_a_readable_file(watch, admin, namespace, recording):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    watcher = watch("-o", "json", "--record", recording, preexec_fn=small_disk)
    for number in count():
        labels = {f"noise-{each}": secrets.token_hex(30) for each in range(100)}
        admin.apply(named("ConfigMap", f"c{number}", namespace, metadata={"labels": labels}))
        time.sleep(0.03)
        if watcher.process.poll() is not None or number > 2000:
            break
    assert watcher.wait() == 2
    assert f"rolltrace: cannot record to {recording}: the disk is full" in watcher.err
    assert "Traceback" not in watcher.err
    assert json.loads(watcher.out)["coverage"]["kinds"]["ConfigMap"] > 0
    assert "c0" in config_maps(recording, namespace)


def test_retention_drops_history_and_keeps_the_state(watch, admin, namespace, recording):
    first = watch("--record", recording)
    for name in ("kept", "passing"):
        admin.apply(named("ConfigMap", name, namespace))
    admin.delete("ConfigMap", "passing", namespace)
    admin.apply(named("ConfigMap", "last", namespace))
    first.wait_until(lambda: recorded(recording, "last"), "the deletion arrived")
    first.stop()
    assert recorded(recording, "passing")
    second = watch("--record", recording, "--retain", "10s")
    second.wait_until(lambda: not recorded(recording, "passing"), "the history was dropped")
    assert second.stop() == 0
    assert config_maps(recording, namespace) == {"kept", "last"}


def test_no_canary_is_in_anything_written_or_served(watch, rolltrace, cluster, admin, recording, tmp_path):
    crds.install(
        admin,
        crds.definition("Database", "db.example", "databases"),
        crds.definition("OAuthClient", "oauth.openshift.io", "oauthclients", "Cluster"),
        crds.definition("Route", "route.openshift.io", "routes"),
        crds.definition("Config", "imageregistry.operator.openshift.io", "configs", "Cluster"),
    )
    admin.namespace(canaries.NAMESPACE)
    kinds = ("--kind", "oauthclients", "--kind", "Route", "--kind", "configs.imageregistry.operator.openshift.io")
    arguments = (*kinds, "-n", canaries.NAMESPACE, "--listen", "0", "--log-format", "json")
    streaming = watch(*arguments, "--record", recording, "-o", "jsonl")
    for document in canaries.PLANTED:
        stored = admin.apply({key: value for key, value in document.items() if key != "status"})
        if "status" in document:
            stored = admin.status(document["kind"], "planted", document["status"], canaries.NAMESPACE)
        assert canaries.CANARY in json.dumps(stored)
    listing = watch(*arguments, "--all")
    listing.wait_until(lambda: listing.get("/readyz")[0] == 200, "it is ready")

    texts = {path: each.get(path)[1] for each in (streaming, listing) for path in ("/", "/metrics", "/report.json")}
    assert (streaming.stop(), listing.stop()) == (0, 0)
    texts |= {"output": streaming.out + listing.out, "log": streaming.err + listing.err}
    texts["export"] = rolltrace("export", recording).out
    for format in ("text", "json", "html", "markdown", "junit"):
        texts[format] = rolltrace("replay", recording, "--all", "-o", format).out
    with closing(sqlite3.connect(recording)) as database:
        lines = (line for (blob,) in database.execute("SELECT lines FROM batches") for line in decompress(blob))
        texts["recording"] = (recording.read_bytes() + b"".join(lines)).decode(errors="replace")

    exported = [json.loads(line).get("object") for line in texts["export"].splitlines()]
    seen = {each["kind"] for each in exported if each and each["metadata"]["name"] == "planted"}
    assert seen == {each["kind"] for each in canaries.PLANTED}
    assert all(texts.values())
    secret = (canaries.CANARY, canaries.ENCODED, cluster.token)
    assert [name for name, text in texts.items() if any(each in text for each in secret)] == []
