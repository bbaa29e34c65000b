"""What the conditions of an unknown kind say about its health."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from models.conventions.fields import Json
from models.conventions.vocabulary import is_finished, is_negated, is_negative, meaning, opening
from models.objects.meta import Condition
from models.status import FAILED, PAUSED, PROGRESSING, READY, HealthStatus, ObjectHealth, by_condition

# The conditions that sum up the whole object. The first one that is present is used.
SUMMARIES = ("Ready", "Available", "Healthy", "Succeeded", "Complete", "Completed")
# These count even when the summary condition, such as Ready, is True.
_FAILURES = ("Stalled", "Degraded", "Failed", "Failing", "Failure", "Error", "Invalid")
_WORK = ("Reconciling", "Updating", "Upgrading")
_OFFER = re.compile("(?:Update|Upgrade|Version)s?Available$")  # false while it is up to date


def of_conditions(conditions: Sequence[Condition], status: Json) -> Iterator[ObjectHealth]:
    """A sign of health for each condition that gives one. `status` is the status that holds them."""
    latest = _latest(conditions)
    summary = next((latest[type] for type in SUMMARIES if type in latest), None)
    # Healthy=True may be about the old version.
    all_well = summary is not None and summary.status == "True" and summary.type != "Healthy"
    for condition in latest.values():
        said = _of_summary(condition) if condition is summary else _of_detail(condition)
        if said is None:
            continue
        sign = by_condition(said, condition)
        severity = severity_of(sign, status)
        informs = said is FAILED and severity == "Info"
        # When the summary condition is True, another that is False may be a disabled feature or a finished step.
        counts = not informs and (_is_decisive(condition) or _began_after(condition, summary))
        overruled = all_well and meaning(condition.type) is not PAUSED and not counts
        if condition is summary or not overruled:
            yield replace(sign, status=PROGRESSING if informs else FAILED if severity == "Error" else said)


def severity_of(sign: ObjectHealth, status: Json) -> str:
    """Cluster API and Knative grade a false condition: Info is no failure, and Warning is one that may pass."""
    if not sign.source.endswith("=False"):
        return ""
    graded = (each for each in status.get("conditions", ()) if f"{each.get('type')}=False" == sign.source)
    return next((str(each.get("severity", "")) for each in graded), "")


def by_polarity(conditions: Sequence[Condition]) -> ObjectHealth | None:
    """Read condition types that we do not know.

    True usually means good. False counts only if its words are negative.
    """
    unknown = [each for each in conditions if meaning(each.type) is None and not is_negated(each.type)]
    false = (each for each in unknown if each.status == "False")
    if lacking := next((each for each in false if is_negative(f"{each.reason} {opening(each.message)}")), None):
        return by_condition(PROGRESSING, lacking)
    return next((by_condition(READY, each) for each in unknown if each.status == "True"), None)


def _latest(conditions: Sequence[Condition]) -> dict[str, Condition]:
    """Some controllers append conditions like a log. If none is ever set to False, only the last one still holds."""
    latest = {each.type: each for each in conditions}
    if len(latest) < len(conditions) and all(each.status == "True" for each in conditions):
        return {conditions[-1].type: conditions[-1]}
    return latest


def _first_word(condition: Condition) -> HealthStatus | None:
    return meaning(condition.message.partition(" ")[0])


def _is_decisive(condition: Condition) -> bool:
    if condition.status == "True":
        return condition.type in _WORK or condition.type in _FAILURES or _ended_badly(condition)
    return meaning(condition.reason) is FAILED and meaning(condition.type) in (READY, PROGRESSING)


def _began_after(condition: Condition, summary: Condition | None) -> bool:
    """New work on an object that stays available. A Progressing=True from before it was ready may be left over."""
    if (condition.type, condition.status, meaning(condition.reason)) != ("Progressing", "True", PROGRESSING):
        return False
    began, ready = condition.last_transition_time, summary and summary.last_transition_time
    return not (began and ready) or began > ready


def _ended_badly(condition: Condition) -> bool:
    """Such as Finished=True (Failed), or Progressing=True (Retrying) with an error as its message."""
    if condition.type == "Progressing":
        return "Retry" in condition.reason and meaning(opening(condition.message)) is FAILED
    return is_finished(f"={condition.type}") and condition.type != "Succeeded" and meaning(condition.reason) is FAILED


def _of_summary(condition: Condition) -> HealthStatus:
    if condition.status == "True":
        return FAILED if _ended_badly(condition) else READY
    said = meaning(condition.reason)
    if said in (PROGRESSING, PAUSED) and _first_word(condition) is FAILED:
        return FAILED
    if said in (FAILED, PAUSED, PROGRESSING):
        return said
    if condition.status != "False":
        return PROGRESSING
    # Without a telling reason, the start of the message may say that it only waits.
    start = meaning(opening(condition.message)) or _first_word(condition)
    return PROGRESSING if start is PROGRESSING else FAILED


def _of_detail(condition: Condition) -> HealthStatus | None:
    """A type can be good when true (Synced), bad when true (FetchFailed), or mean work (Reconciling)."""
    if condition.status in ("True", ""):
        return _of_true_detail(condition)
    kind, said = meaning(condition.type), meaning(condition.reason)
    if kind in (FAILED, PAUSED) or is_negated(condition.type) or (_OFFER.search(condition.type) and said is not FAILED):
        return None
    if condition.status not in ("False", "Unknown"):  # a word of its own, such as Progressing
        return meaning(condition.status)
    if said is FAILED and condition.status == "False":
        return FAILED
    # A bare false, such as Running=False, can mean that a step is over.
    if kind is READY and (condition.reason or condition.message or condition.type.endswith(SUMMARIES)):
        return PROGRESSING if condition.status == "Unknown" else said if said in (PAUSED, PROGRESSING) else FAILED
    return None


def _of_true_detail(condition: Condition) -> HealthStatus | None:
    kind, said = meaning(condition.type), meaning(condition.reason)
    if is_negated(condition.type):
        return PROGRESSING if said is PROGRESSING else FAILED
    if _ended_badly(condition) or (kind is None and _first_word(condition) is FAILED):
        return FAILED
    # As on a Deployment, Progressing can stay true after the work is done.
    # A word in a long type can mislead, as in UnsupportedOverridesUpgradeable=True (NoUnsupportedOverrides).
    denied = kind is FAILED and condition.reason.startswith(("No", "AsExpected")) and not condition.message
    if (kind is PROGRESSING and said is READY) or (denied and not condition.type.endswith(_FAILURES)):
        return None
    return PROGRESSING if kind is READY and _first_word(condition) is PROGRESSING else kind
