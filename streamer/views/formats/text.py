"""The report as text: the verdict, the findings with their evidence, the timeline, and what the evidence covers."""

from msgspec.structs import replace

from models.report import Outcome, Report
from models.words import counted, listing, spell_duration
from streamer.views.result import Result
from streamer.views.shared import nodes
from streamer.views.shared.coverage import limits
from streamer.views.shared.findings import chains, notes
from streamer.views.shared.progress import progress, time_left
from streamer.views.shared.spelling import stamp
from streamer.views.shared.verdict import is_all_clear, is_forecast, verdict_sentences
from streamer.views.text.findings import STYLES, write_findings
from streamer.views.text.nodes import write_nodes
from streamer.views.text.resources import write_resources
from streamer.views.text.rollouts import write_rollouts
from streamer.views.text.sheet import Sheet
from streamer.views.text.timeline import write_timeline
from streamer.views.text.trouble import write_alerts, write_disruptions, write_not_ready

_MOST_LIMITS = 6


def render(result: Result) -> str:
    report = result.report
    sheet = Sheet(result.on_terminal, report.span.until)
    _write_verdict(sheet, report)
    write_findings(sheet, report, result.unfolded)
    write_nodes(sheet, report, result.unfolded)
    write_not_ready(sheet, report, result.unfolded)
    write_alerts(sheet, report, result.unfolded)
    write_disruptions(sheet, report, result.unfolded)
    write_timeline(sheet, write_rollouts(sheet, report, result.unfolded), result.unfolded)
    write_resources(sheet, report, result.unfolded)
    _write_coverage(sheet, report, result.unfolded)
    return str(sheet)


def _write_verdict(sheet: Sheet, report: Report) -> None:
    roots = [chain.root for chain in chains(report)]
    lasting = [each.severity for each in roots if each.outcome is not Outcome.HEALED]
    style = STYLES[max(lasting, key=lambda each: each.rank)] if lasting else "bold"
    style = "bold green" if is_all_clear(report) else style
    sheet.paragraph("", " ".join(f"{each}." for each in verdict_sentences(report)), style)
    if phrases := progress(report):
        sheet.paragraph("", " · ".join(phrases))
    if left := time_left(report):
        sheet.paragraph("", f"{left}.")
    if paused := nodes.paused(report):
        sheet.paragraph("", f"{paused}.", "yellow")


def _write_coverage(sheet: Sheet, report: Report, unfolded: bool) -> None:
    coverage, span = report.coverage, report.span
    sources = listing((f"{each.name} ({each.format})" for each in coverage.sources), 100 if unfolded else 3)
    when = ""
    if span.since and span.until:
        moment = sheet.clock(span.since) == sheet.clock(span.until)
        when = f", {'as of' if moment else 'from'} {stamp(span.since)}"
        when += "" if moment else f", over {spell_duration(span.until - span.since)}"
    sheet.line()
    sheet.paragraph("", f"Read {counted(coverage.observations, 'record')}{sources and ' of '}{sources}{when}.", "dim")
    if unfolded:
        remarks = limits(report)
    else:
        remarks = limits(replace(report, coverage=replace(coverage, rules_not_run=(), skipped=())))
        remarks[_MOST_LIMITS:] = [f"… and {len(remarks) - _MOST_LIMITS} more"] * (len(remarks) > _MOST_LIMITS)
        remarks += _folded(report)
    for remark in remarks:
        sheet.paragraph("", remark, "dim")


def _folded(report: Report) -> list[str]:
    coverage, hidden = report.coverage, notes(report)
    silenced = sum(each.silenced is not None for each in hidden)
    # Most rules never apply to manifests, and preflight's notices say what more input would add.
    idle = "" if is_forecast(report) else listing((each.rule for each in coverage.rules_not_run), 4)
    parts = [
        coverage.skipped and f"{counted(len(coverage.skipped), 'damaged part')} of the input skipped",
        idle and f"no evidence to run {idle}",
        silenced and f"{counted(silenced, 'finding')} silenced",
        len(hidden) > silenced and f"{counted(len(hidden) - silenced, 'info finding')} folded away",
    ]
    said = "; ".join(part for part in parts if isinstance(part, str) and part)
    return [f"{said[0].upper()}{said[1:]}. --all says more."] if said else []
