"""A ClusterOperator reported the new version before its workloads were updated."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from graph.engine.claims import Claim, evidence, race, seen_if
from graph.engine.rule import Explanation, Rule
from graph.queries.workloads import images
from models.facts import ChangeType
from models.objects.meta import Object
from models.objects.openshift import ClusterOperator
from models.objects.workloads import DaemonSet, Workload
from models.refs import Ref
from models.report import Evidence, Severity
from models.settings import Threshold
from models.state.changes import Change
from models.status import READY
from models.words import listing

ABOUT = Explanation(
    name="premature-version",
    title="A ClusterOperator reported the new version before its workloads were updated",
    mechanism="""When a ClusterOperator reports the new version, the cluster-version operator assumes that all of its
    workloads are updated, and starts the next run level. Some operators report the version as soon as they start. Later
    components are then updated, and nodes reboot, while that operator's old pods still run.""",
    evidence="""The ClusterOperator has the target version while one of its workloads does not. A snapshot shows this
    only if the workload is marked with the release, and is ten minutes behind.""",
    remedy="""Let the workloads catch up, and check the components that were updated meanwhile. The operator should
    set `status.versions` only once every workload has rolled out.""",
    false_alarms="""A second roll for a change of configuration does not count, nor do updated pods that are unready. An
    operator's workloads are inferred from its `relatedObjects`.""",
)
WARN = Threshold("warn_after", timedelta(minutes=1), "workloads that are still old this long afterwards are a warning")

_COLLECTING = timedelta(minutes=10)  # by this much, a snapshot's workloads can be older than its ClusterOperators


@dataclass(slots=True)
class _Announcement:
    version: str
    at: datetime
    witnessed: bool
    examined: bool = False
    signs: dict[Ref, Evidence] = field(default_factory=dict)  # of each workload that trailed it
    caught_up: dict[Ref, datetime] = field(default_factory=dict)


class PrematureVersion(Rule[Ref]):
    about = ABOUT
    needs = (("ClusterOperator",), ("DaemonSet", "Deployment", "StatefulSet"))
    kinds = frozenset({"ClusterOperator", "DaemonSet", "Deployment", "StatefulSet"})
    thresholds = (WARN,)

    def prepare(self) -> None:
        # No history shows when an operator's version changed, or how many of a workload's pods were updated then.
        self._announced: dict[Ref, _Announcement] = {}

    def on_change(self, change: Change) -> None:
        body, before = change.object, change.before
        if isinstance(body, Workload):
            if self._announced and change.how is not ChangeType.LISTED and (operator := self._operator_of(change)):
                self._follow(change, body, operator)
        elif isinstance(body, ClusterOperator) and body.version:
            if isinstance(before, ClusterOperator) and before.version == body.version:
                return
            settled = body.condition("Progressing", "False")
            self._announced.pop(change.ref, None)
            if at := change.at if change.witnessed else settled and settled.last_transition_time:
                self._announced[change.ref] = _Announcement(body.version, at, change.witnessed)
            self.enqueue(change.ref)

    def _operator_of(self, change: Change) -> Ref | None:
        if change.deleted:  # it has left the index
            return next((operator for operator, told in self._announced.items() if change.ref in told.signs), None)
        return self.state.operators.known_operator_of(change.ref)

    def _follow(self, change: Change, body: Workload, operator: Ref) -> None:
        ref, told = change.ref, self._announced.get(operator)
        if told and told.witnessed and change.witnessed and self._is_release(change, body, told.version):
            told.signs.setdefault(ref, evidence(change.at, ref, f"only now began to roll to {told.version}"))
        if told and ref in told.signs and ref not in told.caught_up:
            told.caught_up |= {ref: change.at} if change.deleted or not _behind(body) else {}
            self.enqueue(operator)

    def _is_release(self, change: Change, body: Workload, version: str) -> bool:
        """Whether this change gives it the update's images.

        Without a version on the workload, only its first change of images does.
        """
        if body.release:
            return body.release == version and isinstance(change.before, Workload) and change.before.release != version
        in_update = self.state.update.during_update(change.at)
        return in_update and _has_new_images(change.before, body) and not self._has_taken(change.ref)

    def _has_taken(self, workload: Ref) -> bool:
        """Whether all its pods got new images in this update: it has been ready since, or was done at a later write."""
        history = self.store.entries[workload].history
        writes = [each for each in history.writes if self.state.update.during_update(each.at)]
        for number, write in enumerate(writes):
            if _has_new_images(write.before, write.after):
                later = (each.before for each in writes[number + 1 :] if isinstance(each.before, Workload))
                return history.had_trouble(write.at, (READY,)) or not all(map(_behind, later))
        return False

    def evaluate(self, key: Ref) -> Iterator[Claim]:
        told, update = self._announced.get(key), self.state.update
        if told is None or told.version != update.target or not update.during_update(told.at):
            return
        if not told.examined:
            told.examined = True
            told.signs |= self._trailing(key, told)
        until = max(told.caught_up.values()) if told.signs and len(told.caught_up) == len(told.signs) else None
        patience = self.limit(WARN) if told.witnessed else max(self.limit(WARN), _COLLECTING)
        if not (told.signs and self.lasted(told.at, patience, until)):
            return
        late = sorted(told.signs)
        facts = [evidence(told.at, key, f"reported {told.version}"), *told.signs.values()]
        facts += [evidence(at, ref, "finished rolling") for ref, at in told.caught_up.items()]
        yield Claim(
            subject=key,
            rollout=told.version,
            since=told.at,
            until=until,
            severity=Severity.WARNING,
            certainty=seen_if(told.witnessed and self.store.coverage.unbroken(self.kinds, told.at, until or told.at)),
            summary=lambda duration: (
                f"{key} reported {told.version} {duration.lasted} before {listing(late, 2)} had it, "
                "which left the update free to go on too soon."
            ),
            evidence=facts,
            also=late,
            check=[self.state.commands.get(key), *(self.state.commands.get(each) for each in late[:3])],
            remedy="Check what was updated meanwhile. The operator should report a version only after its rollouts.",
            race=race(late[0], key, told.caught_up.get(late[0]), told.at),
        )

    def _trailing(self, operator: Ref, told: _Announcement) -> dict[Ref, Evidence]:
        return {
            ref: evidence(
                told.at if told.witnessed else None, ref, f"{body.updated} of {body.wanted} pods were updated"
            )
            for ref in self.state.operators.workloads(operator)
            if (body := self.store.get(ref, Workload)) and _behind(body) and not self._has_taken(ref)
            if told.witnessed or (body.release == told.version and self.state.update.under_way and _has_old_pods(body))
        }


def _has_new_images(before: Object | None, after: Object) -> bool:
    if not (isinstance(before, Workload) and isinstance(after, Workload)):
        return False
    return (images(before), before.release) != (images(after), after.release)


def _has_old_pods(workload: Workload) -> bool:
    """A drained node leaves a workload short of updated pods too. A DaemonSet does not count its old ones."""
    return isinstance(workload, DaemonSet) or workload.status.replicas > workload.updated


def _behind(workload: Workload) -> bool:
    unseen = 0 < workload.status.observed_generation < workload.metadata.generation
    return not workload.spec.paused and (unseen or workload.updated < workload.wanted)
