"""Which revisions of a release are reported."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from graph.engine.claims import Claim
from graph.engine.rule import Rule
from graph.rollout.delivery.argo import resource_ref
from graph.rollout.delivery.state import Release, Revision
from graph.rules.delivery.release_failed import ABOUT, HOOK_GONE, PENDING, RETRY, WAITING, failed, stuck
from models.conventions.health import stated_timeout
from models.delivery.machines import ROLLED_BACK
from models.kinds.delivery import DELIVERY_KINDS
from models.objects.delivery import Application, FluxObject
from models.refs import Ref
from models.relations import Relation

_LISTING = timedelta(seconds=30)  # an object that is seen this early was only listed
_MOST_PAST = 3  # older failures have been reported already, and their findings stay


class ReleaseFailed(Rule[Ref]):
    about = ABOUT
    needs = (("Secret", *sorted(DELIVERY_KINDS)),)
    kinds = DELIVERY_KINDS | {"Secret", "Job"}
    thresholds = (PENDING, WAITING, HOOK_GONE, RETRY)

    def on_rollout(self, release: Release) -> None:
        self.enqueue(release.ref)

    def evaluate(self, key: Ref) -> Iterator[Claim]:
        release = self.state.rollouts.releases.get(key)
        if release is None or (latest := release.latest) is None:
            return
        # If Flux manages this Helm release, the failure is reported on the HelmRelease, which has Helm's error.
        streaks = [] if self.state.rollouts.driver_of(release) else list(_streaks(release))[-_MOST_PAST:]
        # Withdraw the earlier finding: Helm was not killed after all, or a later failure replaces it.
        if (release.tool == "helm" and not latest.abandoned and latest.has_succeeded) or any(
            each[1:] for each in streaks
        ):
            self.withdraw()
        stall = self._stall(release, latest) if latest.is_running else None
        for *earlier, revision in streaks:
            ended = _ended(release, revision)
            if not (stall and revision is latest) and self._is_reported(release, revision, ended):
                yield failed.claim(self.state, release, revision, earlier, ended)
        if stall:
            yield stall

    def _is_reported(self, release: Release, revision: Revision, ended: datetime | None) -> bool:
        if ended and ended < release.first_seen:
            return False
        if revision.tool == "helm":
            return True
        if revision.abandoned:
            return False
        if (
            (revision.tool == "argocd" and not revision.degraded)
            or revision.state is ROLLED_BACK
            or revision.unfinished
        ):
            return True
        return self.lasted(revision.failed_at or revision.since, RETRY, ended)

    def _stall(self, release: Release, revision: Revision) -> Claim | None:
        if gone := self._deleted_hook(revision):
            return stuck.hook_is_gone(self.state, revision, *gone) if self.lasted(gone[1], HOOK_GONE) else None
        awaited = revision.unfinished
        # A migration may run for hours. If its pods fail, another rule says so.
        if revision.failed_at or any(
            each.hook and each.state == "running" and not each.pod_status for each in awaited.values()
        ):
            return None
        quiet = self._last_progress(release, revision)
        if revision.tool == "helm":
            waits = any(
                each in self.store.not_ready for each in self.graph.before(revision.record, Relation.AWAITED_BY)
            )
            waits = waits and not any(each.hook and each.state == "failed" for each in awaited.values())
            is_stuck = self.lasted(quiet, WAITING if waits else PENDING)
            return stuck.left_pending(self.state, release, revision, quiet) if is_stuck else None
        flux = self.store.get(revision.record, FluxObject)
        if (flux and flux.spec.suspend) or not self.lasted(quiet, WAITING):
            return None
        # Within its own timeout it is only slow, and Flux fails it after that. A wait for a dependency has no timeout.
        times_out = not revision.held and WAITING.name not in self.state.settings.thresholds.get(ABOUT.name, {})
        if flux and times_out and not self.lasted(revision.released or revision.since, stated_timeout(flux)):
            return None
        return stuck.keeps_waiting(self.state, release, revision, quiet)

    def _last_progress(self, release: Release, revision: Revision) -> datetime:
        """A large workload rolls for a long time, and its status changes with each pod."""
        moments = [at for each in revision.members.values() for at in (each.since, each.until) if at]
        rolling = (self.store.present(ref) for ref, each in revision.unfinished.items() if not each.pod_status)
        moments += [each.seen for each in rolling if each and each.seen > release.first_seen + _LISTING]
        return max(revision.since, revision.released or revision.since, *moments)

    def _deleted_hook(self, revision: Revision) -> tuple[Ref, datetime] | None:
        """Argo CD reads a hook's result from the live object, so without that the hook stays Running."""
        application = self.store.get(revision.record, Application)
        if application is None or not application.spec.destination.is_local:
            return None
        sync = application.status.operation_state
        for result in sync.sync_result.resources if sync.phase == "Running" else ():
            if result.hook_type and result.hook_phase == "Running" and self.store.absent(ref := resource_ref(result)):
                entry = self.store.entries.get(ref)
                return ref, max(revision.since, entry.deleted or revision.since) if entry else revision.since
        return None


def _streaks(release: Release) -> Iterator[list[Revision]]:
    """The failed revisions, grouped where no success came between them."""
    streak: list[Revision] = []
    for revision in release.revisions:
        if revision.failed_at or revision.state is ROLLED_BACK:
            streak.append(revision)
        if streak and revision.has_succeeded:
            yield streak
            streak = []
    if streak:
        yield streak


def _ended(release: Release, revision: Revision) -> datetime | None:
    later = release.after(revision)
    if not revision.failed_at:  # someone rolled a deployed revision back
        return later[0].until if later else revision.until
    return release.succeeded_at(revision) or (later[-1] if later else revision).removed or revision.removed
