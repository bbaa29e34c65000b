"""Whether the report still follows the cluster, and if not, since when."""

from collections.abc import Collection
from datetime import datetime, timedelta
from statistics import median_low

from models.report import Gap
from models.words import counted, listing
from streamer.sources.cluster.watches import Health
from streamer.views.html import Alarm
from streamer.views.shared.spelling import stamp

_BLIP = timedelta(seconds=5)  # a server that is up ends a watch now and then, and that is resumed at once
_MOST_NAMED = 3  # kinds
_LONGEST_LAG = 15  # seconds


def staleness(gaps: Collection[Gap], health: Health, now: datetime) -> Alarm | None:
    """`gaps` are the open ones: one for each kind, or one for all."""
    lasting = sorted((each for each in gaps if now - each.since > _BLIP or not health.connected), key=_since)
    if not lasting:
        behind = stamp(now - timedelta(seconds=health.lag))
        return Alarm(f"Stale since {behind}", "rolltrace is catching up.") if health.lag > _LONGEST_LAG else None
    kinds = [kind for each in lasting for kind in each.kinds]
    # One API that has been down for days must not set the start time of an outage of all the others.
    since = median_low(map(_since, lasting)) if len(kinds) > _MOST_NAMED else lasting[0].since
    why = next(each.reason for each in lasting if each.since == since)
    if not health.connected or len(kinds) < len(lasting):
        return Alarm(f"Stale since {stamp(since)}", f"no changes are arriving from the cluster ({why}).")
    named = listing(kinds) if len(kinds) <= _MOST_NAMED else f"{counted(len(kinds), 'kind')} of object"
    return Alarm(f"Stale since {stamp(since)}", f"changes to {named} are not arriving ({why}).")


def _since(gap: Gap) -> datetime:
    return gap.since
