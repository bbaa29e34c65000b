"""The way from a symptom to its cause, as text."""

from datetime import datetime

from models.answer import Answer
from models.report import Outcome
from models.status import UNKNOWN
from models.words import counted
from streamer.views.text.findings import STYLES, write_advice, write_evidence
from streamer.views.text.sheet import Sheet

_MOST_OTHERS = 4


def render(answer: Answer, now: datetime | None, on_terminal: bool) -> str:
    sheet, root = Sheet(on_terminal, now), answer.root
    if trouble := answer.trouble:
        sheet.paragraph(("Not ready, with no finding yet: ", "bold yellow"), f"{trouble.object} {trouble.fact}", "bold")
    elif root is None:
        status = answer.health.status if answer.health else UNKNOWN
        known = "" if status is UNKNOWN else f": it is {status}"
        sheet.paragraph("", f"No cause found for {answer.object}{known}.", "bold")
    else:
        lead = "Earlier, now healed: " if root.outcome is Outcome.HEALED else "Root cause: "
        sheet.paragraph((lead, STYLES[root.severity]), root.summary, "bold")
    sheet.line()
    _write_steps(sheet, answer)
    if root:
        sheet.line()
        write_advice(sheet, root, "")
        sheet.line()
        sheet.line((f"Evidence for {root.rule} [{root.id}]", "bold"))
        write_evidence(sheet, root.evidence, "  ", unfolded=True)
    if answer.changes:
        sheet.line()
        sheet.line((f"Last changes to {answer.object}", "bold"))
        for change in answer.changes:
            sheet.paragraph((f"  {sheet.clock(change.at) or '·'}  ", "dim"), change.summary)
    others = [f"{e.rule}{', healed' * (e.outcome is Outcome.HEALED)}: {e.summary}" for e in answer.other_roots]
    others[_MOST_OTHERS:] = [f"and {counted(len(others) - _MOST_OTHERS, 'other')}"] * (len(others) > _MOST_OTHERS)
    for heading, items in (
        ("Also bearing on it", others),
        ("Ruled out", answer.ruled_out),
        ("Could not see", answer.unseen),
    ):
        if items:
            sheet.line()
            sheet.line((heading, "bold"))
            for item in items:
                sheet.paragraph("  - ", item)
    return str(sheet)


def _write_steps(sheet: Sheet, answer: Answer) -> None:
    """A step a line, however long, so that each can be found with grep."""
    column = max(len(sheet.clock(step.at)) for step in answer.steps)
    for number, step in enumerate(answer.steps):
        fact = step.fact.removeprefix(f"{step.object} ")
        sheet.line(
            (f"{sheet.clock(step.at) or '·':{column}} {'←' if number else ' '} ", "dim"),
            (step.object, "bold"),
            f": {fact}",
            (" (inferred)" if step.inferred else "", "dim"),
        )
