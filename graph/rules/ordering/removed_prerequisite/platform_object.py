"""An object that OpenShift reads without naming it was deleted."""

from collections.abc import Iterator
from datetime import datetime

from graph.engine.claims import Claim, Duration, evidence, race, seen_if
from graph.engine.rule import Rule
from graph.queries.platform import PLATFORM_OBJECTS
from graph.rules.ordering.removed_prerequisite import ABOUT
from graph.rules.ordering.removed_prerequisite.reference import WARN
from models.objects.meta import Condition
from models.objects.times import ROUNDING
from models.refs import CLUSTER_VERSION, Ref
from models.report import Outcome, Severity
from models.state.changes import Change
from models.status import FAILED
from models.words import listing, spell_duration


class RemovedFromPlatform(Rule[Ref]):
    about = ABOUT
    variant = """OpenShift's operators read the Secret `openshift-config/pull-secret`, although no object refers to it.
    rolltrace knows this, and reports its deletion too. If it may not list Secrets, it infers the deletion from the
    operators' messages."""
    needs = (("ClusterOperator",),)
    reads_writes = True
    kinds = frozenset({"ClusterOperator", "ClusterVersion", *(ref.kind for ref in PLATFORM_OBJECTS)})
    thresholds = (WARN,)

    def on_change(self, change: Change) -> None:
        for ref, platform in PLATFORM_OBJECTS.items():
            if change.ref in (ref, CLUSTER_VERSION) or change.ref.name in platform.readers:
                self.enqueue(ref)

    def evaluate(self, key: Ref) -> Iterator[Claim]:
        if self.store.present(key):
            return
        entry = self.store.entries.get(key)
        deleted = entry.deleted if entry else None
        signs = list(self._signs(key))
        times = [each.last_transition_time for _, each in signs if each.last_transition_time]
        if (since := deleted or min(times, default=None)) is None:
            return
        harm = list(dict.fromkeys([*signs, *self._failing_readers(key, since)]))
        if not (harm or self.lasted(since, WARN)):
            return
        readers = [ref for name in PLATFORM_OBJECTS[key].readers if self.store.present(ref := _operator(name))]
        if not readers:
            return
        by = f" by {entry.deleted_by}" if entry and entry.deleted_by else ""
        failing = self.state.version_condition("Failing", "True")
        failed_at = failing.last_transition_time if failing and harm else None
        failed_at = failed_at if failed_at and failed_at > since else None

        def summary(duration: Duration) -> str:
            gone = f"was deleted{by}" if deleted else "seems to have been deleted"
            then = f"; ClusterVersion turned Failing {spell_duration(failed_at - since)} later" if failed_at else ""
            return f"{key} {gone}, although {listing(readers)} {'reads' if len(readers) == 1 else 'read'} it{then}."

        def after(at: datetime | None) -> str:
            return f"{spell_duration(at - deleted)} later, " if at and deleted else ""

        facts = [evidence(deleted, key, f"deleted{by}")] if deleted else []
        harm += [(CLUSTER_VERSION, failing)] if failing and failed_at else []
        facts += [evidence(e.last_transition_time, ref, after(e.last_transition_time) + e.words) for ref, e in harm]
        yield Claim(
            subject=key,
            since=since,
            severity=Severity.ERROR if harm else Severity.WARNING,
            outcome=Outcome.WILL_NOT_HEAL,
            certainty=seen_if(deleted is not None),
            summary=summary,
            evidence=facts,
            also=readers,
            check=[self.state.commands.get(key)],
            remedy=f"Restore {key}; the operators then recover by themselves.",
            race=race(key, readers[0], deleted, None),
        )

    def _signs(self, key: Ref) -> Iterator[tuple[Ref, Condition]]:
        """The operators' conditions that have the error which a missing object causes."""
        platform = PLATFORM_OBJECTS[key]
        for ref in map(_operator, platform.readers):
            entry = self.store.present(ref)
            for condition in entry.object.status.conditions if entry else ():
                if platform.signs.search(condition.message):
                    yield ref, condition

    def _failing_readers(self, key: Ref, since: datetime) -> Iterator[tuple[Ref, Condition]]:
        for ref in map(_operator, PLATFORM_OBJECTS[key].readers):
            entry = self.store.present(ref)
            if entry and entry.health.status is FAILED and entry.health_since >= since - ROUNDING:
                failures = (entry.object.condition("Available", "False"), entry.object.condition("Degraded", "True"))
                yield from ((ref, each) for each in failures if each)


def _operator(name: str) -> Ref:
    return Ref("ClusterOperator", "", name)
