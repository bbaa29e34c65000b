"""A workload's pods are rejected or evicted by the kubelet, and so are their replacements."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from msgspec.structs import replace

from graph.engine.claims import Claim, seen_if
from graph.engine.rule import Rule
from graph.queries.pod_trouble.cause import Cause
from graph.queries.pod_trouble.kubelet import kubelet_cause
from graph.queries.workloads import workload_of
from graph.rules.workloads.stalled_rollout import ABOUT
from graph.rules.workloads.stalled_rollout.claims import claim_of, sentence
from graph.rules.workloads.stalled_rollout.thresholds import PROVEN
from models.kinds import WORKLOAD_KINDS
from models.objects.pods import Pod
from models.objects.workloads import Workload
from models.refs import Ref
from models.report import Severity
from models.state.changes import Change
from models.words import counted

_FEWEST_ROUNDS = 3
_LONGEST_GAP = timedelta(hours=1)  # failures further apart than this are unrelated
_SHORTEST_CALM = timedelta(minutes=1)
_LONGEST_BACK_OFF = timedelta(minutes=20)  # a DaemonSet waits up to 15 min before it replaces a failed pod


class _Failure(NamedTuple):
    at: datetime
    born: datetime
    pod: Ref
    cause: Cause
    witnessed: bool


class _Series:
    """Failures with no long gap. Pods that fail together, as in a node's reboot, are one round."""

    def __init__(self, first: _Failure) -> None:
        self.first = self.last = self._round = first
        self.pods, self.rounds, self.gap = 1, 1, timedelta()

    def add(self, failure: _Failure) -> None:
        self.pods, self.last = self.pods + 1, max(self.last, failure, key=lambda each: each.at)
        if failure.born > self._round.born and failure.born >= self._round.at.replace(microsecond=0):
            self.rounds, self.gap, self._round = self.rounds + 1, failure.at - self._round.at, failure


class KubeletFailures(Rule[Ref]):
    """The key is the workload. Its controller may delete a failed pod at once, so the failures are counted here."""

    about = ABOUT
    variant = """Pods that the kubelet rejects (OutOfcpu, NodeAffinity, UnexpectedAdmissionError) or evicts (ephemeral
    storage, node pressure) are reported once a pod, its replacement and the next one have all failed like that."""
    needs = (("Pod",),)
    kinds = (WORKLOAD_KINDS - {"Job"}) | {"Pod"}

    def prepare(self) -> None:
        self._new: dict[Ref, list[_Failure]] = {}
        self._series: dict[Ref, _Series] = {}

    def on_change(self, change: Change) -> None:
        ref, pod, before = change.ref, change.object, change.before
        if not isinstance(pod, Pod):
            if ref in self._series:
                self.enqueue(ref)
        elif pod.status.reason and (cause := kubelet_cause(ref, pod)):
            is_counted = isinstance(before, Pod) and kubelet_cause(ref, before)
            if not is_counted and (workload := workload_of(self.store, ref)) and workload.kind != "Job":
                born = pod.metadata.creation_timestamp or change.at
                at = change.at if change.witnessed else min(_failed_at(pod, born), change.at)
                self._new.setdefault(workload, []).append(_Failure(at, born, ref, cause, change.witnessed))
                self.enqueue(workload)

    def forget(self, before: datetime) -> None:
        self._series = {key: each for key, each in self._series.items() if each.last.at + _LONGEST_GAP >= before}

    def evaluate(self, key: Ref) -> Iterator[Claim]:
        series = self._updated(key)
        if series is None or series.rounds < _FEWEST_ROUNDS or not self.lasted(series.first.at, PROVEN, series.last.at):
            return
        last, workload = series.last, self.store.get(key, Workload)
        is_short = workload is not None and workload.ready < workload.wanted
        # A pod that will be evicted is ready until then, so only a long enough calm shows that it is over.
        calm = max(2 * series.gap, _LONGEST_BACK_OFF if is_short else _SHORTEST_CALM)
        is_over = self.store.absent(key) or self.lasted(last.at, calm)
        if is_over:
            del self._series[key]
            if not last.witnessed:
                return  # failed pods stay until they are garbage collected
        start, commands = f"{counted(series.pods, 'pod')} of {key}", self.state.commands
        yield claim_of(
            key,
            last.cause,
            series.first.at,
            rollout=KubeletFailures,  # apart from what the rule's other forms say of this workload
            until=last.at if is_over else None,
            severity=Severity.ERROR if workload and is_short and not workload.ready else Severity.WARNING,
            certainty=seen_if(series.first.witnessed),
            summary=lambda duration: sentence(
                f"{start} {'were' if duration.over else 'have been'} {last.cause.topic}, one after another, "
                f"for {duration.lasted}",
                last.cause,
            ),
            evidence=[replace(each, at=last.at) for each in last.cause.evidence],
            also=[last.pod],
            check=[
                commands.run("get", "pods", "-o", "wide", namespace=key.namespace),
                *map(commands.describe, last.cause.upstream),
            ],
            harms=[key],
            upstream=last.cause.upstream,
        )

    def _updated(self, key: Ref) -> _Series | None:
        for failure in sorted(self._new.pop(key, ()), key=lambda each: each[:3]):
            series = self._series.get(key)
            if series and failure.at - series.last.at <= _LONGEST_GAP:
                series.add(failure)
            else:
                self._series[key] = _Series(failure)
        return self._series.get(key)


def _failed_at(pod: Pod, born: datetime) -> datetime:
    """A rejected pod has no time but that of its creation."""
    ends = (each.state.terminated.finished_at for each in pod.containers if each.state.terminated)
    return max([born, *filter(None, (*ends, *(each.last_transition_time for each in pod.status.conditions)))])
