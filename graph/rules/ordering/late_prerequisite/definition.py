"""A custom resource was applied before its CustomResourceDefinition."""

from collections.abc import Iterator
from datetime import datetime

from graph.complaints import RETRY, Complaint
from graph.engine.claims import Claim, Duration, evidence, race, seen_if
from graph.engine.rule import Rule
from graph.queries.messages import named_resources
from graph.queries.messages.mentions import Problem
from graph.queries.messages.unknown_kinds import defined_by
from graph.rules.ordering.late_prerequisite import ABOUT
from graph.rules.ordering.late_prerequisite.reference import ERROR
from models.kinds import CRD, KINDS
from models.objects.cluster import APIService, CustomResourceDefinition
from models.refs import Ref
from models.report import Severity
from models.state.changes import Change, Entry

_APPLYING = ("ClusterVersion", "ClusterOperator", "InstallPlan", *(each for each in KINDS if "." in each))


class LateDefinition(Rule[Complaint]):
    about = ABOUT
    variant = """A custom resource that is applied before its CRD fails with an error such as "no matches for kind". The
    cluster-version operator, OLM, Flux and Argo CD each report this in their status."""
    needs = ((*_APPLYING, CRD, "Event"),)
    reads_writes = True
    kinds = frozenset({CRD})
    thresholds = (ERROR,)

    def on_complaint(self, complaint: Complaint) -> None:
        if complaint.problem is Problem.UNKNOWN_KIND:
            self.enqueue(complaint)

    def on_change(self, change: Change) -> None:
        if isinstance(change.object, CustomResourceDefinition):
            for kind in defined_by(change.object):
                for complaint in self.state.complaints.about(kind, Problem.UNKNOWN_KIND):
                    self.enqueue(complaint)

    def evaluate(self, key: Complaint) -> Iterator[Claim]:
        definition = self._definition(key.about)
        appeared = definition.created if definition else None
        # If it was there, a cache of the API's kinds lagged, another version was asked for, or it has been deleted.
        if (appeared is None or appeared < key.first) if definition else self._is_aggregated(key):
            self.withdraw()
            return
        until = appeared or (key.last if not key.in_status and self.lasted(key.last, RETRY) else None)
        yield self._claim(key, definition, until, None if key.in_status and not until else until or key.last)

    def _definition(self, kind: Ref) -> Entry | None:
        """The CRD, even if it has been deleted."""
        entries = (self.store.entries.get(ref) for ref in self.store.catalog.definitions.values())
        bodies = ((each, each.object) for each in entries if each and each.ref.name.endswith(kind.namespace))
        return next(
            (e for e, it in bodies if isinstance(it, CustomResourceDefinition) and kind in defined_by(it)), None
        )

    def _is_aggregated(self, complaint: Complaint) -> bool:
        """A kind is also unknown while the aggregated API that serves it is down."""
        group, calls = complaint.about.namespace, self.state.complaints.by(complaint.victim, Problem.CALL_FAILED)
        apis = [ref for ref, api in self.store.all("APIService", APIService) if api.spec.service]
        apis += [
            each.about for each in calls if each.about in self.store.entries and not self.store.present(each.about)
        ]
        return any(ref.kind == "APIService" and ref.name.partition(".")[2] == group for ref in apis)

    def _claim(self, said: Complaint, entry: Entry | None, until: datetime | None, harm_end: datetime | None) -> Claim:
        victim, since, (_, group, kind) = said.victim, said.first, said.about
        wanted, definition = ".".join(filter(None, (kind, group))), entry.ref if entry else None

        def summary(duration: Duration) -> str:
            applied = f"{victim} tried to apply {'the kind' if kind else 'a kind of'} {wanted}"
            if definition:
                return f"{applied} {duration.lasted} before {definition} existed."
            return f"{applied}, whose CustomResourceDefinition {duration.was} absent for {duration.lasted}."

        facts = [evidence(since, said.witness, said.message, max(said.count, 1))]
        facts += [evidence(entry.created, entry.ref, "created")] if entry else []
        commands = self.state.commands
        return Claim(
            subject=victim,
            rollout=said.about,
            shared_cause=said.about,
            since=since,
            until=until,
            severity=Severity.ERROR if self.lasted(since, ERROR, harm_end) else Severity.WARNING,
            certainty=seen_if(entry.witnessed if entry else self.store.coverage.complete(CRD, "")),
            summary=summary,
            evidence=facts,
            also=[definition] if definition else [],
            check=[
                commands.run("api-resources", *([f"--api-group={group}"] if group else [])),
                commands.describe(victim),
            ],
            remedy=f"Apply {definition or f'the CustomResourceDefinition of {wanted}'} first, in a step of its own.",
            race=race(entry.ref, victim, entry.created, since) if entry else None,
            harms=[ref for ref in named_resources(said.message) if ref.kind.lower() == kind.lower()],
        )
