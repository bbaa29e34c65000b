"""Summarise many digests: how often each fault occurs, and since which version."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from math import ceil, comb
from statistics import median_low

from msgspec import Struct

from models.report import Severity
from streamer.fleet.digest import Digest, Failure, Hit, Length, Run
from streamer.fleet.signature import Signature

_ODDS = 20  # a fault is blamed on a version only if the odds against chance are this high
_FEWEST_FOR_OUTLIERS = 5
_DEVIATIONS = 5  # median absolute deviations; about 3.4 standard deviations of a normal spread
_LEAST_FACTOR, _LEAST_EXCESS = 2, 60.0  # so that a very even fleet has no outliers by a few seconds


class VersionRate(Struct, frozen=True):
    version: str | None
    runs: int
    of: int


class Group(Struct, frozen=True, kw_only=True):
    """One signature. `of` counts the runs whose evidence could have shown it."""

    signature: Signature
    severity: Severity  # the worst
    runs: int
    of: int
    rate: float
    as_root: int  # the runs in which no other finding explains it
    first_seen: datetime | None
    last_seen: datetime | None
    versions: tuple[VersionRate, ...]  # those that have it, lowest first
    clean_before: int  # runs of lower versions, none of which has it
    example: str
    inputs: tuple[str, ...]

    @property
    def is_regression(self) -> bool:
        """Whether no lower version has the fault, and that is unlikely to be chance."""
        return comb(self.of - self.clean_before, self.runs) * _ODDS < comb(self.of, self.runs)


class Durations(Struct, frozen=True, kw_only=True):
    """In seconds, of the rollouts that finished."""

    operator: str
    mode: str
    runs: int
    unfinished: int
    min: float | None
    p50: float | None
    p90: float | None
    p99: float | None
    max: float | None


class Outlier(Struct, frozen=True):
    input: str
    operator: str
    length: Length
    median: float


class Fleet(Struct, frozen=True, kw_only=True):
    schema: int = 1
    findings: tuple[Group, ...]
    operators: tuple[Durations, ...]
    outliers: tuple[Outlier, ...]
    runs: tuple[Run, ...]
    failed: tuple[Failure, ...]


def summarise(results: Iterable[Digest | Failure]) -> Fleet:
    """The result does not depend on the order in which the workers finished."""
    ordered = sorted(results, key=lambda each: each.input if isinstance(each, Failure) else each.run.input)
    digests = [each for each in ordered if isinstance(each, Digest)]
    rollouts: dict[tuple[str, str], dict[str, Length]] = defaultdict(dict)
    for digest in digests:
        for operator, length in digest.rollouts.items():
            rollouts[operator, digest.run.mode][digest.run.input] = length
    durations = [_durations(*key, list(lengths.values())) for key, lengths in rollouts.items()]
    outliers = [each for (operator, _), lengths in rollouts.items() for each in _outliers(operator, lengths)]
    return Fleet(
        findings=tuple(
            sorted(_groups(digests), key=lambda it: (not it.as_root, -it.runs, -it.severity.rank, -it.rate))
        ),
        operators=tuple(sorted(durations, key=lambda each: (each.runs > 0, -(each.p50 or 0), each.operator))),
        outliers=tuple(sorted(outliers, key=lambda each: each.median - each.length.seconds)),
        runs=tuple(each.run for each in digests),
        failed=tuple(each for each in ordered if isinstance(each, Failure)),
    )


def version_order(version: str | None) -> tuple[object, ...]:
    """4.9.0 comes before 4.10.0, a pre-release before its release, and no version last."""
    release, _, suffix = (version or "").partition("-")
    return version is None, _natural_sort_key(release), not suffix, _natural_sort_key(suffix)


def _natural_sort_key(text: str) -> list[str]:
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", text)]


def _groups(digests: Sequence[Digest]) -> Iterator[Group]:
    hits: dict[Signature, list[tuple[Run, Hit]]] = defaultdict(list)
    for digest in digests:
        for hit in digest.hits:
            hits[hit.signature].append((digest.run, hit))
    able = {
        rule: Counter(each.run.to_version for each in digests if _could_show(each, rule))
        for rule in {each.rule for each in hits}
    }
    return (_group(hits[each], able[each.rule]) for each in sorted(hits))


def _could_show(digest: Digest, rule: str) -> bool:
    return rule not in digest.rules_not_run or any(hit.signature.rule == rule for hit in digest.hits)


def _group(hits: Sequence[tuple[Run, Hit]], able: Counter[str | None]) -> Group:
    runs = list({run.input: run for run, _ in hits}.values())
    affected = Counter(run.to_version for run in runs)
    versions = sorted(affected, key=version_order)
    lower = [each for each in able if versions[0] and version_order(each) < version_order(versions[0])]
    dates = [date for run, hit in hits if (date := hit.since or run.started)]
    worst = max((hit for _, hit in hits), key=lambda hit: hit.severity.rank)
    return Group(
        signature=worst.signature,
        severity=worst.severity,
        runs=len(runs),
        of=able.total(),
        rate=round(len(runs) / able.total(), 4),
        as_root=len({run.input for run, hit in hits if hit.root}),
        first_seen=min(dates, default=None),
        last_seen=max(dates, default=None),
        versions=tuple(VersionRate(each, affected[each], able[each]) for each in versions),
        clean_before=sum(able[each] for each in lower),
        example=worst.summary,
        inputs=tuple(run.input for run in runs),
    )


def _durations(operator: str, mode: str, lengths: Sequence[Length]) -> Durations:
    done = sorted(each.seconds for each in lengths if each.finished)
    # By nearest rank, so that each figure is a time that some run really took.
    p50, p90, p99, most = (done[ceil(len(done) * rank / 100) - 1] if done else None for rank in (50, 90, 99, 100))
    unfinished = len(lengths) - len(done)
    return Durations(
        operator=operator,
        mode=mode,
        runs=len(done),
        unfinished=unfinished,
        min=min(done, default=None),
        p50=p50,
        p90=p90,
        p99=p99,
        max=most,
    )


def _outliers(operator: str, lengths: dict[str, Length]) -> list[Outlier]:
    done = sorted(each.seconds for each in lengths.values() if each.finished)
    if len(done) < _FEWEST_FOR_OUTLIERS:
        return []
    usual = median_low(done)
    spread = median_low(abs(each - usual) for each in done)
    limit = max(usual + _DEVIATIONS * spread, usual * _LEAST_FACTOR, usual + _LEAST_EXCESS)
    return [Outlier(name, operator, length, usual) for name, length in lengths.items() if length.seconds > limit]
