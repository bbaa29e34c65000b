"""The answer to "how is this object doing?", for any kind."""

import re
from datetime import datetime
from enum import StrEnum

from msgspec import Struct

from models.objects.meta import Condition


class HealthStatus(StrEnum):
    READY = "ready"
    PROGRESSING = "progressing"
    FAILED = "failed"
    PAUSED = "paused"
    UNKNOWN = "unknown"


READY, PROGRESSING, FAILED, PAUSED, UNKNOWN = HealthStatus
NOT_READY = (PROGRESSING, FAILED)

# Reasons of our own, for what no controller says in words.
GENERATION_NOT_OBSERVED = "GenerationNotObserved"
NO_STATUS = "NoStatus"
NO_CONDITIONS = "NoConditionsYet"
TERMINATING = "Terminating"

_CONDITION_LABEL = re.compile(r"\w+=(?:True|False|Unknown)(?: \(([^)]*)\))?: ")


class ObjectHealth(Struct, frozen=True, gc=False):
    status: HealthStatus
    reason: str = ""
    message: str = ""
    since: datetime | None = None  # as the object states it
    source: str = ""  # the condition or field that says so, such as "Ready=False"
    value: str = ""  # of that condition or field, for logic to compare

    @property
    def label(self) -> str:
        """Such as "Ready=False (InstallFailed)"."""
        return f"{self.source} ({self.reason})" if self.source and self.reason else self.source or self.reason

    @property
    def words(self) -> str:
        return ": ".join(filter(None, (self.label, self.message)))


def by_condition(status: HealthStatus, condition: Condition) -> ObjectHealth:
    source = f"{condition.type}={condition.status}"
    return ObjectHealth(
        status, condition.reason, condition.message, condition.last_transition_time, source, condition.status
    )


def split_words(words: str) -> tuple[str, str]:
    """The reason and the message in a condition's `ObjectHealth.words`. Any other text is all message.

    The report's format has such words as one string, in a fact and in the reason of a transition.
    """
    found = _CONDITION_LABEL.match(words)
    return (found[1] or "", words[found.end() :]) if found else ("", words)
