"""rolltrace, and then kubectl, watch the same changes on a real API server.

The changes are written straight to etcd. Through the API, writing them would take the cores that the watchers need.
"""

import re
import signal
import statistics
import subprocess
import threading
import time
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from itertools import chain, islice

import msgspec
import psutil

from benchmarks.measure import ROLLTRACE, Row, replay
from benchmarks.workload import Cluster
from models.kinds import KINDS
from tests.cluster.harness import crds
from tests.cluster.harness.binaries import binary
from tests.cluster.harness.control_plane import ControlPlane
from tests.cluster.harness.waiting import wait_for

# Changes a second, and changes in one write. A trickle wakes a watcher for each change, and a flood does not.
_PACES = ((100, 1), (500, 25))
_BURST = 25  # changes, of which the last is a probe
_PROBES = 40  # operators that turn degraded and back, which prints a line
_CHANGING = ("Pod", "Deployment", "ReplicaSet", "Event", "ConfigMap", "Secret", "Node", "ClusterOperator")


class Stage:
    def __init__(self, plane, options, rate, per_write):
        self.plane, self.rate, self._per_write = plane, rate, per_write
        self.bursts = max(2 * _PROBES, round(30 * options.size * rate / _BURST))
        self.probed_at = {}
        self._cluster = Cluster(rate=rate, seed=options.seed, start=datetime.now(UTC))
        self._probes = [self._cluster.operator(f"probe-{number}") for number in range(_PROBES)]
        self.objects = [*self._cluster.objects, *self._probes]
        for batch in _batches((("ADDED", each) for each in self.objects), _BURST):
            plane.store(batch)

    def play(self):
        """Gives the changes a second that were reached. They are made beforehand, to leave the cores to the rest."""
        bursts = list(self._bursts())
        began, written = time.perf_counter(), 0
        for number, (batches, degrades) in enumerate(bursts):
            for batch in batches:
                time.sleep(max(0, began + written / self.rate - time.perf_counter()))
                if degrades:
                    self.probed_at[number] = time.perf_counter()
                self.plane.store(batch)
                written += len(batch)
        return self.bursts * _BURST / (time.perf_counter() - began)

    def _bursts(self):
        changes = self._cluster.changes()
        for number in range(self.bursts):
            turn, place = divmod(number, _PROBES)
            probe = self._probes[place]
            said = "" if turn % 2 else f"probe number {number}."
            probe["status"] = self._cluster.operator(probe["metadata"]["name"], said)["status"]
            burst = chain(islice(changes, _BURST - 1), [("MODIFIED", probe)])
            yield list(_batches(burst, self._per_write)), bool(said)


def _batches(changes, most):
    batch = {}
    for type, document in changes:
        key = _key(document)
        if key in batch or len(batch) == most:  # a transaction may write a key only once
            yield batch
            batch = {}
        batch[key] = None if type == "DELETED" else msgspec.json.encode(document)
    yield batch


def live(options):
    for pace in _PACES:
        with _stage(options, *pace) as stage:
            ours, delays, rate = _watch_with_rolltrace(stage, options.scratch)
        with _stage(options, *pace) as stage:
            theirs = _watch_with_kubectl(stage, options.scratch)
        work = f"live and recording, at {rate:.0f} a second: changes a CPU second"
        yield Row(work, f"{ours:,.0f}; kubectl {theirs:,.0f}", f"{ours / theirs:.2f}×", "3×", ours >= 3 * theirs)
        slowest = statistics.quantiles(delays, n=100, method="inclusive")[-1]
        figures = f"median {statistics.median(delays):.2f} s of {len(delays)}"
        met = slowest < 3 and rate > 0.98 * stage.rate
        yield Row(f"from change to line, at {rate:.0f} a second", figures, f"p99 {slowest:.2f} s", "under 3 s", met)


@contextmanager
def _stage(options, rate, per_write):
    with ControlPlane() as plane:
        crds.install(plane.admin, *(crds.definition_of(KINDS[k]) for k in ("ClusterVersion", "ClusterOperator")))
        yield Stage(plane, options, rate, per_write)


def _watch_with_rolltrace(stage, scratch):
    recording, log, printed_at = scratch / f"{stage.rate}.rolltrace", scratch / "live.log", {}
    command = [ROLLTRACE, "watch", "--kubeconfig", stage.plane.kubeconfig, "--record", recording]

    def read(lines):
        for line in lines:
            if probe := re.search(rb"probe number (\d+)\.", line):
                printed_at.setdefault(int(probe[1]), time.perf_counter())

    with log.open("w") as errors, _running(command, stdout=subprocess.PIPE, stderr=errors) as process:
        reader = threading.Thread(target=read, args=(process.stdout,))
        reader.start()
        wait_for(lambda: "watching" in log.read_text(), "rolltrace's first lists")
        time.sleep(5)  # they pass the hold-back, and are judged
        before = _cpu(process)
        rate = stage.play()
        time.sleep(3)  # as do the last changes
        wait_for(lambda: len(printed_at) == len(stage.probed_at), "every probe to be printed")
        spent = _cpu(process) - before
        process.send_signal(signal.SIGINT)
        reader.join()
    coverage = replay(recording)[1]
    if coverage["observations"] < len(stage.objects) + stage.bursts * _BURST:
        raise SystemExit(f"rolltrace recorded only {coverage['observations']:,} changes")
    return stage.bursts * _BURST / spent, [printed_at[each] - at for each, at in stage.probed_at.items()], rate


def _watch_with_kubectl(stage, scratch):
    """It watches one kind, so there is a kubectl for each kind that changes."""
    outputs = {kind: scratch / f"{kind}.json" for kind in _CHANGING}
    flags = ["--kubeconfig", stage.plane.kubeconfig, "--cache-dir", scratch, "--all-namespaces", "-w", "-o", "json"]
    flags.append("--chunk-size=0")  # it prints a paged list as one value a page, which would spoil the count

    def printed():
        """Once they have come to rest."""
        sizes = None
        while sizes != (sizes := [path.stat().st_size for path in outputs.values()]):
            time.sleep(1.5)
        return sum(path.read_bytes().count(b"\n}\n") for path in outputs.values())

    with ExitStack() as stack:
        files = {kind: stack.enter_context(path.open("w")) for kind, path in outputs.items()}
        watchers = [
            stack.enter_context(_running([binary("kubectl"), "get", kind, *flags], stdout=file))
            for kind, file in files.items()
        ]
        wait_for(lambda: printed() >= sum(each["kind"] in _CHANGING for each in stage.objects), "kubectl's lists")
        listed, before = printed(), sum(map(_cpu, watchers))
        stage.play()
        return (printed() - listed) / (sum(map(_cpu, watchers)) - before)


@contextmanager
def _running(command, **streams):
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, **streams) as process:
        try:
            yield process
        finally:
            process.kill()


def _cpu(process):
    return sum(psutil.Process(process.pid).cpu_times()[:2])


def _key(document):
    kind, metadata = KINDS[document["kind"]], document["metadata"]
    group = kind.group if kind in crds.CUSTOM_KINDS else ""
    plural = "minions" if kind.name == "Node" else kind.plural
    return "/".join(filter(None, ["/registry", group, plural, metadata.get("namespace"), metadata["name"]]))
