"""The periods in which an operator, an API or a serving workload was unavailable, and their totals."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from itertools import pairwise

from graph.cluster_state import ClusterState
from models.machines import Health, Phase
from models.report import Disruption, Downtime, Operator
from models.status import NOT_READY, READY


def disruptions(state: ClusterState, operators: Sequence[Operator]) -> tuple[Disruption, ...]:
    """Nothing is available when an install begins, so what starts during one does not count."""
    found = [*(each for operator in operators for each in _of_operator(operator)), *_of_apis(state), *_of_probes(state)]
    counted = (each for each in found if not state.update.during_install(each.since))
    return tuple(sorted(counted, key=lambda each: (each.since, each.object)))


def downtime(periods: Iterable[Disruption], now: datetime) -> tuple[Downtime, ...]:
    """`periods` are in order of time."""
    by_object: dict[str, list[Disruption]] = {}
    for period in periods:
        by_object.setdefault(period.object, []).append(period)
    totals = (_total(name, own, now) for name, own in by_object.items())
    return tuple(sorted(totals, key=lambda each: (-each.seconds, each.object)))


def _total(name: str, periods: Sequence[Disruption], now: datetime) -> Downtime:
    down, counted_until = timedelta(), periods[0].since
    for period in periods:
        until = max(period.until or now, counted_until)
        down += until - min(max(period.since, counted_until), until)
        counted_until = until
    longest = max(periods, key=lambda each: (each.until or now) - each.since)
    ongoing = any(each.until is None for each in periods)
    return Downtime(name, len(periods), round(down.total_seconds()), ongoing, longest.reason)


def _of_operator(operator: Operator) -> Iterator[Disruption]:
    if operator.kind == "Job":  # it serves nobody
        return
    down = None
    for step in operator.transitions:
        if down and (step.machine == "health" or step.after is Phase.REMOVED):
            yield Disruption(operator.object, down.at, step.at, down.reason)
            down = None
        if step.after is Health.UNAVAILABLE:
            down = step
    if down:
        yield Disruption(operator.object, down.at, None, down.reason)


def _of_apis(state: ClusterState) -> Iterator[Disruption]:
    """An APIService that was just created, and has not served yet, disrupts nobody."""
    for entry in state.store.of_kind("APIService"):
        served = not entry.witnessed
        for period, following in pairwise([*entry.history.periods, None]):
            served |= period is not None and period.status is READY
            if served and period and period.status in NOT_READY:
                reason = period.reason if following else entry.health.words
                yield Disruption(str(entry.ref), period.since, following.since if following else None, reason)


def _of_probes(state: ClusterState) -> Iterator[Disruption]:
    for probe in state.failed_probes:
        until = probe.until if probe.until and probe.until <= state.now else None
        yield Disruption(f"Probe/{probe.backend}", probe.at, until, probe.message)
