"""Everything that a rule can read, and how each fact updates it."""

from collections.abc import Sequence
from datetime import UTC, datetime

from graph.complaints import Complaints
from graph.dependencies import Dependencies
from graph.engine.commands import Commands
from graph.queries.nodes.budgets import Budgets
from graph.queries.nodes.groups import NodeGroups
from graph.queries.workloads import controllers
from graph.release.cvo_order import ReleaseOrder
from graph.rollout.delivery.tracker import Rollouts
from graph.rollout.nodes import updates as node_updates
from graph.rollout.operators.tracker import Operators
from models.facts import ChangeType, ConditionChanged, Disrupted, LogFound, VersionReported
from models.objects.meta import Condition
from models.objects.openshift import ClusterVersion
from models.refs import CLUSTER_VERSION, Ref
from models.settings import Settings
from models.state.changes import Change
from models.state.store import ObjectStore
from models.state.update import Update

BEGINNING = datetime.min.replace(tzinfo=UTC)


class ClusterState:
    def __init__(self, settings: Settings, release: ReleaseOrder | None) -> None:
        self.settings = settings
        self.release = release
        self.now = BEGINNING
        self.ending = False  # True during the last evaluation, at the end of the evidence
        self.has_cvo_log = False  # the evidence includes the cluster-version operator's log
        self.store = ObjectStore()
        self.update = Update()
        self.graph = Dependencies(self.store)
        self.complaints = Complaints(self.store, self.graph)
        self.controllers = controllers.Controllers(self.store, self.graph)
        self.operators = Operators(self.store, self.update, self.graph)
        self.node_updates = node_updates.NodeUpdates(self.store, self.graph)
        self.budgets = Budgets(self.store)
        self.node_groups = NodeGroups(self.store)
        self.rollouts = Rollouts(self.store, self.graph)
        self.logs: dict[Ref, list[LogFound]] = {}
        self.failed_probes: list[Disrupted] = []  # what CI measured, in order of their start

    @property
    def commands(self) -> Commands:
        has = self.store.coverage.has
        return Commands("oc" if self.has_cvo_log or has("ClusterVersion") or has("ClusterOperator") else "kubectl")

    def version_condition(self, type: str, status: str | None = None) -> Condition | None:
        entry = self.store.present(CLUSTER_VERSION)
        return entry.object.condition(type, status) if entry else None

    def note(self, change: Change) -> None:
        kind = change.ref.kind
        self.graph.note(change)
        self.complaints.note_change(change)
        self.rollouts.note(change)
        if kind in controllers.KINDS:
            self.controllers.note(change)
        if kind == "Node":
            self.node_groups.note(change)
        if kind in node_updates.KINDS:
            self.node_updates.note(change)
        elif kind == "PodDisruptionBudget":
            self.budgets.note(change)
        elif isinstance(change.object, ClusterVersion) and self.store.entries[change.ref].has_body:
            self.update.read(change.object, change.at)

    def apply_status(self, fact: ConditionChanged | VersionReported) -> Sequence[Change]:
        changes = self.store.apply_status(fact)
        if changes and isinstance(fact, VersionReported):
            self.update.apply_version(fact)
        elif changes and isinstance(fact, ConditionChanged) and fact.ref == CLUSTER_VERSION:
            self.update.apply_condition(fact.condition, fact.at)
        return changes

    def apply_log(self, log: LogFound) -> Sequence[Change]:
        """A newer copy replaces the older. The pod counts as listed again, so that rules read the log."""
        others = (
            each for each in self.logs.get(log.ref, ()) if (each.container, each.path) != (log.container, log.path)
        )
        self.logs[log.ref] = [*others, log]
        pod = self.store.present(log.ref)
        return [Change(log.at, log.ref, ChangeType.LISTED, pod.object, pod.object)] if pod and log.cause else ()

    def fit_release(self) -> None:
        """Drop the release's manifests that do not apply to this cluster's profile, feature set and capabilities."""
        if self.release:
            operators = [entry.ref for entry in self.store.of_kind("ClusterOperator")]
            self.release = self.release.for_cluster(self.store.get(CLUSTER_VERSION, ClusterVersion), operators)

    def expire(self) -> None:
        for ref in self.store.expire(self.now):
            self.graph.drop(ref)
            self.complaints.drop(ref)
            self.rollouts.drop(ref)
            self.logs.pop(ref, None)

    def forget(self, before: datetime) -> None:
        for ref in self.store.forget(before):
            self.graph.drop(ref)
            self.rollouts.drop(ref)
        self.rollouts.forget(before)
        self.graph.forget(before)
        self.complaints.forget(before)
        self.failed_probes = [each for each in self.failed_probes if not each.until or each.until >= before]
        self.operators.forget(before)
        self.node_updates.forget(before)
