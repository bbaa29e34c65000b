"""An object's health by convention: its conditions, its phase or state words, and its counts of replicas."""

import re
from collections.abc import Iterator, Sequence
from datetime import timedelta

from models.conventions.conditions import SUMMARIES, by_polarity, of_conditions, severity_of
from models.conventions.fields import DURATION, MEMBER_COUNTS, MESSAGE_FIELD, PAUSE_FIELDS, STATE_FIELD, Json, is_state
from models.conventions.vocabulary import is_finished, is_negated, meaning, opening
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
    ObjectHealth,
)
from models.words import parse_duration

_WORST_FIRST = (FAILED, PAUSED, PROGRESSING, READY)
_NOT_NOW = re.compile("last(?!Operation)|previous|desired")


def health_by_convention(body: Object) -> ObjectHealth:
    spec = body.kept.get("spec") if isinstance(body, Other) else None
    if spec and (switch := next((key for key in PAUSE_FIELDS if spec.get(key) is True), None)):
        return ObjectHealth(PAUSED, source=f"spec.{switch}=true")
    return health_of_status(body)


def health_of_status(body: Object) -> ObjectHealth:
    """What its controller reports, even if the spec pauses it."""
    kept = body.kept if isinstance(body, Other) else {}
    spec, status = kept.get("spec", {}), kept.get("status", {})
    if not (status or body.status.conditions):
        return ObjectHealth(UNKNOWN, NO_STATUS)
    conditions = body.status.conditions
    own = [*of_conditions(conditions, status), *_of_words(status), *_of_counts(spec, status)]
    says_well = any(each.type in SUMMARIES and each.status == "True" for each in conditions)
    parts = [each for each in _of_parts(status) if not own or _fails_the_whole(each, says_well)]
    found = _worst(own + parts) or by_polarity(conditions) or _unreported(status)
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
    return FAILED in (meaning(health.reason), meaning(health.source), meaning(opening(health.message)))


def names_a_lack(health: ObjectHealth) -> bool:
    """Ready=False for a reason such as DoesNotExist, and not for work such as Provisioning."""
    return health.source == "Ready=False" and bool(health.reason) and meaning(health.reason) is not PROGRESSING


def may_pass(health: ObjectHealth, body: Object) -> bool:
    """The controller grades this failure as only a Warning."""
    return isinstance(body, Other) and severity_of(health, body.kept.get("status", {})) == "Warning"


def stated_timeout(body: Object) -> timedelta:
    """How long the spec gives the controller for one attempt, in `timeout` or such as `install.timeout`."""
    spec = body.kept.get("spec", {}) if isinstance(body, Other) else {}
    stated = (each.get("timeout") for each in (spec, *spec.values()) if type(each) is dict)
    valid = (each for each in stated if type(each) is str and DURATION.fullmatch(each))
    return max(map(parse_duration, valid), default=timedelta())


def _fails_the_whole(part: ObjectHealth, says_well: bool) -> bool:
    """A part's error message alone may be an old one. Against Ready=True, only a field named `health` counts."""
    return part.status is FAILED and bool(part.value) and (not says_well or part.source == f"health={part.value}")


def _unreported(status: Json) -> ObjectHealth:
    awaited = any(each.get("conditions") == [] for each in (status, *_parts(status)))
    return ObjectHealth(PROGRESSING, NO_CONDITIONS) if awaited else ObjectHealth(UNKNOWN)


def _worst(signs: Sequence[ObjectHealth]) -> ObjectHealth | None:
    """The worst of the signs, preferring one with a message. A bare Ready=False loses to a sign of progress."""
    if any(is_finished(each.source) for each in signs):  # a run that is over is not ready, and never will be
        signs = [each for each in signs if each.source != "ready=false" and not is_negated(each.value)]
    if any(map(_explains_unready, signs)):
        signs = [each for each in signs if each.status is not FAILED or names_a_failure(each) or each.value != "False"]
    return min(signs, key=lambda each: (_WORST_FIRST.index(each.status), not each.message), default=None)


def _explains_unready(sign: ObjectHealth) -> bool:
    if sign.status is PAUSED:
        return sign.value != "False"  # such a condition says that only a part is off
    return bool(sign.source) if sign.status is PROGRESSING else is_finished(sign.source)


def _of_words(status: Json, prefix: str = "") -> Iterator[ObjectHealth]:
    """Such as `phase: Running`, `health: {status: Degraded}` or `ready: false`."""
    texts = {key: value for key, value in status.items() if type(value) is str and MESSAGE_FIELD.fullmatch(key)}
    message = max(texts.values(), key=len, default="")
    for key, value in status.items():
        if type(value) is dict and key == "error" and value.get("message"):
            yield ObjectHealth(FAILED, "", value["message"], source=key)
        elif type(value) is dict and STATE_FIELD.search(key) and not prefix:
            yield from _of_words(value, f"{key}.")
        elif type(value) is str and is_state(key, value) and not _NOT_NOW.match(key):
            if said := PROGRESSING if is_negated(value) else meaning(value):
                yield ObjectHealth(said, "", message, source=f"{prefix}{key}={value}", value=value)
        elif type(value) is bool and key.lower() in ("ready", "readytouse", "healthy"):
            yield ObjectHealth(READY if value else PROGRESSING, "", message, source=f"{key}={str(value).lower()}")
        elif value is True and key in PAUSE_FIELDS:
            yield ObjectHealth(PAUSED, "", message, source=f"{key}=true")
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
        yield from [*of_conditions(conditions, part), *_of_words(part), *_of_counts({}, part)] or _of_parts(part)
