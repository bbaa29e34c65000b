"""A workload's pods do not come up."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from graph.engine.claims import Claim, Duration, evidence
from graph.engine.rule import Rule
from graph.queries.messages import missing_object
from graph.queries.pod_trouble import Kind, Trouble, trouble_of, unready_since
from graph.queries.workloads import edited_by_hand, workload_of
from graph.rollout.nodes import awaits_new_node, is_in_transit
from graph.rollout.operators.cluster_operators import said
from graph.rules.workloads.stalled_rollout import ABOUT
from models.kinds import WORKLOAD_KINDS
from models.objects.cluster import Node
from models.objects.meta import Condition
from models.objects.pods import Pod
from models.objects.workloads import Job, Workload
from models.refs import Ref
from models.report import Evidence, Outcome, Severity
from models.settings import Threshold
from models.state.changes import Change
from models.words import counted, excerpt

UNREADY = Threshold("unready_after", timedelta(minutes=5), "a pod that is unready for this long has stalled")
BACK_OFF = Threshold("back_off", timedelta(seconds=80), "so has one whose crashes have grown its back-off to this")
MAINTENANCE = Threshold("maintenance_after", timedelta(minutes=30), "as unready_after, while its node comes or goes")

# A pod in a crash loop is ready for a moment after each start.
_RECOVERY = timedelta(minutes=1)
_TELLING_EVENTS = ("FailedMount", "FailedAttachVolume", "FailedCreatePodSandBox", "Failed", "Unhealthy")
_VERBS = {Kind.INCURABLE: "unable to start", Kind.CRASHING: "crashing", Kind.UNSCHEDULED: "unschedulable"}


@dataclass(slots=True)
class Patient:
    ref: Ref
    workload: Ref
    pod: Pod
    since: datetime
    trouble: Trouble
    recovered: datetime | None = None


class StalledWorkload(Rule[Ref]):
    about = ABOUT
    needs = (("Pod", *sorted(WORKLOAD_KINDS)),)
    kinds = WORKLOAD_KINDS | {"Pod"}
    thresholds = (UNREADY, BACK_OFF, MAINTENANCE)

    def prepare(self) -> None:
        self._patients: dict[Ref, Patient] = {}
        self._wards: dict[Ref, dict[Ref, Patient]] = {}  # by workload

    def on_change(self, change: Change) -> None:
        body = change.object
        if isinstance(body, Pod):
            self._note_pod(change, body)
        elif _complaint(body) or (change.before and _complaint(change.before)):
            self.enqueue(change.ref)
        elif isinstance(body, Job) and _hook(body) and body.rolled_out:
            for ref, _ in self.store.all("Job", Job, change.ref.namespace):
                self.enqueue(ref)

    def _note_pod(self, change: Change, pod: Pod) -> None:
        patient = self._patients.get(change.ref)
        gone = change.deleted or not pod.active
        trouble = None if gone or not self.store.entries[change.ref].has_body else trouble_of(pod)
        if patient is None:
            if trouble is None:
                return
            since = change.at if change.witnessed else unready_since(pod) or change.at
            workload = workload_of(self.store, change.ref) or change.ref
            patient = self._patients[change.ref] = Patient(change.ref, workload, pod, since, trouble)
            self._wards.setdefault(workload, {})[change.ref] = patient
        elif trouble:
            looping = patient.trouble.kind is Kind.CRASHING and trouble.kind in (Kind.UNREADY, Kind.CRASHING)
            if looping:
                latest = trouble if trouble.kind is Kind.CRASHING else patient.trouble
                trouble = latest._replace(back_off=max(trouble.back_off, patient.trouble.back_off))
            patient.pod, patient.trouble, patient.recovered = pod, trouble, None
        elif patient.trouble.kind is Kind.CRASHING and not gone:
            patient.recovered = patient.recovered or change.at
        else:
            self._discharge(patient)
        self.enqueue(patient.workload)

    def _discharge(self, patient: Patient) -> None:
        del self._patients[patient.ref], self._wards[patient.workload][patient.ref]
        if not self._wards[patient.workload]:
            del self._wards[patient.workload]

    def evaluate(self, key: Ref) -> Iterator[Claim]:
        for patient in list(self._wards.get(key, {}).values()):
            if patient.recovered and self.lasted(patient.recovered, _RECOVERY):
                self._discharge(patient)
        patients = list(self._wards.get(key, {}).values())
        workload = self.store.get(key, Workload)
        if stalled := [each for each in patients if self._has_stalled(each)]:
            yield self._pod_claim(key, workload, stalled)
        elif workload and not patients and (complaint := _complaint(workload)) and not self._is_rerun(key, workload):
            since = complaint.last_transition_time or self.store.entries[key].seen
            if complaint.type != "ReplicaFailure" or self.lasted(since, UNREADY):
                yield self._workload_claim(key, complaint, since)

    def _is_rerun(self, ref: Ref, failed: Workload) -> bool:
        """A hook with a generated name leaves its failed runs behind."""
        born = failed.metadata.creation_timestamp
        return isinstance(failed, Job) and any(
            job.rolled_out and _hook(job) == _hook(failed) and born and (job.metadata.creation_timestamp or born) > born
            for _, job in self.store.all("Job", Job, ref.namespace)
        )

    def _has_stalled(self, patient: Patient) -> bool:
        trouble = patient.trouble
        if trouble.kind is Kind.INCURABLE:
            return True
        # A pod of its own is unready for many harmless reasons: a guard pod, for one, mirrors another.
        if patient.workload.kind == "Pod" and trouble.kind is not Kind.CRASHING:
            return False
        if patient.workload.kind == "Job" and trouble.kind is Kind.UNREADY:
            return False  # it serves nothing, and its containers finish one by one
        node = self.store.get(Ref("Node", "", patient.pod.spec.node_name), Node)
        node_coming = trouble.kind is Kind.UNSCHEDULED and (
            "unschedulable" in trouble.words or awaits_new_node(self.store, patient.ref)
        )
        if node_coming or (node and is_in_transit(node)):
            return self.lasted(patient.since, MAINTENANCE, patient.recovered)
        ready = node.condition("Ready", "True") if node else None
        placed = patient.pod.condition("PodScheduled", "True")
        fresh_starts = (each.last_transition_time for each in (ready, placed) if each)
        since = max([patient.since, *filter(None, fresh_starts)])
        return trouble.back_off >= self.limit(BACK_OFF) or self.lasted(since, UNREADY, patient.recovered)

    def _pod_claim(self, key: Ref, workload: Workload | None, stalled: list[Patient]) -> Claim:
        worst = min(stalled, key=lambda each: (-each.trouble.kind, each.since, each.ref))
        trouble, commands = worst.trouble, self.state.commands
        incurable = trouble.kind is Kind.INCURABLE
        who = str(key) if key == worst.ref else f"{counted(len(stalled), 'pod').capitalize()} of {key}"
        plural = len(stalled) > 1

        def summary(duration: Duration) -> str:
            verb = ("were" if duration.over else "have been") if plural else duration.was
            words = f": {excerpt(trouble.words, 140)}" if trouble.words != "not ready" else "."
            return f"{who} {verb} {_VERBS.get(trouble.kind, 'unready')} for {duration.lasted}{words}"

        logs = ("logs", worst.ref.name, "-c", trouble.container, "--previous")
        blocks = workload is not None and (
            not workload.ready or workload.updated < workload.wanted or _surges(workload)
        )
        return Claim(
            subject=key,
            since=min(each.since for each in stalled),
            severity=Severity.ERROR if incurable or blocks else Severity.WARNING,
            outcome=Outcome.WILL_NOT_HEAL if incurable else Outcome.WAITING,
            summary=summary,
            evidence=list(self._evidence(worst, workload)),
            also=[worst.ref],
            check=[commands.describe(worst.ref)]
            + ([commands.run(*logs, namespace=key.namespace)] if trouble.kind is Kind.CRASHING else []),
            upstream=[key, *(each.ref for each in stalled[:20])],
        )

    def _evidence(self, patient: Patient, workload: Workload | None) -> Iterator[Evidence]:
        yield evidence(patient.since, patient.ref, patient.trouble.words)
        events = self.store.events.about(patient.ref)
        event = next((events[reason] for reason in _TELLING_EVENTS if reason in events), None)
        if event and event.last >= patient.since and patient.trouble.kind is not Kind.INCURABLE:
            yield evidence(event.last, patient.ref, f"{event.reason}: {event.message}")
        if workload and (editor := edited_by_hand(workload, patient.since)):
            yield evidence(None, patient.workload, f"was changed by hand, with {editor}")
        for log in self.state.logs.get(patient.ref, ()):
            if log.container == patient.trouble.container and patient.trouble.kind is Kind.CRASHING:
                yield evidence(None, patient.ref, f"its log is {log.path}")
                yield from (evidence(None, patient.ref, f"log: {line}") for line in log.tail)

    def _workload_claim(self, key: Ref, complaint: Condition, since: datetime) -> Claim:
        words = excerpt(complaint.message or complaint.reason, 140)
        return Claim(
            subject=key,
            since=since,
            severity=Severity.ERROR,
            outcome=Outcome.WILL_NOT_HEAL if complaint.type == "Failed" else Outcome.WAITING,
            summary=lambda duration: f"{key} {duration.was} unable to roll out for {duration.lasted}: {words}",
            evidence=[evidence(since, key, said(complaint))],
            check=[self.state.commands.describe(key)],
            upstream=[key],
        )


def _surges(workload: Workload) -> bool:
    return workload.status.replicas > workload.wanted


def _hook(job: Job) -> tuple[str, ...]:
    """Which hook it is a run of, if any."""
    phase = job.metadata.annotations.helm_hook or job.metadata.annotations.argo_hook
    return (phase, *(each.name for each in job.spec.template.spec.containers)) if phase else ()


def _complaint(body: object) -> Condition | None:
    """What a workload says itself. A refusal for want of an object is a prerequisite rule's to tell."""
    if isinstance(body, Job):
        return body.condition("Failed", "True") if _hook(body) else None
    if not isinstance(body, Workload) or not body.wanted:
        return None
    if failure := body.condition("ReplicaFailure", "True"):
        return None if missing_object(failure.message, "") else failure
    return None if body.rolled_out else body.condition("Progressing", "False")
