"""Which objects a revision applied, and when each became ready. All of it is read from the objects' histories."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta

from graph.queries.workloads import crashes, rolled_at
from graph.rollout.delivery.state import SLACK, Member, Release, Revision
from models.delivery.marks import Phase, helm_hook, runs_once
from models.facts import CREATED, DELETED
from models.objects.pods import Pod
from models.objects.workloads import Workload
from models.refs import Ref
from models.state.changes import Entry
from models.state.history import Period, Write
from models.state.store import ObjectStore
from models.status import FAILED, GENERATION_NOT_OBSERVED, NOT_READY, PROGRESSING, READY, TERMINATING

_LONGEST_UNTIMED = timedelta(minutes=30)  # assumed of a revision whose start or end the evidence does not tell
# A custom resource keeps its old Ready until its controller reacts, which may be in two steps.
_REACTION, _FALSE_START = timedelta(minutes=2), timedelta(seconds=5)
_TOOLS = ("helm", "argocd", "kustomize")


def applied_until(revision: Revision) -> datetime | None:
    """Until when the tool may have written objects for this revision. Flux keeps retrying one that has failed."""
    if revision.until is None or (revision.tool == "flux" and revision.until == revision.failed_at):
        return None
    is_untimed = revision.tool == "helm" and not revision.end_is_known
    return revision.until + (_LONGEST_UNTIMED if is_untimed else SLACK)


def _applied_since(revision: Revision) -> datetime:
    """If a Flux revision ended before the evidence begins, only its end is known."""
    is_untimed = revision.tool == "flux" and not revision.end_is_known
    return (revision.released or revision.since) - (_LONGEST_UNTIMED if is_untimed else SLACK)


def follow_marked_members(store: ObjectStore, release: Release, revision: Revision, marked: Iterable[Ref]) -> None:
    """Find a Helm or Flux revision's objects by their labels and annotations. Unchanged objects are not members."""
    successor = next(iter(release.after(revision)), None)
    since = _applied_since(revision)
    until = min(filter(None, (applied_until(revision), successor.since if successor else None)), default=None)
    earlier = release.revisions[: release.revisions.index(revision)][-1:]
    for ref in () if revision.held else dict.fromkeys([*revision.members, *marked]):
        if (entry := store.entries.get(ref)) is None:
            continue
        member = revision.members.get(ref) or Member()
        if entry.object.metadata.annotations.helm_hook and release.runs_hooks:
            member.hook, member.turn = helm_hook(entry.object.metadata, revision.action or "upgrade")
        # A write from just before the revision began counts only if there is no later one.
        for start in (max(since, revision.since), since):
            note_applied(store, member, entry, start, until)
            if member.written:
                break
        if member.written and not any(
            ref in each.members and each.members[ref].since == member.since for each in earlier
        ):
            revision.members[ref] = member
            if member.hook and not runs_once(ref, entry.object.metadata):  # Helm waits only for a Job or a Pod
                member.state, member.until = "succeeded", member.since
            follow_member(member, entry, successor.since if successor else None)


def note_applied(store: ObjectStore, member: Member, entry: Entry, since: datetime, until: datetime | None) -> None:
    """A hook is made anew for each run, so only its creation counts."""
    if member.written and not member.hook:
        return
    times = [entry.created] if member.hook else _times_applied(store, entry)
    if at := min((each for each in times if each and since <= each and (until is None or each < until)), default=None):
        if at != member.since and member.written:
            member.state, member.until = "running", None
        member.since, member.written = member.since if member.written else at, True


def _times_applied(store: ObjectStore, entry: Entry) -> Iterator[datetime | None]:
    yield entry.created
    seen = [each for each in entry.history.writes if each.witnessed and each.how is not DELETED]
    yield from (each.at for each in seen if not _only_scales(each))
    # Writes from before the evidence are dated by the object's own timestamps.
    if not seen:
        managers = entry.object.metadata.managed_fields
        yield from (
            each.time for each in managers if not each.subresource and each.manager != "kube-controller-manager"
        )
        if isinstance(entry.object, Workload):
            yield rolled_at(store, entry.ref)


def _only_scales(write: Write) -> bool:
    """Whether the write only changed the replicas, as an autoscaler does outside any rollout."""
    before, after = write.before, write.after
    if write.how is CREATED or not (isinstance(before, Workload) and isinstance(after, Workload)):
        return False
    scaled = before.spec.replicas != after.spec.replicas and before.spec.template == after.spec.template
    return scaled and not any(each in write.actor for each in _TOOLS)


def follow_member(member: Member, entry: Entry, until: datetime | None) -> None:
    """`until` is when the next revision took over."""
    assert member.since
    if member.hook:
        _follow_hook(member, entry)
    elif member.state != "succeeded" or entry.seen <= member.since + _REACTION:
        periods = [each for each in entry.history.periods if until is None or each.since < until]
        _follow_resource(member, member.since, periods, "." in entry.ref.kind)
    member.has_failed = member.state == "failed" or (member.has_failed and member.state != "succeeded")
    if member.is_unfinished and entry.health.status in NOT_READY and entry.health.reason != TERMINATING and not until:
        member.status = entry.health.words
        if entry.health.reason != GENERATION_NOT_OBSERVED:
            member.answered = member.answered or entry.seen


def _follow_hook(member: Member, entry: Entry) -> None:
    if member.state in ("succeeded", "failed"):
        return
    body, born = entry.object, entry.created or entry.seen
    lived = [
        each for each in entry.history.periods if each.since >= born and each.status and each.reason != TERMINATING
    ]
    last = lived[-1] if lived else Period(born, entry.health.status)
    status = last.status
    if isinstance(body, Pod):  # it is Ready while it runs
        status = {"Succeeded": READY, "Failed": FAILED}.get(body.status.phase, PROGRESSING)
        last = Period(entry.seen if entry.witnessed else entry.health_since, status)
    if status not in NOT_READY:
        member.state, member.until = "succeeded", last.since
    elif status is FAILED or entry.deleted:
        member.state, member.until = "failed", last.since if status is FAILED else entry.deleted
    else:
        member.state = "running"


def _follow_resource(member: Member, since: datetime, periods: list[Period], is_custom: bool) -> None:
    """It is done when it is first ready after the write. Later trouble is not part of the rollout."""
    earlier = [each for each in periods if each.since <= since][-1:]
    ready: datetime | None = None
    for period in [*earlier, *(each for each in periods if each.since > since)]:
        if period.status not in NOT_READY:
            ready = ready or max(period.since, since)
        elif ready and is_custom and ready <= since + _FALSE_START and period.since <= since + _REACTION:
            ready = None
        elif ready:
            break
    if ready or not periods:
        member.state, member.until = "succeeded", ready or since
    elif periods[-1].status is FAILED and periods[-1].since >= since and not is_custom:
        member.state, member.until = "failed", periods[-1].since
    else:
        member.state, member.until = "running", None


def pod_status(entry: Entry) -> str:
    crash = crashes(entry.object) if isinstance(entry.object, Pod) else None
    if crash is None or not isinstance(entry.object, Pod):
        return entry.health.words
    runs = (each.last_run for each in entry.object.containers)
    said = next((each.message for each in runs if each and each.message), "")
    return f"{crash.words}: {said}" if said and said not in crash.words else crash.words


def waits_for_early_hook(revision: Revision) -> bool:
    return any(each.turn.phase is Phase.BEFORE and each.is_unfinished for each in revision.members.values())
