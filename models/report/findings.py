"""Findings, with their evidence and their causes."""

from datetime import datetime
from enum import StrEnum
from typing import Literal

from msgspec import Struct, field

from models.status import HealthStatus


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
    count: int = 1  # how often it was said


class LogLine(Evidence, frozen=True):
    """A line from the end of a container's log, which the user asked for with `--logs`."""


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


class FieldChange(Struct, frozen=True):
    field: str  # its path, such as spec.template.spec.containers[api].image
    old: str | None
    new: str | None


class Trigger(Struct, frozen=True, kw_only=True):
    """A change to an object: the one that triggered a fault, or one of the last that `why` shows."""

    at: datetime | None
    object: str
    actor: str | None
    fields: tuple[FieldChange, ...] = ()  # a value that we withhold is not among them
    summary: str  # such as "helm changed the image from 1.1 to 1.4"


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
    trigger: Trigger | None = None
    victims: int = 1  # how many subjects have this one cause; `objects` names the first of them
    ended: Literal["healed", "removed"] | None = None  # "removed": it is over only because its subject was deleted
    times: int = 1  # how often it came, if it healed in between
    seconds_down: int | None = None  # of those times together; null if it came once


class StatusPeriod(Struct, frozen=True):
    """It lasts until the next one begins."""

    since: datetime
    status: HealthStatus | None  # null: the object did not exist


class Resource(Struct, frozen=True):
    """An object's health, in its controller's words."""

    object: str
    status: HealthStatus
    reason: str
    since: datetime | None
    message: str = ""
    overdue: bool = False  # it has been progressing for longer than a rollout should take
    periods: tuple[StatusPeriod, ...] = ()  # a custom resource's latest ones, if the evidence shows one begin
