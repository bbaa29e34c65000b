"""A Flux release was applied while one that it depends on was still being updated."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from graph.engine.claims import Claim, evidence, race
from graph.engine.rule import Rule
from graph.rules.ordering.order_violation import ABOUT, LEAD
from models.kinds import WORKLOAD_KINDS
from models.objects.delivery import FluxObject, HelmRelease
from models.objects.meta import Metadata
from models.refs import Ref
from models.relations import Relation
from models.report import Severity
from models.state.changes import Change

_FLUX_KINDS = ("HelmRelease.helm.toolkit.fluxcd.io", "Kustomization.kustomize.toolkit.fluxcd.io")


@dataclass(slots=True)
class _Update:
    since: datetime
    until: datetime | None = None


class _Overtaking(NamedTuple):
    at: datetime
    applied: Ref  # the workload that rolled, or the release itself where only its revision tells
    overtaken: _Update


class DependencyViolation(Rule[tuple[Ref, Ref]]):
    about = ABOUT
    variant = """By a declared dependency: a Flux HelmRelease or Kustomization was applied while one in its `dependsOn`
    was still being updated, as when it takes the Ready condition of the previous revision for leave to start."""
    needs = (_FLUX_KINDS,)
    kinds = WORKLOAD_KINDS | set(_FLUX_KINDS)
    thresholds = (LEAD,)

    def prepare(self) -> None:
        self._updates: dict[Ref, _Update] = {}  # those under way
        self._overtakings: dict[tuple[Ref, Ref], _Overtaking] = {}

    def on_change(self, change: Change) -> None:
        body, before = change.object, change.before
        if isinstance(body, FluxObject):
            revised = (
                isinstance(before, FluxObject)
                and before.status.last_applied_revision != body.status.last_applied_revision
            )
            if revised and change.witnessed:
                self._note_applied(change.ref, change)
            self._follow(change, body)
        elif self._updates and not change.deleted and self.store.entries[change.ref].rolled == change.at:
            for owner in _releases(change.ref, body.metadata):
                # If its release is idle, or is waiting as it should, someone else rolled the workload.
                release = self.store.get(owner, FluxObject)
                if release and not _settled(release) and not _waiting(release):
                    self._note_applied(owner, change)

    def _follow(self, change: Change, body: FluxObject) -> None:
        if change.deleted or _settled(body):
            if update := self._updates.pop(change.ref, None):
                update.until = change.at
                for dependent in self.graph.out_of(change.ref):
                    self.enqueue((dependent.then, change.ref))
        elif _has_news(body):
            self._updates.setdefault(change.ref, _Update(change.at))

    def _note_applied(self, release: Ref, change: Change) -> None:
        own = self._updates.get(release)
        for edge in self.graph.into(release):
            update, key = self._updates.get(edge.first), (release, edge.first)
            if update is None or edge.until or edge.relation is not Relation.DEPENDS_ON:
                continue
            # If it was well under way before its dependency had anything new, it had nothing to wait for.
            in_time = own is None or update.since <= own.since + self.limit(LEAD)
            known = self._overtakings.get(key)
            if in_time and (known is None or known.overtaken is not update):
                self._overtakings[key] = _Overtaking(change.at, change.ref, update)
                self.enqueue(key)

    def evaluate(self, key: tuple[Ref, Ref]) -> Iterator[Claim]:
        release, dependency = key
        if (found := self._overtakings.get(key)) is None:
            return
        until = found.overtaken.until
        if until:
            del self._overtakings[key]
        if not (self.lasted(found.at, LEAD, until) and self.store.coverage.unbroken(self.kinds, found.at, found.at)):
            return
        applied = "applied its new revision" if found.applied == release else f"rolled {found.applied}"
        yield Claim(
            subject=release,
            cause=dependency,
            rollout=found.at,
            since=found.at,
            until=until,
            severity=Severity.WARNING,
            summary=lambda duration: (
                f"{release} {applied} {duration.lasted} before {dependency}, which it depends on, was ready."
            ),
            evidence=[
                evidence(found.overtaken.since, dependency, "began an update"),
                evidence(found.at, release, applied),
                evidence(until, dependency, "became Ready" if until else "is not Ready yet"),
            ],
            also=[found.applied],
            check=[self.state.commands.get(each, "-o", "yaml") for each in (release, dependency)],
            remedy=f"Check what it ran against in the meantime. Next time, change it only once {dependency} is Ready.",
            race=race(dependency, release, until, found.at),
            harms=[found.applied],
        )


def _releases(workload: Ref, metadata: Metadata) -> Iterator[Ref]:
    """What applied a workload, by Flux's labels or, from before it set those, by Helm's or the chart's own mark."""
    labels = metadata.labels
    chart = metadata.annotations.helm_release or labels.get("app.kubernetes.io/instance") or labels.get("release")
    for kind in _FLUX_KINDS:
        group = kind.partition(".")[2]
        if name := labels.get(f"{group}/name"):
            yield Ref(kind, labels.get(f"{group}/namespace", workload.namespace), name)
        elif kind == _FLUX_KINDS[0] and chart:
            yield Ref(kind, workload.namespace, chart)


def _settled(release: FluxObject) -> bool:
    seen = release.status.observed_generation >= release.metadata.generation or not release.status.observed_generation
    return release.spec.suspend or (seen and release.condition("Ready", "True") is not None)


def _waiting(release: FluxObject) -> bool:
    ready = release.condition("Ready", "False")
    return ready is not None and ready.reason == "DependencyNotReady"


def _has_news(release: FluxObject) -> bool:
    """A Kustomization is not Ready for a moment at every interval, with nothing new to apply."""
    status = release.status
    unapplied = status.last_attempted_revision != status.last_applied_revision
    return isinstance(release, HelmRelease) or unapplied or status.observed_generation < release.metadata.generation
