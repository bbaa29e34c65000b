"""Two writers keep undoing each other's change to one object."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import asdict, replace

from graph.engine.claims import Claim, Duration, evidence, seen_if
from graph.engine.rule import Rule
from graph.queries.callees import REGISTERING_KINDS
from graph.queries.images import images
from graph.rules.ordering.competing_writers import ABOUT
from models.facts import ChangeType
from models.objects.meta import Object
from models.objects.workloads import Deployment, Workload
from models.refs import Ref
from models.relations import Relation
from models.report import Outcome, Severity
from models.settings import Threshold
from models.state.changes import Change
from models.words import counted, letters, listing

CALM = Threshold("calm_after", timedelta(minutes=15), "writes further apart than this are no fight")

_KINDS = REGISTERING_KINDS | {
    *("Deployment", "DaemonSet", "StatefulSet", "Service", "ServiceAccount", "Secret", "ConfigMap", "Namespace"),
    *("Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding", "PodDisruptionBudget"),
}
_FIGHT = 6  # writes: three times there and back
_REFLEX = timedelta(seconds=30)  # a controller puts its value back within this; people and autoscalers take longer


class Write(NamedTuple):
    at: datetime
    writer: str  # empty where managedFields does not tell, as when a write only removes a field
    undoes: bool  # seen to put back what was there before the previous write
    routine: bool  # of replicas or labels alone, which one controller sets back and forth in the course of its work


@dataclass(slots=True)
class Streak:
    """Writes in a row, each of which answers the one before."""

    earlier: Object  # the object before the latest write
    began: datetime
    count: int = 0
    writers: set[str] = field(default_factory=set)  # managedFields shows each only once a second
    writes: deque[Write] = field(default_factory=lambda: deque(maxlen=_FIGHT))


def _content(body: Object) -> dict[str, object]:
    """What writers can disagree on, as far as we read it. A manager drops out once it owns no field."""
    metadata = body.metadata
    managers = {each.manager for each in metadata.managed_fields if each.subresource != "status"}
    owned = managers if not metadata.generation else None
    return asdict(body) | {"status": None, "metadata": (metadata.labels, metadata.owner_references, owned)}


def _writer(change: Change, before: Object) -> str:
    wrote = {each for each in change.object.metadata.managed_fields if each.subresource != "status"}
    names = {each.manager for each in wrote.difference(before.metadata.managed_fields)}
    return names.pop() if len(names) == 1 else change.actor


def _is_routine(before: Object, after: Object) -> bool:
    if isinstance(before, Workload) and isinstance(after, Workload):
        return before.spec != after.spec == replace(before.spec, replicas=after.spec.replicas)
    return before == replace(after, metadata=before.metadata, status=before.status)


class UndoneWrites(Rule[Ref]):
    about = ABOUT
    variant = """Or two field managers keep undoing each other: an object goes back and forth between two states,
    three times or more, and one side always answers within seconds. Only a watch stream or a recording shows this.
    If both write under one manager's name, as two copies of an operator do, the finding is inferred."""
    needs = (tuple(sorted(_KINDS)),)
    kinds = _KINDS
    thresholds = (CALM,)

    def prepare(self) -> None:
        self._streaks: dict[Ref, Streak] = {}

    def on_change(self, change: Change) -> None:
        before, after = change.before, change.object
        if change.deleted and change.ref in self._streaks:
            del self._streaks[change.ref]
            self.enqueue(change.ref)
        if change.how is not ChangeType.CHANGED or before is None or not change.witnessed:
            return
        if after.metadata.generation and after.metadata.generation == before.metadata.generation:
            return
        content = _content(after)
        visible = content != _content(before)
        if not (visible or after.metadata.generation):
            return
        writer, streak = _writer(change, before), self._streaks.get(change.ref)
        undoes = visible and streak is not None and content == _content(streak.earlier)
        # Of a field that we do not read, all that shows is a new generation.
        if streak is None or (visible and not undoes) or change.at - streak.writes[-1].at > self.limit(CALM):
            if streak and streak.count >= _FIGHT:
                self.enqueue(change.ref)
            streak = self._streaks[change.ref] = Streak(before, change.at)
        streak.earlier = before
        streak.count += 1
        streak.writers.add(writer)
        streak.writes.append(Write(change.at, writer, undoes, _is_routine(before, after)))
        if streak.count >= _FIGHT:
            self.enqueue(change.ref)

    def forget(self, before: datetime) -> None:
        self._streaks = {ref: streak for ref, streak in self._streaks.items() if streak.writes[-1].at >= before}

    def evaluate(self, key: Ref) -> Iterator[Claim]:
        streak = self._streaks.get(key)
        if streak is None or streak.count < _FIGHT or self._has_rival_requests(key):
            return
        writes = list(streak.writes)
        gaps = [later.at - earlier.at for earlier, later in pairwise(writes)]
        writers = sorted(streak.writers - {""})
        seen = all(each.undoes for each in writes[1:])
        if min(max(gaps[0::2]), max(gaps[1::2])) > _REFLEX:
            return
        copies = self._copies(key, writers[0]) if len(writers) == 1 else []
        if len(writers) > 1:
            if not all(later.undoes or later.writer not in ("", earlier.writer) for earlier, later in pairwise(writes)):
                return
        elif any(each.routine for each in writes) or not (seen or copies):
            return
        count = streak.count

        def summary(duration: Duration) -> str:
            fought = f"{key} {duration.was} written back and forth {counted(count, 'time')} in {duration.lasted}"
            if len(writers) > 1:
                return f"{fought}, by {listing(writers)} in turn."
            if copies:
                return f"{fought}, as {writers[0]}, which runs more than once: {listing(copies)}."
            return f"{fought}, by {writers[0]} and a writer that cannot be told from it." if writers else f"{fought}."

        yield Claim(
            subject=key,
            since=streak.began,
            until=writes[-1].at if self.lasted(writes[-1].at, CALM) else None,
            severity=Severity.WARNING,
            outcome=Outcome.WILL_NOT_HEAL,
            certainty=seen_if(seen and len(writers) > 1),
            summary=summary,
            evidence=[
                evidence(at, key, ("changed back" if undoes else "changed") + (f" by {writer}" if writer else ""))
                for at, writer, undoes, _ in writes
            ],
            also=copies,
            check=[self.state.commands.get(key, "-o", "yaml", "--show-managed-fields", "--watch")],
            remedy="Remove one copy of the operator, or confine each to its own namespaces."
            if copies
            else "Leave the field to one writer: take it out of the other's manifest, or have that one ignore it.",
        )

    def _has_rival_requests(self, ref: Ref) -> bool:
        """Then the finding on the requests says more."""
        return len(self.graph.before(ref, Relation.REQUESTS)) > 1

    def _copies(self, ref: Ref, manager: str) -> list[Ref]:
        """The Deployments whose image is named like the object's manager, if there are several."""
        stated = self.store.entries[ref].object.metadata.labels.get("app.kubernetes.io/managed-by", "")
        names = {letters(manager), letters(stated)} - {""}
        found = [
            each
            for each, deployment in self.store.all("Deployment", Deployment)
            if deployment.wanted and not names.isdisjoint(map(_program, images(deployment)))
        ]
        return sorted(found) if len(found) > 1 else []


def _program(image: str) -> str:
    return letters(re.split("[:@]", image.rpartition("/")[2])[0])
