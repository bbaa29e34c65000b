"""A custom resource was applied before its CustomResourceDefinition."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from graph.engine.claims import Claim, Duration, evidence, race, seen_if
from graph.engine.rule import Rule
from graph.queries.failures import REPORTING_KINDS, Failure, Failures
from graph.queries.messages import named_resources
from graph.queries.platform import AGGREGATED_KINDS
from graph.rules.ordering.late_prerequisite import ABOUT
from graph.rules.ordering.late_prerequisite.reference import ERROR
from models.facts import Applied, Refused
from models.objects.cluster import APIService, CustomResourceDefinition
from models.refs import Ref
from models.report import Severity
from models.state.changes import Change, EventSummary
from models.words import listing

_DEFINITION = "CustomResourceDefinition"
_NO_MATCH = re.compile(r'no matches for kind \\?"(\w{1,63})\\?" in (?:version|group) \\?"([a-z0-9.-]{1,253})')
_ARGO = re.compile(r"could not find ([a-z0-9.-]{1,253})/(\w{1,63}) for requested resource")
_OLM = re.compile(r"api-server resource not found installing .{1,400}? GroupVersionKind ([a-z0-9.-]+)/\w+, Kind=(\w+)")
_CVO = re.compile(r'Could not update (\w{1,63}) "[^"]{1,512}"[^:\n]{0,30}: the server does not recognize this resource')
_NO_GROUP = re.compile(r"server APIs: ([a-z0-9.-]{1,253})/v\w{1,20}: the server could not find the requested resource")
# An unknown kind in one of these is an API version that was removed, which no CRD brings back.
_BUILT_IN = re.compile(
    r"[^.]*|(?:admissionregistration|apiextensions|apiregistration|authentication|authorization|certificates"
    r"|coordination|discovery|events|flowcontrol\.apiserver|networking|node|rbac\.authorization|resource|scheduling"
    r"|storage)\.k8s\.io"
)
_RETRY = timedelta(minutes=20)


class Wanted(NamedTuple):
    """Either part is empty where the message does not give it."""

    kind: str
    group: str

    def __str__(self) -> str:
        return ".".join(filter(None, self))


def _unknown_kinds(message: str) -> list[Wanted]:
    found = [Wanted(kind, group) for kind, group in _NO_MATCH.findall(message)]
    found += [Wanted(kind, group) for group, kind in _ARGO.findall(message) + _OLM.findall(message)]
    found += [Wanted("", group) for group in _NO_GROUP.findall(message)]
    found = [each for each in found if not _BUILT_IN.fullmatch(each.group)]
    found += [Wanted(kind, "") for kind in _CVO.findall(message)]
    return [each for each in dict.fromkeys(found) if not _is_openshifts(each)]


def _is_openshifts(wanted: Wanted) -> bool:
    return wanted.kind.lower() in AGGREGATED_KINDS and (not wanted.group or wanted.group.endswith(".openshift.io"))


def _defines(definition: CustomResourceDefinition, wanted: Wanted) -> bool:
    spec = definition.spec
    return wanted.kind.lower() in ("", spec.names.kind.lower()) and wanted.group in ("", spec.group)


class LateDefinition(Rule[Wanted]):
    about = ABOUT
    variant = """A custom resource needs its CustomResourceDefinition in the same way. The cluster-version operator,
    OLM, Flux and Argo CD each say in their status that the server does not know the kind."""
    needs = ((*sorted(REPORTING_KINDS), "Event"),)
    reads_writes = True
    kinds = REPORTING_KINDS | {_DEFINITION}
    reasons = frozenset({"*"})
    thresholds = (ERROR,)

    def prepare(self) -> None:
        self._failures = Failures(_unknown_kinds)
        self._deleted: dict[Ref, CustomResourceDefinition] = {}
        self._aggregated: set[Wanted] = set()

    def on_change(self, change: Change) -> None:
        if isinstance(change.object, CustomResourceDefinition):
            if change.deleted:
                self._deleted[change.ref] = change.object
            self._enqueue_all([each for each in self._failures if _defines(change.object, each)])
        else:
            self._enqueue_all(self._failures.note_change(change))

    def on_event(self, event: EventSummary) -> None:
        self._enqueue_all(self._failures.note_event(event))

    def on_request(self, request: Refused | Applied) -> None:
        if isinstance(request, Refused):
            self._enqueue_all(self._failures.note_refusal(request))

    def forget(self, before: datetime) -> None:
        self._failures.forget(before)
        self._deleted = {ref: body for ref, body in self._deleted.items() if ref in self.store.entries}
        self._aggregated.intersection_update(self._failures)

    def _enqueue_all(self, keys: list[Wanted]) -> None:
        for key in keys:
            self.enqueue(key)

    def evaluate(self, key: Wanted) -> Iterator[Claim]:
        failures = sorted(self._failures.of(key), key=lambda each: (each.first, each.witness))
        if not failures:
            return
        since, last = failures[0].first, max(each.last for each in failures)
        definitions = self.store.all(_DEFINITION, CustomResourceDefinition)
        ref = next((ref for ref, body in definitions if _defines(body, key)), None)
        appeared = self.store.entries[ref].created if ref else None
        if ref and (appeared is None or appeared < since):
            self.withdraw()  # it was there, and a cache of the API's kinds lagged, or another version was asked for
            return
        standing = any(each.standing for each in failures)
        if ref is None and self._has_other_cause(key):
            self.withdraw()
            return
        until = appeared or (last if not standing and self.lasted(last, _RETRY) else None)
        yield self._claim(key, failures, ref, appeared, until, None if standing and not until else until or last)

    def _has_other_cause(self, wanted: Wanted) -> bool:
        """A kind is also unknown once its CRD is deleted, and while the aggregated API that serves it is down."""
        if any(_defines(each, wanted) for each in self._deleted.values()):
            return True
        apis = self.store.all("APIService", APIService)
        if any(api.spec.service and ref.name.partition(".")[2] == wanted.group for ref, api in apis):
            self._aggregated.add(wanted)
        return wanted in self._aggregated

    def _claim(
        self,
        wanted: Wanted,
        failures: list[Failure],
        definition: Ref | None,
        appeared: datetime | None,
        until: datetime | None,
        harmed_until: datetime | None,
    ) -> Claim:
        victims, since = [each.witness for each in failures], failures[0].first
        known_absent = definition is None and self.store.coverage.complete(_DEFINITION, "")

        def summary(duration: Duration) -> str:
            applied = f"{listing(victims, 2)} tried to apply {'the kind' if wanted.kind else 'a kind of'} {wanted}"
            if definition:
                return f"{applied} {duration.lasted} before {definition} existed."
            return f"{applied}, whose CustomResourceDefinition {duration.was} absent for {duration.lasted}."

        facts = [each.evidence for each in failures[:4]]
        facts += [evidence(appeared, definition, "created")] if definition else []
        named = (ref for each in failures for ref in named_resources(each.message))
        resources = [ref for ref in named if ref.kind.lower() == wanted.kind.lower()]
        commands = self.state.commands
        return Claim(
            subject=victims[0],
            rollout=wanted,
            since=since,
            until=until,
            severity=Severity.ERROR if self.lasted(since, ERROR, harmed_until) else Severity.WARNING,
            certainty=seen_if(known_absent or (definition is not None and self.store.entries[definition].witnessed)),
            summary=summary,
            evidence=facts,
            also=[*filter(None, [definition]), *victims],
            check=[
                commands.run("api-resources", *([f"--api-group={wanted.group}"] if wanted.group else [])),
                commands.describe(victims[0]),
            ],
            remedy=f"Apply {definition or f'the CustomResourceDefinition of {wanted}'} first, in a step of its own.",
            race=race(definition, victims[0], appeared, since) if definition else None,
            harms=[*victims, *resources],
        )
