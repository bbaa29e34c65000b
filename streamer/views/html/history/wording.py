"""Say what a change did, in a line."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile
from operator import eq

from models.objects.meta import Condition
from models.state.differences import Difference
from models.words import counted, excerpt

_MOST_NAMED = 3  # fields
_LONGEST_VALUE = 60
_LONGEST_CLAUSES = 200
_LEAD = 20  # characters before the first that differs
_MESSAGE = re.compile(r"status\.conditions\[(.+)\]\.message")
_CLAUSE_END = re.compile(r"\n|[;,.] ")
_USUAL_START = re.compile(r"^(?:spec\.template\.spec|spec|status|metadata)\.")
_LIST = re.compile(r"(?!.*(?:conditions|containers)\[)[^\[]+(?=\[)")


def by(actor: str) -> str:
    return f" by {actor}" if actor else ""


def of_conditions(turned: Sequence[Condition]) -> str:
    """The statuses come first, because a list of entries shows only the start of each."""
    if len(turned) == 1:
        return _spelled(turned[0])
    statuses = "; ".join(f"{each.type}={each.status}" for each in turned)
    return "\n".join([statuses, *(_spelled(each) for each in turned if each.message)])


def of_fields(fields: Sequence[Difference]) -> str:
    phrases = list(_phrases(sorted(fields, key=lambda each: not _MESSAGE.fullmatch(each.path))))
    rest = [f"and {len(phrases) - _MOST_NAMED:,} more"] if phrases[_MOST_NAMED:] else []
    return "; ".join([*phrases[:_MOST_NAMED], *rest])


def _spelled(condition: Condition) -> str:
    reason = f" ({condition.reason})" if condition.reason else ""
    return f"{condition.type}={condition.status}{reason}" + (f": {condition.message}" if condition.message else "")


def _phrases(fields: Sequence[Difference]) -> Iterator[str]:
    """Many fields of one list are one phrase."""
    for path, group in groupby(fields, lambda each: found[0] if (found := _LIST.match(each.path)) else each.path):
        members = list(group)
        if len(members) > _MOST_NAMED:
            yield f"{_USUAL_START.sub('', path)}: {counted(len(members), 'field')} changed"
        else:
            yield from map(_phrase, members)


def _phrase(field: Difference) -> str:
    path, before, after = field
    if message := _MESSAGE.fullmatch(path):
        return f"{message[1]} {_reworded(before or '', after or '')}"
    name = _USUAL_START.sub("", path)
    if before is None or after is None:
        return f"{name} removed" if after is None else f"{name} set to {excerpt(after, _LONGEST_VALUE)}"
    if before == after:
        return f"{name} is still {excerpt(after, _LONGEST_VALUE)}"
    return "{}: {} → {}".format(name, *_from_difference(before, after, _LONGEST_VALUE))


def _reworded(before: str, after: str) -> str:
    """Operators join many clauses into one message, and most changes add or drop one."""
    old, new = (dict.fromkeys(filter(None, map(str.strip, _CLAUSE_END.split(each)))) for each in (before, after))
    dropped, added = (", ".join(each for each in one if each not in other) for one, other in ((old, new), (new, old)))
    if not (added or dropped):
        return "says the same in another order"
    dropped, added = _from_difference(dropped, added, _LONGEST_CLAUSES)
    return f"now says “{added}”" if added else f"no longer says “{dropped}”"


def _from_difference(before: str, after: str, length: int) -> tuple[str, str]:
    """Both, cut so that the place where they begin to differ is among what stays."""
    shared = sum(1 for _ in takewhile(bool, map(eq, before, after)))
    start = shared - _LEAD if max(len(before), len(after)) > length and shared > length // 2 else 0
    lead = "…" if start else ""
    return excerpt(lead + before[start:], length), excerpt(lead + after[start:], length)
