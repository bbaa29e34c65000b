"""Watch a real API server through many changes and restarts. Fails unless the state is right and memory is flat."""

import argparse
import http.client
import multiprocessing
import random
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from itertools import count
from statistics import median

import psutil

from models.kinds import KINDS
from streamer.engine import Engine
from streamer.live.plan import Plan
from streamer.live.session import watch
from streamer.logs import configure_logs
from streamer.replay import Replay
from streamer.sources.cluster.connection import Connection
from tests.cluster.harness.admin import ApiError
from tests.cluster.harness.control_plane import ControlPlane
from tests.cluster.harness.kubelet import condition
from tests.cluster.harness.objects import deployment, named
from tests.cluster.harness.waiting import wait_for

WRITERS = 4
APPS = 100  # for each writer
RETAIN = timedelta(seconds=30)
MOST_GROWTH = 1.10  # of the last fifth's memory over the second fifth's
COMPARED = [label for label in KINDS if label != "Event"]  # the engine folds Events, and keeps none as an object


class Writer:
    """Rolls its applications over and over. Pods, ConfigMaps and Events get new names, as in a real cluster."""

    def __init__(self, admin, number):
        self.changes = 0
        self._admin = admin
        self._namespace = admin.namespace(f"soak-{number}")
        self._chance = random.Random(number)

    def run(self, stop):
        for serial in count():
            if stop.is_set():
                return
            self._roll(f"app-{serial % APPS}", serial)

    def _roll(self, app, serial):
        admin, namespace, name = self._admin, self._namespace, f"{app}-{serial}"
        workload = deployment(app, namespace, image=f"registry.example/app:{serial}")
        generation = self._write(admin.apply, workload)["metadata"]["generation"]
        self._write(admin.apply, named("ConfigMap", name, namespace, data={"serial": str(serial)}))
        self._write(admin.apply, named("Pod", name, namespace, spec=workload["spec"]["template"]["spec"]))
        self._write(
            admin.status, "Pod", name, {"phase": "Running", "conditions": [condition("Ready", "True")]}, namespace
        )
        about = {"kind": "Pod", "name": name, "namespace": namespace}
        self._write(admin.apply, named("Event", name, namespace, involvedObject=about, reason="Started", type="Normal"))
        replicas = dict.fromkeys(("replicas", "updatedReplicas", "readyReplicas", "availableReplicas"), 1)
        self._write(admin.status, "Deployment", app, replicas | {"observedGeneration": generation}, namespace)
        if serial >= APPS:
            for kind in ("Pod", "ConfigMap", "Event"):
                self._write(admin.delete, kind, f"{app}-{serial - APPS}", namespace)

    def _write(self, request, *arguments):
        for _ in range(3000):
            try:
                answer = request(*arguments)
            except (OSError, http.client.HTTPException, ApiError):  # the server is restarting
                time.sleep(self._chance.uniform(0.05, 0.15))
            else:
                self.changes += 1
                return answer
        return request(*arguments)


def state_of(engine):
    entries = (entry for kind in COMPARED for entry in engine.store.of_kind(kind))
    return {tuple(each.ref): (each.object.metadata.uid, each.object.metadata.resource_version) for each in entries}


def state_on(admin):
    listed = ((label, each["metadata"]) for label in COMPARED for each in admin.list(KINDS[label].name))
    return {(kind, its.get("namespace", ""), its["name"]): (its["uid"], its["resourceVersion"]) for kind, its in listed}


def watcher(kubeconfig, recording, answer):
    """What `rolltrace watch --record --retain` runs, in a process of its own, which then tells its state."""
    configure_logs("text")
    engine = Engine()
    watch(engine, Plan(connection=Connection(kubeconfig=kubeconfig), record=recording, retain=RETAIN), [])
    answer.send((state_of(engine), engine.report().coverage.observations))


def stress(plane, changes, restarts, sample):
    """Gives a sample for each half second."""
    writers, stop, samples, done = [Writer(plane.admin, n) for n in range(WRITERS)], threading.Event(), [], 0
    with ThreadPoolExecutor(WRITERS) as pool:
        running = [pool.submit(writer.run, stop) for writer in writers]
        try:
            while (made := sum(each.changes for each in writers)) < changes and not any(r.done() for r in running):
                samples.append((made, *sample()))
                if done < restarts and made >= changes * (done + 1) / (restarts + 1):
                    done += 1
                    print(f"restart {done} after {made:,} changes, at {samples[-1][1]:.0f} MiB", flush=True)
                    plane.stop_api_server()
                    if done % 2:
                        plane.compact()
                    plane.start_api_server()
                time.sleep(0.5)
        finally:
            stop.set()
    for each in running:
        each.result()
    return samples, sum(each.changes for each in writers), done


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--changes", type=int, default=100_000)
    parser.add_argument("--restarts", type=int, default=10)
    asked = parser.parse_args()

    with ControlPlane() as plane:
        plane.install_custom_kinds()
        recording = plane.directory / "soak.rolltrace"
        answer, childs_end = multiprocessing.Pipe()
        child = multiprocessing.get_context("spawn").Process(
            target=watcher, args=(plane.kubeconfig, recording, childs_end), daemon=True
        )
        child.start()
        childs_end.close()
        wait_for(recording.exists, "the watch to begin")
        process, began = psutil.Process(child.pid), time.monotonic()

        def sample():
            return process.memory_info().rss / 2**20, recording.stat().st_size / 2**20

        samples, made, restarts = stress(plane, asked.changes, asked.restarts, sample)
        seconds, processor = time.monotonic() - began, sum(process.cpu_times()[:2])
        time.sleep(20)  # twice the longest pause between retries
        child.terminate()
        live, observations = answer.recv()
        child.join()
        truth, replayed = state_on(plane.admin), state_of(Replay([str(recording)]).engine())

    fifths = [[each for each in samples if n <= each[0] * 5 / asked.changes < n + 1] for n in range(5)]
    memory, sizes = ([median(each[column] for each in fifth) for fifth in fifths] for column in (1, 2))
    wrong = [len(dict(truth.items() ^ state.items())) for state in (live, replayed)]
    print(f"{made:,} changes and {restarts} restarts in {seconds:.0f} s")
    print(f"the watcher read {observations:,} records with {processor:.0f} s of processor time")
    print(f"of {len(truth):,} objects, {wrong[0]} differ in the watcher and {wrong[1]} in its recording")
    print("memory by fifths, MiB:   ", *(f"{each:6.1f}" for each in memory), f"  growth {memory[4] / memory[1]:.2f}")
    print("recording by fifths, MiB:", *(f"{each:6.1f}" for each in sizes))
    return 1 if any(wrong) or memory[4] / memory[1] > MOST_GROWTH else 0


if __name__ == "__main__":
    sys.exit(main())
