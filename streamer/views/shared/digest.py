"""The report in a few words, and its findings as chains, for the outputs that are read away from the terminal."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from math import ceil
from typing import NamedTuple

from models.kinds import WORKLOAD_KINDS
from models.machines import ACTIVE, UNHEALTHY, Health, Phase
from models.report import Certainty, Cluster, FieldChange, Finding, Operator, Outcome, Remaining, Report, Severity
from models.words import counted, listing, spell_duration
from streamer.views.shared import trouble
from streamer.views.shared.rollouts import latest_outcomes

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
    """Whether this is a report from preflight, which covers no period."""
    return report.span.until is None


def headline(report: Report) -> str:
    cluster = report.cluster
    source = f" from {cluster.from_version}" if cluster.from_version else ""
    if is_forecast(report):
        source = "" if cluster.from_version == cluster.to_version else source
        return tally(report) + (f" for the update{source} to {cluster.to_version}" if cluster.to_version else "")
    if cluster.requested and (cluster.completed or cluster.mode == "steady"):
        blocked = any(each.root.rule == "update-blocked" and not each.root.until for each in chains(report))
        state = "is blocked" if blocked else "is requested, and has not started"
        return f"The update from {cluster.to_version} to {cluster.requested} {state}"
    if not cluster.is_install_or_update:
        return _steady_headline(report)
    subject = _subject(cluster)
    if cluster.state == "complete":
        took = cluster.started and cluster.completed and cluster.completed - cluster.started
        return f"{subject} completed" + (f" in {spell_duration(took)}" if took else "")
    if cluster.state == "stalled" and cluster.completed and all(each.updated >= each.nodes for each in report.pools):
        return f"{subject} completed, but the cluster has a fault"
    states = {"stalled": "is stalled", "progressing": "is in progress", "unknown": "is in an unknown state"}
    return f"{subject} {states[cluster.state]}"


def _subject(cluster: Cluster) -> str:
    if cluster.mode == "install":
        return "The install" + (f" of {cluster.to_version}" if cluster.to_version else "")
    if cluster.update_type == "multi-arch":
        return f"The move of {cluster.to_version} to multi-arch"
    source = f" from {cluster.from_version}" if cluster.from_version else ""
    source += " (which never completed)" if source and cluster.from_partial else ""
    what = "rollback" if cluster.update_type == "rollback" else "update"
    return f"The {what}{source}" + (f" to {cluster.to_version}" if cluster.to_version else "")


def _steady_headline(report: Report) -> str:
    cluster, found = report.cluster, chains(report)
    subject = "The cluster" + (f" at {cluster.to_version}" if cluster.to_version else "")
    if cluster.state == "unknown":
        return "The evidence shows " * bool(found) + tally(report)
    if cluster.state == "stalled" or any(each.root.outcome is not Outcome.HEALED for each in found):
        alone = found and not any(each.symptoms for each in found)
        return f"{subject} has {tally(report) if alone else 'a fault'}"
    if cluster.state == "progressing" or any(each.phase in ACTIVE for each in report.operators):
        return f"{subject} is rolling out changes"
    return f"{subject} {'has not settled' if report.not_ready else 'has settled'}"


def tally(report: Report) -> str:
    found = chains(report)
    verb = "predicted" if is_forecast(report) else "found"
    if not found:
        # Every install is Failing for a while.
        early = report.cluster.mode == "install" and report.cluster.failing and not report.cluster.completed
        return "It is too early to call that a fault" if early else _unexplained(report) or f"No faults {verb}"
    symptoms = sum(len(chain.symptoms) for chain in found)
    words = f"{counted(len(found), 'root cause')} and {counted(symptoms, 'symptom')}"
    words = words if symptoms else counted(len(found), "fault")
    if is_forecast(report):
        return f"{words} {verb}"
    members = [each for chain in found for each in (chain.root, *(symptom.finding for symptom in chain.symptoms))]
    if all(each.outcome is Outcome.HEALED for each in members):
        how = " or ".join(sorted({each.ended or "healed" for each in members}))
        rest = f", and {left}" if (left := _in_trouble(report)) else ""
        return f"{words}, {'all ' if len(members) > 1 else ''}{how}{rest}"
    return words


def _unexplained(report: Report) -> str:
    return f"No cause found yet, but {left}" if (left := _in_trouble(report)) else ""


def _in_trouble(report: Report) -> str:
    failed = trouble.failed(report)
    worst = failed or trouble.overdue(report)
    if not worst:
        return ""
    if len(worst) > 1:
        return f"{len(worst):,} objects are {'failed or failing' if failed else 'overdue'}"
    name = worst[0].object
    health = next((each.health for each in report.operators if each.object == name and each.health in UNHEALTHY), None)
    state = "is overdue" if not failed else "has failed" if name.startswith("Job/") else f"is {health or 'failing'}"
    return f"{name} {state}"


def is_all_clear(report: Report) -> bool:
    return not (chains(report) or _in_trouble(report) or report.cluster.failing)


def verdict(report: Report) -> list[str]:
    """The headline, and the tally unless the headline holds it."""
    first, second = headline(report), tally(report)
    return [first] if second in first else [first, second]


def counting(report: Report) -> list[Operator]:
    """The operators by which progress is measured. On OpenShift, these are the release's own."""
    present = [each for each in report.operators if each.phase is not Phase.REMOVED]
    return [each for each in present if each.kind == "ClusterOperator"] or present


