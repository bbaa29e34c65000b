"""How long an object of any kind has been failing, and the failures that only its Events show."""

from datetime import datetime, timedelta

from graph.complaints import RETRY
from graph.queries.pod_trouble.cause import is_current
from models.conventions.vocabulary import meaning
from models.objects.meta import Other
from models.state.changes import Entry, EventSummary
from models.state.history import Period
from models.state.store import ObjectStore
from models.status import FAILED, PROGRESSING

ONE_TRY = timedelta(minutes=2)  # many controllers say that they are progressing while they try again


def failed_periods(entry: Entry) -> list[Period]:
    """Its latest failed periods with only short retries between them, the oldest first."""
    found: list[Period] = []
    for period in reversed(entry.history.periods):
        if period.status is FAILED:
            found.append(period)
        elif period.status is not PROGRESSING or (found and found[-1].since - period.since > ONE_TRY):
            break
    return found[::-1]


def repeated_failure(store: ObjectStore, entry: Entry, now: datetime) -> EventSummary | None:
    """A Warning such as ProvisioningFailed that still repeats, for an object that only says `phase: Pending`."""
    if not isinstance(entry.object, Other) or entry.health.status is not PROGRESSING or entry.health.message:
        return None
    recent = max(entry.health_since, now - RETRY)
    events = store.events.about(entry.ref).values()
    failures = (each for each in events if each.warning and each.count > 1 and meaning(each.reason) is FAILED)
    current = (each for each in failures if each.last >= recent and is_current(store, each))
    return max(current, key=lambda each: each.last, default=None)
