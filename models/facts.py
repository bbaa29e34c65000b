"""The facts that sources produce. They are the engine's only input, in order of `at`."""

from datetime import datetime
from enum import StrEnum

from msgspec import Struct, field

from models.objects.meta import Condition, Object
from models.refs import Ref
from models.scrubbing import scrub_on_creation

REQUESTS = "record of requests"  # in a rule's `needs`: any source of Refused or Applied facts


class ChangeType(StrEnum):
    LISTED = "listed"  # it was found in a list, so we do not know when it changed
    CREATED = "created"
    CHANGED = "changed"
    DELETED = "deleted"


# For the code that runs on every record: in Python 3.11, reading a member off its enum costs as much as a call.
LISTED, CREATED, CHANGED, DELETED = ChangeType


class SourceType(StrEnum):
    """What a source can show."""

    STREAM = "stream"  # objects, as they changed
    SNAPSHOT = "snapshot"  # objects, at one moment
    CHANGES = "changes"  # changes without objects: intervals, audit logs, the CVO's log, Event logs


class Fact(Struct, gc=False):
    at: datetime

    def __init_subclass__(cls) -> None:
        scrub_on_creation(cls)


class Seen(Fact):
    """An object's state."""

    ref: Ref
    object: Object
    how: ChangeType
    precision: float = 0.0  # seconds by which `at` may be off; infinite if it supports no claim about order
    actor: str = ""


class Written(Fact):
    """A write without the object's body, as in an audit log. `ref.name` is empty if generateName was used."""

    ref: Ref
    how: ChangeType
    actor: str = ""
    precision: float = 0.0


class Refused(Fact):
    """A write that the API server refused. `ref.name` is empty if generateName was used."""

    ref: Ref
    verb: str
    code: int  # the HTTP status, or 0 if the source does not give it
    message: str = ""
    actor: str = ""
    lacking: Ref | None = None  # what the API server looked for on this request's behalf, and did not find


class Applied(Fact):
    """The cluster-version operator began, or finished, syncing a manifest. A failure is a Refused."""

    ref: Ref
    done: bool


class ConditionChanged(Fact):
    ref: Ref
    condition: Condition


class VersionReported(Fact):
    """One entry of a ClusterOperator's versions changed."""

    ref: Ref
    name: str
    old: str
    new: str


class LogFound(Fact):
    """Where a container's log lies in the input. `tail` and `cause` are empty unless the user asked for them."""

    ref: Ref
    container: str
    path: str
    tail: tuple[str, ...] = ()
    cause: str = ""  # the line that says why the container died, if the log ends in a failure


class Alerted(Fact):
    """An alert that was firing when a snapshot was taken."""

    name: str
    severity: str = ""
    message: str = ""
    since: datetime | None = None
    ref: Ref | None = None  # the object that its labels name
    namespace: str = ""
    runbook: str = ""


class Disrupted(Fact):
    """From `at` on, the requests with which OpenShift's CI probes an API, a route or a load balancer failed."""

    backend: str  # as CI names it: kube-api-new-connections
    until: datetime | None = None  # None if it lasted to the end
    message: str = ""


class CoverageEvent(Fact):
    """A fact about the evidence itself. A recording keeps these as they are."""


class Opened(CoverageEvent):
    """A source begins."""

    name: str
    format: str
    source_type: SourceType = field(name="nature")  # recordings hold it under that name
    # True if the source sends a Listed for each kind. Otherwise a stream is taken to cover every kind that appears in
    # it.
    announces_kinds: bool = False


class Listed(CoverageEvent):
    """A kind has been listed in full, so an object that was not in the list does not exist. Namespace "" means all."""

    kind: str
    namespace: str = ""
    began: datetime | None = None  # if set, known objects that were not seen since then are gone


class Unwatched(CoverageEvent):
    """A kind cannot be watched, until its next Listed."""

    kind: str
    reason: str


class GapOpened(CoverageEvent):
    """Changes of a kind (empty: of every kind) have been missed or delayed since `since`."""

    kind: str
    since: datetime
    reason: str


class GapClosed(CoverageEvent):
    kind: str


class Tick(CoverageEvent):
    """Time has passed. Ticks let deadlines fire when no changes arrive. They never change the result."""


class Skipped(CoverageEvent):
    """Damaged input that was left out."""

    where: str
    reason: str


class Notice(CoverageEvent):
    """Something that the reader of the report should know about the evidence, such as a guessed year."""

    text: str


class Counted(CoverageEvent):
    """Records that were read and gave no fact, such as routine audit entries."""

    records: int
