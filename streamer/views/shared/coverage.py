"""What the evidence covers, and what it could not show."""

from models.report import Report
from models.words import counted, listing
from streamer.views.shared.spelling import stamp


def covered(report: Report) -> str:
    """The evidence's period, or a snapshot's moment."""
    since, until = report.span.since, report.span.until
    if not (since and until):
        return ""
    return f"as of {stamp(until)}" if stamp(since) == stamp(until) else f"from {stamp(since)} to {stamp(until)}"


def limits(report: Report) -> list[str]:
    """What the evidence could not show."""
    coverage = report.coverage
    return [
        *coverage.notices,
        *(
            f"Gap in {_kinds(gap.kinds)} from {stamp(gap.since)}"
            f" to {stamp(gap.until) if gap.until else 'the end'}: {gap.reason}"
            for gap in coverage.gaps
        ),
        *(f"{kind} was not watched: {reason}" for kind, reason in coverage.unwatched.items()),
        *(f"{each.rule} did not run: {each.reason}" for each in coverage.rules_not_run),
        *(f"Skipped {each.where}: {each.reason}" for each in coverage.skipped),
    ]


def _kinds(kinds: tuple[str, ...]) -> str:
    return counted(len(kinds), "kind") if len(kinds) > 3 else listing(kinds) or "every kind"
