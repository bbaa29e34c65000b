"""One operator's current phase and health, and its transitions so far."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

from models.machines import ACTIVE, HEALTHS, PHASES, Health, Phase, Progress, Symptom
from models.refs import Ref
from models.report import Operator, Transition
from models.words import in_full

# Progressing is briefly False between two operands, and before the version is reported.
_LULL = timedelta(minutes=3)


class Signal(NamedTuple):
    """An input to a machine. `since` is when the objects say that it began, for when we did not see it begin."""

    value: Progress | Symptom
    reason: str
    since: datetime | None = None
    same_version: bool = False  # it rolls out a change of configuration, which is no part of an install or update


class OperatorStatus(NamedTuple):
    """An operator as its objects show it now."""

    name: str
    version: str
    signals: Sequence[Signal]
    earlier: Sequence[Signal] = ()  # what its timestamps say came before
    message: str = ""


@dataclass(slots=True)
class OperatorState:
    ref: Ref
    name: str = ""
    version: str = ""
    message: str = ""
    phase: Phase | None = None
    health: Health = Health.UNKNOWN
    transitions: list[Transition] = field(default_factory=list)
    started: datetime | None = None
    finished: datetime | None = None
    _broken_off: tuple[datetime, datetime] | None = None  # when the work before its present wait began and ended
    _same_version: bool = False  # of the signal that set its phase
    _summary: tuple[Sequence[Ref], Operator] | None = None  # most of 50,000 workloads are as at the last report

    @property
    def phase_since(self) -> datetime:
        return next(step.at for step in reversed(self.transitions) if step.machine == "phase")

    @property
    def health_since(self) -> datetime | None:
        return next((step.at for step in reversed(self.transitions) if step.machine == "health"), None)

    def follow(self, status: OperatorStatus, at: datetime) -> list[Transition]:
        """Apply a status that was seen as it changed."""
        self._take(status)
        return [step for signal in status.signals if (step := self._step(signal, at, inferred=False))]

    def catch_up(self, status: OperatorStatus, now: datetime) -> list[Transition]:
        """Apply a status that changed unseen, and date its steps by the objects' own timestamps."""
        self._take(status)
        earlier = [signal for signal in status.earlier if signal.since] if self.phase is None else []
        floor = self.transitions[-1].at if self.transitions else None
        floors = {Progress: floor, Symptom: floor}
        steps = []
        for signal in (*earlier, *status.signals):
            at = min(signal.since or now, now)
            floors[type(signal.value)] = at = max(at, floors[type(signal.value)] or at)
            if step := self._step(signal, at, inferred=True):
                steps.append(step)
        self.transitions.sort(key=lambda step: step.at)
        return sorted(steps, key=lambda step: step.at)

    def forget(self, before: datetime) -> None:
        latest = {step.machine: step for step in self.transitions}.values()
        self.transitions = [step for step in self.transitions if step.at >= before or step in latest]
        self._summary = None

    def summary(self, workloads: Sequence[Ref]) -> Operator:
        if self._summary is None or self._summary[0] != workloads:
            self._summary = workloads, self._summarised(workloads)
        return self._summary[1]

    def _take(self, status: OperatorStatus) -> None:
        self.name, self.version, self.message, self._summary = status.name, status.version, status.message, None

    def _summarised(self, workloads: Sequence[Ref]) -> Operator:
        return Operator(
            name=self.name,
            kind=self.ref.kind,
            object=str(self.ref),
            version=self.version or None,
            phase=self.phase or Phase.DECLARED,
            health=self.health,
            transitions=tuple(self.transitions),
            workloads=tuple(map(str, workloads)),
            started=self.started,
            finished=self.finished,
            message=in_full(self.message),
        )

    def _step(self, signal: Signal, at: datetime, inferred: bool) -> Transition | None:
        if isinstance(signal.value, Progress):
            phase = PHASES[self.phase].get(signal.value, self.phase)
            if phase is None or phase is self.phase:
                return None
            step = Transition(at, "phase", self.phase, phase, in_full(signal.reason), inferred)
            if not (signal.same_version or (self._same_version and phase is Phase.CURRENT)):
                self._time(phase, at, inferred)
            self.phase, self._same_version = phase, signal.same_version
        else:
            health = HEALTHS[self.health].get(signal.value, self.health)
            if health is self.health:
                return None
            step = Transition(at, "health", self.health, health, in_full(signal.reason), inferred)
            self.health = health
        self.transitions.append(step)
        return step

    def _time(self, phase: Phase, at: datetime, inferred: bool) -> None:
        earlier, self._broken_off = self._broken_off, None
        began = earlier[0] if earlier and at - earlier[1] <= _LULL else at
        if phase in ACTIVE and (self.phase not in ACTIVE or self._same_version):
            self.started, self.finished = began, None
        elif phase is Phase.CURRENT and self.phase is not None:
            self.started, self.finished = self.started or began, at
        elif phase is Phase.CURRENT and self.version and not inferred:
            self.started = self.finished = at  # a list of changes may show nothing but its arrival
        elif phase in (Phase.WAITING, Phase.DECLARED):
            self._broken_off = (self.started, at) if self.started and self.phase in ACTIVE else None
            self.started = self.finished = None
