"""In an audit log, a ServiceAccount was garbage-collected and made anew just after a rollout."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from graph.engine.claims import Claim, Duration, evidence, race
from graph.engine.commands import POD_LOSS
from graph.engine.rule import Rule
from graph.queries.workloads import workload_of
from graph.rules.ordering.stale_prerequisite import ABOUT
from models.facts import ChangeType
from models.refs import Ref
from models.report import Certainty, Severity
from models.state.changes import Change, Entry
from models.words import spell_duration

_SAME_UPGRADE = timedelta(minutes=2)


class CollectedAccount(Rule[Ref]):
    about = ABOUT
    variant = """An audit log has no owner references. There, the same fault is inferred if the garbage collector
    deletes a ServiceAccount just after a Deployment in its namespace has rolled out, and the ServiceAccount is then
    created again."""
    needs = (("ServiceAccount",), ("ReplicaSet",))
    reads_writes = True
    kinds = frozenset({"ServiceAccount", "ReplicaSet", "Pod"})

    def prepare(self) -> None:
        self._victims: dict[Ref, Entry] = {}  # by account, the ReplicaSet whose pods hold its old token

    def on_change(self, change: Change) -> None:
        ref = change.ref
        if self.store.entries[ref].has_body:
            return
        if ref.kind == "ServiceAccount" and change.how is ChangeType.CREATED and (victim := self._rolled_before(ref)):
            self._victims[ref] = victim
            self.enqueue(ref)
        for account, victim in list(self._victims.items()):
            if _replaces_pods(change, victim.ref):
                del self._victims[account]
                self.enqueue(account)

    def _rolled_before(self, account: Ref) -> Entry | None:
        entry = self.store.entries[account]
        lost = entry.last_deleted
        if not (lost and "garbage-collector" in entry.deleted_by and entry.seen - lost <= _SAME_UPGRADE):
            return None
        sets = self.store.of_kind("ReplicaSet", account.namespace)
        recent = [each for each in sets if each.created and lost - _SAME_UPGRADE <= each.created <= lost]
        return max(recent, key=lambda each: (each.ref.name.startswith(account.name), each.created), default=None)

    def evaluate(self, key: Ref) -> Iterator[Claim]:
        victim, account = self._victims.get(key), self.store.present(key)
        if not (victim and victim.created and account and account.created):
            return
        deployment, rolled, remade = workload_of(self.store, victim.ref) or victim.ref, victim.created, account.created

        def summary(duration: Duration) -> str:
            return (
                f"{deployment} rolled {spell_duration(remade - rolled)} before {key} was made anew; "
                f"if its pods run as that account, they {'held' if duration.over else 'hold'} a dead token."
            )

        yield Claim(
            subject=deployment,
            cause=key,
            since=rolled,
            severity=Severity.WARNING,
            certainty=Certainty.INFERRED,
            summary=summary,
            evidence=[
                evidence(rolled, victim.ref, "created"),
                evidence(account.last_deleted, key, f"deleted by {account.deleted_by}"),
                evidence(remade, key, "created again, with a new UID"),
            ],
            check=[self.state.commands.run("get", "serviceaccounts,pods", namespace=key.namespace)],
            remedy=f"Delete the pods of {deployment} that are older than {key}, one at a time.{POD_LOSS}",
            race=race(key, deployment, remade, rolled),
        )

    def forget(self, before: datetime) -> None:
        self._victims = {account: each for account, each in self._victims.items() if self.store.present(account)}


def _replaces_pods(change: Change, victim: Ref) -> bool:
    """One of the ReplicaSet's pods is deleted, or its Deployment rolls again."""
    ref = change.ref
    if ref.kind == "Pod":
        return change.deleted and (ref.namespace, ref.name.rpartition("-")[0]) == victim[1:]
    sibling = ref.kind == "ReplicaSet" and ref.name.rpartition("-")[0] == victim.name.rpartition("-")[0]
    return (
        sibling
        and ref.namespace == victim.namespace
        and change.how is (ChangeType.DELETED if ref == victim else ChangeType.CREATED)
    )
