"""A workload rolled while something that it needs was absent."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from graph.engine.claims import Claim, Duration, evidence, race, seen_if
from graph.engine.rule import Rule
from graph.queries.made_on_request import POD_NEED_KINDS, made_on_request, refused_at_admission
from graph.queries.messages import missing_object
from graph.queries.shortages import Shortage, complaints
from graph.queries.workloads import edited_by_hand, pods_of, workload_of
from graph.rules.ordering.late_prerequisite import ABOUT
from models.facts import REQUESTS
from models.kinds import WORKLOAD_KINDS
from models.objects.pods import Pod
from models.objects.workloads import Workload
from models.references import pod_needs
from models.refs import Ref
from models.report import Evidence, Severity
from models.settings import Threshold
from models.state.changes import Change
from models.words import counted

WARN = Threshold("warn_after", timedelta(seconds=2), "pods refused for longer than this are a warning")
ERROR = Threshold("error_after", timedelta(minutes=5), "pods refused for this long are an error")

_FIRST_ATTEMPT = timedelta(seconds=30)  # a first refusal later than this is not the rollout's doing
_RETRY = timedelta(minutes=20)  # controllers retry more often than this
_ROUNDING = timedelta(seconds=1)

Pair = tuple[Ref, Ref]  # the workload and its need


class LatePrerequisite(Rule[Pair]):
    about = ABOUT
    needs = ((*sorted(WORKLOAD_KINDS), "Event", REQUESTS),)
    reads_writes = True
    kinds = WORKLOAD_KINDS | POD_NEED_KINDS | {"Pod"}
    thresholds = (WARN, ERROR)

    def prepare(self) -> None:
        self._unmet: dict[Ref, set[Ref]] = {}  # by workload
        self._rolled_without: dict[Ref, dict[Ref, datetime]] = {}  # by need, then by workload

    def on_shortage(self, shortage: Shortage) -> None:
        self.enqueue((shortage.workload, shortage.need))

    def on_change(self, change: Change) -> None:
        ref = change.ref
        if ref.kind in POD_NEED_KINDS:
            for workload in (*self.state.shortages.of(ref), *self._rolled_without.get(ref, ())):
                self.enqueue((workload, ref))
        elif self._unmet and (workload := workload_of(self.store, ref)):
            for need in self._unmet.get(workload, ()):
                self.enqueue((workload, need))
        if isinstance(change.object, Workload) and not change.deleted:
            self._note_roll(change, change.object)

    def _note_roll(self, change: Change, workload: Workload) -> None:
        if self.store.entries[change.ref].rolled == change.at and not self.store.coverage.has("Event"):
            for need in pod_needs(workload.spec.template.spec, change.ref.namespace):
                if self.store.absent(need):
                    self._rolled_without.setdefault(need, {}).setdefault(change.ref, change.at)
                    self.enqueue((change.ref, need))

    def evaluate(self, key: Pair) -> Iterator[Claim]:
        workload, need = key
        self._unmet.get(workload, set()).discard(need)
        if not self._unmet.get(workload):
            self._unmet.pop(workload, None)
        shortage = self.state.shortages.of(need).get(workload)
        began = shortage.first if shortage else self._rolled_unrefused(workload, need)
        if began is None or (shortage and shortage.had_it) or not self._is_ours(workload, need, began):
            return
        edge = self.graph.edge(need, workload)
        rolled = self.store.entries[workload].rolled if workload in self.store.entries else None
        rolled = next((at for at in (rolled, edge and edge.since) if at and abs(began - at) <= _FIRST_ATTEMPT), None)
        since = min(began, rolled or began)
        entry = self.store.present(need)
        appeared = entry.created if entry else None
        if entry and (appeared is None or appeared <= since):
            self.withdraw()  # it was there all along, and only a cache lagged
            return
        until = appeared or self._given_up(workload, need, shortage)
        if until is None:
            self._unmet.setdefault(workload, set()).add(need)
        witnessed = bool(
            shortage and (shortage.witnessed or rolled) and (entry.witnessed if entry else self.store.absent(need))
        )
        witnessed &= self.store.coverage.unbroken((workload.kind, need.kind), since, until or since)
        severity = self._severity(need, since if witnessed else since + _ROUNDING, until)
        if severity is Severity.INFO and (until is None or shortage is None):
            return

        def summary(duration: Duration) -> str:
            harm = "were refused" if refused_at_admission(need) else "could not start"
            if appeared:
                return f"{workload} rolled {duration.lasted} before {need} existed; its pods {harm} until then."
            if duration.over:
                return f"Pods of {workload} {harm} for {duration.lasted}, while {need} was absent."
            harm = "are refused" if refused_at_admission(need) else "cannot start"
            return f"{workload} needs {need}, which has been absent for {duration.lasted}; its pods {harm}."

        commands = self.state.commands
        yield Claim(
            subject=workload,
            cause=need,
            since=since,
            until=until,
            severity=severity,
            certainty=seen_if(witnessed),
            summary=summary,
            evidence=list(self._evidence(workload, need, rolled, shortage, appeared)),
            check=[commands.get(need), commands.describe(shortage.witness if shortage else workload)],
            remedy=self._remedy(workload, need, over=until is not None),
            race=race(need, workload, appeared, since),
            upstream=[need],
        )

    def forget(self, before: datetime) -> None:
        self._rolled_without = {
            need: rolls for need, rolls in self._rolled_without.items() if max(rolls.values()) >= before
        }

    def _remedy(self, workload: Ref, need: Ref, over: bool) -> str:
        body = self.store.get(workload, Workload)
        if body and (body.metadata.annotations.helm_hook or body.metadata.annotations.argo_hook):
            return f"{workload} is a hook, and runs before the other objects are applied; make {need} an earlier hook."
        return f"Apply {need} before {workload}." if over else f"Create {need}; the pods then start by themselves."

    def _rolled_unrefused(self, workload: Ref, need: Ref) -> datetime | None:
        """When it rolled without the need, unless its pods show that nothing was refused."""
        at = self._rolled_without.get(need, {}).get(workload)
        body = self.store.get(workload, Workload)
        if at is None or body is None or not body.wanted or body.spec.suspend or body.spec.paused:
            return None
        pods = (self.store.get(ref, Pod) for ref in self.graph.dependents(need))
        started = not refused_at_admission(need) and any(pod and pod.status.phase == "Running" for pod in pods)
        if (body.rolled_out or started) and not self.store.present(need):
            self.withdraw()
            return None
        return at

    def _is_ours(self, workload: Ref, need: Ref, began: datetime) -> bool:
        """The workload asks for it, and it never was there for this template: a removal is another rule's."""
        owner, entry = self.store.entries.get(workload), self.store.entries.get(need)
        edge = self.graph.edge(need, workload)
        if owner and owner.has_body and edge is None:
            return False
        if entry and entry.last_deleted and not (edge and edge.since and edge.since > entry.last_deleted):
            return False
        return bool(entry) or refused_at_admission(need) or not self._is_added_by_hand(workload, need, began)

    def _is_added_by_hand(self, ref: Ref, need: Ref, began: datetime) -> bool:
        manifest = self.state.release.manifest(ref) if self.state.release else None
        shipped, workload = manifest.object if manifest else None, self.store.get(ref, Workload)
        if isinstance(shipped, Workload):
            return need not in pod_needs(shipped.spec.template.spec, ref.namespace)
        return workload is not None and bool(edited_by_hand(workload, began))

    def _given_up(self, workload: Ref, need: Ref, shortage: Shortage | None) -> datetime | None:
        """When the wait ended, although the need was not seen to appear. None while it lasts."""
        edge = self.graph.edge(need, workload)
        if edge and edge.until:
            return edge.until
        if shortage is None:
            return None
        body, pods = self.store.get(workload, Workload), pods_of(self.store, workload)
        sets = [entry.object for ref in self.store.owned_by(workload) if (entry := self.store.present(ref))]
        messages = (message for each in (body, *sets, *pods.values()) if each for message, _ in complaints(each))
        if any(missing_object(message, workload.namespace) == need for message in messages):
            return None
        if body is None:
            return shortage.last if self.lasted(shortage.last, _RETRY) else None
        if refused_at_admission(need):
            waits = not (pods or body.status.conditions) if workload.kind == "Job" else body.updated < body.wanted
        elif pods or self.store.coverage.complete("Pod", workload.namespace):
            waits = any(pod.status.phase == "Pending" for pod in pods.values())
        else:
            waits = not (body.rolled_out or body.condition("Failed", "True"))
        return None if waits and (self.store.absent(need) or not self.lasted(shortage.last, _RETRY)) else shortage.last

    def _severity(self, need: Ref, since: datetime, until: datetime | None) -> Severity:
        if self.lasted(since, ERROR, until):
            return Severity.ERROR
        ordinary = made_on_request(self.state, need) or not self.lasted(
            since, self.limit(WARN) + timedelta.resolution, until
        )
        return Severity.INFO if ordinary else Severity.WARNING

    def _evidence(
        self, workload: Ref, need: Ref, rolled: datetime | None, shortage: Shortage | None, appeared: datetime | None
    ) -> Iterator[Evidence]:
        if rolled:
            yield evidence(rolled, workload, f"rolled, with a pod template that needs {need}")
        if shortage:
            times = f" ({counted(shortage.count, 'time')})" if shortage.count > 1 else ""
            yield evidence(shortage.first, shortage.witness, shortage.message + times)
        if appeared:
            actor = self.store.entries[need].actor
            yield evidence(appeared, need, "created" + (f" by {actor}" if actor else ""))
        elif self.store.absent(need):
            yield evidence(None, need, "does not exist")
