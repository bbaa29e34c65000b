"""Which rollouts of Helm, Argo CD or Flux a pipeline is waiting for, and how they went."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import groupby
from math import inf

from graph.cluster_state import ClusterState
from graph.rollout.delivery.edges import takes_time
from graph.rollout.delivery.flux import retries_left
from graph.rollout.delivery.state import SLACK, Release
from models.delivery.marks import runs_once
from models.objects.delivery import FluxObject
from models.refs import Ref
from models.report import Finding, Outcome, Report, Rollout, Severity
from models.state.changes import Entry
from models.status import FAILED
from streamer.live.targets import Target
from streamer.views.shared.rollouts import outcome, release_of

_START_WAIT = timedelta(seconds=30)  # for a rollout to begin, as Helm may first have to download its chart
_JUST_BEFORE = timedelta(minutes=1)  # if none begins, one that ended this recently is the one that was meant
_LONGEST_UNREPORTED = timedelta(minutes=1)  # a failure waits this long for its finding, as Flux may recover
_LONGEST_RETRYING = timedelta(minutes=10)  # after the first failure, where Flux would retry without end
_BAD = ("failed", "rolled-back", "stuck")


class Gate:
    def __init__(
        self, state: ClusterState, targets: Sequence[Target], began: datetime, duration: timedelta | None = None
    ) -> None:
        self._start_wait = min(_START_WAIT, duration / 2) if duration else _START_WAIT
        self._state, self._targets, self._began = state, targets, began
        self._chosen: set[tuple[str, datetime | None]] | None = None
        self.followed: list[list[Rollout]] = []  # for each release, the oldest first

    @property
    def is_named(self) -> bool:
        return bool(self._targets)

    @property
    def _is_late(self) -> bool:
        return self._state.now >= self._began + self._start_wait

    def follow(self, report: Report) -> None:
        """Start following the rollouts that were running when the watch began, and those that begin later."""
        is_first = self._chosen is None
        chosen = self._chosen = self._chosen or set()
        releases = [list(each) for _, each in groupby(report.rollouts, release_of)]
        releases = [each for each in releases if not self._targets or any(t.names(each[0]) for t in self._targets)]
        if not self._is_late:
            # In the first list, before the rules had run, these looked as if they were under way.
            chosen -= {_key(each) for each in report.rollouts if self._is_old(each)}
        is_late = self._is_late and (self.is_named or not chosen)
        for rollouts in releases:
            meant = self._by_revision(rollouts)
            if meant is None:
                meant = [each for each in rollouts if self._is_current(each, is_first)]
                if is_late and not meant and chosen.isdisjoint(map(_key, rollouts)):
                    meant = [each for each in rollouts if self._was_meant(each)]
            chosen.update(map(_key, meant))
        followed = ([each for each in rollouts if _key(each) in chosen] for rollouts in releases)
        self.followed = [each for each in followed if each]

    def failure(self, report: Report) -> str:
        """Why the release is bad, once that is known."""
        if not self.followed:
            return _old_failure(report) if self._is_late and not self.is_named else ""
        for rollouts in self.followed:
            if (bad := _bad(rollouts)) and rollouts[-1].state != "running" and not self._will_retry(bad):
                told = [each for each in report.findings if _is_about(each, bad)]
                if told or self._state.now >= (bad.until or self._began) + _LONGEST_UNREPORTED:
                    return _explained(bad, told[0], report) if told else outcome(bad)
        if self.awaited(report):
            return ""
        applied = self._applied()
        for entry in self.unready():
            name = str(entry.ref)
            # A finding from before the rollout is about the pods that it is replacing.
            found = (each for each in report.findings if name in each.objects and _fails_the_gate(each, entry))
            if finding := next((each for each in found if name not in applied or self._is_new(each)), None):
                return f"{name} is not ready. {_root(finding, report).summary}"
            if entry.ref.kind == "Job" and entry.health.status is FAILED:
                return f"{name} failed: {entry.health.words}"
        return ""

    def awaited(self, report: Report) -> list[str]:
        """The rollouts that have not ended, or not even begun."""
        if report.rollouts and not (self.followed or self.is_named or self._is_late):
            return ["no rollout has begun"]
        latest = [rollouts[-1] for rollouts in self.followed]
        unseen = [each for each in self._targets if not any(map(each.names, latest))]
        unsettled = [each for rollouts in self.followed if (each := rollouts[-1]).state == "running" or _bad(rollouts)]
        blind = " (Helm's Secrets cannot be read)" if "Secret" in report.coverage.unwatched else ""
        return [*(f"no rollout of {each.text} has begun{blind}" for each in unseen), *map(outcome, unsettled)]

    def unready(self) -> Iterator[Entry]:
        """Helm without --wait is done before its workloads are, and no tool waits for every custom resource."""
        store, own = self._state.store, self._own_objects()
        applied = self._applied()
        for ref, entry in store.not_ready.items():
            if not takes_time(ref) or ref.kind == "Pod" or runs_once(ref, entry.object.metadata):
                continue
            is_new = entry.health_since >= self._began and not self._targets
            if str(ref) in applied or (ref.kind != "Job" and (ref in own or is_new)):
                yield entry

    def counted(self, report: Report) -> list[Finding]:
        """The findings that --fail-on looks at: not an old failure, nor another release's if one is named."""
        healed_by_retry = self._healed_by_retry(report)
        new = [each for each in report.findings if self._is_new(each) and each.id not in healed_by_retry]
        followed = {each.object for rollouts in self.followed for each in rollouts}
        # Such as the revision that the user is rolling back.
        others = {each.object for each in report.rollouts if each.tool == "helm"} - followed
        if not self._targets:
            return [each for each in new if each.subject not in others]
        own = followed | set(map(str, self._own_objects()))
        return [each for each in new if not own.isdisjoint(each.objects)]

    def _will_retry(self, rollout: Rollout) -> bool:
        """Argo CD's sync stays `running` through its retries. Flux reports each attempt as failed."""
        ref = Ref(*release_of(rollout))
        body, release = self._state.store.get(ref, FluxObject), self._state.rollouts.releases.get(ref)
        if not (body and release and release.latest and release.latest.failed_at) or rollout.state == "stuck":
            return False
        left = retries_left(body)
        return self._state.now < release.latest.failed_at + _LONGEST_RETRYING if left == inf else left > 0

    def _healed_by_retry(self, report: Report) -> set[str]:
        """The ids of the healed findings that made an attempt fail, where a retry then succeeded."""
        failed_by: dict[str, datetime] = {}  # by object: a fault that began by then belongs to a failed attempt
        for release in self._releases():
            for revision in release.revisions:
                if revision.failed_at and revision.until and revision.has_succeeded:
                    for ref, member in revision.members.items():
                        failed_by[str(ref)] = revision.until if member.hook else revision.failed_at + SLACK
        return {
            each.id
            for each in report.findings
            if each.until and each.since and each.subject in failed_by and each.since <= failed_by[each.subject]
        }

    def _by_revision(self, rollouts: list[Rollout]) -> list[Rollout] | None:
        """The last attempt at the revision that is named, and a rollback after it. None if no revision is named."""
        if not (targets := [each for each in self._targets if each.revision and each.names(rollouts[0])]):
            return None
        found = [at for at, each in enumerate(rollouts) if any(target.is_at(each) for target in targets)][-1:]
        return [
            each for at in found for each in rollouts[at : at + 2] if each is rollouts[at] or each.action == "rollback"
        ]

    def _is_current(self, rollout: Rollout, is_first: bool) -> bool:
        ended_since = rollout.until is not None and rollout.until >= self._began
        if is_first:
            return ended_since or rollout.state == "running"
        is_new = rollout.since is not None and rollout.since >= self._began
        return is_new or rollout.state == "running" or (ended_since and rollout.state == "succeeded")

    def _is_old(self, rollout: Rollout) -> bool:
        end = rollout.since if rollout.state == "stuck" else rollout.until
        return end is not None and end < self._began

    def _was_meant(self, rollout: Rollout) -> bool:
        """Whether this is the rollout to wait for. Helm refuses to upgrade a stuck release, so no new one may come."""
        if rollout.state == "stuck":
            return bool(self._targets)
        return rollout.until is not None and rollout.until >= self._began - _JUST_BEFORE

    def _is_new(self, finding: Finding) -> bool:
        starts = [each.since for rollouts in self.followed for each in rollouts if each.since]
        return finding.since is not None and finding.since >= min([self._began, *starts]).replace(microsecond=0)

    def _releases(self) -> list[Release]:
        releases = self._state.rollouts.releases
        return [releases[ref] for each in self.followed if (ref := Ref(*release_of(each[0]))) in releases]

    def _applied(self) -> set[str]:
        return {name for rollouts in self.followed for each in rollouts for name in each.objects}

    def _own_objects(self) -> set[Ref]:
        return {ref for each in self._releases() for ref in self._state.rollouts.objects_of(each)}


