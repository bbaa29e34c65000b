"""A pod took something once, as it was admitted or started, and that has changed since."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from models.refs import Ref
from models.report import Evidence, Outcome, Severity


class StaleInput(NamedTuple):
    """What one pod holds, or lacks."""

    source: Ref
    name: str  # such as "pull secret"
    happened: str  # to the source, such as "got its pull secret"
    changed: datetime | None  # None: at some time before the evidence
    witnessed: bool
    harm: str  # such as "cannot pull its image"
    severity: Severity
    evidence: Sequence[Evidence]
    since: datetime | None  # when the harm began
    outcome: Outcome = Outcome.WILL_NOT_HEAL
    counts_from: datetime | None = None  # it is no fault before then
    counts_until: datetime | None = None  # the kubelet has renewed it by then
    proven: bool = True  # otherwise only another pod that has it shows that this pod missed it
