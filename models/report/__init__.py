"""The report: everything that a view may show. Fields may be added, but never removed."""

from datetime import datetime
from typing import Literal

from msgspec import Struct, field

from models.report.alerts import Alert
from models.report.coverage import Coverage, Gap, RuleNotRun, Skip, Source, Span
from models.report.findings import (
    Certainty,
    Evidence,
    FieldChange,
    Finding,
    Link,
    LogLine,
    Outcome,
    Race,
    Resource,
    Severity,
    StatusPeriod,
    Trigger,
)
from models.report.graph import Graph, GraphEdge, GraphNode
from models.report.nodes import NodeStep, NodeUpdate, Pool
from models.report.operators import Operator, Transition
from models.report.rollouts import HookStep, Rollout, RolloutStep, WaveStep
from models.report.update import Cluster, Disruption, Downtime, Leg, Remaining, Stage

__all__ = [
    "Alert",
    "Certainty",
    "Cluster",
    "Coverage",
    "Disruption",
    "Downtime",
    "Evidence",
    "FieldChange",
    "Finding",
    "FindingStep",
    "Gap",
    "Graph",
    "GraphEdge",
    "GraphNode",
    "HookStep",
    "Leg",
    "Link",
    "LogLine",
    "News",
    "NodeStep",
    "NodeUpdate",
    "Operator",
    "OperatorStep",
    "Outcome",
    "Pool",
    "Race",
    "Remaining",
    "Report",
    "Resource",
    "Rollout",
    "RolloutStep",
    "RuleNotRun",
    "Severity",
    "Skip",
    "Source",
    "Span",
    "Stage",
    "StatusPeriod",
    "Transition",
    "Trigger",
    "WaveStep",
]


class Report(Struct, frozen=True, kw_only=True):
    schema: int = 1
    cluster: Cluster = Cluster()
    pools: tuple[Pool, ...] = ()
    span: Span = Span()
    coverage: Coverage = field(default_factory=Coverage)
    operators: tuple[Operator, ...] = ()  # in rollout order
    findings: tuple[Finding, ...] = ()  # the worst root cause first, each followed by its symptoms
    node_updates: tuple[NodeUpdate, ...] = ()
    stages: tuple[Stage, ...] = ()
    critical_path: tuple[Leg, ...] = ()
    resources: tuple[Resource, ...] = ()  # each custom resource that has a status
    not_ready: tuple[Resource, ...] = ()  # what is failed or progressing, of any kind, and in no open finding
    rollouts: tuple[Rollout, ...] = ()
    disruptions: tuple[Disruption, ...] = ()  # in order of time
    downtime: tuple[Downtime, ...] = ()  # their totals, the longest first
    alerts: tuple[Alert, ...] = ()  # the relevant ones first


class OperatorStep(Struct, frozen=True, tag_field="type", tag="transition"):
    """News: an operator changed state."""

    operator: str
    transition: Transition


class FindingStep(Struct, frozen=True, tag_field="type", tag="finding"):
    """News: a step in the life of a finding."""

    at: datetime
    step: Literal["opened", "updated", "closed", "withdrawn"]
    finding: Finding


News = OperatorStep | FindingStep
