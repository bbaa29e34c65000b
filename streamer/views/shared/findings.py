"""The findings as cause chains, and what every view says of one finding."""

from datetime import timedelta
from typing import NamedTuple

from models.report import Certainty, FieldChange, Finding, Outcome, Report, Severity
from models.words import spell_duration
from streamer.views.shared.spelling import stamp

_OUTCOMES = {Outcome.HEALED: "healed", Outcome.WAITING: "may still heal", Outcome.WILL_NOT_HEAL: "will not heal"}


class Symptom(NamedTuple):
    finding: Finding
    depth: int  # 1 if the root causes it directly


class Chain(NamedTuple):
    root: Finding
    symptoms: list[Symptom]


def chains(report: Report) -> list[Chain]:
    """Each root cause that is a warning or an error, with what follows from it."""
    found: list[Chain] = []
    depths: dict[str, int] = {}
    for finding in report.findings:
        if finding.caused_by and finding.caused_by[0] in depths:
            depths[finding.id] = depths[finding.caused_by[0]] + 1
            found[-1].symptoms.append(Symptom(finding, depths[finding.id]))
        elif finding.severity is not Severity.INFO:
            depths[finding.id] = 0
            found.append(Chain(finding, []))
    return found


def notes(report: Report) -> list[Finding]:
    """The findings that are in no chain. They are context, not faults."""
    chained = {each.finding.id for chain in chains(report) for each in chain.symptoms}
    return [each for each in report.findings if each.severity is Severity.INFO and each.id not in chained]


def outlooks(report: Report) -> dict[str, str]:
    """Each finding's outcome in words, by its id."""
    words: dict[str, str] = {}
    stuck: set[str] = set()
    for each in report.findings:  # each comes after its first cause, under which it is shown
        words[each.id] = "removed" if each.ended == "removed" else _OUTCOMES[each.outcome]
        if each.outcome is Outcome.WILL_NOT_HEAL:
            stuck.add(each.id)
        elif each.outcome is Outcome.WAITING and not stuck.isdisjoint(each.caused_by[:1]):
            stuck.add(each.id)
            words[each.id] = "waits on its cause"
        # A predicted race heals by itself. What is wrong with the cluster already may not.
        elif each.outcome is Outcome.WAITING and each.certainty is Certainty.PREDICTED and each.race:
            words[each.id] = "will heal"
    return words


def trigger(finding: Finding) -> str:
    """The change that triggered the finding, without its time."""
    change = finding.trigger
    if change is None:
        return ""
    is_clear = change.object == finding.subject or change.object in change.summary
    return change.summary if is_clear else f"in {change.object}, {change.summary}"


def field_change(change: FieldChange) -> str:
    return f"{change.field}: {change.old or '(none)'} → {change.new or '(none)'}"


def period(finding: Finding, report: Report) -> str:
    """When it began and how long it lasted, or nothing if neither is known."""
    if finding.since is None:
        return f"until {stamp(finding.until)}" if finding.until else ""
    if finding.times > 1 and finding.seconds_down is not None:
        span = (
            f"from {stamp(finding.since)} to {stamp(finding.until)}"
            if finding.until
            else f"since {stamp(finding.since)}"
        )
        return f"{span}, {finding.times:,} times, for {spell_duration(timedelta(seconds=finding.seconds_down))} in all"
    if finding.until:
        return f"from {stamp(finding.since)}, for {spell_duration(finding.until - finding.since)}"
    end = report.span.until or finding.since
    return f"since {stamp(finding.since)}" + (
        f", for at least {spell_duration(end - finding.since)}" if end > finding.since else ""
    )
