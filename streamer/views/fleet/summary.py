"""A fleet's summary as text: how often and since when, then the durations and the outliers."""

from collections import Counter
from collections.abc import Iterator, Sequence

from models.refs import CLUSTER_VERSION
from models.words import counted, listing
from streamer.fleet.digest import Failure
from streamer.fleet.summary import Durations, Fleet, Group, Outlier
from streamer.views.fleet.layout import page, paragraph, rest_of, spell_length, spell_seconds, table

_MOST = 10


def as_text(fleet: Fleet, unfolded: bool = False) -> str:
    most = None if unfolded else _MOST
    roots = [each for each in fleet.findings if each.as_root]
    symptoms = [each for each in fleet.findings if not each.as_root]
    timed = {each.mode for each in fleet.operators}
    commonest = Counter(run.mode for run in fleet.runs if run.mode in timed).most_common(None if unfolded else 1)
    modes = [mode for mode, _ in commonest]
    return page(
        paragraph(verdict(fleet)),
        _listed("Root causes", roots, most),
        _listed("Seen only as symptoms of those", symptoms, most),
        *(_group(each, unfolded) for each in roots[:most]),
        *(_durations(mode, [each for each in fleet.operators if each.mode == mode], most) for mode in modes),
        _outliers(fleet.outliers, most),
        _failures(fleet.failed, most),
    )


def verdict(fleet: Fleet) -> str:
    states = Counter(run.state for run in fleet.runs if run.state != "unknown")
    tally = ", ".join(f"{number:,} {state}" for state, number in states.most_common())
    faulty = sum(bool(run.errors or run.warnings) for run in fleet.runs)
    said = f"{faulty:,} of {counted(len(fleet.runs), 'run')} had a warning or an error."
    said += f" Their state: {tally}." if tally else ""
    said += f" {counted(len(fleet.failed), 'more input')} could not be read." if fleet.failed else ""
    damaged = sum(bool(run.skipped) for run in fleet.runs)
    return said + (f" Damaged parts of {counted(damaged, 'input')} were skipped." if damaged else "")


def rate(group: Group) -> str:
    return f"{group.rate:.{int(group.of >= 100)}%}" if group.rate >= 0.001 else "<0.1%"


def _group(group: Group, unfolded: bool) -> list[str]:
    rule, subject = group.signature.rule, group.signature.subject
    head = f"{rule} {subject}: {group.runs:,} of {counted(group.of, 'run')}"
    facts = details(group, len(group.inputs) if unfolded else 3)
    return [*paragraph(head), *(line for label, text in facts for line in paragraph(text, 12, f"  {label}"))]


def details(group: Group, most: int) -> Iterator[tuple[str, str]]:
    if group.signature.cause:
        yield "cause", group.signature.cause
    if since := _since(group):
        yield "when", since
    rates = (f"{each.version or 'unknown'} ({each.runs:,} of {each.of:,})" for each in group.versions)
    if group.versions[0].version:
        yield "versions", listing(rates, most + 1)
    yield "such as", group.example
    yield "in", listing(group.inputs, most)


def _since(group: Group) -> str:
    parts = []
    if group.is_regression:
        parts.append(
            f"since {group.versions[0].version} (not in {counted(group.clean_before, 'run')} of lower versions)"
        )
    if group.first_seen and group.last_seen:
        first, last = f"{group.first_seen:%Y-%m-%d}", f"{group.last_seen:%Y-%m-%d}"
        parts.append(f"seen on {first}" if first == last else f"seen from {first} to {last}")
    return "; ".join(parts)


def _listed(title: str, groups: Sequence[Group], most: int | None) -> list[str]:
    def row(group: Group) -> tuple[str, ...]:
        subject, cause = group.signature.subject, group.signature.cause
        subject += f" on {cause}" if cause and subject == str(CLUSTER_VERSION) else ""
        subject += f", since {group.versions[0].version}" if group.is_regression else ""
        return f"{group.runs:,} of {group.of:,}", rate(group), group.severity, group.signature.rule, subject

    lines = table([row(each) for each in groups[:most]], right=(0, 1))
    return [title, *lines, *rest_of(groups, most)] if groups else []


def _durations(mode: str, operators: Sequence[Durations], most: int | None) -> list[str]:
    rows = [("", "finished", "median", "90%", "99%", "longest", "unfinished")]
    for each in operators[:most]:
        p50, p90, p99, longest = map(spell_seconds, (each.p50, each.p90, each.p99, each.max))
        rows.append((each.operator, f"{each.runs:,}", p50, p90, p99, longest, f"{each.unfinished:,}"))
    return [durations_title(mode), *table(rows, right=range(1, 7)), *rest_of(operators, most)]


def durations_title(mode: str) -> str:
    where = {"update": "in updates", "install": "in installs", "steady": "outside updates"}.get(mode, "in other runs")
    return f"Operators' rollouts {where}"


def _outliers(outliers: Sequence[Outlier], most: int | None) -> list[str]:
    rows = [(it.operator, spell_length(it.length), spell_seconds(it.median), it.input) for it in outliers[:most]]
    lines = table([("", "took", "median", "in"), *rows], right=(1, 2))
    return ["Outliers", *lines, *rest_of(outliers, most)] if outliers else []


def _failures(failed: Sequence[Failure], most: int | None) -> list[str]:
    lines = [line for each in failed[:most] for line in paragraph(f"{each.input}: {each.reason}", 2)]
    return ["Not read", *lines, *rest_of(failed, most)] if failed else []
