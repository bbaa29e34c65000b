"""A CustomResourceDefinition was deleted, and its controller stayed."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from graph.engine.claims import Claim, Duration, evidence, seen_if
from graph.engine.rule import Rule
from graph.queries.needs import last_deletion
from graph.rules.ordering.removed_prerequisite import ABOUT
from graph.rules.ordering.removed_prerequisite.reference import HARM, WARN
from models.kinds import CRD, kind_label
from models.objects.cluster import CustomResourceDefinition
from models.objects.workloads import Workload
from models.refs import Ref
from models.relations import Relation
from models.report import Outcome, Severity
from models.state.changes import Change
from models.words import counted, letters, listing

_CONTROLLER_KINDS = ("Deployment", "StatefulSet")
_RELEASE_LABELS = ("app.kubernetes.io/instance", "release", "app.kubernetes.io/name", "app")
_SWEEP = timedelta(minutes=1)  # its objects go just before it does


class RemovedDefinition(Rule[Ref]):
    about = ABOUT
    variant = """Deleting a CRD deletes every object of its kind. This happens when a chart stops shipping its CRDs and
    the upgrade prunes them. It is reported if the controller is still there: a ClusterServiceVersion that requires the
    CRD, or a workload that may write the kind's status. If objects were deleted with the CRD, a workload of the same
    Helm release, or one named after the API group, also counts as the controller."""
    needs = ((CRD,), (*_CONTROLLER_KINDS, "ClusterServiceVersion"))
    reads_writes = True
    kinds = frozenset({CRD})
    follows = frozenset({*needs[1], "Role", "ClusterRole"})
    thresholds = (HARM, WARN)

    def on_change(self, change: Change) -> None:
        if change.deleted:
            self.enqueue(change.ref)

    def evaluate(self, key: Ref) -> Iterator[Claim]:
        entry = self.store.entries.get(key)
        deletion = last_deletion(entry) if entry and entry.deleted else None
        if not (deletion and isinstance(deletion.after, CustomResourceDefinition) and self.lasted(deletion.at, HARM)):
            return
        lost = self._deleted_with(key, deletion.after.metadata.deletion_timestamp or deletion.at)
        if not (controllers := self._controllers(key, deletion.after, bool(lost))):
            return
        accounts = (account for each in controllers for account in self.graph.before(each, Relation.RUNS_AS))
        self.follow(key, *controllers, *accounts)
        if not (lost or self.lasted(deletion.at, WARN)):
            return
        kind, by = deletion.after.spec.names.kind, f" by {deletion.actor}" if deletion.actor else ""

        def summary(duration: Duration) -> str:
            objects = counted(len(lost), kind) if lost else f"any {kind} that there was"
            return (
                f"{key} was deleted{by}, with {objects}, while {listing(controllers, 2)} still needed it; "
                f"it {duration.was} absent for {duration.lasted}."
            )

        yield Claim(
            subject=key,
            since=deletion.at,
            severity=Severity.ERROR if lost else Severity.WARNING,
            outcome=Outcome.WILL_NOT_HEAL,
            certainty=seen_if(deletion.witnessed and bool(lost or self.graph.is_needed(key))),
            summary=summary,
            evidence=[
                evidence(deletion.at, key, f"deleted{by}" if deletion.witnessed else "found to be gone"),
                *(evidence(deletion.at, ref, "deleted with it") for ref in lost[:4]),
                *(evidence(None, ref, "is still there") for ref in controllers[:2]),
            ],
            also=[*controllers, *lost],
            check=[self.state.commands.get(key)],
            remedy=f"Apply {key} again, and restore its objects from a backup. To keep Helm from pruning a CRD, "
            "annotate it with helm.sh/resource-policy=keep before the upgrade.",
            harms=controllers,
        )

    def _deleted_with(self, definition: Ref, began: datetime) -> list[Ref]:
        edges = (each for each in self.graph.out_of(definition) if each.relation is Relation.DEFINES)
        return sorted({each.then for each in edges if (each.until or began) >= began - _SWEEP})

    def _controllers(self, ref: Ref, definition: CustomResourceDefinition, had_objects: bool) -> list[Ref]:
        spec = definition.spec
        accounts = self.state.controllers.accounts(kind_label(f"{spec.group}/", spec.names.kind), had_objects)
        labels = definition.metadata.labels
        release = {(key, labels[key]) for key in _RELEASE_LABELS if key in labels and had_objects}
        project = letters(definition.spec.group.partition(".")[0]) if had_objects else None
        workloads = [
            each
            for kind in _CONTROLLER_KINDS
            for each, body in self.store.all(kind, Workload)
            if body.wanted and not body.metadata.deletion_timestamp
            if Ref("ServiceAccount", each.namespace, body.spec.template.spec.account) in accounts
            or not release.isdisjoint(body.metadata.labels.items())
            or letters(each.name).removesuffix("controller").removesuffix("operator") == project
        ]
        return sorted(workloads) + sorted(self.graph.after(ref, Relation.REQUIRES))
