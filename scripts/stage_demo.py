"""Stage the demo's upgrade on a real control plane, and record it with the live source.

The operators are invented, and stand-ins play OpenShift, OLM and the kubelet. The upgrade takes an hour on the
recording's clock and minutes on ours: whenever the cluster is at rest, the clock skips to the next step.
"""

import gzip
import math
import re
import time
from bisect import bisect_right
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from models.facts import Listed, Notice, Opened, Tick
from streamer.recording.export import export_lines
from streamer.sources.cluster.connection import Connection, Limits
from streamer.sources.observation import Observation
from tests.cluster.harness import crds
from tests.cluster.harness.control_plane import ControlPlane
from tests.cluster.harness.kubelet import Kubelet
from tests.cluster.harness.olm import Package
from tests.cluster.harness.openshift import ClusterVersion, Operator, Pool
from tests.cluster.harness.tail import Tail
from tests.cluster.harness.waiting import wait_for

RECORDING = Path(__file__).parents[1] / "streamer" / "demo" / "upgrade.jsonl.gz"
LABEL = (
    "This upgrade is staged: invented operators on a real Kubernetes control plane, "
    "with the clock moved forward between steps."
)
BEGINS = datetime(2026, 11, 17, 9, 0, tzinfo=UTC)
OLD, NEW = "4.20.8", "4.21.2"
OLD_KUBELET, NEW_KUBELET = "v1.33.6", "v1.34.3"
NEWCOMER = "cloud-bridge"
# The operators of each run level, and the seconds that each takes.
LEVELS = (
    {"keystore": 290},
    {"api-gateway": 450},
    {"job-planner": 230, "controllers": 310},
    {NEWCOMER: 150, "identity": 330, "edge-router": 250, "metrics": 410},
    {"mesh-network": 390},
    {"node-config": 790},
)
NODES = {"master": ("master-0", "master-1", "master-2"), "worker": ("worker-0", "worker-1", "worker-2")}
POD_START = 12  # seconds
_TIMESTAMP = re.compile(rb'(?<=")(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?=(\.\d+)?Z")')


class Clock:
    """Skips are whole seconds, made on the second, so that the API server's timestamps can be moved exactly."""

    def __init__(self, start):
        self._skipped_at = [0]
        self._ahead = [round(start.timestamp() - time.time())]

    def skip_to(self, moment):
        second = math.ceil(time.time())
        time.sleep(max(0, second - time.time()) + 0.02)
        self._ahead.append(max(self._ahead[-1], round(moment.timestamp()) - second))
        self._skipped_at.append(second)

    def staged(self, real):
        return real + timedelta(seconds=self._ahead[bisect_right(self._skipped_at, real.timestamp()) - 1])

    def age(self, timestamp):
        return (self.staged(datetime.now(UTC)) - self.staged(datetime.fromisoformat(timestamp))).total_seconds()

    def restamp(self, body):
        def moved(match):
            return f"{self.staged(datetime.fromisoformat(f'{match[1].decode()}Z')):%Y-%m-%dT%H:%M:%S}".encode()

        return _TIMESTAMP.sub(moved, body)


