"""The objects that a message names, for any kind that the cluster has."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from graph.queries.messages.called_apis import callees_in, service_of
from graph.queries.messages.unknown_kinds import unknown_kinds
from models.refs import Ref
from models.state.store import ObjectStore


class Problem(Enum):
    NOT_FOUND = auto()
    CALL_FAILED = auto()  # of a webhook or an aggregated API; it is about the Service, and the APIService if any
    UNKNOWN_KIND = auto()  # see `unknown_kinds` for what it is about
    NAMED = auto()  # the message only names it


class Mention(NamedTuple):
    about: Ref
    problem: Problem


class _Phrase(NamedTuple):
    kind: str
    namespace: str
    name: str
    not_found: bool


_NAME = r"[a-z0-9](?:[a-z0-9.:-]{0,251}[a-z0-9])?"
# Such as `secrets "tls" not found`, `Deployment/shop/api`, `HelmRelease 'shop/db'` or `no PriorityClass with name x`.
_PHRASE = re.compile(
    rf"""(?<![\w.-])(?=([A-Za-z][\w.-]{{2,200}})(?:/|:? (?:with name |named |resource )?)([\\"'`]{{0,2}})"""
    rf"""(?:({_NAME})/)?({_NAME})(?![\w/-])[\\"'`]{{0,2}}"""
    rf"""(?: in (?:the )?namespace [\\"']{{0,2}}({_NAME})[\\"']{{0,2}})?"""
    r"""((?: is| was)? (?:not found|does not exist|doesn't exist|missing)| was found)?)"""
)
_LONGEST_READ, _MOST_MENTIONS = 4000, 20


def mentions(message: str, witness: Ref, store: ObjectStore) -> Iterator[Mention]:
    """An object counts if the evidence has it, or if the message says that it does not exist."""
    callees, kinds, phrases = _read(message)
    for callee in callees:
        if service := service_of(store, callee):
            yield Mention(service, Problem.CALL_FAILED)
        if callee.kind == "APIService":
            yield Mention(callee, Problem.CALL_FAILED)
    for kind in kinds:
        yield Mention(kind, Problem.UNKNOWN_KIND)
    found = 0
    for phrase in phrases:
        # The Service of a failed call is not in the witness's namespace.
        if (label := store.catalog.label_near(phrase.kind, witness.kind)) and not (callees and label == "Service"):
            ref = store.catalog.ref(label, phrase.namespace or witness.namespace, phrase.name)
            if ref != witness and (phrase.not_found or ref in store.entries):
                yield Mention(ref, Problem.NOT_FOUND if phrase.not_found else Problem.NAMED)
                if (found := found + 1) == _MOST_MENTIONS:
                    return


@lru_cache(maxsize=2048)
def _read(message: str) -> tuple[list[Ref], list[Ref], list[_Phrase]]:
    """A status repeats its messages with every change."""
    text = message[:_LONGEST_READ]
    return callees_in(text), unknown_kinds(text), [each for line in text.split("\n") for each in _phrases(line)]


@lru_cache(maxsize=2048)
def _phrases(text: str) -> list[_Phrase]:
    """Of one line. An operator's message has a line for each of its controllers, and few change at a time."""
    phrases = []
    for found in _PHRASE.finditer(text):
        kind, quote, namespace, name, home, verdict = found.groups("")
        if verdict == " was found":
            verdict = verdict if text.endswith("no ", 0, found.start()) else ""
        if kind == "namespace" and text.endswith((" in ", " in the "), 0, found.start()):
            continue  # what follows is said of the object in it
        # A bare word after a kind is more often prose ("secret is missing") than a name.
        is_name = bool(quote or namespace or not name.isalpha() or verdict == " was found")
        if is_name or kind[0].isupper():
            phrases.append(_Phrase(kind, namespace or home, name, is_name and bool(verdict)))
    return phrases
