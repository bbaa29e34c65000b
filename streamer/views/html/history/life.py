"""One object's states and changes, across its incarnations."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple

from models.objects.meta import Condition
from models.refs import Ref
from models.state.differences import Difference, Fields
from models.words import excerpt
from streamer.redaction import scrub
from streamer.views.html.history.states import Look, State

MOST_MOMENTS = 1_000  # past this, the oldest go first
_LONGEST_TEXT = 32_768  # the API's limit on a condition's message
_CHARACTERS_PER_ENTRY = 300

Sort = Literal["change", "event", "warning"]


class Moment(NamedTuple):
    at: datetime
    sort: Sort
    text: str
    fields: tuple[Difference, ...]
    weight: int  # about its size, in short entries


class StatePeriod(NamedTuple):
    """It lasts until the next one begins."""

    since: datetime
    state: State


class Identity(NamedTuple):
    uid: str = ""
    owners: tuple[Ref, ...] = ()


@dataclass(slots=True)
class Life:
    ref: Ref
    identity: Identity = Identity()  # noqa: RUF009 (a tuple)
    periods: list[StatePeriod] = field(default_factory=list)
    moments: list[Moment] = field(default_factory=list)
    dropped: int = 0  # moments and periods
    has_activity: bool = False  # something happened to it, besides being listed
    seen: datetime | None = None  # when its body was last seen
    revision: str = ""
    generation: int = 0
    conditions: dict[str, Condition] = field(default_factory=dict)
    fields: Fields | None = None  # of its last body, if it is in a finding
    spec: bytes = b""  # a workload's, redacted and compressed
    events: dict[int, tuple[int, datetime]] = field(default_factory=dict)  # each one's count and time, by its hash

    @property
    def state(self) -> State | None:
        return self.periods[-1].state if self.periods else None

    @property
    def exists(self) -> bool:
        return self.state is not None and self.state.look is not Look.GONE

    @property
    def owner(self) -> Ref | None:
        return next(iter(self.identity.owners), None)

    def enter(self, at: datetime, state: State) -> bool:
        """Whether this is a new state."""
        label = excerpt(state.label, 60)
        if self.state and (state.look, label) == (self.state.look, self.state.label):
            return False
        if self.periods and at <= self.periods[-1].since:
            at = self.periods.pop().since
        self.periods.append(StatePeriod(at, State(state.look, label, _kept(state.why))))
        self.trim(MOST_MOMENTS)
        return True

    def note(self, at: datetime, sort: Sort, text: str, fields: tuple[Difference, ...] = ()) -> None:
        text = _kept(text)
        size = len(text) + sum(len(each.after or "") for each in fields)
        moment = Moment(at, sort, text, fields, 1 + len(fields) + size // _CHARACTERS_PER_ENTRY)
        if self.moments[-1:] != [moment]:
            self.moments.append(moment)
        self.trim(MOST_MOMENTS)

    def is_new_event(self, key: int, count: int, last: datetime) -> bool:
        """After a reconnection or a restart, every Event is listed again."""
        known = self.events.get(key)
        if known and count <= known[0] and last <= known[1]:
            return False
        self.events[key] = count, last
        if len(self.events) > MOST_MOMENTS:
            del self.events[next(iter(self.events))]
        return True

    def trim(self, most: int) -> None:
        self.dropped += len(self.moments[:-most]) + len(self.periods[:-most])
        del self.moments[:-most], self.periods[:-most]

    def forget(self, before: datetime) -> None:
        self.moments = [each for each in self.moments if each.at >= before]
        self.events = {key: known for key, known in self.events.items() if known[1] >= before}
        del self.periods[: sum(each.since <= before for each in self.periods[1:])]

    def weight(self) -> int:
        states = sum(1 + len(each.state.why) // _CHARACTERS_PER_ENTRY for each in self.periods)
        return states + sum(each.weight for each in self.moments)


def _kept(text: str) -> str:
    text = scrub(text).strip()
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…"
