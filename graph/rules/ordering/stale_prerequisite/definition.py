"""A new operator version was declared installed while its CRD was still the previous version's."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from graph.engine.claims import Claim, Duration, evidence, race, seen_if
from graph.engine.rule import Rule
from graph.rules.ordering.stale_prerequisite import ABOUT
from models.kinds import CRD
from models.objects.olm import ClusterServiceVersion, InstallPlan
from models.refs import Ref
from models.report import Severity
from models.state.changes import Change

_DONE = ("Present", "Created")
_STATUS_LAG = timedelta(minutes=1)  # OLM writes the status of all steps at once, after it has run them


class EarlySuccess(NamedTuple):
    csv: Ref
    definition: Ref
    plan: Ref
    at: datetime  # when the CSV succeeded


class StaleDefinition(Rule[EarlySuccess]):
    about = ABOUT
    variant = """A new CSV can also succeed with the previous version's CRD, before the InstallPlan has applied the new
    CRD. Until it does, the API server drops the fields that only the new version has."""
    needs = (("ClusterServiceVersion",), ("InstallPlan",), (CRD,))
    kinds = frozenset({"ClusterServiceVersion"})
    follows = frozenset({"InstallPlan", CRD})

    def on_change(self, change: Change) -> None:
        before, body = change.before, change.object
        if isinstance(body, ClusterServiceVersion) and isinstance(before, ClusterServiceVersion):
            succeeded = before.status.phase != body.status.phase == "Succeeded"
            if succeeded and change.witnessed and body.spec.replaces and not body.copied:
                self._note_success(change.ref, change.at)

    def _note_success(self, csv: Ref, at: datetime) -> None:
        for plan_ref, plan in self.store.all("InstallPlan", InstallPlan, csv.namespace):
            planned = self.store.entries[plan_ref]
            if not (planned.witnessed and planned.created and plan.spec.approved):
                continue
            for definition in _pending(plan, csv):
                if self.store.present(definition) and all(at < planned.created for at in self._spec_writes(definition)):
                    self.enqueue(EarlySuccess(csv, definition, plan_ref, at))

    def _spec_writes(self, definition: Ref) -> list[datetime]:
        """When the CRD was seen to get a new spec."""
        entry = self.store.present(definition)
        writes = entry.history.writes if entry else ()
        return [
            it.at for it in writes if not it.before or it.before.metadata.generation != it.after.metadata.generation
        ]

    def evaluate(self, key: EarlySuccess) -> Iterator[Claim]:
        updated = next((at for at in self._spec_writes(key.definition) if at > key.at), None)
        plan = self.store.get(key.plan, InstallPlan)
        pending = plan and key.definition in _pending(plan, key.csv) and self.store.present(key.csv)
        if pending and not updated:
            self.follow(key.csv, key.definition, key.plan)
        if updated or (pending and self.lasted(key.at, _STATUS_LAG)):
            yield self._claim(key, updated)
        elif plan and self.store.present(key.csv):
            self.withdraw()  # the step changed nothing, so the old definition was the right one

    def _claim(self, key: EarlySuccess, updated: datetime | None) -> Claim:
        def summary(duration: Duration) -> str:
            if updated:
                return f"{key.csv} succeeded {duration.lasted} before {key.definition} was updated for it."
            return f"{key.csv} {duration.was} running on the previous version's {key.definition} for {duration.lasted}."

        facts = [
            evidence(key.at, key.csv, "succeeded"),
            evidence(key.at, key.plan, f"had not applied {key.definition}"),
            evidence(updated, key.definition, "updated" if updated else "unchanged since the plan was made"),
        ]
        return Claim(
            subject=key.csv,
            cause=key.definition,
            since=key.at,
            until=updated,
            severity=Severity.WARNING,
            certainty=seen_if(updated is not None and self.store.coverage.unbroken(self.watched, key.at, updated)),
            summary=summary,
            evidence=facts,
            also=[key.plan],
            check=[self.state.commands.get(key.plan, "-o", "jsonpath={.status.plan[*].status}")],
            remedy=f"Once {key.definition} is updated, apply again the custom resources that were written meanwhile.",
            race=race(key.definition, key.csv, updated, key.at),
        )


def _pending(plan: InstallPlan, csv: Ref) -> list[Ref]:
    return [
        Ref(CRD, "", step.resource.name)
        for step in plan.status.plan
        if step.resolving == csv.name and step.resource.kind == CRD and step.status not in _DONE
    ]
