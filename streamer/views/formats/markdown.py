"""Markdown to paste into a bug report: the verdict and the cause chains, with the rest folded away."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from models.report import Finding, Report
from models.words import counted, in_full, listing, spell_duration
from streamer.views.diagrams import cause_chain, to_mermaid
from streamer.views.result import Result
from streamer.views.shared import alerts, nodes, trouble
from streamer.views.shared.coverage import covered, limits
from streamer.views.shared.findings import Chain, chains, field_change, notes, outlooks, period, trigger
from streamer.views.shared.progress import has_failed, noun, progress, time_left
from streamer.views.shared.spelling import percent, stamp
from streamer.views.shared.verdict import verdict_sentences

# GitHub refuses an issue or a comment of over 65,536 characters. These shares leave room for the reporter's words.
_CHAINS_SHARE = 24_000
_SYMPTOMS_SHARE = 4_000
_FOLD_SHARE = 4_000
_EVIDENCE_SHARE = 12_000

# Backslashes do not stop mentions, issue references, emoji or bare links. A code span stops them all.
_PROSE = re.compile(r"(?!www\.|GH-\d)[^\W_](?:[^\W_]|[-.,'=%+]|:(?=\d))*|", re.IGNORECASE)
_WORD = re.compile(r"""([("']*)(.*?)([)"'.,;:?…]*)""")
_LONGEST_WORD = 1_000


def render(result: Result) -> str:
    report = result.report
    headline, *tally = verdict_sentences(report)
    how_far = "; ".join(progress(report))
    outlook = outlooks(report)
    sections = [_chain(chain, report, outlook) for chain in chains(report)]
    facts = [f"- {label}: {value}" for label, value in _cluster(report) if value]
    blocks = [
        f"## {_text(headline)}",
        " ".join(filter(None, [*(f"**{each}.**" for each in tally), how_far and f"{_text(how_far)}."])),
        _text(f"{paused}.") if (paused := nodes.paused(report)) else "",
        *_within(_CHAINS_SHARE, sections, "{} more not shown."),
        "\n".join(["### Cluster", "", *facts]) if facts else "",
        _table("Not ready", ("Object", "State", "Reason"), list(_not_ready(report))),
        _table("Alerts", ("Alert", "Severity", "About", "State", "Message"), list(_alerts(report))),
        _text(f"Also firing: {listing(rest, 20)}.") if (rest := alerts.others(report)) else "",
        _table("Disruptions", ("Unavailable", "For", "Times", "Reason"), list(_downtime(report))),
        _table("Nodes", ("Node", "Pool", "State", "Steps", "Detail"), list(_nodes(report))),
        _section("Nodes that are not being updated", [f"- {_text(each)}" for each in nodes.idle(report, 10)]),
        _diagram(result),
        _fold("Notes", [f"- {each.rule}: {_text(each.summary)}" for each in notes(report)]),
        _fold(
            f"{noun(report.operators).capitalize()}s",
            list(_operators(report)),
            (noun(report.operators).capitalize(), "Version", "Phase", "Health", "Took"),
        ),
        _fold("Each disruption", list(_disruptions(report)), ("Unavailable", "From", "For")),
        _fold("Critical path", list(_legs(report)), ("Step", "From", "Took", "Share")),
        _fold("Limits of the evidence", [f"- {_text(each)}" for each in limits(report)]),
        _provenance(report),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _cluster(report: Report) -> Iterator[tuple[str, str | None]]:
    cluster = report.cluster
    yield "Cluster ID", cluster.id and _code(cluster.id)
    yield "From version", cluster.from_version and _code(cluster.from_version)
    yield "To version" if cluster.from_version else "Version", cluster.to_version and _code(cluster.to_version)
    yield "Requested", cluster.requested and _code(cluster.requested)
    yield "Started", stamp(cluster.started) if cluster.started else ""
    yield "Completed", stamp(cluster.completed) if cluster.completed else ""
    yield "Estimate", _text(time_left(report))
    yield "ClusterVersion says", _text(cluster.message) if cluster.state != "complete" else ""


def _not_ready(report: Report) -> Iterator[str]:
    for each in report.not_ready:
        yield _row(
            [_code(each.object), trouble.how_long(each, report), _text(trouble.why(each, in_full(each.message)))]
        )


def _alerts(report: Report) -> Iterator[str]:
    for each in alerts.rows(report):
        words = (each.severity, each.where, each.state, f"{each.message} {each.runbook}")
        yield _row([_code(each.name), *map(_text, words)])


def _downtime(report: Report) -> Iterator[str]:
    for each in report.downtime:
        yield _row([_code(each.object), trouble.time_down(each), f"{each.times:,}", _text(each.reason)])


def _disruptions(report: Report) -> Iterator[str]:
    for each in report.disruptions:
        length = spell_duration(each.until - each.since) if each.until else "not over"
        yield _row([_code(each.object), stamp(each.since), length])


def _chain(chain: Chain, report: Report, outlook: Mapping[str, str]) -> str:
    root = chain.root
    symptoms = [
        f"{'  ' * (depth - 1)}- {each.severity}, {each.rule} ({outlook[each.id]}): {_text(each.summary)}"
        for each, depth in chain.symptoms
    ]
    facts = (outlook[root.id].capitalize(), root.certainty, period(root, report))
    blocks = [
        f"### {root.severity.capitalize()}: {root.rule}",
        _text(root.summary),
        f"{'; '.join(filter(None, facts))}. Finding {_code(root.id)}.",
        _trigger(root),
        _section("It led to", _within(_SYMPTOMS_SHARE, symptoms, "- and {} more")),
        _section("Evidence", _within(_EVIDENCE_SHARE, _evidence(root), "- and {} more")),
        root.remedy and f"**Remedy:** {_text(root.remedy)}",
        _section("Check", _commands(root.check)),
    ]
    return "\n\n".join(filter(None, blocks))


def _trigger(finding: Finding) -> str:
    if finding.trigger is None:
        return ""
    when = f"{stamp(finding.trigger.at)}, " if finding.trigger.at else ""
    fields = [f"- {_code(field_change(each))}" for each in finding.trigger.fields]
    lines = _within(_SYMPTOMS_SHARE, fields, "- and {} more")
    return f"**Trigger:** {when}{_text(trigger(finding))}" + "\n".join(["", "", *lines]) * bool(lines)


def _diagram(result: Result) -> str:
    """The first chain, if it involves more than one object."""
    for chain in chains(result.report)[:1]:
        picture = cause_chain(result.report, result.graph(), chain.root.id)
        source = to_mermaid(picture)
        if (chain.symptoms or chain.root.race) and picture.arrows and len(source) <= _FOLD_SHARE:
            return f"<details><summary>Diagram</summary>\n\n```mermaid\n{source.rstrip()}\n```\n\n</details>"
    return ""


def _evidence(finding: Finding) -> list[str]:
    return [
        f"- {stamp(each.at) + ' ' if each.at else ''}{_code(each.object)}: {_text(each.fact)}"
        + (f" ({each.count:,} times)" if each.count > 1 else "")
        for each in finding.evidence
    ]


def _commands(commands: Sequence[str]) -> list[str]:
    fence = "``" + _backticks(" ".join(commands))
    return [f"{fence}sh", *map(_line, commands), fence] if commands else []


def _operators(report: Report) -> Iterator[str]:
    for each in report.operators:
        took = (
            spell_duration(each.finished - each.started)
            if each.started and each.finished and each.started < each.finished
            else ""
        )
        phase = "failed" if has_failed(each) else each.phase
        yield _row([_text(each.name), _text(each.version or ""), phase, each.health, took])


def _nodes(report: Report) -> Iterator[str]:
    now = report.span.until
    for each in nodes.by_importance(report):
        steps = ", ".join(f"{step} {spell_duration(spent)}" for step, spent in nodes.time_in_steps(each, now).items())
        yield _row(
            [
                _code(nodes.name(each)),
                *map(_text, (each.pool or "", nodes.state_words(each, now), steps, nodes.detail(each))),
            ]
        )


def _legs(report: Report) -> Iterator[str]:
    for leg in report.critical_path:
        took = spell_duration(leg.until - leg.since)
        yield _row([_code(leg.object), stamp(leg.since), took, percent(leg.share).replace("<", "&lt;")])


def _provenance(report: Report) -> str:
    sources = listing(_code(each.name) for each in report.coverage.sources)
    words = f"rolltrace read {counted(report.coverage.observations, 'record')}" + (f" of {sources}" if sources else "")
    return ", ".join(filter(None, [words, covered(report)])) + "."


def _section(title: str, lines: Sequence[str]) -> str:
    return "\n".join([f"**{title}:**", "", *lines]) if lines else ""


def _table(title: str, columns: Sequence[str], rows: Sequence[str]) -> str:
    head = [f"### {title}", "", _row(columns), _row(["---"] * len(columns))]
    return "\n".join([*head, *_within(_FOLD_SHARE, rows, "\nand {} more")]) if rows else ""


def _fold(title: str, lines: Sequence[str], columns: Sequence[str] = ()) -> str:
    head = [_row(columns), _row(["---"] * len(columns))] if columns else []
    body = [*head, *_within(_FOLD_SHARE, lines, "\nand {} more")]
    return "\n".join([f"<details><summary>{title} ({len(lines):,})</summary>", "", *body, "", "</details>"]) * bool(
        lines
    )


def _within(share: int, parts: Sequence[str], rest: str) -> list[str]:
    """The first parts that fit, and then how many did not."""
    for index, part in enumerate(parts):
        share -= len(part) + 2
        if share < 0 and index:
            return [*parts[:index], rest.format(len(parts) - index)]
    return list(parts)


def _row(cells: Iterable[str]) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _text(text: str) -> str:
    """Words stay prose. Names, and whatever else Markdown could act on, become code."""
    parts = [_parts(word) for word in _line(text).split()]
    words = [before + (core if _PROSE.fullmatch(core) else _code(core)) + after for before, core, after in parts]
    return re.sub(r"^(\d+)([.)])(?= |$)", r"\1\\\2", " ".join(words))  # else it would start a list


def _parts(word: str) -> tuple[str, ...]:
    """A word's opening punctuation, the word, and its closing punctuation."""
    match = _WORD.fullmatch(word) if len(word) <= _LONGEST_WORD else None
    return match.groups() if match else ("", word, "")


def _code(text: str) -> str:
    ticks, padding = _backticks(text), " " * ("`" in text)
    return f"{ticks}{padding}{_line(text)}{padding}{ticks}"


def _backticks(text: str) -> str:
    return "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)


def _line(text: str) -> str:
    return "".join(each if each.isprintable() else " " for each in text)
