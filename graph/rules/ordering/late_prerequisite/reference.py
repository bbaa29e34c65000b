"""A workload rolled, or any other object was applied, while something that it needs was absent."""

from collections.abc import Callable
from datetime import datetime, timedelta

from graph.complaints import RETRY
from graph.engine.claims import Claim, Duration, evidence, race, seen_if
from graph.engine.need_rule import NeedRule
from graph.engine.rule import CUSTOM_KINDS
from graph.queries.needs import (
    ADMISSION_KINDS,
    NEEDS,
    Need,
    is_output_or_optional,
    manifest_without,
    pods_wait,
    resource_waits,
    was_removed,
)
from graph.queries.needs.made_on_request import busy_maker, made_on_request
from graph.queries.pod_trouble.cause import is_current
from graph.queries.workloads import each_pod, edited_by_hand, workload_of
from graph.rules.ordering.late_prerequisite import ABOUT
from models.delivery.marks import is_hook
from models.facts import REQUESTS
from models.kinds import WORKLOAD_KINDS
from models.objects.pods import Pod
from models.objects.times import ROUNDING
from models.objects.workloads import Workload
from models.relations import Relation
from models.report import Severity
from models.settings import Threshold
from models.state.changes import Change, EventSummary
from models.status import FAILED, READY
from models.words import spell_duration

WARN = Threshold("warn_after", timedelta(seconds=2), "pods refused for longer than this are a warning")
RESOURCE = Threshold(
    "resource_after", timedelta(seconds=20), "a custom resource that waits for longer than this is a warning"
)
ERROR = Threshold("error_after", timedelta(minutes=5), "pods refused for this long are an error")

_FIRST_ATTEMPT = timedelta(seconds=30)  # a first refusal later than this is not the rollout's doing
_KUBELET_RETRY = timedelta(minutes=3)  # it tries a mount again within 2 min 2 s
_MAKING = timedelta(minutes=2)  # an operator that is busy has made its Secrets and ConfigMaps by then
# A new pod that takes longer than these has a fault of its own.
_LONGEST_SCHEDULING, _LONGEST_START = timedelta(seconds=30), timedelta(minutes=5)