def _old_failure(report: Report) -> str:
    """Where no rollout was seen, the present state of each release counts."""
    latest = {release_of(each): each for each in report.rollouts}
    for rollout in latest.values():
        told = (each for each in report.findings if _is_about(each, rollout) and each.outcome is not Outcome.HEALED)
        if rollout.state in _BAD and (finding := next((each for each in told if not each.silenced), None)):
            return f"No rollout began. {_explained(rollout, finding, report)}"
    return ""


def _key(rollout: Rollout) -> tuple[str, datetime | None]:
    return rollout.object, rollout.since


def _bad(rollouts: list[Rollout]) -> Rollout | None:
    """A rollback that succeeds does not turn the revision that it undoes into a success."""
    meant = [each for each in rollouts if each.action != "rollback"][-1:]
    return next((each for each in (*meant, rollouts[-1]) if each.state in _BAD), None)


def _is_about(finding: Finding, rollout: Rollout) -> bool:
    if finding.rule == "wait-cycle" and finding.outcome is not Outcome.HEALED:
        return not {rollout.object, *rollout.objects}.isdisjoint(finding.objects)
    is_earlier = finding.until and rollout.since and finding.until <= rollout.since
    return finding.rule == "release-failed" and finding.subject == rollout.object and not is_earlier


def _fails_the_gate(finding: Finding, entry: Entry) -> bool:
    is_final = finding.outcome is Outcome.WILL_NOT_HEAL or entry.health.status is FAILED
    is_grave = finding.severity is Severity.ERROR or (finding.severity is Severity.WARNING and is_final)
    return is_grave and finding.outcome is not Outcome.HEALED


def _explained(rollout: Rollout, finding: Finding, report: Report) -> str:
    root = _root(finding, report)
    return root.summary if root.subject == rollout.object else f"{outcome(rollout)}. {root.summary}"


def _root(finding: Finding, report: Report) -> Finding:
    by_id = {each.id: each for each in report.findings}
    while finding.caused_by and finding.caused_by[0] in by_id:
        finding = by_id[finding.caused_by[0]]
    return finding
