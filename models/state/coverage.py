"""Which kinds, namespaces and periods the evidence covers. Rules check this before they call an object missing."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime

from msgspec.structs import replace

from models import report
from models.facts import (
    Counted,
    CoverageEvent,
    GapClosed,
    GapOpened,
    Listed,
    Notice,
    Opened,
    Skipped,
    SourceType,
    Unwatched,
)

MOST_SKIPS = 1000


class Coverage:
    def __init__(self) -> None:
        self.observations = 0
        self.kinds: Counter[str] = Counter()
        self.told: set[str] = set()  # kinds whose conditions a source reports without their bodies
        self.written: set[str] = set()  # kinds whose writes a source reports without their bodies
        self.source_types: set[SourceType] = set()
        self.unwatched: dict[str, str] = {}
        self.open_gaps: dict[str, report.Gap] = {}
        self._closed_gaps: list[report.Gap] = []
        self._complete: dict[str, set[str]] = {}  # the namespaces of each kind; "" is all of them
        self._sources: dict[report.Source, None] = {}
        self._notices: dict[str, None] = {}
        self._skipped: list[report.Skip] = []
        self._skips = 0
        self._kinds_unannounced = False

    def note(self, event: CoverageEvent) -> None:
        match event:
            case Opened():
                self.source_types.add(event.source_type)
                self._sources[report.Source(event.name, event.format)] = None
                if event.source_type is not SourceType.CHANGES:
                    self._kinds_unannounced = event.source_type is SourceType.STREAM and not event.announces_kinds
            case Listed():
                self._complete.setdefault(event.kind, set()).add(event.namespace)
                self.unwatched.pop(event.kind, None)
            case Unwatched():
                self.unwatched[event.kind] = event.reason
                self._close_gap(event.kind, event.at)
            case GapOpened():
                gap = report.Gap((event.kind,) if event.kind else (), event.since, None, event.reason)
                self.open_gaps.setdefault(event.kind, gap)
            case GapClosed():
                self._close_gap(event.kind, event.at)
            case Skipped():
                self._skips += 1
                if self._skips <= MOST_SKIPS:
                    self._skipped.append(report.Skip(event.where, event.reason))
            case Notice():
                self._notices[event.text] = None
            case Counted():
                self.observations += event.records

    def count_object(self, kind: str) -> None:
        self.kinds[kind] += 1
        if self._kinds_unannounced:
            self._complete.setdefault(kind, set()).add("")

    def has(self, kind: str) -> bool:
        """Whether any source covers this kind, even with an empty list."""
        return self.has_state(kind) or (kind in self.written and kind not in self.unwatched)

    def has_state(self, kind: str) -> bool:
        """Like `has`, but a source that shows only writes, such as an audit log, does not count."""
        return kind in self.kinds or ((kind in self.told or kind in self._complete) and kind not in self.unwatched)

    def complete(self, kind: str, namespace: str) -> bool:
        """Whether the kind was listed in full, so that an object that we have not seen does not exist."""
        listed = self._complete.get(kind, ())
        return ("" in listed or namespace in listed) and kind not in self.unwatched

    def unbroken(self, kinds: Iterable[str], since: datetime, until: datetime) -> bool:
        """Whether these kinds were watched without a gap in this period, so that the order of changes is known."""
        wanted = set(kinds)
        return not any(
            gap.since <= until and (gap.until is None or gap.until >= since)
            for gap in (*self._closed_gaps, *self.open_gaps.values())
            if not gap.kinds or wanted.intersection(gap.kinds)
        )

    def forget(self, before: datetime) -> None:
        self._closed_gaps = [gap for gap in self._closed_gaps if gap.until and gap.until >= before]

    def summary(self, rules_not_run: Iterable[report.RuleNotRun]) -> report.Coverage:
        unlisted = self._skips - len(self._skipped)
        return report.Coverage(
            observations=self.observations,
            kinds=dict(sorted(self.kinds.items())),
            gaps=_merged([*self._closed_gaps, *self.open_gaps.values()]),
            skipped=tuple(self._skipped),
            rules_not_run=tuple(rules_not_run),
            sources=tuple(self._sources),
            unwatched=dict(sorted(self.unwatched.items())),
            notices=(*self._notices, *([f"{unlisted} more damaged records were skipped"] if unlisted else [])),
        )

    def _close_gap(self, kind: str, at: datetime) -> None:
        if gap := self.open_gaps.pop(kind, None):
            self._closed_gaps.append(replace(gap, until=at))


def _merged(gaps: list[report.Gap]) -> tuple[report.Gap, ...]:
    """One outage breaks the watch of every kind, and reads better as one gap."""
    merged: list[report.Gap] = []
    for gap in sorted(gaps, key=lambda gap: gap.since):
        last = merged[-1] if merged else None
        if last is None or (last.until is not None and last.until < gap.since):
            merged.append(gap)
            continue
        kinds = tuple(sorted({*last.kinds, *gap.kinds})) if last.kinds and gap.kinds else ()
        merged[-1] = replace(last, kinds=kinds, until=last.until and gap.until and max(last.until, gap.until))
    return tuple(merged)
