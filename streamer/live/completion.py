"""Decide when `--until-complete` stops waiting."""

from datetime import datetime, timedelta

from models.report import Finding, Report
from models.state.store import ObjectStore
from models.words import listing
from streamer.live.gate import Gate
from streamer.views.shared.rollouts import outcome
from streamer.views.shared.unready import unready_resources

# Controllers take a moment to react to what was applied just before, and one rollout often starts the next.
_CALM = timedelta(seconds=5)


class Completion:
    """Waits for the rollouts of Helm, Argo CD or Flux if there are any, and otherwise for the whole cluster."""

    def __init__(self, store: ObjectStore, gate: Gate | None = None) -> None:
        self._store, self._gate = store, gate
        self._since: datetime | None = None
        self.failure = ""  # why the rollout is bad
        self.awaited = "the first lists had not come"

    def reached(self, report: Report) -> bool:
        """Whether the wait is over, because the rollout either succeeded or failed."""
        now, failure = report.span.until, self.failure
        # The watch of an OpenShift update does not end because an application's rollout has.
        if self._gate and not self._gate.is_named and _is_updating(report):
            self._gate = None
        self.failure, self.awaited = self._failed_or_awaited(report)
        if self._store.coverage.open_gaps:
            self.failure, self.awaited = "", "the connection is broken"
        if now is None or self.awaited or bool(failure) != bool(self.failure):
            self._since = None
            return False
        self._since = self._since or now
        return now - self._since >= _CALM

    def counted(self, report: Report) -> list[Finding] | None:
        """The findings that --fail-on looks at, if only those of a rollout count."""
        return self._gate.counted(report) if self._gate and self._gate.followed else None

    def successes(self) -> list[str]:
        return [outcome(each[-1]) for each in self._gate.followed] if self._gate else []

    def _failed_or_awaited(self, report: Report) -> tuple[str, str]:
        """What has failed, or else what is still awaited."""
        if gate := self._gate:
            gate.follow(report)
            if failure := gate.failure(report):
                return failure, ""
            awaited = gate.awaited(report)
            if awaited or gate.followed:
                return "", listing(awaited or (f"{each.ref} is not ready" for each in gate.unready()))
        if report.cluster.requested:  # until its release is downloaded and verified, the state still reads complete
            return "", f"the update to {report.cluster.requested} has not started"
        if report.cluster.state != "complete":
            return "", f"the cluster is {report.cluster.state}"
        return "", listing(f"{each.object} is {each.status}" for each in unready_resources(report))


def _is_updating(report: Report) -> bool:
    cluster = report.cluster
    return bool(cluster.requested) or (cluster.is_install_or_update and cluster.state != "complete")
