"""How far the cluster's install or update has come, and what it disturbed."""

from datetime import datetime
from typing import Literal

from msgspec import Struct, field

INSTALL_OR_UPDATE = ("install", "update")  # the modes in which an OpenShift release rolls out


class Remaining(Struct, frozen=True):
    """The seconds that an update still needs."""

    least: int
    most: int
    basis: str  # it completes "judging by …"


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
    percent: int | None = None  # of the control plane's install or update
    remaining: Remaining | None = None  # until every unpaused pool is done too; null while stalled
    update_type: Literal["upgrade", "rollback", "multi-arch"] | None = None
    from_partial: bool = False  # the update to `from_version` never completed
    requested: str | None = None  # a version or an image that was asked for, and is not being applied
    unseen: tuple[str, ...] = ()  # ClusterOperators that the cluster must have, and that the evidence has not shown

    @property
    def is_install_or_update(self) -> bool:
        return self.mode in INSTALL_OR_UPDATE


class Disruption(Struct, frozen=True):
    """A period in which an operator, an API or a serving workload was unavailable."""

    object: str
    since: datetime = field(name="from")
    until: datetime | None = field(name="to")
    reason: str


class Downtime(Struct, frozen=True):
    """One object's disruptions together."""

    object: str
    times: int
    seconds: int  # periods that overlap count once
    ongoing: bool
    reason: str  # of the longest


class Stage(Struct, frozen=True):
    """Operators that update side by side: a run level, or what the times suggest."""

    name: str
    operators: tuple[str, ...]
    inferred: bool  # it was not read from a release
    assumed: bool = False  # it is a run level that OpenShift's releases are known to have


class Leg(Struct, frozen=True):
    """One step of the critical path, and its share of the update's length, from 0 to 1."""

    object: str
    since: datetime = field(name="from")
    until: datetime = field(name="to")
    share: float
