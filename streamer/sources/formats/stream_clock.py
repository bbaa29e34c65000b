"""Assign times to the changes in a stream that another tool wrote."""

from collections.abc import Iterator
from datetime import UTC, datetime

from models.facts import CREATED, LISTED, ChangeType, Notice, Seen
from models.objects.meta import Object
from models.objects.times import ROUNDING
from models.refs import Ref
from streamer.sources.files.times import UNDATED

_USUAL_LAG_S = 3.0


class Timeline:
    """Turns a stream into facts. Time never goes back, and an object of the first list does not count as created."""

    def __init__(self) -> None:
        self.now = UNDATED
        self.furthest_back = 0.0
        self._start = UNDATED
        self._whole_seconds = True

    def seen(self, at: datetime, how: ChangeType, ref: Ref, decoded: Object) -> Seen:
        if at.tzinfo is not UTC:
            at = at.astimezone(UTC)
        if at.microsecond:
            self._whole_seconds = False
        precision = 1.0 if self._whole_seconds else 0.0
        if at >= self.now:
            if self._start is UNDATED:
                self._start = at
            self.now = at
        else:
            back = (self.now - at).total_seconds()
            self.furthest_back = max(self.furthest_back, back)
            precision += back
        if how is CREATED and (created := decoded.metadata.creation_timestamp):
            if created <= self._start - ROUNDING or (created < self._start and at - self._start < ROUNDING):
                how = LISTED
            elif (lag := (at - created).total_seconds()) > _USUAL_LAG_S:
                precision = max(precision, lag)
        return Seen(self.now, ref, decoded, how, precision)

    def notices(self, name: str) -> Iterator[Notice]:
        if self.furthest_back > 10:
            yield Notice(
                self.now,
                f"{name} is not in order of time: it goes back by up to {self.furthest_back:,.0f} s. "
                "If it was joined from several files, give them as separate inputs.",
            )
