"""A CustomResourceDefinition was deleted, and its controller stayed."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from graph.engine.claims import Claim, Duration, evidence, seen_if
from graph.engine.rule import Rule
from graph.rules.ordering.removed_prerequisite import ABOUT
from graph.rules.ordering.removed_prerequisite.reference import HARM, WARN
from models.kinds import kind_label
from models.objects.cluster import CustomResourceDefinition
from models.objects.workloads import Workload
from models.refs import Ref
from models.report import Outcome, Severity
from models.state.changes import Change
from models.words import counted, letters, listing

_DEFINITION = "CustomResourceDefinition"
_CONTROLLER_KINDS = ("Deployment", "StatefulSet")
_RELEASE_LABELS = ("app.kubernetes.io/instance", "release", "app.kubernetes.io/name", "app")
_SWEEP = timedelta(minutes=1)  # its objects go just before it does


@dataclass(slots=True)
class Loss:
    definition: CustomResourceDefinition
    at: datetime
    witnessed: bool
    actor: str
    instances: list[Ref] = field(default_factory=list)


class RemovedDefinition(Rule[Ref]):
    about = ABOUT
    variant = """Deleting a CustomResourceDefinition deletes every object of its kind, as when a chart stops shipping
    its CRDs and the upgrade prunes them. It counts if its controller stays: a CSV that requires it, a workload that may
    write the kind's status or, where objects were seen to go with it, a workload of the same Helm release, or one
    that is named after its API group."""
    needs = ((_DEFINITION,), (*_CONTROLLER_KINDS, "ClusterServiceVersion"))
    reads_writes = True
    kinds = frozenset({_DEFINITION, *needs[1], "Role", "ClusterRole"})
    thresholds = (HARM, WARN)

    def prepare(self) -> None:
        self._losses: dict[Ref, Loss] = {}

    def on_change(self, change: Change) -> None:
        body = change.object
        if not isinstance(body, CustomResourceDefinition):
            for ref in self._losses:
                self.enqueue(ref)
        elif change.deleted:
            self._losses[change.ref] = Loss(body, change.at, change.witnessed, change.actor)
            self.enqueue(change.ref)
        elif self._losses.pop(change.ref, None):
            self.enqueue(change.ref)

    def evaluate(self, key: Ref) -> Iterator[Claim]:
        loss = self._losses.get(key)
        if loss is None or not self.lasted(loss.at, HARM):
            return
        loss.instances = loss.instances or self._deleted_with(loss)
        controllers = self._controllers(key, loss)
        if not controllers:
            del self._losses[key]
            return
        if not (loss.instances or self.lasted(loss.at, WARN)):
            return
        kind, lost = loss.definition.spec.names.kind, loss.instances
        by = f" by {loss.actor}" if loss.actor else ""

        def summary(duration: Duration) -> str:
            objects = counted(len(lost), kind) if lost else f"any {kind} that there was"
            return (
                f"{key} was deleted{by}, with {objects}, while {listing(controllers, 2)} still needed it; "
                f"it {duration.was} absent for {duration.lasted}."
            )

        yield Claim(
            subject=key,
            since=loss.at,
            severity=Severity.ERROR if lost else Severity.WARNING,
            outcome=Outcome.WILL_NOT_HEAL,
            certainty=seen_if(loss.witnessed and bool(lost or self.graph.dependents(key))),
            summary=summary,
            evidence=[
                evidence(loss.at, key, f"deleted{by}" if loss.witnessed else "found to be gone"),
                *(evidence(loss.at, ref, "deleted with it") for ref in lost[:4]),
                *(evidence(None, ref, "is still there") for ref in controllers[:2]),
            ],
            also=[*controllers, *lost],
            check=[self.state.commands.get(key)],
            remedy=f"Apply {key} again, and restore its objects from a backup. To keep Helm from pruning a CRD, "
            "annotate it with helm.sh/resource-policy=keep before the upgrade.",
            harms=controllers,
        )

    def _deleted_with(self, loss: Loss) -> list[Ref]:
        spec = loss.definition.spec
        label, began = f"{spec.names.kind}.{spec.group}", loss.definition.metadata.deletion_timestamp or loss.at
        if not self.store.coverage.has(label):
            return []
        entries = self.store.entries.values()
        return sorted(
            each.ref for each in entries if each.ref.kind == label and (each.deleted or began) >= began - _SWEEP
        )

    def _controllers(self, ref: Ref, loss: Loss) -> list[Ref]:
        spec = loss.definition.spec
        accounts = self.state.controllers.accounts(kind_label(f"{spec.group}/", spec.names.kind))
        labels = loss.definition.metadata.labels
        release = {(key, labels[key]) for key in _RELEASE_LABELS if key in labels and loss.instances}
        project = letters(loss.definition.spec.group.partition(".")[0]) if loss.instances else None
        workloads = [
            each
            for kind in _CONTROLLER_KINDS
            for each, body in self.store.all(kind, Workload)
            if body.wanted and not body.metadata.deletion_timestamp
            if Ref("ServiceAccount", each.namespace, body.spec.template.spec.account) in accounts
            or not release.isdisjoint(body.metadata.labels.items())
            or letters(each.name).removesuffix("controller").removesuffix("operator") == project
        ]
        return sorted(workloads) + sorted(self.graph.dependents(ref))
