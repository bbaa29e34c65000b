"""The report in a few words, and its findings as chains, for the outputs that are read away from the terminal."""

from datetime import UTC, datetime
from typing import NamedTuple

from models.machines import Phase
from models.report import Certainty, Finding, Operator, Outcome, Report, Severity
from models.words import counted, listing, spell_duration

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
        # A predicted race passes by itself. What is wrong with the cluster already may not.
        elif each.outcome is Outcome.WAITING and each.certainty is Certainty.PREDICTED and each.race:
            words[each.id] = "will heal"
    return words


def is_forecast(report: Report) -> bool:
    """Preflight's report is of no period."""
    return report.span.until is None


def headline(report: Report) -> str:
    cluster = report.cluster
    source = f" from {cluster.from_version}" if cluster.from_version else ""
    if is_forecast(report):
        source = "" if cluster.from_version == cluster.to_version else source
        return tally(report) + (f" for the update{source} to {cluster.to_version}" if cluster.to_version else "")
    if cluster.mode == "update":
        subject = f"The update{source}" + (f" to {cluster.to_version}" if cluster.to_version else "")
    elif cluster.mode == "install":
        subject = "The install" + (f" of {cluster.to_version}" if cluster.to_version else "")
    else:
        subject = "The cluster" + (f" at {cluster.to_version}" if cluster.to_version else "")
        states = {"stalled": "has a fault", "progressing": "is rolling out changes", "complete": "has settled"}
        if cluster.state == "stalled" and (found := chains(report)) and not any(each.symptoms for each in found):
            return f"{subject} has {tally(report)}"
        if cluster.state in states:
            return f"{subject} {states[cluster.state]}"
        return "The evidence shows " * bool(chains(report)) + tally(report)
    if cluster.state == "complete":
        took = cluster.started and cluster.completed and cluster.completed - cluster.started
        return f"{subject} completed" + (f" in {spell_duration(took)}" if took else "")
    if cluster.state == "stalled" and cluster.completed and all(each.updated >= each.nodes for each in report.pools):
        return f"{subject} completed, but the cluster has a fault"
    states = {"stalled": "is stalled", "progressing": "is in progress", "unknown": "is in an unknown state"}
    return f"{subject} {states[cluster.state]}"


def tally(report: Report) -> str:
    found = chains(report)
    verb = "predicted" if is_forecast(report) else "found"
    if not found:
        # Every install is Failing for a while.
        early = report.cluster.mode == "install" and report.cluster.failing and not report.cluster.completed
        return "It is too early to call that a fault" if early else f"No faults {verb}"
    symptoms = sum(len(chain.symptoms) for chain in found)
    words = f"{counted(len(found), 'root cause')} and {counted(symptoms, 'symptom')}"
    words = words if symptoms else counted(len(found), "fault")
    if is_forecast(report):
        return f"{words} {verb}"
    members = [each for chain in found for each in (chain.root, *(symptom.finding for symptom in chain.symptoms))]
    if all(each.outcome is Outcome.HEALED for each in members):
        how = " or ".join(sorted({each.ended or "healed" for each in members}))
        return f"{words}, {'all ' if len(members) > 1 else ''}{how}"
    return words


def verdict(report: Report) -> list[str]:
    """The headline, and the tally unless the headline holds it."""
    first, second = headline(report), tally(report)
    return [first] if second in first else [first, second]


def counting(report: Report) -> list[Operator]:
    """Those that progress is measured by: on OpenShift, the release's own."""
    present = [each for each in report.operators if each.phase is not Phase.REMOVED]
    return [each for each in present if each.kind == "ClusterOperator"] or present


def progress(report: Report) -> list[str]:
    """How far it has come, in a few short phrases."""
    cluster = report.cluster
    present = counting(report)
    current = sum(each.phase is Phase.CURRENT for each in present)
    phrases = [f"{current:,} of {counted(len(present), 'operator')} current"] if present else []
    if cluster.started and report.span.until and not cluster.completed:
        phrases.append(f"running for {spell_duration(report.span.until - cluster.started)}")
    if cluster.waiting_on:
        phrases.append(f"waiting on {listing(map(_short, cluster.waiting_on))}")
    if cluster.failing:
        phrases.append("ClusterVersion is Failing")
    return phrases + [
        f"pool {pool.name}: {pool.updated} of {counted(pool.nodes, 'node')} updated" + ", paused" * pool.paused
        for pool in report.pools
        if pool.updated < pool.nodes
    ]


def period(finding: Finding, report: Report) -> str:
    """When it began and how long it lasted, or nothing if neither is known."""
    if finding.since is None:
        return f"until {stamp(finding.until)}" if finding.until else ""
    if finding.until:
        return f"from {stamp(finding.since)}, for {spell_duration(finding.until - finding.since)}"
    end = report.span.until or finding.since
    return f"since {stamp(finding.since)}" + (
        f", for at least {spell_duration(end - finding.since)}" if end > finding.since else ""
    )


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


def _short(name: str) -> str:
    return "pool " * name.startswith("MachineConfigPool/") + name.rpartition("/")[2]


def percent(share: float) -> str:
    return f"{share:.0%}" if share > 0.005 else "<1%"


def stamp(at: datetime) -> str:
    return f"{at.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"
