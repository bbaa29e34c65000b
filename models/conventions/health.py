"""An object's health by convention: its conditions, its phase or state words, and its counts of replicas."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from models.conventions.fields import MEMBER_COUNTS, MESSAGE_FIELD, PAUSE_FIELDS, STATE_FIELD, Json
from models.conventions.vocabulary import is_finished, is_negated, is_negative, meaning
from models.objects.meta import Condition, Object, Other
from models.status import (
    FAILED,
    GENERATION_NOT_OBSERVED,
    NO_CONDITIONS,
    NO_STATUS,
    PAUSED,
    PROGRESSING,
    READY,
    UNKNOWN,
    HealthStatus,
    ObjectHealth,
    by_condition,
)

# The conditions that sum up the whole object. The first one that is present is used.
_SUMMARIES = ("Ready", "Available", "Healthy", "Succeeded", "Complete", "Completed")
# These mean failure even when the summary condition, such as Ready, is True.
_DECISIVE = ("Stalled", "Degraded", "Failed", "Failing", "Failure", "Error", "Invalid")
_WORST_FIRST = (FAILED, PAUSED, PROGRESSING, READY)
_NOT_NOW = re.compile("last(?!Operation)|previous|desired")
_OFFER = re.compile("(?:Update|Upgrade|Version)s?Available$")  # false while it is up to date


def health_by_convention(body: Object) -> ObjectHealth:
    kept = body.kept if isinstance(body, Other) else {}
    spec, status = kept.get("spec", {}), kept.get("status", {})
    if switch := next((key for key in PAUSE_FIELDS if spec.get(key) is True), None):
        return ObjectHealth(PAUSED, source=f"spec.{switch}=true")
    if not (status or body.status.conditions):
        return ObjectHealth(UNKNOWN, NO_STATUS)
    conditions = body.status.conditions
    own = [*_by_severity(_of_conditions(conditions), status), *_of_words(status), *_of_counts(spec, status)]
    # A failed part counts unless the summary condition is True. A part's error message alone may be an old one.
    says_well = any(each.type in _SUMMARIES and each.status == "True" for each in conditions)
    parts = [each for each in _of_parts(status) if not own or (each.status is FAILED and each.value and not says_well)]
    found = _worst(own + parts) or _by_polarity(conditions) or _unreported(status)
    # A failing controller may never update observedGeneration, so a failure wins over an old generation.
    if found.status is not FAILED and (observed := observed_generation(body)) and observed < body.metadata.generation:
        message = f"its status is of generation {observed}, and its spec of generation {body.metadata.generation}"
        return ObjectHealth(PROGRESSING, GENERATION_NOT_OBSERVED, message)
    return found


def observed_generation(body: Object) -> int:
    """The object's observedGeneration, from its status or its conditions. 0 if it has none."""
    status = body.kept.get("status", {}) if isinstance(body, Other) else {}
    conditions = status.get("conditions") or [each for part in _parts(status) for each in part.get("conditions", ())]
    return max([body.status.observed_generation, *(each.get("observedGeneration", 0) for each in conditions)])


def names_a_failure(health: ObjectHealth) -> bool:
    """Whether the status names a failure, such as InstallFailed, and is not just Ready=False."""
    return FAILED in (meaning(health.reason), meaning(health.source), meaning(_opening(health.message)))


def _opening(message: str) -> str:
    return " ".join(message.split(maxsplit=8)[:8])


def _by_severity(signs: Iterator[ObjectHealth], status: Json) -> Iterator[ObjectHealth]:
    """Cluster API and Knative give a false condition the severity Info if it is no failure."""
    mild = {f"{each.get('type')}=False" for each in status.get("conditions", ()) if each.get("severity") == "Info"}
    for sign in signs:
        waits = sign.status is FAILED and sign.source in mild and not names_a_failure(sign)
        yield replace(sign, status=PROGRESSING) if waits else sign


def _by_polarity(conditions: Sequence[Condition]) -> ObjectHealth | None:
    """Read condition types that we do not know.

    True usually means good. False counts only if its words are negative.
    """
    unknown = [each for each in conditions if meaning(each.type) is None and not is_negated(each.type)]
    false = (each for each in unknown if each.status == "False")
    if lacking := next((each for each in false if is_negative(f"{each.reason} {_opening(each.message)}")), None):
        return by_condition(PROGRESSING, lacking)
    return next((by_condition(READY, each) for each in unknown if each.status == "True"), None)


def _unreported(status: Json) -> ObjectHealth:
    awaited = any(each.get("conditions") == [] for each in (status, *_parts(status)))
    return ObjectHealth(PROGRESSING, NO_CONDITIONS) if awaited else ObjectHealth(UNKNOWN)


def _worst(signs: Sequence[ObjectHealth]) -> ObjectHealth | None:
    """The worst of the signs, preferring one with a message. A bare Ready=False loses to a sign of progress."""
    if any(map(_explains_unready, signs)):
        signs = [each for each in signs if each.status is not FAILED or names_a_failure(each) or each.value != "False"]
    return min(signs, key=lambda each: (_WORST_FIRST.index(each.status), not each.message), default=None)


def _explains_unready(sign: ObjectHealth) -> bool:
    if sign.status is PAUSED:
        return sign.value != "False"  # such a condition says that only a part is off
    return bool(sign.source) if sign.status is PROGRESSING else is_finished(sign.source)


