"""Events, merged by object and reason, so that a flood of them takes no more memory than one."""

import re
from collections.abc import Container
from datetime import datetime, timedelta
from functools import lru_cache

from msgspec.structs import replace

from models.facts import DELETED, LISTED, Seen
from models.objects.events import Event
from models.refs import Ref, related_ref
from models.state.changes import EventSummary

_CLOCK_RESOLUTION = timedelta(seconds=2)
_MOST_TOPICS = 12  # of one object
_PARTICULARS = re.compile(r'^\(combined from similar events\):|"[^"]*"|(?<!\S)[^\s\d]*\d\S*')


class EventLog:
    def __init__(self) -> None:
        self._folded: dict[Ref, dict[str, EventSummary]] = {}
        self._topics: dict[Ref, dict[str, EventSummary]] = {}
        # How often each Event had happened, and when last. The key is its Ref's 64-bit hash, as Events are many.
        self._counts: dict[int, tuple[int, datetime]] = {}

    def __contains__(self, event: Ref) -> bool:
        return hash(event) in self._counts

    def about(self, ref: Ref) -> dict[str, EventSummary]:
        """By reason."""
        return self._folded.get(ref, {})

    def warnings(self, ref: Ref) -> list[EventSummary]:
        """The Warning Events, grouped by message, newest first.

        The reason is not enough: the kubelet uses `Failed` for many.
        """
        return sorted(self._topics.get(ref, {}).values(), key=lambda each: (each.last, each.message), reverse=True)

    def note(self, seen: Seen, event: Event) -> EventSummary | None:
        """Merge an Event in. Returns that Event alone, with the increase of its count, or None if it is not new."""
        if seen.how is DELETED:
            self._counts.pop(hash(seen.ref), None)
            return None
        first, last = event.first or seen.at, event.last or seen.at
        known_count, known_last = self._counts.get(hash(seen.ref), (0, last))
        added = (times := event.times) - known_count
        if added <= 0 and last <= known_last:
            return None
        self._counts[hash(seen.ref)] = (times, last)
        # An Event's own times are whole seconds; when it has just arrived, ours is the better one.
        if seen.how is not LISTED and abs(seen.at - last) <= _CLOCK_RESOLUTION:
            first, last = seen.at if first == last else first, seen.at
        involved = event.about
        about = related_ref(involved.api_version, involved.kind, involved.namespace, involved.name)
        news = EventSummary(about, event.reason, event.text, event.type == "Warning", first, last, max(added, 1))
        _fold(self._folded.setdefault(about, {}), event.reason, news)
        if news.warning:
            topics = self._topics.setdefault(about, {})
            _fold(topics, _topic(news.reason, news.message[:400]), news)
            if len(topics) > _MOST_TOPICS:
                del topics[min(topics, key=lambda each: topics[each].last)]
        return news

    def drop(self, ref: Ref) -> None:
        self._folded.pop(ref, None)
        self._topics.pop(ref, None)

    def forget(self, before: datetime, not_ready: Container[Ref]) -> None:
        """An object that is still not ready keeps its Events, as some are sent only once, such as Multi-Attach."""
        self._counts = {key: known for key, known in self._counts.items() if known[1] >= before}
        self._folded = {
            ref: reasons
            for ref, reasons in self._folded.items()
            if ref in not_ready or any(e.last >= before for e in reasons.values())
        }
        self._topics = {ref: topics for ref, topics in self._topics.items() if ref in self._folded}


def _fold(summaries: dict[str, EventSummary], key: str, news: EventSummary) -> None:
    if folded := summaries.get(key):
        folded.count += news.count
        folded.first = min(folded.first, news.first)
        if news.last >= folded.last:
            folded.last, folded.message = news.last, news.message
    else:
        summaries[key] = replace(news)


@lru_cache(maxsize=4096)
def _topic(reason: str, message: str) -> str:
    """The reason and the first words of the message, without names and numbers."""
    return " ".join([reason, *_PARTICULARS.sub(" ", message).split()[:8]])
