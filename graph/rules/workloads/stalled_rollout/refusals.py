"""The API server refuses a workload's pods."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from graph.cluster_state import ClusterState
from graph.engine.claims import Claim, evidence
from graph.engine.rule import Rule
from graph.queries.messages.mentions import Problem, mentions
from graph.queries.pod_trouble.admission import admission_cause
from graph.queries.pod_trouble.cause import Wait, warnings_of
from graph.queries.workloads import workload_of
from graph.rules.workloads.stalled_rollout import ABOUT
from graph.rules.workloads.stalled_rollout.claims import claim_of, sentence
from graph.rules.workloads.stalled_rollout.job_runs import failure_of, owner_of_runs
from graph.rules.workloads.stalled_rollout.thresholds import time_allowed
from models.kinds import WORKLOAD_KINDS
from models.objects.pods import PodSpec
from models.objects.workloads import DaemonSet, Deployment, Job, Workload
from models.refs import Ref
from models.report import Severity
from models.state.changes import Change, EventSummary
from models.state.store import ObjectStore

_LOOK_AGAIN = timedelta(seconds=30)


class Refusal(NamedTuple):
    witness: Ref
    message: str
    since: datetime
    times: int = 1
    lacks_an_object: bool = False  # then it is a prerequisite rule's to report


class RefusedPods(Rule[Ref]):
    about = ABOUT
    variant = """The rule also reports a workload whose pods the API server refuses (FailedCreate). It names the
    ResourceQuota, LimitRange, Pod Security level, SCC or admission policy."""
    needs = (tuple(sorted(WORKLOAD_KINDS)),)
    kinds = WORKLOAD_KINDS | {"ReplicaSet"}
    reasons = frozenset({"FailedCreate", "SuccessfulCreate"})

    def prepare(self) -> None:
        self._reported: dict[Ref, object] = {}  # the shared cause of each open claim

    def on_change(self, change: Change) -> None:
        ref = change.ref
        if change.object.condition("ReplicaFailure") or "FailedCreate" in self.store.events.about(ref):
            self.enqueue(workload_of(self.store, ref) or ref)
        elif self._reported and (workload := workload_of(self.store, ref)) in self._reported:
            self.enqueue(workload or ref)

    def on_event(self, event: EventSummary) -> None:
        refused = "FailedCreate" in self.store.events.about(event.about)
        workload = workload_of(self.store, event.about) if refused else None
        # Once it is reported, a repeat adds only to a count, which is read at the end.
        if workload and event.warning != (workload in self._reported):
            self.enqueue(workload)

    def evaluate(self, key: Ref) -> Iterator[Claim]:
        workload, was_reported = self.store.get(key, Workload), key in self._reported
        before = self._reported.pop(key, None)
        refusal = refusal_of(self.state, key, workload) if workload else None
        if workload is None or refusal is None or refusal.lacks_an_object:
            return
        spec: PodSpec = workload.spec.template.spec
        cause = admission_cause(self.store, key, spec, refusal.message)
        wait = cause.wait
        if wait is Wait.ROOM and not was_reported and _will_have_room(self.store, key, workload):
            wait = Wait.UNPROVEN
        if not (was_reported or self.lasted(refusal.since, time_allowed(self.state.settings, wait))):
            if wait is not cause.wait:
                self.lasted(self.state.now, _LOOK_AGAIN)
            return
        owner = owner_of_runs(self.store, key)
        shared = self._reported[key] = cause.shared or ("refused", owner)
        if was_reported and before != shared:
            self.withdraw()
        yield claim_of(
            key,
            cause,
            refusal.since,
            shared_cause=shared,
            severity=Severity.ERROR if not workload.ready or workload.updated < workload.wanted else Severity.WARNING,
            summary=lambda duration: sentence(
                f"Pods of {key} {'were' if duration.over else 'have been'} refused for {duration.lasted}", cause
            ),
            evidence=[evidence(refusal.since, refusal.witness, refusal.message or "FailedCreate", refusal.times)],
            also=[owner],
            check=[self.state.commands.describe(each) for each in (cause.object, refusal.witness) if each],
            upstream=[key, refusal.witness, *cause.upstream],
        )


def refusal_of(state: ClusterState, ref: Ref, workload: Workload) -> Refusal | None:
    """Only a ReplicaSet has a condition for it. The other controllers have just their Events."""
    store = state.store
    sets = [store.entries[each] for each in store.owned_by(ref)] if isinstance(workload, Deployment) else []
    for witness, body in (*((each.ref, each.object) for each in sets), (ref, workload)):
        if (failure := body.condition("ReplicaFailure", "True")) and failure.reason != "FailedDelete":
            since = failure.last_transition_time or store.entries[ref].health_since
            # The condition keeps its first message for as long as it is true.
            told = _by_events(store, [witness] if witness != ref else [each.ref for each in sets])
            if told and not (failure.message and told.lacks_an_object):
                return told._replace(since=since)
            return Refusal(witness, failure.message, since, 1, bool(_missing(store, witness, failure.message)))
    if not _lacks_pods(workload):
        return None
    told = _by_events(store, [ref, *(each.ref for each in sets), *store.unseen_sets(ref)])
    rolled = store.entries[ref].rolled
    return told._replace(since=max(told.since, rolled or told.since)) if told else None


def _by_events(store: ObjectStore, controllers: list[Ref]) -> Refusal | None:
    events = [
        event
        for each in controllers
        for created in [store.events.about(each).get("SuccessfulCreate")]
        for event in warnings_of(store, each, "FailedCreate")
        if created is None or event.last > created.last or (event.last == created.last and event.count > 1)
    ]
    found = None
    for event in sorted(events, key=lambda each: each.last, reverse=True):
        missing = _missing(store, event.about, event.message)
        created = store.events.about(event.about).get("SuccessfulCreate")
        since = max(event.first, created.last) if created else event.first
        refusal = Refusal(event.about, event.message, since, event.count, bool(missing))
        if not (missing and all(map(store.present, missing))):
            return refusal
        found = found or refusal  # what it lacked has come, so another refusal would tell more
    return found


def _missing(store: ObjectStore, witness: Ref, message: str) -> list[Ref]:
    named = list(mentions(message, witness, store))
    # A webhook's or a policy's own error can name anything.
    if " denied " in message or any(each.problem is Problem.CALL_FAILED for each in named):
        return []
    return [each.about for each in named if each.problem is Problem.NOT_FOUND]


def _lacks_pods(workload: Workload) -> bool:
    status = workload.status
    if isinstance(workload, Job):
        return not (status.active or workload.rolled_out or failure_of(workload) or workload.spec.suspend)
    if isinstance(workload, DaemonSet):
        return max(status.current_number_scheduled, workload.ready) < workload.wanted
    return max(status.replicas, workload.ready) < workload.wanted


def _will_have_room(store: ObjectStore, ref: Ref, workload: Workload) -> bool:
    """Jobs queue for a quota, a rolling update frees an old pod's share, and a pod counts until it has stopped."""
    if isinstance(workload, Job) or workload.status.replicas > max(workload.updated, workload.ready):
        return True
    owned = store.owned_by(ref)
    pods = (pod for each in owned for pod in (store.owned_by(each) if each.kind == "ReplicaSet" else [each]))
    return any(store.entries[each].object.metadata.deletion_timestamp for each in pods)