class LatePrerequisite(NeedRule):
    about = ABOUT
    needs = ((*sorted(WORKLOAD_KINDS), "Event", REQUESTS, "Secret", "CustomResourceDefinition"),)
    reads_writes = True
    kinds = WORKLOAD_KINDS | {CUSTOM_KINDS}
    reasons = frozenset({"*"})
    thresholds = (WARN, RESOURCE, ERROR)

    def on_event(self, event: EventSummary) -> None:
        """A pod that was starting may have a fault of its own now."""
        pod = event.about
        if pod.kind == "Pod" and (victim := workload_of(self.store, pod)) and self.is_following(victim, pod):
            self.enqueue(victim)

    def on_change(self, change: Change) -> None:
        ref = change.ref
        if ref.kind in WORKLOAD_KINDS:
            if self.store.entries[ref].rolled == change.at and not self.store.coverage.has("Event"):
                named = (edge.first for edge in self.graph.into(ref) if edge.relation in NEEDS)
                if any(map(self.store.absent, named)):
                    self.enqueue(ref)
        elif ref in self.store.not_ready:
            self.enqueue(ref)

    def claim(self, need: Need) -> Claim | None:
        store, (victim, ref, edge, complaint) = self.store, need
        if is_output_or_optional(store, need):
            self.withdraw()
            return None
        began = self._began(need)
        if began is None or was_removed(store, need) or self._is_added_by_hand(need, began):
            return None
        rolls = (store.entries[victim].rolled if victim in store.entries else None, edge and edge.since)
        rolled = next((at for at in rolls if at and abs(began - at) <= _FIRST_ATTEMPT), None)
        since, entry = min(began, rolled or began), store.present(ref)
        appeared = entry.created if entry else None
        if entry and (appeared is None or appeared <= since):
            self.withdraw()  # it was there all along, and only a cache lagged
            return None
        until = self._end(need, appeared)
        starting = bool(appeared and until == appeared and self._pods_are_starting(need, appeared))
        if starting:
            until = None
        if until is None:
            self.follow(victim, ref)
        elif appeared and until < appeared:
            entry = appeared = None  # the victim had stopped waiting by then
        witnessed = bool(complaint and (complaint.witnessed or rolled) and (edge or need.of_pods))
        witnessed &= entry.witnessed if entry else ref in store.entries or store.absent(ref)
        witnessed &= store.coverage.unbroken((victim.kind, ref.kind), since, appeared or until or since)
        severity = self._severity(need, since if witnessed else since + ROUNDING, appeared or until)
        if severity is Severity.INFO and (until is None or complaint is None):
            return None
        facts = [evidence(rolled, victim, f"{'rolled' if need.of_pods else 'applied'}, and needs {ref}")]
        facts = [*(facts if rolled and edge else []), *self.words_of(need)]
        if complaint and edge is None and complaint.witness.kind == "Pod" and store.get(victim, Workload):
            facts.append(evidence(None, complaint.witness, f"names {ref}, which the pod template does not"))
        if entry:
            facts.append(evidence(appeared, ref, "created" + (f" by {entry.actor}" if entry.actor else "")))
        elif store.absent(ref):
            facts.append(evidence(None, ref, "does not exist"))
        return Claim(
            subject=victim,
            cause=ref,
            shared_cause=ref,
            since=since,
            until=until,
            severity=severity,
            certainty=seen_if(witnessed),
            summary=_summary(need, appeared - since if appeared else None, starting),
            evidence=facts,
            check=[self.state.commands.get(ref), self.describe_victim(need)],
            remedy=self._remedy(need, over=starting or until is not None, appeared=appeared is not None),
            race=race(ref, victim, appeared, since),
            refuses_pods=need.of_pods and ref.kind in ADMISSION_KINDS,
            upstream=[ref],
        )

    def _began(self, need: Need) -> datetime | None:
        """When the victim began to wait, if anything shows that it did."""
        store, (victim, ref, edge, complaint) = self.store, need
        entry = store.entries.get(victim)
        if not need.of_pods:
            if complaint:
                return complaint.first if entry and entry.history.had_trouble(complaint.first) else None
            if not (entry and edge and store.absent(ref) and resource_waits(store, need)):
                return None
            return max(entry.health_since, edge.since or entry.health_since)
        if complaint:
            return complaint.first
        # With no Events among the evidence, it is enough that the need was absent as the workload rolled.
        body, present = store.get(victim, Workload), store.present(ref)
        if not (entry and edge and body and body.wanted) or body.spec.suspend or body.spec.paused:
            return None
        if store.coverage.has("Event") or not (present or store.absent(ref)):
            return None
        pods = (store.get(each.then, Pod) for each in self.graph.out_of(ref) if ref.kind not in ADMISSION_KINDS)
        if not present and (body.rolled_out or any(pod and pod.status.phase == "Running" for pod in pods)):
            self.withdraw()  # its pods run, so the object exists and is just not in the evidence
            return None
        at = edge.since or entry.rolled
        return at if at and not (present and present.created and present.created <= at) else None

    def _is_added_by_hand(self, need: Need, began: datetime) -> bool:
        """A name that someone typed in, and that never existed, is a mistake and not a race."""
        body = self.store.get(need.victim, Workload)
        if not (body and need.edge) or need.ref in self.store.entries or need.ref.kind in ADMISSION_KINDS:
            return False
        if self.state.release and self.state.release.manifest(need.victim):
            return manifest_without(self.state, need) is not None
        return bool(edited_by_hand(body, began))

    def _end(self, need: Need, appeared: datetime | None) -> datetime | None:
        """When the wait ended, or None while it lasts.

        It ends at the object's creation, but only once the victim has retried.
        """
        store, (victim, ref, edge, complaint) = self.store, need
        entry = store.entries.get(victim)
        left = (entry and entry.deleted) or (edge and edge.until)
        if left:
            periods = entry.history.periods if entry else ()
            if appeared and any(each.status is READY and appeared <= each.since < left for each in periods):
                return appeared
            return appeared if appeared and left - appeared > RETRY else left
        if not (entry and entry.has_body):
            return appeared or (complaint.last if complaint and self.lasted(complaint.last, RETRY) else None)
        in_status = bool(complaint and complaint.in_status)
        if appeared:
            waits = in_status or (need.of_pods and pods_wait(self.state, need, appeared))
            by_kubelet = need.of_pods and ref.kind not in ADMISSION_KINDS
            return None if waits and not self.lasted(appeared, _KUBELET_RETRY if by_kubelet else RETRY) else appeared
        if complaint is None or in_status:
            return None
        waits = pods_wait(self.state, need) if need.of_pods else resource_waits(store, need)
        return None if waits and (store.absent(ref) or not self.lasted(complaint.last, RETRY)) else complaint.last

    def _pods_are_starting(self, need: Need, appeared: datetime) -> bool:
        """Whether pods have been admitted since, and each is still on its way: none runs, and none has a new fault."""
        store, entry = self.store, self.store.present(need.victim)
        if not (entry and need.of_pods and need.ref.kind in ADMISSION_KINDS):
            return False
        if any(each.status is READY and each.since >= appeared for each in entry.history.periods):
            return False
        found = False
        for ref, pod in each_pod(store, need.victim):
            born = store.entries[ref].created
            if born is None or not appeared - ROUNDING <= born <= appeared + RETRY:
                continue
            has_fault = store.entries[ref].health.status is FAILED or pod.condition("PodScheduled", "False")
            if (
                pod.status.phase != "Pending"
                or has_fault
                or any(is_current(store, e) for e in store.events.warnings(ref))
            ):
                return False
            if self.lasted(born, _LONGEST_START if pod.spec.node_name else _LONGEST_SCHEDULING):
                return False
            self.follow(ref)
            found = True
        return found

    def _severity(self, need: Need, since: datetime, until: datetime | None) -> Severity:
        if self.lasted(since, ERROR, until):
            return Severity.ERROR
        limit = self.limit(WARN if need.of_pods else RESOURCE) + timedelta.resolution
        ordinary = made_on_request(self.state, need.ref) or not self.lasted(since, limit, until)
        if not (ordinary or self.lasted(since, _MAKING, until)) and (maker := busy_maker(self.state, need)):
            self.follow(maker)
            return Severity.INFO
        return Severity.INFO if ordinary else Severity.WARNING

    def _remedy(self, need: Need, over: bool, appeared: bool) -> str:
        victim, ref, body = need.victim, need.ref, self.store.get(need.victim, Workload)
        if body and is_hook(body.metadata):
            return f"{victim} is a hook, and runs before the other objects are applied; make {ref} an earlier hook."
        makers = self.graph.before(ref, Relation.REQUESTS)
        if over or appeared:
            order = f"pply {makers[0]}, which makes {ref}, well" if makers else f"pply {ref}"
            order += f" before {victim}."
            return f"A{order}" if over else f"Wait for the next try, which needs no help. Next time, a{order}"
        if makers:
            return f"{makers[0]} should make {ref}; find out why it has not."
        if body and body.final_failure:
            return f"Create {ref}, then run {victim} again."
        return f"Create {ref}, or correct the name if it is wrong; {victim} then goes on by itself."


