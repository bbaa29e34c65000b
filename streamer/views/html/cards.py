"""The first screen: the verdict, and a card for each root cause and note."""

from typing import NamedTuple

from models.report import Finding, Outcome, Report, Severity
from models.words import counted
from streamer.views import digest

_MOST_UNFOLDED = 5


class Verdict(NamedTuple):
    headline: str
    tone: str  # the worst open severity; else "info", or "none" for an all-clear
    tally: str = ""
    open: str = ""  # how many findings are
    phrases: tuple[str, ...] = ()


class Card(NamedTuple):
    finding: Finding
    symptoms: list[digest.Symptom]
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
    headline, *tally = digest.verdict(report)
    phrases = digest.progress(report)
    if report.coverage.gaps:
        phrases.append(f"{counted(len(report.coverage.gaps), 'gap')} in the evidence")
    lasting = _lasting(list(report.findings))
    if lasting and not digest.is_forecast(report):
        open = counted(len(lasting), "open finding")
        # Beside one open finding, "1 fault" would say nothing.
        rest = tally if len(lasting) < sum(each.severity is not Severity.INFO for each in report.findings) else []
        in_all = [f"{each} in all" for each in rest] or (tally if len(lasting) > 1 else [])
        return Verdict(headline, _worst(lasting), open, open, (*in_all, *phrases))
    clear = not (digest.chains(report) or report.not_ready or report.cluster.failing)
    return Verdict(headline, "none" if clear else _worst(lasting), "".join(tally), phrases=tuple(phrases))


def listing_verdict(report: Report) -> Verdict:
    read = f"{counted(report.coverage.observations, 'record')} so far"
    return Verdict("Reading the cluster…", "info", phrases=("There is no verdict until every kind is listed", read))


def cards(report: Report, *, live: bool) -> list[Card]:
    chains = digest.chains(report)
    roots = [
        Card(*chain, fold="more-cards" if number >= _MOST_UNFOLDED else "", open=number == 0)
        for number, chain in enumerate(chains)
    ]
    notes = [Card(each, [], "notes") for each in digest.notes(report)]
    # On a live page, a card that is being read stays when its finding turns out to be a symptom.
    symptoms = [Card(each.finding, [], "symptom-cards") for chain in chains for each in chain.symptoms if live]
    return [*roots, *notes, *symptoms]


def _lasting(findings: list[Finding]) -> list[Finding]:
    faults = (each for each in findings if each.severity is not Severity.INFO and each.outcome is not Outcome.HEALED)
    return sorted(faults, key=lambda each: -each.severity.rank)


def _worst(findings: list[Finding]) -> str:
    return max((each.severity for each in findings), key=lambda each: each.rank, default=Severity.INFO)
