"""Cause chains as text: the first in full, and the rest in as much detail as a screen has room for."""

from collections.abc import Mapping, Sequence

from models.report import Certainty, Evidence, Finding, LogLine, Outcome, Report, Severity
from models.words import counted, listing
from streamer.views.shared.findings import Chain, chains, field_change, notes, outlooks, trigger
from streamer.views.shared.trouble import shortened
from streamer.views.text.sheet import Sheet

STYLES = {Severity.ERROR: "bold red", Severity.WARNING: "bold yellow", Severity.INFO: "dim"}
_ROOM_IN_FULL = 18  # lines, after which a chain gets only its summary
_ROOM = 34  # and after which it is only counted
_MOST_EVIDENCE = 6
_MOST_SYMPTOMS = 4
_LONGEST_FACT = 260


def write_findings(sheet: Sheet, report: Report, unfolded: bool) -> None:
    found, outlook, start = chains(report), outlooks(report), len(sheet.lines)
    for number, chain in enumerate(found):
        used = 0 if unfolded else len(sheet.lines) - start
        sheet.line()
        if used > _ROOM:
            rules = listing(dict.fromkeys(each.root.rule for each in found[number:]))
            sheet.paragraph("", f"… and {counted(len(found) - number, 'more fault')} ({rules}); --all shows them.")
            break
        _write_chain(sheet, chain, outlook, in_full=used <= _ROOM_IN_FULL, unfolded=unfolded)
    if unfolded:
        for note in notes(report):
            sheet.line()
            _write_finding(sheet, note, outlook[note.id], unfolded)


def _write_finding(sheet: Sheet, finding: Finding, outlook: str, unfolded: bool, indent: str = "") -> None:
    _write_heading(sheet, finding, outlook, indent)
    indent = " " * (len(indent) + 2)
    sheet.paragraph(indent, finding.summary, "bold" if finding.severity is not Severity.INFO else "")
    if finding.trigger:
        lead = f"{indent}Trigger: "
        sheet.paragraph((lead, "magenta"), f"{sheet.clock(finding.trigger.at)} {trigger(finding)}".lstrip())
        for each in finding.trigger.fields if unfolded else ():
            sheet.paragraph(" " * len(lead), field_change(each), "dim")
    if finding.silenced:
        sheet.paragraph((f"{indent}Silenced: ", "dim"), finding.silenced)
    write_advice(sheet, finding, indent)
    write_evidence(sheet, finding.evidence, indent, unfolded)


def write_advice(sheet: Sheet, finding: Finding, indent: str) -> None:
    if finding.remedy:
        sheet.paragraph((f"{indent}Fix:   ", "green"), finding.remedy)
    for number, command in enumerate(finding.check if finding.outcome is not Outcome.HEALED else ()):
        sheet.line((f"{indent}{'' if number else 'Check:':7}", "green"), (command, "cyan"))


def write_evidence(sheet: Sheet, facts: Sequence[Evidence], indent: str, unfolded: bool) -> None:
    quoted = [each for each in facts if isinstance(each, LogLine)]
    shown = facts if unfolded else [*[each for each in facts if each not in quoted][:_MOST_EVIDENCE], *quoted]
    column = max((len(sheet.clock(each.at)) for each in shown), default=0)
    for each in shown:
        lead = f"{indent}{sheet.clock(each.at) or '·':{column}}  "
        fact = each.fact if unfolded else shortened(each.fact, _LONGEST_FACT)
        words = each.fact if each in quoted else f"{each.object}: {fact}"
        words += f" ({each.count:,} times)" if each.count > 1 else ""
        sheet.paragraph((lead, "dim"), words)


def _write_chain(sheet: Sheet, chain: Chain, outlook: Mapping[str, str], in_full: bool, unfolded: bool) -> None:
    if in_full:
        _write_finding(sheet, chain.root, outlook[chain.root.id], unfolded)
    else:
        _write_heading(sheet, chain.root, outlook[chain.root.id], "")
        sheet.paragraph("  ", chain.root.summary)
    shown = chain.symptoms if unfolded else chain.symptoms[: _MOST_SYMPTOMS if in_full else 0]
    for symptom, depth in shown:
        lead = f"{'  ' * min(depth, 6)}└ "
        if unfolded:
            _write_finding(sheet, symptom, outlook[symptom.id], unfolded, lead)
        else:
            sheet.paragraph((lead, STYLES[symptom.severity]), f"{symptom.rule}: {symptom.summary}")
    if rest := chain.symptoms[len(shown) :]:
        names = listing(dict.fromkeys(each.finding.subject for each in rest), 2)
        sheet.paragraph("  └ ", f"{counted(len(rest), 'more symptom' if shown else 'symptom')}: {names}", "dim")


def _write_heading(sheet: Sheet, finding: Finding, outlook: str, indent: str) -> None:
    when = sheet.clock(finding.since)
    grades = [
        outlook,
        when and (f"at {when}" if finding.until else f"since {when}"),
        "" if finding.certainty is Certainty.OBSERVED else finding.certainty,
    ]
    sheet.line(
        indent,
        (finding.severity.upper(), STYLES[finding.severity]),
        (f" {finding.rule}", "bold"),
        f" · {' · '.join(filter(None, grades))}",
        (f"  [{finding.id}]", "dim"),
    )
