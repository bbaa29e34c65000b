"""A workload rolled while its ServiceAccount was still the previous version's."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from graph.engine.claims import Claim, Duration, evidence, race, seen_if
from graph.engine.commands import POD_LOSS
from graph.engine.rule import Rule
from graph.queries.needs.handovers import Handover, handovers, inferred_handover, lost_and_ready
from graph.queries.workloads.tokens import RENEWAL, Holder, holders
from graph.rules.ordering.stale_prerequisite import ABOUT
from models.facts import CREATED
from models.refs import Ref
from models.report import Evidence, Outcome, Severity
from models.state.changes import Change
from models.state.history import Write
from models.state.store import revision
from models.words import listing, spell_duration

_UPDATE_OLM = "Update OLM to one that waits for the ServiceAccount."


class StaleServiceAccount(Rule[Handover]):
    about = ABOUT
    needs = (("Deployment", "ReplicaSet"), ("ServiceAccount",))
    reads_writes = True
    kinds = frozenset({"Deployment", "ServiceAccount"})
    follows = frozenset({"Pod"})

    def prepare(self) -> None:
        # Each race that has not ended, and when a pod of its ReplicaSet was deleted, if one has been since.
        self._racing: dict[Handover, datetime | None] = {}

    def on_change(self, change: Change) -> None:
        ref, owners = change.ref, change.object.metadata.owner_references
        if ref.kind == "ServiceAccount":
            bodiless = change.how is CREATED and not self.store.entries[ref].has_body
            if bodiless and (handover := inferred_handover(self.state, ref)):
                self._begin(handover)
        elif owners and not (change.before and change.before.metadata.owner_references == owners):
            for handover in handovers(self.state, ref):
                if handover.at == change.at:
                    self._begin(handover)

    def _begin(self, handover: Handover) -> None:
        self._racing[handover] = None
        self.enqueue(handover)

    def on_followed(self, key: Handover, change: Change) -> None:
        if change.deleted and change.ref.kind == "Pod" and _is_named_after(change.ref, key.version):
            self._racing[key] = change.at

    def evaluate(self, key: Handover) -> Iterator[Claim]:
        if key not in self._racing:
            return  # it has ended, and only its deadline was left
        lost, ready = lost_and_ready(self.state, key)
        unbroken = self.store.coverage.unbroken(self.kinds, key.at, ready or key.at)
        if not lost and (not (unbroken and key.previous) or self._passed_first(key, ready)):
            self.withdraw()
            if ready or key.account not in self.store.entries:
                del self._racing[key]
            else:
                self.follow(key.account)  # its deletion would be a fault, whatever the order was
            return
        dead = holders(self.store, key.workload, key.account, lost) if lost else []
        if lost and ready and self.lasted(lost, RENEWAL):
            dead = [each for each in dead if each.secret]
        unseen = lost is not None and not (key.previous and self.store.coverage.has_state("Pod"))
        # The finding still names the pods that held an invalid token after they are gone.
        harm = None if dead else next((each for each in self.open_claims() if each.severity is Severity.ERROR), None)
        claim = harm or self._claim(key, lost, ready, dead[0] if dead else None, unseen, unbroken)
        lasts = dead or (lost and unseen and not self._are_pods_replaced(key, lost, ready))
        workload = self.store.entries.get(key.workload)
        if (lasts or not ready) and not (workload and workload.deleted):
            self.follow(key.workload, key.account, key.version)
            yield claim
        else:
            until = self._racing.pop(key) or (None if harm or unseen else ready) or self.state.now
            yield replace(claim, until=until, remedy=_UPDATE_OLM if key.previous else claim.remedy)

    def _passed_first(self, key: Handover, ready: datetime | None) -> bool:
        """The account's write can have come first and arrived second. Its revision tells."""
        ours, theirs = self._write(key.workload, key.at), self._write(key.account, ready)
        return ready == key.at or bool(ours and theirs and 0 < revision(theirs.after) < revision(ours.after))

    def _write(self, ref: Ref, at: datetime | None) -> Write | None:
        entry = self.store.entries.get(ref)
        return next((each for each in entry.history.writes if each.at == at), None) if entry else None

    def _are_pods_replaced(self, key: Handover, lost: datetime, ready: datetime | None) -> bool:
        """If the evidence has no pods, assume that they keep the old token until the Deployment rolls again."""
        if key.previous:
            rolled = entry.rolled if (entry := self.store.entries.get(key.workload)) else None
            return bool(rolled and rolled >= lost) or self.lasted(lost, RENEWAL)
        # An audit log has only names: one of the ReplicaSet's pods is deleted, or the Deployment gets another.
        sets = self.store.of_kind("ReplicaSet", key.workload.namespace)
        made = (each.created for each in sets if _is_named_after(each.ref, key.workload))
        rolled_again = any(at and ready and at > ready for at in made)
        return bool(self._racing[key]) or rolled_again or not self.store.present(key.version)

    def _claim(
        self,
        key: Handover,
        lost: datetime | None,
        ready: datetime | None,
        victim: Holder | None,
        unseen: bool,
        unbroken: bool,
    ) -> Claim:
        delay = f"{spell_duration(ready - key.at)} " if ready else ""
        start = f"{key.workload} rolled {delay}ahead of {key.account}"

        def summary(duration: Duration) -> str:
            if victim:
                held = f"held a dead token until it {'was replaced' if victim.secret else 'got a new one'}"
                harm = held if duration.over else "holds a dead token"
                return f"{start}, which was then deleted; {victim.ref} {harm}."
            if not key.previous:
                return (
                    f"{key.workload} rolled {delay}before {key.account} was made anew; "
                    f"if its pods run as that account, they {'held' if duration.over else 'hold'} a dead token."
                )
            if lost:
                harm = f"; its pods may {'have held' if duration.over else 'hold'} a dead token" * unseen
                return f"{start}, which was then deleted with the previous version{harm}."
            if duration.over:
                return f"{start}, which still belonged to the previous version; a near miss."
            return f"{start}, which has still belonged to the previous version for {duration.lasted}."

        commands, remedy = self.state.commands, _UPDATE_OLM
        check = [commands.fields(key.account, "metadata.ownerReferences")]
        if victim:
            check = [commands.fields(ref, "metadata.creationTimestamp") for ref in (key.account, victim.ref)]
            remedy = victim.remedy
        elif unseen:
            check = [commands.run("get", "serviceaccounts,pods", namespace=key.account.namespace)]
            remedy = f"Delete the pods of {key.workload} that are older than {key.account}, one at a time.{POD_LOSS}"
        versions = [key.version] if key.previous else []
        return Claim(
            subject=key.workload,
            cause=key.account,
            rollout=key.version,
            since=key.at,
            severity=Severity.ERROR if victim else Severity.WARNING,
            outcome=victim.outcome if victim else Outcome.WAITING,
            certainty=seen_if(unbroken and not unseen),
            summary=summary,
            evidence=[*self._evidence(key, lost, ready), *(victim.evidence(self.store) if victim else ())],
            also=[*versions, *([victim.ref] if victim else [])],
            check=check,
            remedy=remedy,
            race=race(key.account, key.workload, ready, key.at),
            harmless=lost is None,
            harms=[key.account, *versions] if lost else [],
        )

    def _evidence(self, key: Handover, lost: datetime | None, ready: datetime | None) -> Iterator[Evidence]:
        def by(at: datetime) -> str:
            write = self._write(key.account, at)
            return f" by {write.actor}" if write and write.actor else ""

        if key.previous:
            yield evidence(key.at, key.workload, f"passed to {key.version.name}")
            yield evidence(key.at, key.account, f"was owned only by {listing(each.name for each in key.previous)}")
        else:
            yield evidence(key.at, key.version, "created")
        if lost:
            owners = filter(None, map(self.store.entries.get, key.previous))
            yield from (evidence(each.deleted, each.ref, "deleted") for each in owners if each.deleted)
            yield evidence(lost, key.account, f"deleted{by(lost)}, as its owner was gone")
        if ready:
            what = f"created again{by(ready)}, with a new UID" if lost else f"passed to {key.version.name}{by(ready)}"
            yield evidence(ready, key.account, what)


def _is_named_after(ref: Ref, owner: Ref) -> bool:
    return (ref.namespace, ref.name.rpartition("-")[0]) == (owner.namespace, owner.name)
