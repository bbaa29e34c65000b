"""Events, folded by object and reason, so that a storm of them takes no more room than one."""

from datetime import datetime, timedelta

from msgspec.structs import replace

from models.facts import DELETED, LISTED, Seen
from models.objects.events import Event
from models.refs import Ref, related_ref
from models.state.changes import EventSummary

_CLOCK_RESOLUTION = timedelta(seconds=2)


class EventLog:
    def __init__(self) -> None:
        self._folded: dict[Ref, dict[str, EventSummary]] = {}
        self._counts: dict[Ref, tuple[int, datetime]] = {}  # how often each Event had happened, and when last

    def __contains__(self, event: Ref) -> bool:
        return event in self._counts

    def about(self, ref: Ref) -> dict[str, EventSummary]:
        """By reason."""
        return self._folded.get(ref, {})

    def note(self, seen: Seen, event: Event) -> EventSummary | None:
        """Fold an Event in. Gives that Event alone, with what it adds to the count, unless it says nothing new."""
        if seen.how is DELETED:
            self._counts.pop(seen.ref, None)
            return None
        first, last = event.first or seen.at, event.last or seen.at
        known_count, known_last = self._counts.get(seen.ref, (0, last))
        added = (times := event.times) - known_count
        if added <= 0 and last <= known_last:
            return None
        self._counts[seen.ref] = (times, last)
        # An Event's own times are whole seconds; when it has just arrived, ours is the better one.
        if seen.how is not LISTED and abs(seen.at - last) <= _CLOCK_RESOLUTION:
            first, last = seen.at if first == last else first, seen.at
        involved = event.about
        about = related_ref(involved.api_version, involved.kind, involved.namespace, involved.name)
        news = EventSummary(about, event.reason, event.text, event.type == "Warning", first, last, max(added, 1))
        reasons = self._folded.setdefault(about, {})
        if folded := reasons.get(event.reason):
            folded.count += news.count
            folded.first = min(folded.first, first)
            if last >= folded.last:
                folded.last, folded.message = last, news.message
        else:
            reasons[event.reason] = replace(news)
        return news

    def drop(self, ref: Ref) -> None:
        self._folded.pop(ref, None)

    def forget(self, before: datetime) -> None:
        self._counts = {ref: known for ref, known in self._counts.items() if known[1] >= before}
        self._folded = {
            ref: reasons for ref, reasons in self._folded.items() if any(e.last >= before for e in reasons.values())
        }
