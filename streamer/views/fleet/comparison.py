"""A comparison as text: the answer, then the findings, the durations and the order."""

from collections.abc import Iterator, Sequence

from models.report import Finding
from models.report.update import INSTALL_OR_UPDATE
from models.words import counted, listing
from streamer.fleet.comparison import Comparison, OperatorChange, OrderChange, Showing
from streamer.fleet.digest import Run
from streamer.views.fleet.layout import page, paragraph, rest_of, spell_length, spell_seconds, table

_MOST = 10
_NOTABLE_SECONDS, _NOTABLE_SHARE = 5, 0.1  # a smaller difference is the noise between any two runs


def as_text(comparison: Comparison, unfolded: bool = False) -> str:
    most = None if unfolded else _MOST
    notable = [each for each in comparison.operators if is_notable(each)]
    return page(
        [line for sentence in answer(comparison) for line in paragraph(sentence)],
        [
            *paragraph(describe_run(comparison.a), 5, "  A"),
            *paragraph(describe_run(comparison.b), 5, "  B"),
            *(line for notice in comparison.notices for line in paragraph(notice, 2)),
        ],
        _findings("New in B", comparison.new_findings, most),
        _durations(comparison.operators, comparison.operators if unfolded else notable, most),
        _order(comparison.order_changes, most),
        _findings("Only in A", comparison.gone_findings, most),
        _findings("In both", comparison.common_findings, most),
    )


def answer(comparison: Comparison) -> list[str]:
    """The verdict, and then what differs most."""
    notable = [each for each in comparison.operators if is_notable(each)]
    return list(filter(None, [_verdict(comparison), _unfinished(notable), _largest(notable)]))


def _verdict(comparison: Comparison) -> str:
    a, b, new = comparison.a, comparison.b, comparison.new_findings
    said = f"B has {_news(new)}"
    if a.length and b.length and a.length.finished and b.length.finished:
        extra = b.length.seconds - a.length.seconds
        how = f"{spell_seconds(abs(extra))} {'longer' if extra > 0 else 'less'}" if extra else "as long as A"
        said += f", and took {how}"
    elif b.length and not b.length.finished and all(each.unfinished_in in (None, "A") for each in comparison.operators):
        said += ", and did not finish" if not a.length or a.length.finished else ", and neither run finished"
    return f"{said}."


def _unfinished(changes: Sequence[OperatorChange]) -> str:
    sentences = []
    for runs, words in (("B", "B"), ("both", "either run"), ("A", "A")):
        if held := [each for each in changes if each.unfinished_in == runs]:
            times = f" (A: {describe_showing(held[0].a)}; B: {describe_showing(held[0].b)})" if len(held) == 1 else ""
            sentences.append(f"{listing(each.operator for each in held)} did not finish in {words}{times}.")
    return " ".join(sentences)


def _largest(notable: Sequence[OperatorChange]) -> str:
    timed = [(each, each.difference) for each in notable if each.difference and not each.unfinished_in]
    if not timed:
        return ""
    other = "other " * any(each.unfinished_in for each in notable)
    return f"The largest {other}difference is {timed[0][0].operator}: {signed(timed[0][1], timed[0][0])}."


def _news(new: Sequence[Finding]) -> str:
    symptoms = symptom_ids(new)
    roots = [each for each in new if each.id not in symptoms]
    if not roots:
        return "no new fault"
    said = f"{counted(len(roots), 'new fault')} ({listing(dict.fromkeys(each.rule for each in roots))})"
    return said + f" with {counted(len(new) - len(roots), 'symptom')}" * (len(new) > len(roots))


def symptom_ids(findings: Sequence[Finding]) -> set[str]:
    ids = {each.id for each in findings}
    return {each.id for each in findings if not ids.isdisjoint(each.caused_by)}


def describe_run(run: Run) -> str:
    versions = " to ".join(filter(None, (run.from_version, run.to_version)))
    what = [f"{run.mode} {versions}".strip(), run.state] if run.mode in INSTALL_OR_UPDATE else [versions]
    what += [spell_length(run.length)] if run.length else []
    what += [counted(number, noun) for number, noun in ((run.errors, "error"), (run.warnings, "warning")) if number]
    return f"{run.input}: {', '.join(filter(None, what))}"


def _findings(title: str, findings: Sequence[Finding], most: int | None) -> list[str]:
    symptoms, lines = symptom_ids(findings), []
    for finding in findings[:most]:
        lead = "    ↳ " if finding.id in symptoms else "  - "
        lines += paragraph(f"{finding.severity}, {finding.rule}: {finding.summary}", len(lead), lead)
    return [title, *lines, *rest_of(findings, most)] if findings else []


def is_notable(change: OperatorChange) -> bool:
    a, b = change.a, change.b
    if a is None or b is None or a.phase != b.phase or change.unfinished_in:
        return True
    least = max(_NOTABLE_SECONDS, _NOTABLE_SHARE * a.length.seconds) if a.length else _NOTABLE_SECONDS
    return abs(change.difference or 0) >= least


def _durations(every: Sequence[OperatorChange], shown: Sequence[OperatorChange], most: int | None) -> list[str]:
    rows = [
        (
            each.operator,
            describe_showing(each.a),
            describe_showing(each.b),
            signed(each.difference, each) if each.difference else "",
        )
        for each in shown[:most]
    ]
    lines = [*table([("", "A", "B", "difference"), *rows], right=(1, 2, 3))] if rows else []
    timed = [each for each in every if each not in shown and each.difference is not None]
    untimed = len(every) - len(shown) - len(timed)
    alike = [f"  {counted(len(timed), 'other operator' if rows else 'operator')} took about as long"] if timed else []
    alike += [f"  {counted(untimed, 'operator')} could not be timed in both"] if untimed else []
    return ["Operators", *lines, *rest_of(shown, most), *alike] if every else []


def describe_showing(showing: Showing | None) -> str:
    if showing is None:
        return "not seen"
    return spell_length(showing.length) if showing.length else showing.phase


def signed(difference: float, change: OperatorChange) -> str:
    exact = all(each and each.length and each.length.finished for each in (change.a, change.b))
    return f"{'+' if difference > 0 else '-'}{spell_seconds(abs(difference))}" + ("" if exact else " or more")


def _order(changes: Sequence[OrderChange], most: int | None) -> list[str]:
    def rows() -> Iterator[tuple[str, ...]]:
        yield "start of", "against", "in A", "in B"
        for each in changes[:most]:
            lead, lag = spell_seconds(each.lead_in_a), spell_seconds(each.lag_in_b)
            yield each.first, each.then, f"{lead} before", f"{lag} after"

    return ["Changed order", *table(list(rows()), right=(2, 3)), *rest_of(changes, most)] if changes else []