def _of_conditions(conditions: Sequence[Condition]) -> Iterator[ObjectHealth]:
    # Some controllers append conditions like a log, so the last one of each type counts.
    latest = {each.type: each for each in conditions}
    summary = next((latest[type] for type in _SUMMARIES if type in latest), None)
    all_well = (
        summary is not None and summary.status == "True" and summary.type != "Healthy"
    )  # it may be the old version
    for condition in latest.values():
        status = _of_summary(condition) if condition is summary else _of_detail(condition)
        # When the summary condition is True, another that is False may be a disabled feature or a finished step.
        overruled = all_well and meaning(condition.type) is not PAUSED and not _is_decisive(condition)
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
    if said in (PROGRESSING, PAUSED) and meaning(condition.message.partition(" ")[0]) is FAILED:
        return FAILED
    if said in (FAILED, PAUSED, PROGRESSING):
        return said
    if condition.status != "False":
        return PROGRESSING
    # Without a telling reason, the start of the message may say that it only waits.
    return PROGRESSING if meaning(_opening(condition.message)) is PROGRESSING else FAILED


def _of_detail(condition: Condition) -> HealthStatus | None:
    """A type can be good when true (Synced), bad when true (FetchFailed), or mean work (Reconciling)."""
    kind, said = meaning(condition.type), meaning(condition.reason)
    if condition.status in ("True", ""):
        if is_negated(condition.type):
            return PROGRESSING if said is PROGRESSING else FAILED
        # As on a Deployment, Progressing can stay true after the work is done.
        # A word in a long type can mislead, as in UnsupportedOverridesUpgradeable=True (NoUnsupportedOverrides).
        denied = kind is FAILED and condition.reason.startswith(("No", "AsExpected")) and not condition.message
        if (kind is PROGRESSING and said is READY) or (denied and not condition.type.endswith(_DECISIVE)):
            return None
        return PROGRESSING if kind is READY and meaning(condition.message.partition(" ")[0]) is PROGRESSING else kind
    if kind in (FAILED, PAUSED) or is_negated(condition.type) or (_OFFER.search(condition.type) and said is not FAILED):
        return None
    if said is FAILED and condition.status == "False":
        return FAILED
    # A bare false, such as Running=False, can mean that a step is over.
    if kind is READY and (condition.reason or condition.message or condition.type.endswith(_SUMMARIES)):
        return said if said in (PAUSED, PROGRESSING) else PROGRESSING if condition.status == "Unknown" else FAILED
    return None


def _of_words(status: Json, prefix: str = "") -> Iterator[ObjectHealth]:
    """Such as `phase: Running`, `health: {status: Degraded}` or `ready: false`."""
    texts = {key: value for key, value in status.items() if type(value) is str and MESSAGE_FIELD.fullmatch(key)}
    message = max(texts.values(), key=len, default="")
    for key, value in status.items():
        if type(value) is dict and key == "error" and value.get("message"):
            yield ObjectHealth(FAILED, "", value["message"], source=key)
        elif type(value) is dict and STATE_FIELD.search(key) and not prefix:
            yield from _of_words(value, f"{key}.")
        elif type(value) is str and STATE_FIELD.search(key) and not _NOT_NOW.match(key):
            if said := PROGRESSING if is_negated(value) else meaning(value):
                yield ObjectHealth(said, "", message, source=f"{prefix}{key}={value}", value=value)
        elif type(value) is bool and key.lower() in ("ready", "readytouse", "healthy"):
            yield ObjectHealth(READY if value else PROGRESSING, "", message, source=f"{key}={str(value).lower()}")
        elif key in texts and meaning(key) is FAILED and not key.startswith("last"):
            yield ObjectHealth(FAILED, "", message, source=key)


def _of_counts(spec: Json, status: Json) -> Iterator[ObjectHealth]:
    for noun in MEMBER_COUNTS:
        stated = [
            status.get(f"{word}{noun.title()}") for word in ("desired", "expected", "ready", "available", "updated")
        ]
        wanted = _first_number(spec.get(noun), *stated[:2], status.get(noun))
        ready, updated = _first_number(*stated[2:4]), _first_number(stated[4])
        if wanted is not None and ready is not None:
            done = min(ready, ready if updated is None else updated) >= wanted
            yield ObjectHealth(READY if done else PROGRESSING, "", f"{ready} of {wanted} {noun} are ready")


def _first_number(*values: object) -> int | None:
    return next((each for each in values if type(each) is int), None)


def _parts(status: Json) -> Iterator[Json]:
    for key, value in status.items():
        if key != "conditions" and not _NOT_NOW.match(key):
            yield from (each for each in (value if type(value) is list else [value]) if type(each) is dict)


def _of_parts(status: Json) -> Iterator[ObjectHealth]:
    """Nested statuses, such as one for each member of a cluster or each parent of a Gateway API route."""
    for part in _parts(status):
        conditions = [
            Condition(*(each.get(key, "") for key in ("type", "status", "reason", "message")))
            for each in part.get("conditions", ())
        ]
        yield from [*_of_conditions(conditions), *_of_words(part), *_of_counts({}, part)] or _of_parts(part)
