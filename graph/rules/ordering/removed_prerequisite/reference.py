"""Something was deleted while a workload, or any other object, still needed it."""

from datetime import datetime, timedelta

from graph.complaints import RETRY
from graph.engine.claims import Claim, Duration, evidence, race, seen_if
from graph.engine.need_rule import NeedRule
from graph.queries.needs import (
    POD_NEED_KINDS,
    Need,
    is_token,
    last_deletion,
    pods_need,
    resource_waits,
    was_removed,
    went_with_namespace,
)
from graph.queries.needs.handovers import lost_in_handover
from graph.queries.needs.made_on_request import made_on_request
from graph.rules.openshift.leftover.reference import leftover_manifest
from graph.rules.ordering.removed_prerequisite import ABOUT
from models.objects.times import ROUNDING
from models.objects.workloads import Job, Workload
from models.relations import Relation
from models.report import Outcome, Severity
from models.settings import Threshold
from models.state.changes import Change

HARM = Threshold("harm_after", timedelta(seconds=30), "pods that still fail this long after the deletion are an error")
WARN = Threshold("warn_after", timedelta(minutes=2), "this long absent is a warning, even if no pod has failed")

_REMAKING = timedelta(seconds=5)  # an object that is deleted to be recreated is back within this


class RemovedPrerequisite(NeedRule):
    about = ABOUT
    needs = ((*sorted(POD_NEED_KINDS), "CustomResourceDefinition"),)
    reads_writes = True
    thresholds = (HARM, WARN)

    def on_delete(self, change: Change) -> None:
        for victim in self.victims_of(change.ref):
            self.enqueue(victim)

    def claim(self, need: Need) -> Claim | None:
        victim, ref, _, complaint = need
        since = self._gone_since(need)
        if since is None or not self._is_still_needed(need):
            user = self.store.entries.get(victim)
            if since and user and user.deleted and not self.lasted(since, WARN, user.deleted):
                self.withdraw()  # both were being removed, in no particular order
            return None
        self.follow(victim, ref)
        entry = self.store.entries.get(ref)
        if went_with_namespace(self.store, ref, since):
            return None
        if leftover_manifest(self.state, need) or lost_in_handover(self.state, victim, ref):
            return None  # leftover and stale-prerequisite report these
        failing, at_risk = self._is_failing(need, since), self._will_need_it(need)
        harmed = failing and self.lasted(since, HARM)
        held_up = failing and not made_on_request(self.state, ref) and self.lasted(since, _REMAKING)
        if not (harmed or held_up or (at_risk and self.lasted(since, WARN))):
            return None
        deletion = last_deletion(entry)
        witnessed = deletion is not None and deletion.witnessed
        by = f" by {entry.deleted_by}" if entry and entry.deleted_by else ""
        if not need.of_pods:
            harm, harmed_then = (
                ("it is not ready", "it was not ready") if failing else ("its next update will wait", "")
            )
        elif failing:
            harm, harmed_then = "pods fail for want of it", "pods failed for want of it"
        else:
            harm, harmed_then = "the next pod will not start", "the next pod would not have started"

        def summary(duration: Duration) -> str:
            start = f"{ref} was deleted{by} while {victim} still needed it, and {duration.was} absent"
            return f"{start} for {duration.lasted}; {harmed_then if duration.over else harm}".rstrip("; ") + "."

        said = self.words_of(need) if failing or (complaint and complaint.last >= since) else []
        return Claim(
            subject=ref,
            victim=victim,
            shared_cause=ref,
            since=since,
            severity=Severity.ERROR if harmed else Severity.WARNING,
            outcome=Outcome.WILL_NOT_HEAL if at_risk or not need.of_pods else Outcome.WAITING,
            certainty=seen_if(witnessed),
            summary=summary,
            evidence=[evidence(since, ref, f"deleted{by}" if witnessed else "found to be gone"), *said],
            also=[victim],
            check=[self.state.commands.get(ref), self.describe_victim(need)],
            remedy=f"Restore {ref}" + ("." if need.is_named else ", or let the rollout replace the old pods."),
            race=race(ref, victim, since, None),
            harms=[victim] if failing else [],
        )

    def _gone_since(self, need: Need) -> datetime | None:
        store, ref, complaint = self.store, need.ref, need.complaint
        if store.present(ref) or not was_removed(store, need):
            return None
        if entry := store.entries.get(ref):
            # A token goes with its ServiceAccount, and that is the fault.
            return None if entry.object.metadata.annotations.service_account or is_token(ref) else entry.deleted
        if complaint is None or is_token(ref):
            return None
        if store.absent(ref):
            return complaint.first
        # If the kind is not in the evidence, the only sign that the object is back is that the errors stop.
        ordinary = not complaint.harmful and made_on_request(self.state, ref)
        return None if ordinary or (not complaint.in_status and self.lasted(complaint.last, RETRY)) else complaint.first

    def _is_still_needed(self, need: Need) -> bool:
        entry = self.store.entries.get(need.victim)
        if need.is_named or not (need.of_pods and entry and entry.has_body):
            return bool(entry and not entry.deleted and (need.is_named or need.edge is None))
        return not entry.deleted and pods_need(self.state, need)

    def _is_failing(self, need: Need, since: datetime) -> bool:
        complaint = need.complaint
        said = bool(complaint and complaint.harmful and (complaint.in_status or complaint.last >= since))
        if need.of_pods:
            return said
        turned = self.store.entries[need.victim].health_since >= since - ROUNDING
        return (said or turned) and resource_waits(self.store, need)

    def _will_need_it(self, need: Need) -> bool:
        """Whether the victim is sure to need the object, even if nothing has failed yet.

        A guessed reference is not enough.
        """
        body = self.store.entries[need.victim].object
        if not (need.edge and need.is_named) or body.metadata.deletion_timestamp:
            return False
        if not isinstance(body, Workload):
            return need.edge.relation is Relation.DEPENDS_ON
        finished = isinstance(body, Job) and (body.rolled_out or body.final_failure)
        return body.wanted > 0 and not finished
