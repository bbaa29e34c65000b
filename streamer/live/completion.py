"""When `--until-complete` is satisfied."""

from datetime import datetime, timedelta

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
        # Until a requested release is downloaded and verified, which takes minutes, the state still reads complete.
        if now is None or blind or report.cluster.state != "complete" or report.cluster.requested:
            self._since = None
            return False
        self._since = self._since or now
        return now - self._since >= _CALM
