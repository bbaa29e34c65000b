"""The output of `rolltrace why`. Fields may be added, but never removed."""

from datetime import datetime

from msgspec import Struct

from models.report import Finding, Resource, Trigger


class Step(Struct, frozen=True):
    object: str
    at: datetime | None
    fact: str
    finding: str | None = None  # its id, if the step is one
    inferred: bool = False


class Answer(Struct, frozen=True):
    object: str
    steps: tuple[Step, ...]  # from the symptom to the root
    root: Finding | None = None
    other_roots: tuple[Finding, ...] = ()
    ruled_out: tuple[str, ...] = ()
    unseen: tuple[str, ...] = ()
    health: Resource | None = None  # of the object asked about
    changes: tuple[Trigger, ...] = ()  # its last ones, the newest last
    trouble: Step | None = None  # where no finding explains it: the deepest object that is absent or not ready
