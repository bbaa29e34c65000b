"""Alerts that were firing when the evidence was collected."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

Relevance = Literal["began-in-update", "can-block-update", "critical", "names-object"]


class Alert(Struct, frozen=True, kw_only=True):
    name: str
    severity: str  # as the alert states it
    since: datetime | None
    object: str | None  # the one that its labels name
    namespace: str
    message: str
    runbook: str
    relevance: Relevance | None  # why it is shown; null if only --all shows it
