"""What every view says of a Helm, Argo CD or Flux rollout, and which rollouts are worth a row."""

from datetime import datetime, timedelta

from models.delivery.marks import HELM
from models.delivery.names import TOOL_NAMES, short_revision
from models.report import HookStep, Outcome, Report, Rollout, RolloutStep, WaveStep
from models.words import listing, spell_duration

STYLES = {
    "pending": "dim",
    "running": "cyan",
    "succeeded": "green",
    "failed": "bold red",
    "rolled-back": "bold yellow",
    "stuck": "bold red",
}
_VERBS = {"running": "is running", "rolled-back": "was rolled back", "stuck": "is stuck"}
_RECENT = timedelta(hours=1)  # before a snapshot


def release_of(rollout: Rollout) -> tuple[str, str, str]:
    """A key that is equal for all rollouts of one release."""
    return HELM if rollout.tool == "helm" else rollout.object.partition("/")[0], rollout.namespace, rollout.name


def release_title(rollout: Rollout) -> str:
    return f"{TOOL_NAMES[rollout.tool]} {rollout.namespace}/{rollout.name}"


def revision_title(rollout: Rollout) -> str:
    noun = "sync" if rollout.tool == "argocd" else "revision"
    return f"{noun} {short_revision(rollout.revision)}".rstrip() + " (rollback)" * (rollout.action == "rollback")


def title(rollout: Rollout) -> str:
    """Such as "Helm shop/web revision 5"."""
    return f"{release_title(rollout)} {revision_title(rollout)}"


def current_step(rollout: Rollout) -> RolloutStep | None:
    """The step that it waits for, or at which it failed."""
    return next((each for each in rollout.steps if each.state in ("running", "failed")), None)


def outcome(rollout: Rollout) -> str:
    """Such as "Helm shop/web revision 5 failed at its pre-upgrade hook"."""
    said, step = f"{title(rollout)} {_VERBS.get(rollout.state, rollout.state)}", current_step(rollout)
    if not isinstance(step, HookStep | WaveStep) or rollout.state in ("succeeded", "rolled-back"):
        return said
    return f"{said}{',' * (rollout.state == 'running')} at {'its ' * isinstance(step, HookStep)}{step.name}"


def end_of(rollout: Rollout, now: datetime) -> datetime:
    """When the rollout ended, including its workloads, which can still be rolling after the tool is done."""
    if rollout.until is None or any(each.state == "running" for each in rollout.steps):
        return now
    return max([rollout.until, *(each.until for each in rollout.steps if each.until)])


def notable(report: Report) -> list[Rollout]:
    """The rollouts that ran during the evidence or shortly before a snapshot, and those with a lasting fault."""
    since, now = report.span.since, report.span.until
    if since is None or now is None:
        return []
    start = since - _RECENT if now - since < timedelta(seconds=2) else since
    troubled = {each.subject for each in report.findings if each.outcome is not Outcome.HEALED}
    latest = {release_of(each): each for each in report.rollouts}
    return [
        each
        for each in report.rollouts
        if end_of(each, now) >= start or (each.object in troubled and latest[release_of(each)] is each)
    ]


def latest_outcomes(report: Report) -> str:
    """The state of each release's latest notable rollout, the unfinished ones first. Not during an update."""
    if report.cluster.is_install_or_update:
        return ""
    latest = {release_of(each): each for each in notable(report)}
    ranked = sorted(latest.values(), key=urgency)
    return listing(map(outcome, ranked), 2)


def urgency(rollout: Rollout) -> tuple[bool, bool]:
    """A sort key: trouble first, then what is running."""
    return rollout.state == "succeeded", rollout.state == "running"


def length_of(part: Rollout | RolloutStep, now: datetime) -> str:
    """Empty if it is unknown, or too short to tell."""
    length = (part.until or now) - part.since if part.since else timedelta()
    return spell_duration(length) if length >= timedelta(seconds=0.1) else ""
