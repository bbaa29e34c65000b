"""Compare two upgrades. Each list has its largest difference first."""

from collections.abc import Iterator
from datetime import datetime
from itertools import combinations
from typing import Literal, NamedTuple

from msgspec import Struct

from models.report import Finding, Report, Severity
from streamer.fleet.digest import Length, Run, operator_name, rollout_length, run_of
from streamer.fleet.signature import signature

_ROUNDING = 1.0  # seconds; an object's own timestamps are no finer


class Showing(Struct, frozen=True):
    """An operator in one of the two runs."""

    phase: str
    length: Length | None


class OperatorChange(Struct, frozen=True):
    operator: str
    a: Showing | None
    b: Showing | None
    difference: float | None  # seconds longer in B; None where the evidence does not say which took longer
    unfinished_in: Literal["A", "B", "both"] | None = None  # the runs that ended while they were waiting on it


class OrderChange(Struct, frozen=True):
    """`first` started `lead_in_a` seconds before `then` in A, and `lag_in_b` seconds after it in B."""

    first: str
    then: str
    lead_in_a: float
    lag_in_b: float


class Comparison(Struct, frozen=True, kw_only=True):
    schema: int = 1
    a: Run
    b: Run
    new_findings: tuple[Finding, ...]
    gone_findings: tuple[Finding, ...]
    common_findings: tuple[Finding, ...]  # as they are in B
    operators: tuple[OperatorChange, ...]
    order_changes: tuple[OrderChange, ...]
    notices: tuple[str, ...]


class _Period(NamedTuple):
    start: datetime
    end: datetime | None


def compare(name_a: str, a: Report, name_b: str, b: Report) -> Comparison:
    in_a, in_b = ([each for each in report.findings if each.severity is not Severity.INFO] for report in (a, b))
    # A warning that has become an error counts as new.
    worst_in_a = {signature(each): each.severity.rank for each in sorted(in_a, key=lambda each: each.severity.rank)}
    new = _without_repeats(in_b, [each for each in in_b if each.severity.rank <= worst_in_a.get(signature(each), -1)])
    still_there = {signature(each) for each in in_b}
    gone = _without_repeats(in_a, [each for each in in_a if signature(each) in still_there])
    return Comparison(
        a=run_of(name_a, a),
        b=run_of(name_b, b),
        new_findings=new,
        gone_findings=gone,
        common_findings=tuple(each for each in in_b if each not in new),
        operators=tuple(sorted(_operator_changes(a, b), key=_by_size)),
        order_changes=tuple(sorted(_order_changes(a, b), key=lambda each: -each.lead_in_a - each.lag_in_b)),
        notices=(*_unlike(a, b), *_not_checked("A", a, new), *_not_checked("B", b, gone)),
    )


def _without_repeats(findings: list[Finding], common: list[Finding]) -> tuple[Finding, ...]:
    """The findings that the other run lacks, without symptoms that only repeat that the same object fails."""
    subjects = {each.id: each.subject for each in common}
    rest = (each for each in findings if each.id not in subjects)
    return tuple(each for each in rest if each.subject not in map(subjects.get, each.caused_by))


def _operator_changes(a: Report, b: Report) -> Iterator[OperatorChange]:
    in_a, in_b = (
        {operator_name(each): Showing(each.phase, rollout_length(each, report)) for each in report.operators}
        for report in (a, b)
    )
    held_a, held_b = (
        {operator_name(each) for each in report.operators if each.object in report.cluster.waiting_on}
        for report in (a, b)
    )
    for name in in_a | in_b:
        one, other = in_a.get(name), in_b.get(name)
        difference = _difference(one.length, other.length) if one and other else None
        if name in held_b:
            yield OperatorChange(name, one, other, difference, "both" if name in held_a else "B")
        else:
            yield OperatorChange(name, one, other, difference, "A" if name in held_a else None)


def _difference(a: Length | None, b: Length | None) -> float | None:
    """A rollout that was cut off can be shown to be the longer one, but never the shorter."""
    if a and b and (a if a.seconds <= b.seconds else b).finished:
        return round(b.seconds - a.seconds, 1)
    return None


def _by_size(change: OperatorChange) -> tuple[bool, bool, bool, float]:
    return (
        not change.unfinished_in,
        change.unfinished_in == "A",
        change.difference is None,
        -abs(change.difference or 0),
    )


def _order_changes(a: Report, b: Report) -> Iterator[OrderChange]:
    """Two operators that overlap in both runs, or share a stage, have no order: either may happen to start first."""
    in_a, in_b = (
        {operator_name(each): _Period(each.started, each.finished) for each in report.operators if each.started}
        for report in (a, b)
    )
    stages = _stages(a), _stages(b)
    for first, then in combinations(sorted(in_a.keys() & in_b.keys(), key=lambda name: (in_a[name].start, name)), 2):
        if all(first in each and each[first] == each.get(then) for each in stages):
            continue
        lead = (in_a[then].start - in_a[first].start).total_seconds()
        lag = (in_b[first].start - in_b[then].start).total_seconds()
        if min(lead, lag) > _ROUNDING and (_in_turn(in_a[first], in_a[then]) or _in_turn(in_b[then], in_b[first])):
            yield OrderChange(first, then, round(lead, 1), round(lag, 1))


def _stages(report: Report) -> dict[str, str]:
    stage_of = {name: stage.name for stage in report.stages for name in stage.operators}
    return {operator_name(each): stage_of[each.object] for each in report.operators if each.object in stage_of}


def _in_turn(first: _Period, then: _Period) -> bool:
    return first.end is not None and first.start < first.end <= then.start


def _unlike(a: Report, b: Report) -> Iterator[str]:
    if {a.cluster.mode, b.cluster.mode} == {"install", "update"}:
        yield "One run is an install, which keeps no order, and the other an update."


def _not_checked(side: str, report: Report, lacking: tuple[Finding, ...]) -> Iterator[str]:
    """A rule has several forms, so it may have run without any evidence about this finding's subject."""
    idle, kinds = {each.rule: each.reason for each in report.coverage.rules_not_run}, report.coverage.kinds
    for rule, kind in {each.rule: each.subject.partition("/")[0] for each in lacking}.items():
        if reason := idle.get(rule) or (kinds and kind not in kinds and f"the evidence has no {kind}"):
            yield f"{side} may have had {rule} too, but {reason}."
