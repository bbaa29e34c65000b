"""A wave, a hook or a dependent release went ahead while what must come first was still being updated."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from graph.engine.claims import Claim, evidence, race
from graph.engine.rule import Rule
from graph.rollout.delivery.edges import takes_time
from graph.rollout.delivery.flux import is_routine
from graph.rollout.delivery.state import Release, Revision
from graph.rollout.delivery.summary import step_name
from graph.rules.ordering.order_violation import ABOUT, LEAD
from models.kinds import WORKLOAD_KINDS
from models.kinds.delivery import DELIVERY_KINDS
from models.refs import Ref
from models.relations import Relation
from models.report import Severity

_RECENT = 2  # revisions; what older ones overtook has been reported


class _Overtaking(NamedTuple):
    first: Ref
    changed: datetime  # when the update of `first` began
    ready: datetime | None
    then: Ref
    applied: Ref  # `then` itself, or a workload of that release
    at: datetime
    action: str  # what `then` did
    reason: str  # why `first` comes first
    remedy: str


class DependencyViolation(Rule[Ref]):
    about = ABOUT
    variant = """Sync waves, hooks and Flux's `dependsOn`: a later step was applied while an earlier one was still being
    updated. Usually the tool saw Ready, but that Ready was from the previous generation. Argo CD also does not wait for
    a kind that has no health check."""
    needs = (("Secret", *sorted(DELIVERY_KINDS)),)
    kinds = WORKLOAD_KINDS | DELIVERY_KINDS
    thresholds = (LEAD,)

    def on_rollout(self, release: Release) -> None:
        for ref in (release.ref, *self.graph.after(release.ref, Relation.DEPENDS_ON)):
            self.enqueue(ref)

    def evaluate(self, key: Ref) -> Iterator[Claim]:
        release = self.state.rollouts.releases.get(key)
        if release is None or self.state.rollouts.driver_of(release):
            return
        for revision in release.revisions[-_RECENT:]:
            for found in (*self._of_dependencies(release, revision), *self._of_steps(release, revision)):
                seen = found.at > release.first_seen and self.store.coverage.unbroken(self.kinds, found.at, found.at)
                if seen and self.lasted(found.at, LEAD, found.ready):
                    yield self._claim(found)

    def _of_dependencies(self, release: Release, revision: Revision) -> Iterator[_Overtaking]:
        needs = self.graph.before(release.ref, Relation.DEPENDS_ON)
        rolled = [
            (each.since, ref) for ref, each in revision.members.items() if each.since and ref.kind in WORKLOAD_KINDS
        ]
        done = [(revision.until, release.ref)] if revision.has_succeeded and revision.until else []
        if not (needs and (rolled or done)):
            return
        at, applied = min(rolled or done)
        for dependency in filter(None, map(self.state.rollouts.releases.get, needs)):
            # If it was well under way before its dependency had anything new, it had nothing to wait for.
            in_time = min(revision.released or revision.since, at) + self.limit(LEAD)
            updates = [
                each for each in dependency.revisions if each.since <= in_time and not is_routine(dependency, each)
            ]
            if updates and dependency.latest:
                ready = dependency.succeeded_at(updates[-1]) or dependency.latest.removed
                action = "applied its new revision" if applied == release.ref else f"rolled {applied}"
                remedy = f"Next time, change it only once {dependency.ref} is Ready."
                reason = "which it depends on"
                yield _Overtaking(
                    dependency.ref, updates[-1].since, ready, release.ref, applied, at, action, reason, remedy
                )

    def _of_steps(self, release: Release, revision: Revision) -> Iterator[_Overtaking]:
        """The tools read the health of built-in kinds correctly, so only a custom resource can be overtaken."""
        written = [(each.since, ref, each) for ref, each in revision.members.items() if each.since and each.written]
        started = sorted((each for each in written if takes_time(each[1])), key=lambda each: each[:2])
        for changed, first, member in (each for each in started if "." in each[1].kind and not each[2].hook):
            at, then, later = next((each for each in started if each[2].turn > member.turn), (None, None, None))
            entry = self.store.entries.get(first)
            if not (at and then and later and entry) or at < changed:
                continue
            is_stale = (
                entry.created is not None and entry.created < changed and (member.answered or self.state.now) > at
            )
            # Without --wait, Helm promises no order. And we may misread a kind that has never been seen ready.
            if not (is_stale or (revision.tool == "argocd" and member.until)):
                continue
            ready = member.until or next((each.since for each in release.after(revision)), None)
            reason = f"of {step_name(revision, member)}" if revision.tool == "argocd" else "of the same revision"
            action = f"({step_name(revision, later)}) was applied"
            remedy = _wait_for(first, revision)
            if is_stale:
                remedy = f"At that time, the status of {first} was still that of its previous generation. {remedy}"
            yield _Overtaking(first, changed, ready, then, then, at, action, reason, remedy)

    def _claim(self, found: _Overtaking) -> Claim:
        first, then = found.first, found.then
        return Claim(
            subject=then,
            cause=first,
            rollout=found.at,
            since=found.at,
            until=found.ready,
            severity=Severity.WARNING,
            summary=lambda duration: (
                f"{then} {found.action} {duration.lasted} before {first}, {found.reason}, was ready."
            ),
            evidence=[
                evidence(found.changed, first, "began an update"),
                evidence(found.at, then, found.action),
                evidence(found.ready, first, "became Ready" if found.ready else "is not Ready yet"),
            ],
            also=[found.applied],
            check=[self.state.commands.get(first, "-o", "jsonpath={.metadata.generation} {.status}")],
            remedy=f"{found.remedy} Check what {then} ran against in the meantime.",
            race=race(first, then, found.ready, found.at),
            harms=[found.applied],
        )


def _wait_for(first: Ref, revision: Revision) -> str:
    if revision.tool != "argocd":
        return "Make the hook wait until status.observedGeneration equals metadata.generation and it is Ready."
    kind, _, group = first.kind.partition(".")
    return (
        f"Give Argo CD a health check (resource.customizations.health.{group}_{kind} in argocd-cm) that says "
        "Progressing until status.observedGeneration equals metadata.generation and it is Ready."
    )