class Upgrade:
    """The cluster as installed, and a timetable of what then happens to it."""

    def __init__(self, admin):
        self.steps = defaultdict(list)  # by second
        self.crashing = set()  # namespaces
        self._version = ClusterVersion(admin, OLD)
        self._pools = [Pool(admin, name, nodes, OLD_KUBELET) for name, nodes in NODES.items()]
        self._operators = {name: Operator(admin, name) for level in LEVELS for name in level}
        for name, operator in self._operators.items():
            if name != NEWCOMER:
                operator.declare()
                for step in (operator.deploy, operator.work, operator.finish):
                    step(OLD)
        self._version.complete()
        lucky = Package(admin, "backup", "storage")
        # Its node is updated first. A later drain would cure the pod by evicting it.
        unlucky = Package(admin, "ledger", "payments", node="worker-0")
        lucky.install("1.6.0")
        unlucky.install("2.3.1")

        self._plan_release()
        self._plan_near_miss(lucky, 1290)
        self._plan_breakage(unlucky, 2350)

    def _at(self, second, action, *arguments):
        self.steps[second].append(partial(action, *arguments))

    def _stop_at(self, second):
        """Let the clock stop there with no step of ours, so that pods that are due can start."""
        self.steps.setdefault(second, [])

    def _plan_release(self):
        self._at(20, self._version.begin, NEW)
        self._at(26, self._operators[NEWCOMER].declare)
        start = 50
        for number, level in enumerate(LEVELS):
            self._at(start, self._version.progress, 6 + 16 * number, list(level))
            for name, seconds in level.items():
                operator = self._operators[name]
                self._at(start, operator.deploy, NEW)
                self._stop_at(start + 24)
                self._at(start + 38, operator.work, NEW)
                self._stop_at(start + 70)
                self._at(start + seconds, operator.finish, NEW)
            if "api-gateway" in level:  # a blip, as healthy upgrades have
                self._at(start + 200, self._operators["api-gateway"].degrade, "1 of 3 endpoints is not ready")
                self._at(start + 275, self._operators["api-gateway"].recover)
            if "node-config" in level:
                for pool, pace in zip(self._pools, (235, 270), strict=True):
                    self._plan_pool(pool, start + 70, pace)
            start += max(level.values()) + 9
        self._at(start, self._version.complete)
        self._stop_at(start + 150)

    def _plan_pool(self, pool, start, pace):
        self._at(start, pool.begin, NEW_KUBELET)
        for number, node in enumerate(pool.nodes):
            self._at(start + pace * number, pool.drain, node)
            self._at(start + pace * number + 110, pool.reboot, node)
            self._at(start + pace * (number + 1) - 6, pool.rejoin, node)

    def _plan_near_miss(self, package, start):
        self._at(start, package.offer, "1.7.0")
        self._at(start + 21, package.roll)
        self._at(start + 29, package.hand_over_account)
        self._at(start + 64, package.succeed)
        self._at(start + 64, package.delete_previous)

    def _plan_breakage(self, package, start):
        self._at(start, package.offer, "2.4.0")
        self._at(start + 18, package.roll)
        self._at(start + 37, package.succeed)
        self._at(start + 44, package.delete_previous)
        self._at(start + 44, package.wait_for_account_to_go)
        self._at(start + 52, package.hand_over_account)
        self._at(start + 75, self.crashing.add, package.namespace)
        self._at(start + 90, package.fail)


def wait_for_rest(tail):
    def changes():
        return sum(isinstance(record, Observation) for record in tail.records)

    seen = None
    while seen != (seen := changes()):
        time.sleep(0.9)


def perform(plane, clock):
    admin = plane.admin
    with Kubelet(admin, [node for nodes in NODES.values() for node in nodes]) as kubelet:
        upgrade = Upgrade(admin)
        wait_for(lambda: all(each["status"].get("readyReplicas") for each in admin.list("Deployment")), "the install")
        for namespace in admin.list("Namespace"):  # they would have expired by the day of the upgrade
            admin.request("DELETE", admin.path("Event", namespace=namespace["metadata"]["name"]))

        def waiting(pod):
            if pod["metadata"]["namespace"] in upgrade.crashing:
                return "CrashLoopBackOff", "back-off 40s restarting failed container"
            return "ContainerCreating" if clock.age(pod["metadata"]["creationTimestamp"]) < POD_START else None

        clock.skip_to(BEGINS)
        kubelet.waiting = waiting
        with Tail(Connection(kubeconfig=plane.kubeconfig), Limits(late=60)) as tail:
            for second, actions in sorted(upgrade.steps.items()):
                clock.skip_to(BEGINS + timedelta(seconds=second))
                for action in actions:
                    action()
                wait_for_rest(tail)
    return tail.records


def restaged(records, clock):
    for record in records:
        record = replace(record, at=clock.staged(record.at))
        match record:
            case Opened():
                yield replace(record, name="staged upgrade")
                yield Notice(record.at, LABEL)
            case Observation():
                yield replace(record, body=clock.restamp(record.body))
            case Listed():
                yield replace(record, began=None)
            case Tick():
                pass
            case _:
                raise SystemExit(f"the recording is not clean; stage it again: {record}")
    yield Tick(record.at)


def main():
    clock = Clock(BEGINS - timedelta(days=41, hours=3))
    with ControlPlane() as plane:
        kinds = [kind for kind in crds.CUSTOM_KINDS if kind.group.endswith(("openshift.io", "coreos.com"))]
        crds.install(plane.admin, *map(crds.definition_of, kinds))
        plane.start_controllers()
        records = perform(plane, clock)
    RECORDING.write_bytes(gzip.compress(b"".join(export_lines(restaged(records, clock))), mtime=0))
    print(f"wrote {RECORDING.name}: {RECORDING.stat().st_size // 1024} KiB")


if __name__ == "__main__":
    main()
