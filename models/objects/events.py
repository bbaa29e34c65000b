"""Events, under the field names of either API."""

from datetime import datetime

from models.objects.meta import Dated, Part, Tagged
from models.objects.times import Time


class Involved(Part, frozen=True):
    api_version: str = ""
    kind: str = ""
    namespace: str = ""
    name: str = ""
    uid: str = ""


class Series(Dated, frozen=True):
    count: int = 0
    last_observed_time: Time | None = None


class Event(Tagged, Dated, frozen=True):
    type: str = ""
    reason: str = ""
    message: str = ""
    note: str = ""
    involved_object: Involved | None = None
    regarding: Involved | None = None
    count: int = 0
    deprecated_count: int = 0
    series: Series | None = None
    event_time: Time | None = None
    first_timestamp: Time | None = None
    last_timestamp: Time | None = None
    deprecated_first_timestamp: Time | None = None
    deprecated_last_timestamp: Time | None = None

    @property
    def text(self) -> str:
        return self.message or self.note

    @property
    def about(self) -> Involved:
        return self.involved_object or self.regarding or Involved()

    @property
    def times(self) -> int:
        return self.count or self.deprecated_count or (self.series.count if self.series else 0) or 1

    @property
    def first(self) -> datetime | None:
        stated = self.first_timestamp or self.deprecated_first_timestamp or self.event_time
        return stated or self.metadata.creation_timestamp

    @property
    def last(self) -> datetime | None:
        repeated = self.series.last_observed_time if self.series else None
        return repeated or self.last_timestamp or self.deprecated_last_timestamp or self.first
