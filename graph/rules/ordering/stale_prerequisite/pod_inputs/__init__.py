"""A pod took something once, as it was admitted or started, and that has changed since, or was not there then."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from graph.engine.claims import Claim
from models.objects.pods import Pod
from models.refs import Ref
from models.report import Evidence, Outcome, Severity
from models.words import spell_duration


class PodGroup(NamedTuple):
    """What each input is asked about."""

    workload: Ref  # or a pod that has none
    pods: dict[Ref, Pod]
    reported: Sequence[Claim] = ()  # the open claims about this input


class StaleInput(NamedTuple):
    """What one pod holds, or lacks."""

    pod: Ref
    source: Ref
    name: str  # such as "pull secret"
    order: str  # of the pod, such as "was created 2 s before ServiceAccount/shop/api got its pull secret"
    harm: str  # such as "cannot pull its image"
    severity: Severity
    evidence: Sequence[Evidence]
    since: datetime | None  # when the harm began
    changed: datetime | None = None  # when the source did; None if the evidence does not tell
    witnessed: bool = False
    outcome: Outcome = Outcome.WILL_NOT_HEAL
    is_harmless: bool = False  # so far; the pod is only followed
    counts_from: datetime | None = None  # it is no fault before then
    counts_until: datetime | None = None  # the kubelet has renewed it by then
    fields: tuple[str, str] = ("metadata.creationTimestamp",) * 2  # that show it: of the source, and of the pod
    advice: str = ""  # besides deleting the pod


def created_before(created: datetime, source: Ref, happened: str, changed: datetime) -> str:
    """The usual `order`."""
    return f"was created {spell_duration(changed - created)} before {source} {happened}"
