"""The report: everything that a view may show. Fields may be added; none may go."""

from datetime import datetime
from enum import StrEnum
from typing import TYPE_CHECKING, Literal

from msgspec import Struct, field

from models.machines import Health, Phase

if TYPE_CHECKING:
    State = Phase | Health
else:
    State = Literal[*(state.value for state in (*Phase, *Health))]  # msgspec takes no union of two enums


class Severity(StrEnum):
    INFO = "info"
    WARNING = "warning"
    ERROR = "error"

    @property
    def rank(self) -> int:
        return list(Severity).index(self)


class Outcome(StrEnum):
    HEALED = "healed"
    WAITING = "waiting"
    WILL_NOT_HEAL = "will-not-heal"


class Certainty(StrEnum):
    OBSERVED = "observed"
    INFERRED = "inferred"
    PREDICTED = "predicted"


class Evidence(Struct, frozen=True):
    at: datetime | None
    object: str
    fact: str


class Race(Struct, frozen=True):
    """The edge at fault: `first` had to come before `then`. Each time is when that end was ready, or acted."""

    first: str
    then: str
    first_at: datetime | None = None
    then_at: datetime | None = None


class Link(Struct, frozen=True):
    """Why one finding is held to cause another: the objects between them, from the cause to the symptom."""

    finding: str
    path: tuple[str, ...]
    certainty: Certainty


class Finding(Struct, frozen=True, kw_only=True):
    id: str
    rule: str
    severity: Severity
    outcome: Outcome
    certainty: Certainty
    subject: str
    objects: tuple[str, ...]
    since: datetime | None = field(name="from")
    until: datetime | None = field(name="to")
    summary: str
    evidence: tuple[Evidence, ...]
    caused_by: tuple[str, ...] = ()
    check: tuple[str, ...] = ()
    cause: str | None = None
    remedy: str = ""
    race: Race | None = None
    links: tuple[Link, ...] = ()
    silenced: str | None = None  # the configuration's reason; the severity is then `info`


class Transition(Struct, frozen=True):
    at: datetime
    machine: Literal["phase", "health"]
    before: State | None = field(name="from")
    after: State = field(name="to")
    reason: str
    inferred: bool = False  # rebuilt from timestamps, not seen as it happened


class Operator(Struct, frozen=True, kw_only=True):
    name: str
    kind: str
    object: str
    version: str | None
    phase: Phase
    health: Health
    transitions: tuple[Transition, ...]
    workloads: tuple[str, ...] = ()  # its own first, then those that it manages
    started: datetime | None = None  # when its latest rollout began
    finished: datetime | None = None
    note: str = ""  # why it waits, where the release's order says


class Cluster(Struct, frozen=True, kw_only=True):
    mode: Literal["install", "update", "steady", "unknown"] = "unknown"
    state: Literal["progressing", "stalled", "complete", "unknown"] = "unknown"
    from_version: str | None = None
    to_version: str | None = None
    failing: bool = False
    waiting_on: tuple[str, ...] = ()
    id: str | None = None
    started: datetime | None = None
    completed: datetime | None = None
    message: str = ""  # ClusterVersion's own words: of Failing while that is not False, else of Progressing


class Pool(Struct, frozen=True):
    name: str
    nodes: int
    updated: int
    paused: bool


class NodeUpdate(Struct, frozen=True):
    node: str
    pool: str | None
    since: datetime = field(name="from")
    until: datetime | None = field(name="to")


class Span(Struct, frozen=True):
    since: datetime | None = field(default=None, name="from")
    until: datetime | None = field(default=None, name="to")


class Gap(Struct, frozen=True):
    kinds: tuple[str, ...]  # empty: every kind
    since: datetime = field(name="from")
    until: datetime | None = field(name="to")
    reason: str


class Skip(Struct, frozen=True):
    where: str
    reason: str


class RuleNotRun(Struct, frozen=True):
    rule: str
    reason: str


class Source(Struct, frozen=True):
    name: str
    format: str


class Coverage(Struct, frozen=True, kw_only=True):
    observations: int = 0
    kinds: dict[str, int] = {}
    gaps: tuple[Gap, ...] = ()
    skipped: tuple[Skip, ...] = ()
    rules_not_run: tuple[RuleNotRun, ...] = ()
    sources: tuple[Source, ...] = ()
    unwatched: dict[str, str] = {}
    notices: tuple[str, ...] = ()


class Stage(Struct, frozen=True):
    """Operators that update side by side: a run level or, without a release, what the times suggest."""

    name: str
    operators: tuple[str, ...]
    inferred: bool


class Leg(Struct, frozen=True):
    """One step of the critical path, and its share of the update's length, from 0 to 1."""

    object: str
    since: datetime = field(name="from")
    until: datetime = field(name="to")
    share: float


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


class GraphNode(Struct, frozen=True):
    id: str
    kind: str
    seen: bool = True  # False: only a reference or a message names it


class GraphEdge(Struct, frozen=True, kw_only=True):
    """`first` must come before `then`."""

    first: str = field(name="from")
    then: str = field(name="to")
    why: str
    blocking: bool = True  # ownership does not block
    inferred: bool = False
    since: datetime | None = None
    until: datetime | None = None
    findings: tuple[str, ...] = ()  # the ids of the findings whose race this is


class Graph(Struct, frozen=True):
    nodes: tuple[GraphNode, ...]
    edges: tuple[GraphEdge, ...]
