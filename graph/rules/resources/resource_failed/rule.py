"""Whether a resource has been in trouble for long enough to report. `claims.py` has the words."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta

from graph.complaints import RETRY
from graph.engine.claims import Claim
from graph.engine.rule import CUSTOM_KINDS, Rule
from graph.queries.failures import ONE_TRY, failed_periods, repeated_failure
from graph.queries.platform import belongs_to_platform
from graph.rules.resources.resource_failed import ABOUT, ERROR, FAILING, GAVE_UP, NOT_READY_FOR, UNANSWERED, claims
from models.conventions.health import health_of_status, may_pass, names_a_failure, names_a_lack, stated_timeout
from models.conventions.vocabulary import meaning
from models.refs import Ref
from models.report import Outcome, Severity
from models.state.changes import Change, Entry, EventSummary
from models.status import (
    FAILED,
    GENERATION_NOT_OBSERVED,
    NOT_READY,
    PAUSED,
    PROGRESSING,
    READY,
    TERMINATING,
    ObjectHealth,
)

# Custom kinds, and these. The other built-in kinds have rules of their own.
_BUILT_IN = frozenset({"Namespace", "CustomResourceDefinition", "PersistentVolumeClaim"})
_NOT_YET = re.compile(r"(?i)\bnot yet\b|\b(?:ready|available) yet\b")
_OLD_RUN = timedelta(days=1)  # a failed run stays until someone deletes it


class ResourceFailed(Rule[Ref]):
    about = ABOUT
    needs = ()
    kinds = _BUILT_IN | {CUSTOM_KINDS}
    reasons = frozenset({"*"})
    thresholds = (GAVE_UP, FAILING, NOT_READY_FOR, UNANSWERED, ERROR)

    def on_change(self, change: Change) -> None:
        if change.turned or change.ref in self.store.not_ready:
            self.enqueue(change.ref)

    def on_event(self, event: EventSummary) -> None:
        if "." in event.about.kind or event.about.kind in _BUILT_IN:
            self.enqueue(event.about)

    def evaluate(self, key: Ref) -> Iterator[Claim]:
        entry = self.store.present(key)
        if not (entry and entry.has_body and entry.health.status in (*NOT_READY, PAUSED)):
            return
        if belongs_to_platform(self.store, entry):
            return
        if entry.health.status is PAUSED:
            yield from self._paused(entry)
        elif entry.health.status is FAILED:
            yield from self._failed(entry)
        elif entry.health.reason == TERMINATING:
            yield from self._held(entry)
        elif self._is_retrying(entry):
            yield from self._failed(entry)
        elif entry.health.reason == GENERATION_NOT_OBSERVED:
            yield from self._unanswered(entry)
        elif event := repeated_failure(self.store, entry, self.state.now):
            yield from self._failing_by_events(entry, event)
        elif names_a_lack(entry.health):
            yield from self._waiting_too_long(entry)

    def _paused(self, entry: Entry) -> Iterator[Claim]:
        """A pause stops the retries and repairs nothing, so an open finding stays open until the status recovers."""
        reported = health_of_status(entry.object).status
        # A controller that was at work and then pauses, as at a canary step, has got past the failure.
        was_at_work = any(each.status is PROGRESSING for each in entry.history.periods[-2:])
        if reported is READY or (reported is PAUSED and (was_at_work or entry.object.condition("Ready", "True"))):
            return
        for claim in self.open_claims():
            self.follow(entry.ref)
            remedy = "It has been paused since, so nothing retries. Fix the cause, and resume it."
            yield replace(claim, outcome=Outcome.WILL_NOT_HEAL, remedy=remedy)

    def _is_retrying(self, entry: Entry) -> bool:
        """It had failed for long enough to report, and has only just begun another try."""
        failures = failed_periods(entry)
        long = failures and self.lasted(failures[0].since, FAILING, entry.health_since)
        return bool(long) and not self.lasted(entry.health_since, ONE_TRY)

    def _failed(self, entry: Entry) -> Iterator[Claim]:
        failures = failed_periods(entry)
        ref, health, since = entry.ref, entry.health, failures[0].since if failures else entry.health_since
        if health.status is not FAILED:
            health = ObjectHealth(FAILED, failures[-1].reason, failures[-1].message)
        gave_up = entry.object.condition("Stalled", "True") is not None
        plainly = names_a_failure(health)
        provisions = may_pass(health, entry.object) and self._is_new(entry, since)
        # At the end of the evidence, report a clear failure at once, so that --fail-on does not miss a recent one.
        may_be_early = provisions or self.state.update.under_way or _NOT_YET.search(health.message)
        last_look = plainly and self.state.ending and not may_be_early
        waits = provisions or (not plainly and self._waits_for_another(ref, since))
        limit = GAVE_UP if gave_up else ERROR if waits else FAILING if plainly else NOT_READY_FOR
        if not (self.lasted(since, limit) or last_look or self._is_resumed(entry)):
            return
        # Degraded, or one failed run, breaks nothing for sure. A failure from before an update does not hold it.
        down = any(entry.object.condition(type, "False") for type in ("Ready", "Available"))
        update = self.state.update
        older = update.under_way and update.started is not None and since < update.started
        grave = not older and (gave_up or (down and self.lasted(since, ERROR)))
        old_run = health.source == "Succeeded=False" and self.state.now - since > _OLD_RUN
        severity = Severity.INFO if old_run else Severity.ERROR if grave else Severity.WARNING
        yield replace(claims.failed(self.state, entry, health, failures, since, gave_up), severity=severity)

    def _is_resumed(self, entry: Entry) -> bool:
        """It was paused with an open finding, and still fails."""
        return any(each.status is PAUSED for each in entry.history.periods[-2:]) and bool(self.open_claims())

    def _is_new(self, entry: Entry, since: datetime) -> bool:
        """It has not been seen ready, and began to fail soon after it was created."""
        young = entry.created is not None and since - entry.created < self.limit(ERROR)
        return young and all(each.status is not READY for each in entry.history.periods)

    def _failing_by_events(self, entry: Entry, event: EventSummary) -> Iterator[Claim]:
        since = max(event.first, entry.health_since)
        if self.lasted(since, NOT_READY_FOR, event.last) and not self.lasted(event.last, RETRY):
            yield claims.failing_by_events(self.state, entry, event, since)

    def _waiting_too_long(self, entry: Entry) -> Iterator[Claim]:
        """Its reason names something that is lacking, such as DoesNotExist, and the work on that does not end."""
        since, dated = entry.health_since, entry.health.since or entry.health_is_dated
        if dated and self.lasted(since, ERROR) and self.lasted(since, stated_timeout(entry.object)):
            yield claims.waiting(self.state, entry)

    def _waits_for_another(self, ref: Ref, since: datetime) -> bool:
        """A custom resource that it needs has been on its way since then, and has not failed."""
        named = [edge.first for edge in self.graph.into(ref) if edge.blocking and edge.until is None]
        named += [each.about for each in self.state.complaints.by(ref)]
        histories = [entry.history for each in named if "." in each.kind and (entry := self.store.present(each))]
        busy = any(each.had_trouble(since, (PROGRESSING,)) for each in histories)
        return busy and not any(each.had_trouble(since, (FAILED,)) for each in histories)

    def _held(self, entry: Entry) -> Iterator[Claim]:
        since = entry.object.metadata.deletion_timestamp
        # A controller that says that it is deleting has answered, and a cloud takes long to delete a database.
        reasons = {meaning(each.reason) for each in entry.object.status.conditions if each.status == "False"}
        limit = ERROR if PROGRESSING in reasons and FAILED not in reasons else UNANSWERED
        if since and (why := claims.what_holds(entry)) and self.lasted(since, limit):
            yield claims.terminating(self.state, entry, since, why)

    def _unanswered(self, entry: Entry) -> Iterator[Claim]:
        """A generation that the controller has not seen. It is dated by the last write to the spec."""
        written = (each.time for each in entry.object.metadata.managed_fields if each.subresource != "status")
        since = entry.health_since if entry.health_changed else max(filter(None, written), default=None)
        # Some controllers note the generation only when their work on it ends.
        if since and self.lasted(since, UNANSWERED) and self.lasted(since, stated_timeout(entry.object)):
            yield claims.unanswered(self.state, entry, since)
