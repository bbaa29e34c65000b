"""What following custom kinds adds to a quiet API server's load."""

import re
import subprocess
import time

import psutil

from benchmarks.measure import ROLLTRACE, Row
from streamer.sources.cluster.connection import Limits
from tests.cluster.harness import crds
from tests.cluster.harness.control_plane import ControlPlane
from tests.cluster.harness.waiting import wait_for

_KINDS_IN_A_GROUP = 5
_SECONDS = 75  # two terms of a watch
_REQUESTS = re.compile(r"^apiserver_request_total\{.*\} (\S+)$", re.M)


def added_load(options):
    kinds = max(1, min(Limits().custom_kinds, round(Limits().custom_kinds * options.size)))
    with ControlPlane() as plane:
        groups = (f"group{number // _KINDS_IN_A_GROUP}.example" for number in range(kinds))
        crds.install(plane.admin, *(crds.definition(f"Kind{n}", each, f"kind{n}s") for n, each in enumerate(groups)))
        without, full = (_load(plane, options.scratch, flag) for flag in ("--no-discover", "--discover"))
    for (name, low), high in zip(without.items(), full.values(), strict=True):
        figures = f"{high:.1f}; without them {low:.1f}"
        yield Row(f"{kinds} custom kinds: {name}", figures, f"{high - low:+.1f}", "none", True)


def _load(plane, scratch, flag):
    log = scratch / f"{flag}.log"
    command = [ROLLTRACE, "watch", "--kubeconfig", plane.kubeconfig, flag]
    with log.open("w") as errors, subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors) as process:
        try:
            watcher, server = psutil.Process(process.pid), psutil.Process(plane.pid_of("kube-apiserver"))

            def counters():
                requests = sum(map(float, _REQUESTS.findall(plane.admin.request("GET", "/metrics"))))
                return requests, *(100 * sum(each.cpu_times()[:2]) for each in (server, watcher))

            wait_for(lambda: "watching" in log.read_text(), "the first lists")
            time.sleep(30)  # no watch is renewed before then
            before = counters()
            time.sleep(_SECONDS)
            rates = ((after - start) / _SECONDS for start, after in zip(before, counters(), strict=True))
            names = ("requests a second", "the server's % of a core", "rolltrace's % of a core")
            return {"connections": len(watcher.net_connections()), **dict(zip(names, rates, strict=True))}
        finally:
            process.kill()
