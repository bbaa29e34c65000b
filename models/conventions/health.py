"""An object's health by convention: its conditions, its phase or state words, and its counts of replicas."""

from collections.abc import Iterator, Sequence

from models.conventions.fields import MESSAGE_FIELD, STATE_FIELD, Json
from models.conventions.vocabulary import is_negated, meaning
from models.objects.meta import Condition, Object, Other
from models.status import (
    FAILED,
    GENERATION_NOT_OBSERVED,
    NO_STATUS,
    PAUSED,
    PROGRESSING,
    READY,
    UNKNOWN,
    HealthStatus,
    ObjectHealth,
    by_condition,
)

# The conditions that speak for the whole object, the most telling first.
_SUMMARIES = ("Ready", "Available", "Healthy", "Succeeded", "Complete", "Completed")
# The failures that count even beside a summary that says all is well.
_DECISIVE = ("Stalled", "Degraded", "Failed", "Failing", "Failure", "Error", "Invalid")
_WORST_FIRST = (FAILED, PAUSED, PROGRESSING, READY)
_SWITCHES = ("paused", "pause", "suspend", "suspended")


def health_by_convention(body: Object) -> ObjectHealth:
    kept = body.kept if isinstance(body, Other) else {}
    spec, status = kept.get("spec", {}), kept.get("status", {})
    if switch := next((key for key in _SWITCHES if spec.get(key) is True), None):
        return ObjectHealth(PAUSED, source=f"spec.{switch}=true")
    if not (status or body.status.conditions):
        return ObjectHealth(UNKNOWN, NO_STATUS)
    signs = [*_of_conditions(body.status.conditions), *_of_words(status), *_of_counts(spec, status)]
    found = _worst(signs or list(_of_parts(status))) or ObjectHealth(UNKNOWN)
    # A controller that fails may never get as far as noting the generation.
    if found.status is not FAILED and (observed := observed_generation(body)) and observed < body.metadata.generation:
        message = f"its status is of generation {observed}, and its spec of generation {body.metadata.generation}"
        return ObjectHealth(PROGRESSING, GENERATION_NOT_OBSERVED, message)
    return found


def observed_generation(body: Object) -> int:
    """The generation that its status speaks of, or 0 if it does not say."""
    conditions = body.kept.get("status", {}).get("conditions", ()) if isinstance(body, Other) else ()
    return max([body.status.observed_generation, *(each.get("observedGeneration", 0) for each in conditions)])


def _worst(signs: Sequence[ObjectHealth]) -> ObjectHealth | None:
    """Of equals, one that has a message."""
    return min(signs, key=lambda each: (_WORST_FIRST.index(each.status), not each.message), default=None)


def _of_conditions(conditions: Sequence[Condition]) -> Iterator[ObjectHealth]:
    # Some controllers keep a log there, so the last of a type counts.
    latest = {each.type: each for each in conditions}
    summary = next((latest[type] for type in _SUMMARIES if type in latest), None)
    all_well = summary is not None and summary.status == "True"
    for condition in latest.values():
        status = _of_summary(condition) if condition is summary else _of_detail(condition)
        # Beside a summary that says all is well, a part may be off on purpose, or a step be over.
        overruled = all_well and (status is not PAUSED and not _is_decisive(condition))
        if status and (condition is summary or not overruled):
            yield by_condition(status, condition)


def _is_decisive(condition: Condition) -> bool:
    if condition.status == "True":
        return condition.type in _DECISIVE or condition.type == "Reconciling"
    return meaning(condition.reason) is FAILED and meaning(condition.type) in (READY, PROGRESSING)


def _of_summary(condition: Condition) -> HealthStatus:
    if condition.status == "True":
        return READY
    said = meaning(condition.reason)
    if said in (FAILED, PAUSED, PROGRESSING):
        return said
    if condition.status != "False":
        return PROGRESSING
    # Without a telling reason, the start of the message may say that it only waits.
    return PROGRESSING if meaning(" ".join(condition.message.split()[:8])) is PROGRESSING else FAILED


def _of_detail(condition: Condition) -> HealthStatus | None:
    """A type can be good when true (Synced), bad when true (FetchFailed), or mean work (Reconciling)."""
    kind, said = meaning(condition.type), meaning(condition.reason)
    if condition.status in ("True", ""):
        if is_negated(condition.type):
            return PROGRESSING if said is PROGRESSING else FAILED
        # As on a Deployment, Progressing can stay true after the work is done.
        return (None if said is READY else kind) if kind is PROGRESSING else kind
    if kind in (FAILED, PAUSED) or is_negated(condition.type):
        return None
    if said is FAILED and condition.status == "False":
        return FAILED
    if kind is READY:
        return said if said in (PAUSED, PROGRESSING) else PROGRESSING if condition.status == "Unknown" else FAILED
    return None


def _of_words(status: Json, prefix: str = "") -> Iterator[ObjectHealth]:
    """Such as `phase: Running`, `health: {status: Degraded}` or `ready: false`."""
    texts = {key: value for key, value in status.items() if type(value) is str and MESSAGE_FIELD.fullmatch(key)}
    message = max(texts.values(), key=len, default="")
    for key, value in status.items():
        if type(value) is dict and STATE_FIELD.search(key) and not prefix:
            yield from _of_words(value, f"{key}.")
        elif type(value) is str and STATE_FIELD.search(key) and not key.startswith(("last", "previous", "desired")):
            if said := PROGRESSING if is_negated(value) else meaning(value):
                yield ObjectHealth(said, "", message, source=f"{prefix}{key}={value}")
        elif type(value) is bool and key.lower() in ("ready", "readytouse", "healthy"):
            yield ObjectHealth(READY if value else PROGRESSING, "", message, source=f"{key}={str(value).lower()}")
        elif key in texts and meaning(key) is FAILED and not key.startswith("last"):
            yield ObjectHealth(FAILED, "", message, source=key)


def _of_counts(spec: Json, status: Json) -> Iterator[ObjectHealth]:
    wanted = spec.get("replicas", status.get("replicas"))
    ready = status.get("readyReplicas", status.get("availableReplicas"))
    if type(wanted) is int and type(ready) is int:
        updated = status.get("updatedReplicas")
        done = min(ready, updated if type(updated) is int else ready) >= wanted
        yield ObjectHealth(
            READY if done else PROGRESSING, "", "" if done else f"{ready} of {wanted} replicas are ready"
        )


def _of_parts(status: Json) -> Iterator[ObjectHealth]:
    """Where the object says nothing of itself as a whole, its parts or its parents may each have a status."""
    for value in status.values():
        for part in value if type(value) is list else [value]:
            if type(part) is dict:
                conditions = [
                    Condition(*(each.get(key, "") for key in ("type", "status", "reason", "message")))
                    for each in part.get("conditions", ())
                ]
                yield from [*_of_conditions(conditions), *_of_words(part)] or _of_parts(part)
