"""What the words in conditions, phases and reasons usually mean."""

import re
from functools import lru_cache
from itertools import pairwise

from models.status import FAILED, PAUSED, PROGRESSING, READY, HealthStatus

_PARTS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")

_FAILURE = re.compile(
    r"fail(?:ed|ure|ures|ing|s)?|err|errors?|errored|degraded|invalid|unhealthy|stalled|stuck|crash\w*|denied|rejected"
    r"|refused|forbidden|unauthori[sz]ed|unavailable|unreachable|unsupported|unrecoverable|unable|cannot|broken|fatal|faulted"
    r"|critical|red|timeout|timed|exceeded|exhausted|expired|missing|lost|conflicts?|conflicted|blocked|aborted|insufficient"
    r"|misconfigured|mismatch|bad|down|offline|disconnected|backoff|unschedulable|problems?|orphan(?:ed)?|cancell?ed|warn"
    r"|abnormal|terminal|corrupt(?:ed)?|incompatible"
)
_PAUSE = re.compile(
    r"paused?|suspend(?:ed)?|hibernat(?:ed|ion)|stopped|halted|disabled|sleeping|idle|inactive|dormant|standby|shutdown"
    r"|deactivated|unmanaged"
)
_SWITCHED_OFF = re.compile(
    r"scaled (?:down )?to zero|^scaled down$|^no traffic$|^(?:powered|switched|turned) off$|^wait for first consumer$"
    r"|^(?:detached|ignored)$"  # alone, a state of rest; in VolumeDetached, the cause of a failure
)
_FINISHED = re.compile(r"(?i)=(?:succeeded|completed?|finished|done)$")
_WORK = re.compile(
    r"pending|progress(?:ing)?|wait(?:ing)?|awaiting|queued|submitted|requested|new|being|init|started|yellow"
    r"|(?:creat|updat|upgrad|install|initiali[sz]|provision|deploy|reconcil|start|restart|stopp|scal|sync|delet|terminat"
    r"|prepar|process|build|issu|apply|migrat|restor|recover|resiz|roll|bootstrapp|configur|connect|import|clon|sett"
    r"|drain|finaliz|validat|verify|promot|resum|download|pull|retry|rebalanc|transition|join|allocat|launch"
    r"|attach|detach|expand|modify|inspect|register|upload|synchroni[sz]|replac|rebuild|reboot|schedul|destroy|remov)ing"
)
_WELL = re.compile(
    r"ready|available|healthy|succeeded|success(?:ful|fully)?|complete|completed|finished|done|ok|green|running|active"
    r"|bound|online|up|stable|normal|valid|established|reconciled|synced|synchroni[sz]ed|deployed|installed|provisioned"
    r"|applied|created|accepted|admitted|programmed|resolved|connected|operational|compliant|approved|enabled|current"
    r"|exists|initiali[sz]ed"
)
_NEGATIONS = ("not", "no", "non")
# With a negation, these name a failure.
_LACKS = frozenset({"found", "allowed", "permitted", "supported", "valid", "set", "enough", "quorum"})


@lru_cache(maxsize=4096)
def meaning(text: str) -> HealthStatus | None:
    """Of a word such as `UpgradeFailed` or `cluster in healthy state`. None if it says nothing that we know."""
    words = [each.lower() for each in _PARTS.findall(text)]
    if _SWITCHED_OFF.search(" ".join(words)) and not any(map(_FAILURE.fullmatch, words)):
        return PAUSED
    if any(word in _NEGATIONS for word in words):
        return _of_negation(words)
    if "already" in words and "exists" in words:
        return FAILED
    for status, pattern in ((FAILED, _FAILURE), (PAUSED, _PAUSE), (PROGRESSING, _WORK), (READY, _WELL)):
        if any(map(pattern.fullmatch, words)):
            return status
    return None


def _of_negation(words: list[str]) -> HealthStatus | None:
    """`NoErrorsFound` is good, `NotEnoughSpace` is a failure, and `NotUpToDate` is work to do."""
    if any(one == "not" and other in _LACKS for one, other in pairwise(words)):
        return FAILED
    if any(map(_FAILURE.fullmatch, words)):
        return READY if words[0] in _NEGATIONS else FAILED
    if "not up to date" in " ".join(words):
        return PROGRESSING
    return FAILED if _LACKS.intersection(words) else None


def opening(message: str) -> str:
    """The first words of a message. The rest may quote anything."""
    return " ".join(message.split(maxsplit=8)[:8])


def is_finished(state: str) -> bool:
    """Such as `phase=Succeeded`."""
    return _FINISHED.search(state) is not None


def is_negative(text: str) -> bool:
    """Such as "could not find it", but not "no errors"."""
    said = meaning(text)
    return said is FAILED or (said is None and any(each.lower() in _NEGATIONS for each in _PARTS.findall(text)))


@lru_cache(maxsize=4096)
def is_negated(text: str) -> bool:
    """Such as `NotReady`."""
    words = [each.lower() for each in _PARTS.findall(text)]
    return any(one in _NEGATIONS and _WELL.fullmatch(other) for one, other in pairwise(words))
