"""An operator holds the update far too long."""

from collections.abc import Iterator
from datetime import timedelta

from graph.engine.claims import Claim, evidence
from graph.engine.rule import Rule
from graph.queries.messages import operators_said_slow
from graph.queries.nodes.outages import outages
from graph.rules.workloads.stalled_rollout import ABOUT
from models.machines import ACTIVE
from models.refs import CLUSTER_VERSION, Ref
from models.report import Severity
from models.settings import Threshold
from models.state.changes import Change

SLOW = Threshold("operator_after", timedelta(minutes=30), "an operator that has held an update this long is slow")
SLOW_NODES = Threshold(
    "machine_config_after", timedelta(minutes=90), "replaces operator_after for machine-config, which reboots nodes"
)

_UPDATES_NODES = "machine-config"


class SlowOperator(Rule[Ref]):
    about = ABOUT
    variant = """It also reports a ClusterOperator that takes longer to update than the cluster-version operator
    expects, or that the cluster-version operator itself calls slow."""
    needs = (("ClusterOperator",), ("ClusterVersion",))
    kinds = frozenset({"ClusterOperator", "ClusterVersion", "Deployment"})
    thresholds = (SLOW, SLOW_NODES)

    def on_change(self, change: Change) -> None:
        if change.ref.kind == "ClusterVersion":
            for entry in self.store.of_kind("ClusterOperator"):
                self.enqueue(entry.ref)
        elif change.ref.kind == "ClusterOperator":
            self.enqueue(change.ref)
        elif self.state.update.under_way and (operator := self.state.operators.known_operator_of(change.ref)):
            self.enqueue(operator)

    def evaluate(self, key: Ref) -> Iterator[Claim]:
        update, track = self.state.update, self.state.operators.states.get(key)
        if not (update.is_update and update.under_way and track and track.started and track.phase in ACTIVE):
            return
        told = self.state.version_condition("Progressing")
        told = told if told and key in operators_said_slow(told.message) else None
        nodes = key.name == _UPDATES_NODES
        if not (told or self.lasted(track.started, SLOW_NODES if nodes else SLOW)):
            return
        began = next((step for step in track.transitions if step.at == track.started), None)
        facts = [evidence(began.at, key, f"began to update: {began.reason}")] if began else []
        facts += [evidence(None, CLUSTER_VERSION, told.words)] if told else []
        pools = [entry.ref for entry in self.store.of_kind("MachineConfigPool")]
        commands = self.state.commands
        yield Claim(
            subject=key,
            rollout=update.started,
            since=track.started,
            severity=Severity.WARNING,
            summary=lambda duration: (
                f"{key} {'held' if duration.over else 'has held'} the update for {duration.lasted}, "
                "which is longer than the cluster-version operator expects."
            ),
            evidence=facts,
            check=[commands.describe(key), *([commands.run("get", "machineconfigpools,nodes")] if nodes else [])],
            harmless=True,
            upstream=[key],
            blames=[*pools, *outages(self.store)] if nodes else [],
            cause_by=self.state.now,
        )
