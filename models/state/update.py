"""The cluster's latest install or update, as ClusterVersion tells it."""

import re
from datetime import datetime, timedelta
from typing import Literal

from models.facts import VersionReported
from models.objects.meta import Condition
from models.objects.openshift import ClusterVersion

_TOWARDS = re.compile(r"(?:Working towards|Unable to apply) (\d[^\s:]*)")
_PERCENT = re.compile(r"\b(\d{1,2})% complete")
_VERSION = re.compile(r"v?(\d{1,9})\.(\d{1,9})\.(\d{1,9})(?:-([^+]{1,200}))?")
_SETTLED = re.compile(r"Cluster version is (\S+)")


class Update:
    def __init__(self) -> None:
        self.source = ""
        self.target = ""
        self.started: datetime | None = None
        self.completed: datetime | None = None
        self.under_way = False
        self.is_install = False
        self.percent: int | None = None  # the highest that the CVO has stated; each retry counts from 0 again
        self.requested = ""  # a version or an image that was asked for, and is not being applied
        self.requested_at: datetime | None = None  # when that was first seen
        self.from_partial = False  # the update to `source` never completed
        self.earlier: list[timedelta] = []  # the lengths of the completed updates before it, the newest first
        self._multi_arch = False
        self._installed: datetime | None = None
        self._from_history = False

    @property
    def is_update(self) -> bool:
        return bool(self.target) and not self.is_install and (self._from_history or bool(self.source))

    @property
    def type(self) -> Literal["upgrade", "rollback", "multi-arch"]:
        if self.source == self.target and self._multi_arch:
            return "multi-arch"
        return "rollback" if _is_older(self.target, self.source) else "upgrade"

    def mode(self, stream_began: datetime | None) -> Literal["install", "update", "steady", "unknown"]:
        if not (self.is_install or self.is_update):
            return "unknown"
        if stream_began and self.completed and self.completed < stream_began:
            return "steady"
        return "install" if self.is_install else "update"

    def during_install(self, at: datetime) -> bool:
        """ClusterVersion's history begins after the install does, so any time before the install's end counts."""
        if self.during_update(at):  # with whole seconds, the install can end as the update begins
            return False
        return at <= self._installed if self._installed else self.is_install

    def during_update(self, at: datetime) -> bool:
        begun = self.started is not None and self.started <= at
        return self.is_update and begun and (self.completed is None or at <= self.completed)

    def read(self, version: ClusterVersion, at: datetime) -> None:
        history = version.status.history
        self._from_history, before = True, (self.target, self.started)
        self.target = version.status.desired.version or (history[0].version if history else "")
        self.is_install = len(history) <= 1
        self.source = "" if self.is_install else history[1].version
        self.started = history[0].started_time if history else version.metadata.creation_timestamp
        self.under_way = not history or history[0].state != "Completed"
        self.completed = None if self.under_way else history[0].completion_time
        self._installed = self.completed if self.is_install else history[-1].completion_time or self.started
        self.from_partial = len(history) > 1 and history[1].state != "Completed"
        self.earlier = [
            each.completion_time - each.started_time
            for each in history[1:-1]
            if each.state == "Completed" and each.started_time and each.completion_time
            if each.started_time < each.completion_time
        ]
        if (requested := _requested(version)) != self.requested:
            self.requested, self.requested_at = requested, at
        accepted = version.condition("ReleaseAccepted")
        self._multi_arch = accepted is not None and 'architecture="Multi"' in accepted.message
        self.percent = self.percent if before == (self.target, self.started) else None
        if progressing := version.condition("Progressing"):
            self._note_percent(progressing.message)

    def assume_install(self, completed: datetime | None) -> None:
        """Record an install that was inferred from the ClusterOperators, when the evidence has no ClusterVersion."""
        if not self._from_history:
            self.is_install, self._installed = True, completed

    def apply_condition(self, condition: Condition, at: datetime) -> None:
        """Read the update from ClusterVersion's Progressing message, when the evidence lacks the object itself."""
        if self._from_history or condition.type != "Progressing":
            return
        if condition.status == "True" and (towards := _TOWARDS.search(condition.message)):
            self._begin(towards[1], at)
            self._note_percent(condition.message)
        elif condition.status == "False" and (settled := _SETTLED.search(condition.message)) and self.under_way:
            self.target, self.completed, self.under_way = settled[1], at, False

    def apply_version(self, fact: VersionReported) -> None:
        if not self._from_history and fact.name == "operator" and fact.old:
            if not self.target:
                self._begin(fact.new, fact.at)
            if fact.new == self.target:
                self.source = self.source or fact.old

    def _begin(self, target: str, at: datetime) -> None:
        if target != self.target:
            self.source, self.target = self.target, target
            self.started, self.completed, self.under_way = at, None, True
            self.percent, self.is_install = None, False

    def _note_percent(self, message: str) -> None:
        towards, stated = _TOWARDS.search(message), _PERCENT.search(message)
        if stated and towards and towards[1] == self.target:
            self.percent = max(int(stated[1]), self.percent or 0)


def _requested(version: ClusterVersion) -> str:
    wanted, taken = version.spec.desired_update, version.status.desired
    if wanted is None or (wanted.image == taken.image if wanted.image else wanted.version in ("", taken.version)):
        return ""
    return wanted.version or wanted.image


def _is_older(version: str, than: str) -> bool:
    """Compare two versions.

    Builds of one version are ordered only within a stream (nightly), or as ec, fc, rc, release.
    """
    one, other = _VERSION.match(version), _VERSION.match(than)
    if not (one and other):
        return False
    if one.group(1, 2, 3) != other.group(1, 2, 3):
        return [*map(int, one.group(1, 2, 3))] < [*map(int, other.group(1, 2, 3))]
    builds = one[4] or "", other[4] or ""
    streams = [re.sub(r"[\d.-]", "", each) for each in builds]
    if streams[0] == streams[1]:
        return [*map(int, re.findall(r"\d+", builds[0]))] < [*map(int, re.findall(r"\d+", builds[1]))]
    order = ["ec", "fc", "rc", ""]
    return set(streams) <= set(order) and order.index(streams[0]) < order.index(streams[1])