def _summary(need: Need, late_by: timedelta | None, starting: bool) -> Callable[[Duration], str]:
    victim, ref = need.victim, need.ref
    if not need.of_pods:
        start, harm, harmed = "was applied", "it is not ready", "it was not ready"
    elif ref.kind in ADMISSION_KINDS:
        start, harm, harmed = "rolled", "its pods are refused", "its pods were refused"
    elif victim.kind == "Pod":
        start, harm, harmed = "was created", "it cannot start", "it could not start"
    else:
        start, harm, harmed = "rolled", "its pods cannot start", "its pods could not start"
    by_kubelet = need.of_pods and ref.kind not in ADMISSION_KINDS
    retry, back_off = ("the kubelet", "2 min") if by_kubelet else ("its controller", "17 min")

    def summary(duration: Duration) -> str:
        if late_by is None and duration.over:
            return f"{victim} needed {ref}, which was absent; {harmed} for {duration.lasted}."
        if late_by is None:
            return f"{victim} needs {ref}, which has been absent for {duration.lasted}; {harm}."
        late = f"{victim} {start} {spell_duration(late_by)} before {ref} existed"
        if duration.over:
            return f"{late}; {harmed} until then."
        if starting:
            return f"{late}; its pods have been created since, and do not run yet."
        return f"{late}; {retry} has not tried again yet, as its back-off grows to {back_off}."

    return summary
