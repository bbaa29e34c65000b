"""A claim is a rule's output.

The finding store turns claims into findings, gives them ids, and opens and closes them.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from models.refs import Ref
from models.report import Certainty, Evidence, Outcome, Race, Severity
from models.words import in_full


class Duration(NamedTuple):
    """How long a fault lasted and whether it is over, for its summary."""

    over: bool
    lasted: str  # "3 min", "at least 3 min", or "an unknown time"

    @property
    def was(self) -> str:
        return "was" if self.over else "has been"


Summary = Callable[[Duration], str]


@dataclass(frozen=True, kw_only=True, slots=True)
class Claim:
    """A fault. It stays open for as long as its rule keeps returning it. With `until`, it has already ended."""

    subject: Ref
    cause: Ref | None = None
    rollout: Hashable = None  # claims with different values here are separate episodes
    shared_cause: Hashable = None  # a rule's claims with the same value here become one finding
    victim: Ref | None = None  # the affected object, if the subject is the shared cause itself
    since: datetime | None
    until: datetime | None = None
    severity: Severity
    outcome: Outcome = Outcome.WAITING  # while it lasts
    certainty: Certainty = Certainty.OBSERVED
    summary: Summary  # one sentence, with the names and the delay
    evidence: Sequence[Evidence]
    also: Sequence[Ref] = ()  # objects besides the subject and the cause
    check: Sequence[str] = ()
    remedy: str = ""
    race: Race | None = None
    recurrence: tuple[int, timedelta] | None = None  # for a fault that comes and goes: how often, and how long in total
    fallback: bool = False  # it is dropped if another finding reports or harms its subject
    # These place the fault in a cause chain.
    harmless: bool = False  # it explains no other finding: a near miss, or a mere symptom
    refuses_pods: bool = False  # it keeps pods from being created, so it explains no fault of one created afterwards
    harms: Sequence[Ref] = ()  # what it breaks directly, besides its subject
    upstream: Sequence[Ref] = ()  # a fault of these, or of what they need, would explain it
    blames: Sequence[Ref] = ()  # like upstream, but only a message suggests the link
    cause_by: datetime | None = None  # the latest time at which its cause can have begun; by default about `since`


def evidence(at: datetime | None, ref: Ref, fact: str, count: int = 1) -> Evidence:
    return Evidence(at, str(ref), in_full(fact), count)


def race(first: Ref, then: Ref, first_at: datetime | None, then_at: datetime | None) -> Race:
    return Race(str(first), str(then), first_at, then_at)


def seen_if(witnessed: bool) -> Certainty:
    return Certainty.OBSERVED if witnessed else Certainty.INFERRED
