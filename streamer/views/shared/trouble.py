"""What is wrong, or was, without being a finding: objects that are not ready, and disruptions."""

from datetime import timedelta

from models.report import Downtime, Report, Resource
from models.status import FAILED, split_words
from models.words import gist, spell_duration


def failed(report: Report) -> list[Resource]:
    return [each for each in report.not_ready if each.status is FAILED]


def overdue(report: Report) -> list[Resource]:
    return [each for each in report.not_ready if each.overdue]


def how_long(resource: Resource, report: Report) -> str:
    """Such as "failed for 3 min"."""
    now, state = report.span.until, "failing" if resource.status is FAILED else "not ready"
    if resource.status is FAILED and resource.object.startswith("Job/"):
        return f"failed {spell_duration(now - resource.since)} ago" if now and resource.since else "failed"
    timed = now and resource.since and now - resource.since >= timedelta(seconds=1)
    return f"{state} for {spell_duration(now - resource.since)}" if timed and now and resource.since else state


def why(resource: Resource, message: str) -> str:
    """Its reason, and as much of its message as the view has room for."""
    return _with_reason(resource.reason, message)


def shortened(fact: str, room: int) -> str:
    """A fact that quotes a condition keeps the condition's name, and the deciding clause of its message."""
    _, message = split_words(fact)
    return fact if len(fact) <= room else fact.removesuffix(message) + gist(message, room)


def cause_of(total: Downtime, room: int) -> str:
    """Without "Available=False", which every disruption would repeat."""
    reason, message = split_words(total.reason)
    return _with_reason(reason, gist(message, room))


def _with_reason(reason: str, message: str) -> str:
    """An OpenShift operator joins the reasons of all its controllers with `::`, which only repeats the message."""
    repeats = reason in message or (message and "::" in reason)
    return ": ".join(filter(None, ("" if repeats else reason, message)))


def time_down(total: Downtime) -> str:
    length = spell_duration(timedelta(seconds=total.seconds)) if total.seconds else "under 1 s"
    return f"at least {length}" if total.ongoing and total.seconds else "just now" if total.ongoing else length
