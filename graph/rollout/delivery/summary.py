"""The report's `rollouts`."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from graph.rollout.delivery.flux import is_routine
from graph.rollout.delivery.state import Member, Release, Revision, StepState
from graph.rollout.delivery.tracker import Rollouts
from models.delivery.machines import MACHINES, SUCCEEDED, Signal
from models.delivery.marks import Phase
from models.refs import Ref
from models.report import Finding, HookStep, Outcome, Rollout, RolloutStep, WaveStep
from models.words import excerpt

_WORST_FIRST: tuple[StepState, ...] = ("failed", "running", "succeeded", "pending")


def shown(rollouts: Rollouts) -> Iterator[Release]:
    """The releases to report. A Helm release that Flux manages is shown as its HelmRelease."""
    return (each for each in rollouts.releases.values() if not rollouts.driver_of(each))


def rollouts_summary(rollouts: Rollouts, findings: Sequence[Finding]) -> tuple[Rollout, ...]:
    """By release, and within each the oldest first."""
    lasting = [each for each in findings if each.outcome is not Outcome.HEALED]
    reported = {each.subject for each in lasting if each.rule == "release-failed"}
    deadlocked = {name for each in lasting if each.rule == "wait-cycle" and not each.silenced for name in each.objects}
    return tuple(
        _rollout(rollouts, release, revision, revision.is_running and _stalls(revision, reported, deadlocked))
        for release in sorted(shown(rollouts), key=lambda each: (each.ref.namespace, each.ref.name, each.ref.kind))
        for revision in release.revisions
        if revision.state
        and not (revision.is_running and is_routine(release, revision) and str(revision.record) not in reported)
    )


def _stalls(revision: Revision, reported: set[str], deadlocked: set[str]) -> bool:
    """A sync that retries is not stuck. Helm gives up by itself at its timeout, even in a deadlock."""
    if revision.tool != "helm" and not deadlocked.isdisjoint(map(str, (revision.record, *revision.unfinished))):
        return True
    return str(revision.record) in reported and not revision.failed_at


def _rollout(rollouts: Rollouts, release: Release, revision: Revision, stalls: bool) -> Rollout:
    assert revision.state
    state = MACHINES[revision.tool][revision.state][Signal.STALLS] if stalls else revision.state
    is_last = all(each.is_running and is_routine(release, each) for each in release.after(revision))
    return Rollout(
        name=release.ref.name,
        tool=revision.tool,
        revision=revision.name,
        since=revision.since,
        until=revision.until,
        state=state.value,
        steps=tuple(_step(revision, members) for members in steps_of(revision)),
        objects=tuple(map(str, revision.members)),
        workloads=tuple(sorted(map(str, rollouts.workloads_of(release)))) if is_last else (),
        namespace=release.ref.namespace,
        object=str(revision.record),
        action=revision.action,
        message="" if revision.state is SUCCEEDED else excerpt(revision.message),
    )


def steps_of(revision: Revision) -> Iterator[dict[Ref, Member]]:
    ordered = sorted(revision.members.items(), key=lambda each: (each[1].turn, each[0]))
    return (dict(members) for _, members in groupby(ordered, lambda each: each[1].turn))


def step_name(revision: Revision, member: Member) -> str:
    phase, wave = member.turn
    if phase is Phase.MAIN:
        return f"wave {wave}" if revision.tool == "argocd" else "resources"
    return f"{member.hook} hook" + (f" ({'wave' if revision.tool == 'argocd' else 'weight'} {wave})" if wave else "")


def _step(revision: Revision, members: dict[Ref, Member]) -> RolloutStep:
    state = min((each.state for each in members.values()), key=_WORST_FIRST.index)
    until = max((each.until for each in members.values() if each.until), default=None)
    if state == "running" and revision.failed_at and not revision.is_running and revision.state is not SUCCEEDED:
        state, until = "failed", revision.until
    elif state == "running" and revision.final:
        state, until = "succeeded", revision.until  # the tool did not wait for it, and a later revision replaced it
    since = min((each.since for each in members.values() if each.since), default=None)
    first = next(iter(members.values()))
    is_hook = first.turn.phase is not Phase.MAIN
    step_type = HookStep if is_hook else WaveStep if revision.tool == "argocd" else RolloutStep
    return step_type(
        name=step_name(revision, first),
        since=since,
        until=None if state == "running" or since is None else max(until or since, since),
        state=state,
        objects=tuple(map(str, members)),
    )
