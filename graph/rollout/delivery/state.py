"""A release, its revisions, and the objects that each revision applied."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Literal

from models.delivery.machines import FAILED, MACHINES, ROLLED_BACK, RUNNING, SUCCEEDED, RolloutState, Signal
from models.delivery.marks import Turn
from models.kinds.delivery import KUSTOMIZATION
from models.refs import Ref

Tool = Literal["helm", "argocd", "flux"]
StepState = Literal["pending", "running", "succeeded", "failed"]

# Objects state their times in whole seconds, and the watches of two kinds are not quite in step.
SLACK = timedelta(seconds=2)
_MOST_REVISIONS = 50


@dataclass(slots=True, eq=False)
class Member:
    """One object's part in one revision."""

    turn: Turn = field(default_factory=Turn)
    hook: str = ""  # such as "pre-upgrade" or "PreSync"
    state: StepState = "pending"
    since: datetime | None = None  # when the tool applied it
    until: datetime | None = None  # when it became ready, or failed
    written: bool = False  # the tool was seen to change it
    answered: datetime | None = None  # when its controller first said that the change is not ready
    has_failed: bool = False  # it failed and has not succeeded since, though it may be running again
    status: str = ""  # its last status message while it was not ready
    pod_status: str = ""  # the same for its pods, which may be gone when the revision fails

    @property
    def is_unfinished(self) -> bool:
        return self.state in ("running", "failed")


@dataclass(slots=True, eq=False)
class Revision:
    """One Helm revision, Argo CD sync or Flux revision."""

    tool: Tool
    record: Ref  # the object in which the tool keeps its state
    key: Hashable  # tells it from the release's other revisions
    name: str
    action: str
    since: datetime
    state: RolloutState | None = None
    until: datetime | None = None
    end_is_known: bool = True
    acted: bool = False  # a HelmRelease ran Helm, which new values can cause without a new revision or generation
    held: bool = False  # Flux has applied nothing yet, as a dependency is not ready
    released: datetime | None = None  # when that wait ended
    failed_at: datetime | None = None  # the first failure, even if a retry followed
    abandoned: bool = False
    degraded: bool = False  # Argo CD applied it, and then found it unhealthy
    removed: datetime | None = None  # when its record was deleted
    message: str = ""
    members: dict[Ref, Member] = field(default_factory=dict)
    final: bool = False  # a later revision has taken over its members

    @property
    def is_running(self) -> bool:
        return self.state is RUNNING

    @property
    def has_succeeded(self) -> bool:
        """True also if the revision succeeded and was rolled back later."""
        return self.state is SUCCEEDED or (self.state is ROLLED_BACK and not self.failed_at)

    @property
    def unfinished(self) -> dict[Ref, Member]:
        return {ref: member for ref, member in self.members.items() if member.is_unfinished}

    def follow(self, signal: Signal, at: datetime) -> None:
        before, at = self.state, max(at, self.since)
        self.state = MACHINES[self.tool][before].get(signal, before)
        if self.state is before:
            return
        if signal is not Signal.UNDONE:
            self.until = None if self.is_running else at
        if self.state in (FAILED, ROLLED_BACK) and before is not SUCCEEDED:
            self.failed_at = self.failed_at or at
        self.degraded |= signal is Signal.DEGRADED
        self.abandoned |= signal in (Signal.ABANDONED, Signal.SUPERSEDED) and before is RUNNING


@dataclass(slots=True, eq=False)
class Release:
    """A Helm release, an Application, a HelmRelease or a Kustomization."""

    ref: Ref
    tool: Tool
    first_seen: datetime
    revisions: list[Revision] = field(default_factory=list)  # the oldest first

    @property
    def latest(self) -> Revision | None:
        return self.revisions[-1] if self.revisions else None

    @property
    def last_good(self) -> Revision | None:
        """The revision to roll back to."""
        return next((each for each in reversed(self.revisions) if each.has_succeeded and not each.removed), None)

    @property
    def runs_hooks(self) -> bool:
        """A Kustomization applies a Job with a hook's annotation like any other."""
        return self.ref.kind != KUSTOMIZATION.label

    def begin(self, record: Ref, key: Hashable, name: str, action: str, since: datetime) -> Revision:
        self.revisions.append(revision := Revision(self.tool, record, key, name, action, since))
        del self.revisions[:-_MOST_REVISIONS]
        return revision

    def after(self, revision: Revision) -> list[Revision]:
        return self.revisions[self.revisions.index(revision) + 1 :]

    def succeeded_at(self, revision: Revision) -> datetime | None:
        """When this revision, or else the first one after it, succeeded."""
        later = (revision, *self.after(revision))
        return next((each.until for each in later if each.has_succeeded), None)

    def remove(self, at: datetime) -> None:
        if latest := self.latest:
            latest.follow(Signal.ABANDONED, at)
            latest.removed = at

    def forget(self, before: datetime) -> None:
        """The latest revision is the release's present state, however old it is."""
        self.revisions = [
            each
            for each in self.revisions
            if (each.removed or before) >= before and (each is self.latest or (each.until or before) >= before)
        ]
