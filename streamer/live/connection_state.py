"""Report the state of the connection: each change in the log, and the present state on the screen."""

from datetime import datetime

import structlog

from models.facts import CoverageEvent, GapClosed, GapOpened, Notice, Skipped, Unwatched
from models.kinds import KINDS
from models.words import counted, spell_duration
from streamer.sources.cluster.watches import Health
from streamer.views.live.display import Status

_log = structlog.get_logger()
_MOST_NAMED = 5


class ConnectionState:
    """An outage opens a gap in every kind, but it is logged only once."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._gaps: dict[str, GapOpened] = {}
        self._since: datetime | None = None
        self._custom_unwatched = 0

    def note(self, mark: CoverageEvent) -> None:
        match mark:
            case GapOpened():
                if not self._gaps:
                    self._since = mark.since
                    _log.warning("changes are not arriving", reason=mark.reason)
                self._gaps.setdefault(mark.kind, mark)
            case GapClosed():
                self._close(mark.kind, mark.at)
            case Unwatched():
                self._close(mark.kind, mark.at)
                self._note_unwatched(mark)
            case Skipped():
                _log.warning("skipped", where=mark.where, reason=mark.reason)
            case Notice():
                _log.info(mark.text)

    def status(self, health: Health, now: datetime, unwatched: int, synced: bool) -> Status:
        if self._gaps and self._since:
            doing = "catching up" if health.connected else "reconnecting"
            reason = next(iter(self._gaps.values())).reason
            return Status(f"{doing}, {spell_duration(now - self._since)} behind: {reason}", True, synced)
        parts = ["connected" if synced else "listing"]
        parts += [f"{health.lag:.0f} s behind"] if health.lag >= 2 else []
        parts += [f"{counted(unwatched, 'kind')} not watched"] if unwatched else []
        return Status(" · ".join([*parts, self._source]), False, synced)

    def _note_unwatched(self, mark: Unwatched) -> None:
        """A user may be refused hundreds of custom kinds."""
        self._custom_unwatched += mark.kind not in KINDS
        if mark.kind in KINDS or self._custom_unwatched <= _MOST_NAMED:
            _log.warning("not watched", kind=mark.kind, reason=mark.reason)
        elif self._custom_unwatched == _MOST_NAMED + 1:
            _log.warning("more custom kinds are not watched; the report's coverage lists them")

    def _close(self, kind: str, at: datetime) -> None:
        if self._gaps.pop(kind, None) and not self._gaps and self._since:
            _log.info("caught up", gap=spell_duration(at - self._since))
