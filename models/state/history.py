"""What has happened to an object: its periods of existence and health, and the writes to it. Both are bounded."""

from datetime import datetime
from itertools import takewhile

from msgspec import Struct

from models.facts import CHANGED, ChangeType
from models.objects.documents import as_document
from models.objects.meta import Object, Other
from models.report import FieldChange
from models.state.differences import differences_of
from models.status import NOT_READY, HealthStatus, ObjectHealth

MOST_PERIODS, MOST_WRITES = 16, 12
# Controllers make these in great numbers, and nobody edits them.
_NO_WRITES = frozenset({"Pod", "EndpointSlice"})


class Period(Struct, frozen=True, gc=False):
    """It lasts until the next one begins."""

    since: datetime
    status: HealthStatus | None  # None: the object did not exist
    reason: str = ""  # as it began
    message: str = ""


class Write(Struct, frozen=True, gc=False):
    """A creation, a deletion, or a change to anything but the status."""

    at: datetime
    how: ChangeType
    actor: str  # the user, where an audit log tells; otherwise the field manager, if one is known
    before: Object | None
    after: Object
    witnessed: bool  # otherwise it happened at some time before `at`

    @property
    def fields(self) -> tuple[FieldChange, ...]:
        """Empty where only a value that we withhold changed, such as a Secret's data or a variable."""
        if self.before is None or self.how is not CHANGED:
            return ()
        return tuple(FieldChange(*each) for each in differences_of(_intent(self.before), _intent(self.after)))


class History(Struct, gc=False):
    """The history of one name, across deletions. It uses tuples, because most objects have at most two entries."""

    periods: tuple[Period, ...] = ()
    writes: tuple[Write, ...] = ()

    def enter(self, since: datetime, health: ObjectHealth | None) -> bool:
        """Begin a period, if the status differs from the last one's. None is absence."""
        status = health.status if health else None
        if self.periods:
            last = self.periods[-1]
            if last.status is status:
                return False
            since = max(since, last.since)
        begun = Period(since, status, health.reason, health.message) if health else Period(since, None)
        self.periods = (*self.periods[1 - MOST_PERIODS :], begun)
        return True

    def add(self, write: Write) -> None:
        self.writes = (*self.writes[1 - MOST_WRITES :], write)

    def had_trouble(self, since: datetime, statuses: tuple[HealthStatus, ...] = NOT_READY) -> bool:
        """Whether the object has had one of these statuses at any time since `since`."""
        for period in reversed(self.periods):
            if period.status in statuses:
                return True
            if period.since <= since:
                break
        return False

    def unbroken_since(self, statuses: tuple[HealthStatus, ...] = NOT_READY) -> datetime | None:
        """Since when it has had one of these statuses without a break. None if it has another now."""
        unbroken = takewhile(lambda each: each.status in statuses, reversed(self.periods))
        return min((each.since for each in unbroken), default=None)

    def forget(self, before: datetime) -> None:
        self.writes = tuple(each for each in self.writes if each.at >= before)


def is_write(kind: str, before: Object | None, after: Object) -> bool:
    """Whether a change is more than one of status."""
    if kind in _NO_WRITES:
        return False
    if before is None:
        return True
    old, new = before.metadata, after.metadata
    if old.labels != new.labels or old.owner_references != new.owner_references:
        return True
    if new.generation:
        # Without a status subresource, a write of the status raises the generation too.
        return old.generation != new.generation and (
            not isinstance(after, Other) or _status(before) == _status(after) or spec_of(before) != spec_of(after)
        )
    return spec_of(before) != spec_of(after) or (not after.status.conditions and _status(before) == _status(after))


def last_writer(before: Object | None, after: Object) -> str:
    """The field manager whose managedFields entry changed. Empty for a second write within the same second."""
    known = before.metadata.managed_fields if before else ()
    if known == after.metadata.managed_fields:
        return ""
    new = [each for each in after.metadata.managed_fields if each not in known and each.subresource != "status"]
    return max(((each.time, each.manager) for each in new if each.time), default=(None, ""))[1]


def spec_of(body: Object) -> object:
    return getattr(body, "kept", {}).get("spec") or getattr(body, "spec", None)


def _status(body: Object) -> object:
    return getattr(body, "kept", {}).get("status") or body.status


def _intent(body: Object) -> dict[str, object]:
    document = as_document(body)
    metadata = document.get("metadata", {})
    document["metadata"] = {key: metadata.get(key) for key in ("labels", "annotations", "ownerReferences")}
    document.pop("status", None)
    return document
