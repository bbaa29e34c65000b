"""Objects that are not ready, alerts and disruptions, as text."""

from models.report import Report, Resource
from models.status import FAILED
from models.words import counted, gist, in_full, listing
from streamer.views.shared import alerts, trouble
from streamer.views.shared.spelling import short_name
from streamer.views.text.sheet import Sheet

_MOST_ROWS = 5
_LONGEST_REASON = 200


def write_not_ready(sheet: Sheet, report: Report, unfolded: bool) -> None:
    if not report.not_ready:
        return
    alike: dict[object, list[Resource]] = {}
    for each in report.not_ready:
        same_fault = (each.object.partition("/")[0], each.status, each.reason, each.message)
        alike.setdefault(each if unfolded or not each.reason else same_fault, []).append(each)
    shown = list(alike.values())[: None if unfolded else _MOST_ROWS]
    sheet.line()
    sheet.line(("Not ready", "bold"))
    for first, *others in shown:
        why = trouble.why(first, in_full(first.message) if unfolded else gist(first.message, 180))
        who = first.object + (f" and {len(others):,} more like it" if others else "")
        words = f"{who}, {trouble.how_long(first, report)}" + (f": {why}" if why else "")
        sheet.paragraph(("  - ", "yellow" if first.status is FAILED else "dim"), words)
    _write_rest(sheet, len(report.not_ready) - sum(map(len, shown)))


def write_alerts(sheet: Sheet, report: Report, unfolded: bool) -> None:
    if not report.alerts:
        return
    rows = alerts.rows(report, unfolded)
    shown = rows[: None if unfolded else _MOST_ROWS]
    sheet.line()
    sheet.line(("Alerts", "bold"))
    for each in shown:
        title = each.name + f" ({each.severity})" * bool(each.severity)
        lead = ("  - ", "red" if each.severity == "critical" else "yellow")
        sheet.paragraph(lead, f"{title}, {each.state}" + f": {each.where}" * bool(each.where))
        sheet.paragraph("    ", each.message if unfolded else gist(each.message, _LONGEST_REASON), "dim")
        sheet.paragraph("    ", each.runbook, "dim")
    if rest := [] if unfolded else [*(each.name for each in rows[len(shown) :]), *alerts.others(report)]:
        sheet.paragraph("  ", f"Also firing: {listing(dict.fromkeys(rest), 4)}. --all says more.", "dim")


def write_disruptions(sheet: Sheet, report: Report, unfolded: bool) -> None:
    if not report.downtime:
        return
    shown = report.downtime if unfolded else report.downtime[:_MOST_ROWS]
    rows = [
        (short_name(each.object), trouble.time_down(each), counted(each.times, "time") if each.times > 1 else "once")
        for each in shown
    ]
    name_width, length_width, times_width = (max(map(len, column)) for column in zip(*rows, strict=True))
    sheet.line()
    sheet.line(("Disruptions", "bold"), (": how long each was unavailable", "dim"))
    for each, (name, length, times) in zip(shown, rows, strict=True):
        lead = f"  {name:{name_width}}  {length:>{length_width}}  {times:{times_width}}  "
        reason = each.reason if unfolded else trouble.cause_of(each, _LONGEST_REASON)
        sheet.paragraph((lead, "red" if each.ongoing else ""), reason or "no reason given", "dim")
    _write_rest(sheet, len(report.downtime) - len(shown))


def _write_rest(sheet: Sheet, number: int) -> None:
    if number:
        sheet.line((f"  … and {number:,} more; --all shows them.", "dim"))
