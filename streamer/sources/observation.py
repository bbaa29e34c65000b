"""The records that a source yields: objects as the API server wrote them, and facts that need no decoding."""

from datetime import datetime

from msgspec import Struct

from models.facts import ChangeType, Fact

# By the type of a watch event.
HOWS = {"ADDED": ChangeType.CREATED, "MODIFIED": ChangeType.CHANGED, "DELETED": ChangeType.DELETED}


class Observation(Struct, gc=False):
    """One object's JSON, with `apiVersion` and `kind`. It is not redacted yet, so it is never logged."""

    at: datetime
    how: ChangeType
    body: bytes
    precision: float = 0.0  # as in Seen
    actor: str = ""


Record = Observation | Fact
