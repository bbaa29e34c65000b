"""The first screen: the verdict, and a card for each root cause and note."""

from typing import NamedTuple

from models.report import Finding, Outcome, Report, Severity
from models.words import counted
from streamer.views.shared.findings import Symptom, chains, notes
from streamer.views.shared.progress import progress
from streamer.views.shared.verdict import is_all_clear, is_forecast, verdict_sentences

_MOST_UNFOLDED = 5


class Verdict(NamedTuple):
    headline: str
    tone: str  # the worst open severity; else "info", or "none" for an all-clear
    tally: str = ""
    open: str = ""  # how many findings are
    phrases: tuple[str, ...] = ()


class Card(NamedTuple):
    finding: Finding
    symptoms: list[Symptom]
    fold: str = ""  # the id of the fold that hides it
    open: bool = False

    @property
    def lasting(self) -> list[Finding]:
        """What is still open in its chain: the root if that is, and then the worst first."""
        return _lasting([self.finding]) + _lasting([each.finding for each in self.symptoms])

    @property
    def tone(self) -> str:
        return _worst(self.lasting)


def verdict(report: Report) -> Verdict:
    headline, *tally = verdict_sentences(report)
    phrases = progress(report)
    if report.coverage.gaps:
        phrases.append(f"{counted(len(report.coverage.gaps), 'gap')} in the evidence")
    lasting = _lasting(list(report.findings))
    if lasting and not is_forecast(report):
        open = counted(len(lasting), "open finding")
        some_ended = len(lasting) < sum(each.severity is not Severity.INFO for each in report.findings)
        chained = any(each.symptoms for each in chains(report))
        in_all = [each + " in all" * some_ended for each in tally if some_ended or chained]
        return Verdict(headline, _worst(lasting), open, open, (*in_all, *phrases))
    words, clear = "".join(tally), is_all_clear(report)
    if clear and report.not_ready:
        words = f"No fault so far, but {counted(len(report.not_ready), 'object')} not ready"
    return Verdict(headline, "none" if clear and not report.not_ready else _worst(lasting), words, "", tuple(phrases))


def listing_verdict(report: Report) -> Verdict:
    read = f"{counted(report.coverage.observations, 'record')} so far"
    return Verdict("Reading the cluster…", "info", phrases=("There is no verdict until every kind is listed", read))


def cards(report: Report, *, live: bool) -> list[Card]:
    found = chains(report)
    roots = [
        Card(*chain, fold="more-cards" if number >= _MOST_UNFOLDED else "", open=number == 0)
        for number, chain in enumerate(found)
    ]
    note_cards = [Card(each, [], "notes") for each in notes(report)]
    # On a live page, a card that is being read stays when its finding turns out to be a symptom.
    symptoms = [Card(each.finding, [], "symptom-cards") for chain in found for each in chain.symptoms if live]
    return [*roots, *note_cards, *symptoms]


def _lasting(findings: list[Finding]) -> list[Finding]:
    faults = (each for each in findings if each.severity is not Severity.INFO and each.outcome is not Outcome.HEALED)
    return sorted(faults, key=lambda each: -each.severity.rank)


def _worst(findings: list[Finding]) -> str:
    return max((each.severity for each in findings), key=lambda each: each.rank, default=Severity.INFO)
