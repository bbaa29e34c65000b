"""What a check finds."""

from datetime import datetime

from msgspec import Struct

from models.refs import Ref
from models.report import Evidence, Outcome, Race, Severity


class Prediction(Struct, frozen=True, kw_only=True):
    rule: str
    severity: Severity
    outcome: Outcome
    subject: Ref
    summary: str
    evidence: tuple[Evidence, ...]
    remedy: str
    cause: Ref | None = None
    others: tuple[Ref, ...] = ()
    check: tuple[str, ...] = ()
    race: Race | None = None
    since: datetime | None = None  # only of what is wrong already