def noun(operators: Sequence[Operator]) -> str:
    """The word for what rolls out: operators on OpenShift, workloads elsewhere."""
    workloads = sum(each.kind in WORKLOAD_KINDS for each in operators)
    return "workload" if workloads > len(operators) / 2 else "operator"


def done_of(report: Report) -> tuple[int, int]:
    """An operator that has the new version is not done while the update waits on it, nor is a Job that failed."""
    present, awaited = counting(report), set(report.cluster.waiting_on)
    done = sum(each.phase is Phase.CURRENT and each.object not in awaited and not has_failed(each) for each in present)
    return done, len(present) + len(report.cluster.unseen)


def has_failed(operator: Operator) -> bool:
    return operator.kind == "Job" and operator.health is Health.UNAVAILABLE


def how_many_done(report: Report) -> str:
    done, total = done_of(report)
    return f"{done:,} of {'at least ' * bool(report.cluster.unseen)}{counted(total, noun(counting(report)))}"


def progress(report: Report) -> list[str]:
    """How far it has come, in a few short phrases."""
    cluster, now, present = report.cluster, report.span.until, counting(report)
    under_way = cluster.is_install_or_update and not cluster.completed
    phrases = [f"{cluster.percent}%"] if under_way and cluster.percent is not None else []
    if latest := latest_outcomes(report):
        phrases.append(latest)
    if cluster.started and cluster.completed and any(each.updated < each.nodes for each in report.pools):
        phrases.append(f"control plane done in {spell_duration(cluster.completed - cluster.started)}")
    elif present:
        phrases.append(f"{how_many_done(report)} {'done' if under_way else 'current'}")
    unhealthy = Counter("failed" if has_failed(each) else each.health for each in present if each.health in UNHEALTHY)
    if unhealthy:
        phrases.append(", ".join(f"{number:,} {state}" for state, number in sorted(unhealthy.items())))
    if cluster.started and now and (under_way or (cluster.mode == "update" and cluster.waiting_on)):
        phrases.append(f"running for {spell_duration(now - cluster.started)}")
    elif cluster.state == "complete" and cluster.completed and now and now - cluster.completed > timedelta(hours=1):
        phrases.append(f"no update in the {spell_duration(now - cluster.completed)} since")
    if cluster.waiting_on:
        phrases.append(f"waiting on {listing(map(short_name, cluster.waiting_on))}")
    if cluster.failing:
        phrases.append("ClusterVersion is Failing")
    if under_way and cluster.requested:
        phrases.append(f"{cluster.requested} is requested, and not accepted yet")
    return phrases + [
        f"pool {pool.name}: {pool.updated} of {counted(pool.nodes, 'node')} updated" + ", paused" * pool.paused
        for pool in report.pools
        if pool.updated < pool.nodes
    ]


def time_range(remaining: Remaining) -> str:
    """An estimate in whole minutes, or in steps of five from a quarter of an hour up."""
    step = 1 if remaining.most < 900 else 5
    least, most = round(remaining.least / 60 / step) * step, max(1, ceil(remaining.most / 60 / step)) * step
    longest = spell_duration(timedelta(minutes=most))
    if least in (0, most):
        return f"up to {longest}"
    return f"{least if most < 60 else spell_duration(timedelta(minutes=least))} to {longest}"


def time_left(report: Report) -> str:
    """The estimated time left. Empty if there is no estimate, as on a stalled update."""
    remaining = report.cluster.remaining
    if remaining is None:
        return ""
    words = time_range(remaining)
    return f"{words[0].upper()}{words[1:]} left, judging by {remaining.basis}"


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


def short_name(name: str) -> str:
    """An object's name without its kind, where that goes without saying."""
    kind, _, rest = name.partition("/")
    return {"MachineConfigPool": "pool ", "Probe": "probe ", "APIService": "API "}.get(kind, "") + rest


def percent(share: float) -> str:
    return f"{share:.0%}" if share > 0.005 else "<1%"


def stamp(at: datetime) -> str:
    return f"{at.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"
