"""The cluster's latest install or update, as ClusterVersion tells it."""

import re
from datetime import datetime
from typing import Literal

from models.facts import VersionReported
from models.objects.meta import Condition
from models.objects.openshift import ClusterVersion

_TOWARDS = re.compile(r"(?:Working towards|Unable to apply) (\d[^\s:]*)")
_SETTLED = re.compile(r"Cluster version is (\S+)")


class Update:
    def __init__(self) -> None:
        self.source = ""
        self.target = ""
        self.started: datetime | None = None
        self.completed: datetime | None = None
        self.under_way = False
        self.is_install = False
        self._installed: datetime | None = None
        self._from_history = False

    @property
    def is_update(self) -> bool:
        return bool(self.target) and not self.is_install and (self._from_history or bool(self.source))

    def mode(self, stream_began: datetime | None) -> Literal["install", "update", "steady", "unknown"]:
        if not (self.is_install or self.is_update):
            return "unknown"
        if stream_began and self.completed and self.completed < stream_began:
            return "steady"
        return "install" if self.is_install else "update"

    def during_install(self, at: datetime) -> bool:
        """The cluster exists a little before its history does, so an install has no start here."""
        if self.during_update(at):  # times are whole seconds, so the install's last can be the update's first
            return False
        return at <= self._installed if self._installed else self.is_install

    def during_update(self, at: datetime) -> bool:
        begun = self.started is not None and self.started <= at
        return self.is_update and begun and (self.completed is None or at <= self.completed)

    def read(self, version: ClusterVersion) -> None:
        history = version.status.history
        self._from_history = True
        self.target = version.status.desired.version or (history[0].version if history else "")
        self.is_install = len(history) <= 1
        self.source = "" if self.is_install else history[1].version
        self.started = history[0].started_time if history else version.metadata.creation_timestamp
        self.under_way = not history or history[0].state != "Completed"
        self.completed = None if self.under_way else history[0].completion_time
        self._installed = self.completed if self.is_install else history[-1].completion_time or self.started

    def apply_condition(self, condition: Condition, at: datetime) -> None:
        """Without ClusterVersion's body, its Progressing message says the same."""
        if self._from_history or condition.type != "Progressing":
            return
        if condition.status == "True" and (towards := _TOWARDS.search(condition.message)):
            self._begin(towards[1], at)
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
