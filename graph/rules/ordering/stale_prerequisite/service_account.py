"""A workload rolled while its ServiceAccount was still the previous version's."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime

from graph.engine.claims import Claim, Duration, evidence, race, seen_if
from graph.engine.commands import POD_LOSS
from graph.engine.rule import Rule
from graph.queries.workloads import workload_of
from graph.queries.workloads.tokens import RENEWAL, Holder, holders
from graph.rules.ordering.stale_prerequisite import ABOUT
from models.objects.meta import Object
from models.objects.olm import ClusterServiceVersion
from models.objects.workloads import Deployment
from models.refs import Ref
from models.report import Evidence, Outcome, Severity
from models.state.changes import Change
from models.state.store import revision
from models.words import listing, spell_duration


@dataclass(eq=False)
class Handover:
    """A Deployment that passed to a new CSV ahead of its ServiceAccount."""

    deployment: Ref
    account: Ref
    csv: Ref
    previous: list[Ref]
    at: datetime
    revision: int
    ready: datetime | None = None  # when the account passed to the new CSV
    lost: datetime | None = None  # when it was deleted first
    over: datetime | None = None
    holders_unseen: bool = False
    last_holders: list[Holder] = field(default_factory=list)
    seen: list[Evidence] = field(default_factory=list)
    last_harm: list[Evidence] = field(default_factory=list)


def _csvs(ref: Ref, body: Object | None) -> list[Ref]:
    owners = body.metadata.owner_references if body else ()
    return [Ref(each.kind, ref.namespace, each.name) for each in owners if each.kind == "ClusterServiceVersion"]


class StaleServiceAccount(Rule[Handover]):
    about = ABOUT
    needs = (("Deployment",), ("ServiceAccount",))
    kinds = frozenset({"Deployment", "ServiceAccount", "Pod"})

    def prepare(self) -> None:
        self._open: list[Handover] = []

    def on_change(self, change: Change) -> None:
        if isinstance(change.object, Deployment) and change.witnessed and not change.deleted:
            self._note_deployment(change, change.object)
        for handover in self._open:
            if change.ref == handover.account:
                self._note_account(change, handover)
            if change.ref == handover.account or workload_of(self.store, change.ref) == handover.deployment:
                self.enqueue(handover)

    def _note_deployment(self, change: Change, deployment: Deployment) -> None:
        had = _csvs(change.ref, change.before)
        for csv in _csvs(change.ref, deployment):
            account = Ref("ServiceAccount", change.ref.namespace, deployment.spec.template.spec.account)
            entry = self.store.present(account)
            owners = _csvs(account, entry.object if entry else None)
            if csv in had or csv in owners:
                continue
            body = self.store.get(csv, ClusterServiceVersion)
            previous = [each for each in owners if each in had or (body and each.name == body.spec.replaces)]
            if previous and previous == owners:
                self._open.append(Handover(change.ref, account, csv, previous, change.at, revision(deployment)))

    def _note_account(self, change: Change, handover: Handover) -> None:
        by = f" by {change.actor}" if change.actor else ""
        if handover.ready:
            return
        if change.deleted:
            handover.lost = change.at
            handover.seen.append(evidence(change.at, change.ref, f"deleted{by}, as its owner was gone"))
        elif handover.lost:
            handover.ready = change.at
            handover.seen.append(evidence(change.at, change.ref, f"created again{by}, with a new UID"))
        elif _csvs(change.ref, change.object) != handover.previous:
            # The account's write can have come first and arrived second. Its revision tells.
            handover.ready = handover.at if 0 < revision(change.object) < handover.revision else change.at
            handover.seen.append(evidence(change.at, change.ref, f"passed to {handover.csv.name}{by}"))

    def evaluate(self, key: Handover) -> Iterator[Claim]:
        unbroken = self.store.coverage.unbroken(("Deployment", "ServiceAccount"), key.at, key.ready or key.at)
        if key.ready == key.at or not (unbroken or key.lost):
            self._finish(key, key.at)
            self.withdraw()
            return
        dead = holders(self.store, key.deployment, key.account, key.lost) if key.lost else []
        if key.lost and key.ready and self.lasted(key.lost, RENEWAL):
            dead = [each for each in dead if each.secret]
        if dead:
            key.last_holders = dead
            key.last_harm = list(dead[0].evidence(self.store))
        elif self._has_unseen_holders(key):
            key.holders_unseen = True
        elif key.ready or not self.store.present(key.deployment):
            harmed = key.last_holders or key.holders_unseen
            self._finish(key, self.state.now if harmed else key.ready or self.state.now)
        yield self._claim(key, unbroken and not key.holders_unseen)

    def _has_unseen_holders(self, key: Handover) -> bool:
        """If the evidence has no pods, assume that they keep the old token until the Deployment rolls again."""
        entry = self.store.present(key.deployment)
        if key.lost is None or entry is None or self.store.coverage.has("Pod"):
            return False
        return (entry.rolled is None or entry.rolled < key.lost) and not self.lasted(key.lost, RENEWAL)

    def _finish(self, handover: Handover, at: datetime) -> None:
        handover.over = handover.over or at
        self._open = [each for each in self._open if each is not handover]

    def _claim(self, key: Handover, witnessed: bool) -> Claim:
        victim = key.last_holders[0] if key.last_holders else None
        ahead = f"{spell_duration(key.ready - key.at)} ahead of" if key.ready else "ahead of"
        start = f"{key.deployment} rolled {ahead} {key.account}"

        def summary(duration: Duration) -> str:
            if victim:
                holds = f"held a dead token until it {'was replaced' if victim.secret else 'got a new one'}"
                return (
                    f"{start}, which was then deleted; {victim.ref} {holds if duration.over else 'holds a dead token'}."
                )
            if key.lost:
                harm = f"; its pods may {'have held' if duration.over else 'hold'} a dead token" * key.holders_unseen
                return f"{start}, which was then deleted with the previous version{harm}."
            if duration.over:
                return f"{start}, which still belonged to the previous version; a near miss."
            return f"{start}, which has still belonged to the previous version for {duration.lasted}."

        facts = [
            evidence(key.at, key.deployment, f"passed to {key.csv.name}"),
            evidence(key.at, key.account, f"was owned only by {listing(each.name for each in key.previous)}"),
            *(
                evidence(e.deleted, e.ref, "deleted")
                for ref in key.previous
                if (e := self.store.entries.get(ref)) and e.deleted and key.lost
            ),
            *key.seen,
            *key.last_harm,
        ]
        commands, remedy = self.state.commands, "Update OLM to one that waits for the ServiceAccount."
        if not key.over and (victim or key.holders_unseen):
            remedy = (
                victim.remedy
                if victim
                else f"Delete the pods of {key.deployment} that are older than its account.{POD_LOSS}"
            )
        return Claim(
            subject=key.deployment,
            cause=key.account,
            rollout=key.csv,
            since=key.at,
            until=key.over,
            severity=Severity.ERROR if victim else Severity.WARNING,
            outcome=victim.outcome if victim else Outcome.WAITING,
            certainty=seen_if(witnessed),
            summary=summary,
            evidence=facts,
            also=[key.csv, *([victim.ref] if victim else [])],
            check=[
                commands.get(ref, "-o", "jsonpath={.metadata.creationTimestamp}") for ref in (key.account, victim.ref)
            ]
            if victim
            else [commands.get(key.account, "-o", "jsonpath={.metadata.ownerReferences}")],
            remedy=remedy,
            race=race(key.account, key.deployment, key.ready, key.at),
            harmless=key.lost is None,
            harms=[key.account, key.csv] if key.lost else [],
        )
