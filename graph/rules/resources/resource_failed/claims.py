"""What a finding says about a resource, for each way in which it can fail."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from graph.cluster_state import ClusterState
from graph.engine.claims import Claim, Duration, Summary, evidence, seen_if
from graph.explain import explain
from models.conventions.health import names_a_failure
from models.report import Outcome, Severity
from models.state.changes import Entry, EventSummary
from models.state.history import Period
from models.status import GENERATION_NOT_OBSERVED, ObjectHealth
from models.words import gist, listing

_MOST_EVENTS = 3


def failed(
    state: ClusterState, entry: Entry, health: ObjectHealth, failures: Sequence[Period], since: datetime, gave_up: bool
) -> Claim:
    """`health` is that of the latest failure. It differs from the entry's while the controller tries again."""
    words = _quote(health) + "." * (not gist(health.message))
    dated = health.since is not None or entry.health_is_dated
    how = "failing" if names_a_failure(health) else "not ready"

    def summary(duration: Duration) -> str:
        was = f"{duration.was} {how} for {duration.lasted}" if dated else f"{'was' if duration.over else 'is'} {how}"
        return f"{entry.ref} {was}. Its controller says {words}"

    remedy = "Fix what its controller names." + " It has stopped retrying until the spec changes." * gave_up
    claim = _claim(state, entry, since if dated else None, summary, remedy)
    # Its first words, as a controller rewords its message with each retry.
    alike = _shared_cause(entry, failures[0].reason, failures[0].message) if failures else claim.shared_cause
    return replace(claim, shared_cause=alike, outcome=Outcome.WILL_NOT_HEAL if gave_up else Outcome.WAITING)


def failing_by_events(state: ClusterState, entry: Entry, event: EventSummary, since: datetime) -> Claim:
    words = f"{event.reason}: {gist(event.message)}"
    return _claim(
        state,
        entry,
        since,
        lambda duration: f"{entry.ref} {duration.was} failing for {duration.lasted}. Its Events say {words}",
        "Fix what its Events name.",
        alike=event.reason,
    )


def waiting(state: ClusterState, entry: Entry) -> Claim:
    ref, words = entry.ref, _quote(entry.health)
    claim = _claim(
        state,
        entry,
        entry.health_since,
        lambda duration: f"{ref} {duration.was} not ready for {duration.lasted}. Its controller says {words}",
        "Find what its controller waits for.",
    )
    # What it waits for is often only progressing too, and so has no finding of its own.
    below = (path.objects[-1] for path in explain(state, {ref: False}, state.now))
    deepest = [it for each in below if each != ref and (it := state.store.not_ready.get(each))][-1:]
    facts = [evidence(each.health_since, each.ref, each.health.words) for each in deepest]
    return replace(claim, evidence=[*claim.evidence, *facts])


def what_holds(entry: Entry) -> str:
    """Why it is still Terminating. Empty if it does not say."""
    if finalizers := entry.object.metadata.finalizers:
        return f"the finalizers {listing(finalizers)} hold it"
    said = (each.message for each in entry.object.status.conditions if each.status == "True" and each.message)
    return gist("\n".join(said))


def terminating(state: ClusterState, entry: Entry, since: datetime, why: str) -> Claim:
    return _claim(
        state,
        entry,
        since,
        lambda duration: f"{entry.ref} {duration.was} stuck in Terminating for {duration.lasted}: {why}.",
        "Get the controller that owns each finalizer running, or remove what it waits for. Removing a "
        "finalizer by hand skips its clean-up, and can destroy data or leave it behind.",
    )


def unanswered(state: ClusterState, entry: Entry, since: datetime) -> Claim:
    ref, message = entry.ref, entry.health.message
    return _claim(
        state,
        entry,
        since,
        lambda duration: f"{ref} {duration.was} unanswered for {duration.lasted}: {message}.",
        f"Check that {listing(state.controllers.of(ref.kind)) or 'its controller'} runs, and read its log.",
    )


def _quote(health: ObjectHealth) -> str:
    return ": ".join(filter(None, (health.label, gist(health.message))))


def _shared_cause(entry: Entry, reason: str, words: str) -> tuple[str, str, str]:
    """Objects of one kind make one finding if they agree in these."""
    return entry.ref.kind, reason, words.replace(entry.ref.name, "")


def _claim(
    state: ClusterState, entry: Entry, since: datetime | None, summary: Summary, remedy: str, alike: str = ""
) -> Claim:
    ref, health = entry.ref, entry.health
    events = sorted((each for each in state.store.events.about(ref).values() if each.warning), key=lambda e: e.last)
    repeats = sum(each.count for each in events if each.message == health.message)
    events = [each for each in events if each.message != health.message]
    return Claim(
        subject=ref,
        shared_cause=_shared_cause(entry, entry.history.periods[-1].reason, alike),
        since=since,
        severity=Severity.WARNING,
        outcome=Outcome.WAITING,
        certainty=seen_if(health.reason != GENERATION_NOT_OBSERVED),
        summary=summary,
        evidence=[
            evidence(since, ref, health.words, max(repeats, 1)),
            *(evidence(e.first, ref, f"{e.reason}: {e.message}", e.count) for e in events[-_MOST_EVENTS:]),
        ],
        check=[state.commands.describe(ref)],
        remedy=remedy,
        upstream=[ref],
        fallback=True,
    )
