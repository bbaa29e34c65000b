"""Something was deleted while it was still needed."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from graph.engine.claims import Claim, Duration, evidence, race, seen_if
from graph.engine.rule import Rule
from graph.queries.made_on_request import POD_NEED_KINDS, made_on_request
from graph.queries.messages import missing_object
from graph.queries.shortages import Shortage, complaints
from graph.queries.workloads import workload_of
from graph.rules.ordering.removed_prerequisite import ABOUT
from models.kinds import WORKLOAD_KINDS
from models.objects.pods import Pod
from models.objects.workloads import Job, Workload
from models.refs import Ref
from models.report import Outcome, Severity
from models.settings import Threshold
from models.state.changes import Change
from models.words import listing

HARM = Threshold("harm_after", timedelta(seconds=30), "pods that fail for want of it, this long after, are an error")
WARN = Threshold("warn_after", timedelta(minutes=2), "this long absent is a warning, even if no pod has failed")

_REMAKING = timedelta(seconds=5)  # an object that is deleted to be made anew is back within this
_RETRY = timedelta(minutes=20)  # the kubelet complains more often than this
_TOKEN = re.compile(r"-token-[a-z0-9]{5}$")


class Removal(NamedTuple):
    at: datetime
    witnessed: bool
    actor: str
    users: frozenset[Ref]  # the workloads that needed it then, or whose pods did


class RemovedFromPods(Rule[Ref]):
    about = ABOUT
    needs = (tuple(sorted(POD_NEED_KINDS)), ("Pod", *sorted(WORKLOAD_KINDS)))
    reads_writes = True
    kinds = POD_NEED_KINDS | WORKLOAD_KINDS | {"Pod"}
    thresholds = (HARM, WARN)

    def prepare(self) -> None:
        self._removals: dict[Ref, Removal] = {}

    def on_shortage(self, shortage: Shortage) -> None:
        need = shortage.need
        unseen = shortage.had_it and need not in self.store.entries and not _TOKEN.search(need.name)
        if unseen and (shortage.harmful or self.store.absent(need) or not made_on_request(self.state, need)):
            known = self._removals.get(need) or Removal(shortage.first, False, "", frozenset())
            self._removals[need] = known._replace(users=known.users | {shortage.workload})
        if need in self._removals:
            self.enqueue(need)

    def on_change(self, change: Change) -> None:
        ref = change.ref
        if ref.kind not in POD_NEED_KINDS:
            if self._removals and (ref.kind != "Pod" or change.deleted):
                for need in self._removals:
                    if need.namespace in (ref.namespace, ""):
                        self.enqueue(need)
        elif change.object.metadata.annotations.service_account:
            return  # a token goes with its ServiceAccount, and that is the fault
        elif change.deleted:
            users = frozenset(filter(None, (workload_of(self.store, each) for each in self.graph.dependents(ref))))
            # An audit log does not say who needs an account, but will show the refusals.
            if users or (ref.kind == "ServiceAccount" and not self.store.entries[ref].has_body):
                self._removals[ref] = Removal(change.at, change.witnessed, change.actor, users)
                self.enqueue(ref)
        elif self._removals.pop(ref, None):
            self.enqueue(ref)

    def forget(self, before: datetime) -> None:
        self._removals = {ref: each for ref, each in self._removals.items() if each.users or each.at >= before}

    def evaluate(self, key: Ref) -> Iterator[Claim]:
        removal = self._removals.get(key)
        if removal is None or (key, removal.at) in self.state.explained:
            return
        users = {workload_of(self.store, each) for each in self.graph.dependents(key)} & removal.users
        if (removal.users and not users) or self._seems_back(key):
            del self._removals[key]
            return
        failing = [
            each
            for each in self.state.shortages.of(key).values()
            if each.harmful and each.last >= removal.at
            if (each.workload in users if removal.users else self.store.present(each.workload))
        ]
        at_risk = sorted(each for each in users if each and self._will_make_pods(each, key))
        if self._is_torn_down(key.namespace):
            return
        harmed = bool(failing) and self.lasted(removal.at, HARM)
        held_up = bool(failing) and not made_on_request(self.state, key) and self.lasted(removal.at, _REMAKING)
        if not (harmed or held_up or (at_risk and self.lasted(removal.at, WARN))):
            return
        victims = sorted(each.workload for each in failing) or at_risk
        by = f" by {removal.actor}" if removal.actor else ""

        def summary(duration: Duration) -> str:
            start = f"{key} was deleted{by} while {listing(victims, 2)} still needed it"
            harm = "pods failed for want of it" if failing else "the next pod would not have started"
            harm = harm if duration.over else "pods fail for want of it" if failing else "the next pod will not start"
            return f"{start}, and {duration.was} absent for {duration.lasted}; {harm}."

        facts = [evidence(removal.at, key, f"deleted{by}" if removal.witnessed else "found to be gone")]
        said = failing or [each for each in self.state.shortages.of(key).values() if each.last >= removal.at]
        facts += [evidence(max(each.first, removal.at), each.witness, each.message) for each in said[:4]]
        yield Claim(
            subject=key,
            since=removal.at,
            severity=Severity.ERROR if harmed else Severity.WARNING,
            outcome=Outcome.WILL_NOT_HEAL if at_risk else Outcome.WAITING,
            certainty=seen_if(removal.witnessed),
            summary=summary,
            evidence=facts,
            also=victims,
            check=[self.state.commands.get(key), self.state.commands.describe(victims[0])],
            remedy=f"Restore {key}" + ("." if at_risk else ", or let the rollout replace the old pods."),
            race=race(key, victims[0], removal.at, None),
            harms=victims if failing else [],
        )

    def _seems_back(self, ref: Ref) -> bool:
        """Of a kind that is not seen, all that tells is that the complaints have stopped."""
        if ref in self.store.entries or self.store.absent(ref):
            return False
        shortages = self.state.shortages.of(ref).values()
        pods = (pod for each in shortages if (pod := self.store.get(each.witness, Pod)))
        if any(missing_object(message, ref.namespace) == ref for pod in pods for message, _ in complaints(pod)):
            return False
        return all(self.lasted(each.last, _RETRY) for each in shortages)

    def _will_make_pods(self, ref: Ref, need: Ref) -> bool:
        workload, edge = self.store.get(ref, Workload), self.graph.edge(need, ref)
        if workload is None or edge is None or edge.until or workload.metadata.deletion_timestamp:
            return False
        finished = isinstance(workload, Job) and (workload.rolled_out or workload.condition("Failed", "True"))
        return workload.wanted > 0 and not finished

    def _is_torn_down(self, namespace: str) -> bool:
        entry = self.store.entries.get(Ref("Namespace", "", namespace))
        return entry is not None and bool(entry.deleted or entry.object.metadata.deletion_timestamp)
