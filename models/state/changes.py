"""What a fact did to an object. Rules see these, whichever source the fact came from."""

from datetime import datetime

from msgspec import Struct

from models.facts import DELETED, LISTED, ChangeType
from models.objects.meta import Object
from models.refs import Ref
from models.state.history import History
from models.status import UNKNOWN, ObjectHealth


class Entry(Struct, gc=False):
    """What is known about one object. If it was deleted and created again, the fields describe the newest one."""

    ref: Ref
    object: Object  # a stub, where no source gave its body
    has_body: bool
    seen: datetime
    history: History
    health: ObjectHealth = ObjectHealth(UNKNOWN)
    created: datetime | None = None
    witnessed: bool = False  # its creation was seen as it happened
    deleted: datetime | None = None
    last_deleted: datetime | None = None  # also of an earlier object with the same name
    deleted_by: str = ""
    rolled: datetime | None = None  # when a workload was seen to get its current pod template
    rolled_generation: int = 0
    actor: str = ""  # of the last write, where an audit log tells

    @property
    def health_changed(self) -> bool:
        """The evidence shows an earlier status too, so `health_since` is the time of a real change."""
        return len(self.history.periods) > 1

    @property
    def health_is_dated(self) -> bool:
        """We saw its present status begin, with the object or later."""
        return self.witnessed or self.health_changed

    @property
    def health_since(self) -> datetime:
        """When its health got its present status: as seen, or else as the object states."""
        return self.history.periods[-1].since if self.history.periods else self.seen


class Change(Struct, gc=False):
    at: datetime
    ref: Ref
    how: ChangeType
    before: Object | None
    object: Object  # the last known state, if it was deleted
    precision: float = 0.0
    actor: str = ""
    turned: bool = False  # its health status changed, or it was created or deleted
    # Derived, and stored because every rule asks.
    deleted: bool = False
    witnessed: bool = False  # it was seen as it happened, so `at` can support a claim about order

    def __post_init__(self) -> None:
        self.deleted = self.how is DELETED
        self.witnessed = self.how is not LISTED and self.precision <= 1.0


class EventSummary(Struct, gc=False):
    """All Events of one object with the same reason, merged."""

    about: Ref
    reason: str
    message: str  # the newest
    warning: bool
    first: datetime
    last: datetime
    count: int
