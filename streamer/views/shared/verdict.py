"""The report's first sentences: the state of the cluster, and how many faults it has."""

from models.machines import ACTIVE, UNHEALTHY
from models.report import Cluster, Outcome, Report
from models.words import counted, spell_duration
from streamer.views.shared import trouble
from streamer.views.shared.findings import chains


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


def verdict_sentences(report: Report) -> list[str]:
    """The headline, and the tally unless the headline holds it."""
    first, second = headline(report), tally(report)
    return [first] if second in first else [first, second]
