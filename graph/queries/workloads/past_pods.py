"""What a workload's pods were doing at an earlier time. A deleted pod is remembered for some minutes."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from graph.cluster_state import ClusterState
from graph.engine.claims import evidence
from graph.queries.workloads import crashes, each_pod
from models.objects.pods import Pod
from models.objects.times import ROUNDING
from models.refs import Ref
from models.report import Evidence
from models.state.changes import Entry
from models.status import NOT_READY

BACK_OFF = timedelta(minutes=6)  # the kubelet starts a crashed container again within five


class CrashLoop(NamedTuple):
    pod: Entry
    evidence: Evidence


def pods_ever(state: ClusterState, workload: Ref) -> Iterator[tuple[Entry, Pod]]:
    """A workload's pods, deleted ones too. Those that are unready now come first, and may come twice."""
    store = state.store
    yield from ((store.entries[ref], pod) for ref, pod in each_pod(store, workload, unready=True))
    for owner in (workload, *store.owned_by(workload), *store.unseen_sets(workload)):
        for edge in state.graph.out_of(owner):
            if (entry := store.entries.get(edge.then)) and isinstance(entry.object, Pod):
                yield entry, entry.object


def crash_loop(state: ClusterState, workload: Ref, account: Ref, at: datetime) -> CrashLoop | None:
    """A pod that ran as this account, had crashed by then, and had not recovered. Lack of memory does not count."""
    rolled = state.store.entries[workload].rolled
    for entry, pod in pods_ever(state, workload):
        if entry.deleted and entry.deleted <= at and rolled and (entry.created or entry.seen) < rolled - ROUNDING:
            continue  # a rollout had replaced it, and may have cured it
        periods, crash = [each for each in entry.history.periods if each.since <= at], crashes(pod)
        if not periods or pod.spec.account != account.name or (crash and crash.reason == "OOMKilled"):
            continue
        # A pod without a readiness probe is ready for a moment between two crashes.
        if periods[-1].status not in NOT_READY and at - periods[-1].since >= BACK_OFF:
            continue
        if crash and (crash.at or at) <= at:
            return CrashLoop(entry, evidence(crash.at, entry.ref, crash.words))
        # A pod's status has only its latest crash.
        if waited := next((each for each in periods if each.reason == "CrashLoopBackOff"), None):
            return CrashLoop(entry, evidence(waited.since, entry.ref, f"{waited.reason}: {waited.message}"))
    return None
