"""An object's own controller says that it has failed, or does not get to it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta

from graph.engine.claims import Claim, Duration, Summary, evidence, seen_if
from graph.engine.rule import CUSTOM_KINDS, Explanation, Rule
from graph.explain import explain
from graph.queries.failures import LONGEST_BACK_OFF, RETRY, failed_periods, repeated_failure
from graph.queries.platform import belongs_to_platform
from models.conventions.health import may_pass, names_a_failure, names_a_lack, stated_timeout
from models.conventions.vocabulary import meaning
from models.refs import Ref
from models.report import Outcome, Severity
from models.settings import Threshold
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
from models.words import gist, listing

ABOUT = Explanation(
    name="resource-failed",
    title="A custom resource has failed, according to its own status",
    mechanism="""For example, a Kafka or a Certificate stays Ready=False. The rule reads the conditions, phase or state
    of a custom resource of any kind, and quotes the controller's message. It also reports a spec change that the
    controller has not seen (`observedGeneration` stays behind), and an object that finalizers keep in Terminating.
    If the status only says Pending, a Warning Event that keeps coming counts as the failure. Pausing a failed resource
    does not end the finding. Namespaces, CRDs and PersistentVolumeClaims are checked in the same way. It skips an
    object that another rule already reports, and OpenShift's own resources, whose ClusterOperator reports for them.""",
    evidence="""The resource's own status, read by Kubernetes' API conventions. No CRD is needed.""",
    remedy="""Fix what the controller's message names. If the status does not change, check that the controller
    runs.""",
    false_alarms="""Some controllers write Ready=False while they are only waiting. So the longer `not_ready_after`
    applies, unless the reason names a failure. A new resource gets `error_after` if its controller gives the condition
    the severity Warning, as Cluster API does while it provisions. So does one whose controller is at work, such as a
    Certificate that is being issued, and it is then a warning. A resource that records one run, such as a backup,
    stays failed until it is deleted.""",
)
GAVE_UP = Threshold("stalled_after", timedelta(seconds=20), "Stalled=True for this long is an error")
FAILING = Threshold("failed_after", timedelta(minutes=2), "a status that names a failure for this long is a warning")
NOT_READY_FOR = Threshold(
    "not_ready_after", timedelta(minutes=5), "a status that only says not ready for this long is a warning"
)
UNANSWERED = Threshold(
    "unanswered_after", timedelta(minutes=10), "an unseen spec change, or Terminating, for this long is a warning"
)
ERROR = Threshold("error_after", timedelta(minutes=20), "Ready=False or Available=False for this long is an error")

