"""What a rule says. The finding store turns claims into findings, and gives those their ids and their lives."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from models.refs import Ref
from models.report import Certainty, Evidence, Outcome, Race, Severity
from models.words import in_full


class Duration(NamedTuple):
    """How a fault has gone, for its summary."""

    over: bool
    lasted: str  # "3 min", "at least 3 min", or "an unknown time"

    @property
    def was(self) -> str:
        return "was" if self.over else "has been"


Summary = Callable[[Duration], str]


@dataclass(frozen=True, kw_only=True, slots=True)
class Claim:
    """A fault. It lasts for as long as its rule repeats it, or is history from the start if it has an `until`."""

    subject: Ref
    cause: Ref | None = None
    rollout: Hashable = None  # claims that differ here are never one episode
    shared_cause: Hashable = None  # one rule's claims that agree here are one finding, which counts its victims
    victim: Ref | None = None  # where the subject is the shared cause itself, the victim that this claim is about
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
    recurrence: tuple[int, timedelta] | None = (
        None  # if it lasts but shows only now and then: how often, how long in all
    )
    fallback: bool = False  # it is left out where another finding reports or harms its subject
    # These place the fault in a cause chain.
    harmless: bool = False  # it explains no other finding: a near miss, or a mere symptom
    harms: Sequence[Ref] = ()  # what it breaks directly, besides its subject
    upstream: Sequence[Ref] = ()  # a fault of these, or of what they need, would explain it
    blames: Sequence[Ref] = ()  # the same, where only a message says so
    cause_by: datetime | None = None  # the latest that its cause can have begun; by default, about when it did


def evidence(at: datetime | None, ref: Ref, fact: str, count: int = 1) -> Evidence:
    return Evidence(at, str(ref), in_full(fact), count)


def race(first: Ref, then: Ref, first_at: datetime | None, then_at: datetime | None) -> Race:
    return Race(str(first), str(then), first_at, then_at)


def seen_if(witnessed: bool) -> Certainty:
    return Certainty.OBSERVED if witnessed else Certainty.INFERRED
