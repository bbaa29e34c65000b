"""The firing alerts, in the words that the text, Markdown and HTML views share."""

from typing import NamedTuple

from models.report import Alert, Report
from models.words import listing, spell_duration

_RELEVANCE = {"began-in-update": "began during the update", "can-block-update": "can hold up an update"}


class Row(NamedTuple):
    name: str
    severity: str
    where: str
    state: str  # such as "firing for 6 min; began during the update"
    message: str
    runbook: str


def rows(report: Report, unfolded: bool = False) -> list[Row]:
    """One for each name among the relevant alerts. Unfolded, one for each alert."""
    alike: dict[object, list[Alert]] = {}
    for each in report.alerts:
        if unfolded or each.relevance:
            alike.setdefault(each if unfolded else (each.name, each.severity, each.relevance), []).append(each)
    return [_row(each, report) for each in alike.values()]


def others(report: Report) -> list[str]:
    """The names of those that only --all describes."""
    return list(dict.fromkeys(each.name for each in report.alerts if not each.relevance))


def _row(alike: list[Alert], report: Report) -> Row:
    first = max(alike, key=lambda each: (bool(each.runbook), bool(each.message)))
    places = (each.object or (each.namespace and f"namespace {each.namespace}") for each in (first, *alike))
    since, now = min((each.since for each in alike if each.since), default=None), report.span.until
    firing = f"{len(alike):,} firing" if len(alike) > 1 else "firing"
    firing += f" for {spell_duration(now - since)}" if since and now and since < now else ""
    state = "; ".join(filter(None, (firing, _RELEVANCE.get(first.relevance or ""))))
    where = listing(dict.fromkeys(filter(None, places)), 2)
    return Row(first.name, first.severity, where, state, first.message, first.runbook)
