"""When `--until-complete` is satisfied."""

from datetime import datetime, timedelta

from models.objects.openshift import ClusterVersion
from models.refs import CLUSTER_VERSION
from models.report import Report
from models.state.store import ObjectStore

# Controllers take a moment to react to what was applied just before, and one rollout often starts the next.
_CALM = timedelta(seconds=5)


class Completion:
    def __init__(self, store: ObjectStore) -> None:
        self._store = store
        self._since: datetime | None = None

    def reached(self, report: Report) -> bool:
        now, blind = report.span.until, bool(self._store.coverage.open_gaps)
        if now is None or blind or report.cluster.state != "complete" or self._update_requested():
            self._since = None
            return False
        self._since = self._since or now
        return now - self._since >= _CALM

    def _update_requested(self) -> bool:
        """Until the release is downloaded and verified, which takes minutes, the status still reads complete."""
        version = self._store.get(CLUSTER_VERSION, ClusterVersion)
        if version is None or (wanted := version.spec.desired_update) is None:
            return False
        accepted = version.status.desired
        return wanted.image != accepted.image if wanted.image else wanted.version not in ("", accepted.version)