# Custom kinds, and these. The other built-in kinds have rules of their own.
_BUILT_IN = frozenset({"Namespace", "CustomResourceDefinition", "PersistentVolumeClaim"})
_MOST_EVENTS = 3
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
            yield from self._paused()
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

    def _paused(self) -> Iterator[Claim]:
        """A pause stops the retries and repairs nothing, so an open finding stays open."""
        for claim in self.open_claims():
            remedy = "It has been paused since, so nothing retries. Fix the cause, and resume it."
            yield replace(claim, outcome=Outcome.WILL_NOT_HEAL, remedy=remedy)

    def _is_retrying(self, entry: Entry) -> bool:
        """It had failed for long enough to report, and has only just begun another try."""
        failures = failed_periods(entry)
        long = failures and self.lasted(failures[0].since, FAILING, entry.health_since)
        return bool(long) and not self.lasted(entry.health_since, RETRY)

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
        said = gist(health.message)
        words = ": ".join(filter(None, (health.label, said))) + "." * (not said)
        stated = health.since is not None or entry.health_is_dated

        def summary(duration: Duration) -> str:
            state = "failing" if plainly else "not ready"
            how = (
                f"{duration.was} {state} for {duration.lasted}"
                if stated
                else f"{'was' if duration.over else 'is'} {state}"
            )
            return f"{ref} {how}. Its controller says {words}"

        yield self._claim(
            entry,
            since if stated else None,
            summary,
            "Fix what its controller names." + (" It has stopped retrying until the spec changes." if gave_up else ""),
            Severity.INFO if old_run else Severity.ERROR if grave else Severity.WARNING,
            Outcome.WILL_NOT_HEAL if gave_up else Outcome.WAITING,
        )

    def _is_resumed(self, entry: Entry) -> bool:
        """It was paused with an open finding, and still fails."""
        return any(each.status is PAUSED for each in entry.history.periods[-2:]) and bool(self.open_claims())

    def _is_new(self, entry: Entry, since: datetime) -> bool:
        """It has not been seen ready, and began to fail soon after it was created."""
        young = entry.created is not None and since - entry.created < self.limit(ERROR)
        return young and all(each.status is not READY for each in entry.history.periods)

    def _failing_by_events(self, entry: Entry, event: EventSummary) -> Iterator[Claim]:
        since, words = max(event.first, entry.health_since), f"{event.reason}: {gist(event.message)}"
        if self.lasted(since, NOT_READY_FOR, event.last) and not self.lasted(event.last, LONGEST_BACK_OFF):
            yield self._claim(
                entry,
                since,
                lambda duration: f"{entry.ref} {duration.was} failing for {duration.lasted}. Its Events say {words}",
                "Fix what its Events name.",
                alike=event.reason,
            )

    def _waiting_too_long(self, entry: Entry) -> Iterator[Claim]:
        """Its reason names something that is lacking, such as DoesNotExist, and the work on that does not end."""
        ref, health, since = entry.ref, entry.health, entry.health_since
        if not (health.since or entry.health_is_dated):
            return
        if self.lasted(since, ERROR) and self.lasted(since, stated_timeout(entry.object)):
            words = ": ".join(filter(None, (health.label, gist(health.message))))
            claim = self._claim(
                entry,
                since,
                lambda duration: f"{ref} {duration.was} not ready for {duration.lasted}. Its controller says {words}",
                "Find what its controller waits for.",
            )
            # What it waits for is often only progressing too, and so has no finding of its own.
            below = (path.objects[-1] for path in explain(self.state, {ref: False}, self.state.now))
            if deepest := [it for each in below if each != ref and (it := self.store.not_ready.get(each))][-1:]:
                fact = evidence(deepest[0].health_since, deepest[0].ref, deepest[0].health.words)
                claim = replace(claim, evidence=[*claim.evidence, fact])
            yield claim

    def _waits_for_another(self, ref: Ref, since: datetime) -> bool:
        """A custom resource that it needs has been on its way since then, and has not failed."""
        named = [edge.first for edge in self.graph.into(ref) if edge.blocking and edge.until is None]
        named += [each.about for each in self.state.complaints.by(ref)]
        histories = [entry.history for each in named if "." in each.kind and (entry := self.store.present(each))]
        busy = any(each.had_trouble(since, (PROGRESSING,)) for each in histories)
        return busy and not any(each.had_trouble(since, (FAILED,)) for each in histories)

    def _held(self, entry: Entry) -> Iterator[Claim]:
        ref, metadata = entry.ref, entry.object.metadata
        said = [each.message for each in entry.object.status.conditions if each.status == "True" and each.message]
        why = f"the finalizers {listing(metadata.finalizers)} hold it" if metadata.finalizers else gist("\n".join(said))
        # A controller that says that it is deleting has answered, and a cloud takes long to delete a database.
        reasons = {meaning(each.reason) for each in entry.object.status.conditions if each.status == "False"}
        limit = ERROR if PROGRESSING in reasons and FAILED not in reasons else UNANSWERED
        if why and metadata.deletion_timestamp and self.lasted(metadata.deletion_timestamp, limit):
            yield self._claim(
                entry,
                metadata.deletion_timestamp,
                lambda duration: f"{ref} {duration.was} stuck in Terminating for {duration.lasted}: {why}.",
                "Get the controller that owns each finalizer running, or remove what it waits for. Removing a "
                "finalizer by hand skips its clean-up, and can destroy data or leave it behind.",
            )

    def _unanswered(self, entry: Entry) -> Iterator[Claim]:
        """A generation that the controller has not seen.

        It is dated by the last write to the spec, not by the object's age.
        """
        ref, health = entry.ref, entry.health
        written = (each.time for each in entry.object.metadata.managed_fields if each.subresource != "status")
        seen = entry.health_changed
        since = entry.health_since if seen else max(filter(None, written), default=None)
        # Some controllers note the generation only when their work on it ends.
        if since and self.lasted(since, UNANSWERED) and self.lasted(since, stated_timeout(entry.object)):
            controllers = self.state.controllers.of(ref.kind)
            yield self._claim(
                entry,
                since,
                lambda duration: f"{ref} {duration.was} unanswered for {duration.lasted}: {health.message}.",
                f"Check that {listing(controllers) or 'its controller'} runs, and read its log.",
            )

    def _claim(
        self,
        entry: Entry,
        since: datetime | None,
        summary: Summary,
        remedy: str,
        severity: Severity = Severity.WARNING,
        outcome: Outcome = Outcome.WAITING,
        alike: str = "",
    ) -> Claim:
        """Objects of one kind make one finding if they agree in their failure's words, or else in `alike`."""
        ref, health = entry.ref, entry.health
        events = sorted((each for each in self.store.events.about(ref).values() if each.warning), key=lambda e: e.last)
        repeats = sum(each.count for each in events if each.message == health.message)
        events = [each for each in events if each.message != health.message]
        # Its first words, as a controller rewords its message with each retry.
        failures = failed_periods(entry) if health.status is FAILED or self._is_retrying(entry) else []
        first = (failures or entry.history.periods[-1:])[0]
        alike = (first.message if failures else alike).replace(ref.name, "")
        return Claim(
            subject=ref,
            shared_cause=(ref.kind, first.reason, alike),
            since=since,
            severity=severity,
            outcome=outcome,
            certainty=seen_if(health.reason != GENERATION_NOT_OBSERVED),
            summary=summary,
            evidence=[
                evidence(since, ref, health.words, max(repeats, 1)),
                *(evidence(e.first, ref, f"{e.reason}: {e.message}", e.count) for e in events[-_MOST_EVENTS:]),
            ],
            check=[self.state.commands.describe(ref)],
            remedy=remedy,
            upstream=[ref],
            fallback=True,
        )
