"""How a finding shows in any diagram: a mark on its subject, and a red arrow with the delay."""

from collections.abc import Iterable
from datetime import datetime

from models.report import Certainty, Finding, Outcome, Severity
from models.words import spell_duration
from streamer.views.diagrams.picture import Arrow, Box, Tone

_TONES = {Severity.ERROR: Tone.ERROR, Severity.WARNING: Tone.WARNING, Severity.INFO: Tone.PLAIN}
_OUTCOMES = {Outcome.HEALED: "healed", Outcome.WAITING: "ongoing", Outcome.WILL_NOT_HEAL: "will not heal"}
_STATES = {
    "late-prerequisite": "absent",
    "removed-prerequisite": "gone",
    "stale-prerequisite": "stale",
    "wait-cycle": "deadlocked",
}
_MOST_MARKS = 3
_LONGEST_KIND = 40  # letters; a longer one loses its group


def serious(findings: Iterable[Finding]) -> list[Finding]:
    return [each for each in findings if each.severity is not Severity.INFO]


def faulty_edge(finding: Finding) -> tuple[str, str] | None:
    if finding.race:
        return finding.race.first, finding.race.then
    is_root = not finding.caused_by and finding.cause != finding.subject
    return (finding.cause, finding.subject) if is_root and finding.cause else None


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda each: -each.severity.rank)


def object_box(name: str, seen: bool = True) -> Box:
    kind, _, rest = name.partition("/")
    namespace, _, short = rest.rpartition("/")
    kind = kind if len(kind) <= _LONGEST_KIND else kind.partition(".")[0]
    return Box(short or kind, [namespace] if namespace else [], above=kind, dashed=not seen, objects=(name,))


def mark(box: Box, finding: Finding) -> None:
    predicted = finding.certainty is Certainty.PREDICTED and finding.outcome is Outcome.WAITING
    outcome = "predicted" if predicted else finding.ended or _OUTCOMES[finding.outcome]
    line = f"{finding.rule}: {finding.severity}, {outcome}"
    if line not in box.lines and len(box.findings) < _MOST_MARKS:
        box.lines.append(line)
    box.findings.append(finding.id)
    box.tooltip = f"{box.tooltip} {finding.summary}" if len(box.findings) <= _MOST_MARKS else box.tooltip
    if box.tone is not Tone.ERROR and finding.severity is not Severity.INFO:
        box.tone = _TONES[finding.severity]


def fault_arrow(first: Box, then: Box, finding: Finding, now: datetime | None) -> Arrow:
    guessed = finding.certainty is not Certainty.OBSERVED
    lines = [*_delay(finding, now), *([str(finding.certainty)] if guessed else [])]
    return Arrow(first, then, lines, Tone.ERROR, dashed=guessed, findings=[finding.id])


def _delay(finding: Finding, now: datetime | None) -> list[str]:
    race = finding.race
    if race and race.first_at and race.then_at and race.first_at > race.then_at:
        return [f"{spell_duration(race.first_at - race.then_at)} late"]
    end = finding.until or now
    if not (finding.since and end):
        return [finding.rule]
    length = ("" if finding.until else "at least ") + spell_duration(end - finding.since)
    return [f"{_STATES.get(finding.rule, finding.rule)} for", length]
