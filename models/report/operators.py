"""Operators, and the steps of their machines."""

from datetime import datetime
from typing import TYPE_CHECKING, Literal

from msgspec import Struct, field

from models.machines import Health, Phase

if TYPE_CHECKING:
    State = Phase | Health
else:
    State = Literal[*(state.value for state in (*Phase, *Health))]  # msgspec takes no union of two enums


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
    message: str = ""  # a ClusterOperator's own words, while it is unhealthy or Progressing
