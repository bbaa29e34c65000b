"""A role or a binding was deleted, and then the pods that had their rights from it began to crash."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from graph.engine.claims import Claim, evidence, race
from graph.engine.rule import Rule
from graph.queries.needs.rights import accounts_given, has_rights
from graph.queries.workloads import crashes, each_pod, workload_of
from graph.rules.ordering.removed_prerequisite import ABOUT
from graph.rules.ordering.removed_prerequisite.reference import HARM
from models.kinds import RBAC_KINDS, WORKLOAD_KINDS
from models.refs import Ref
from models.relations import Relation
from models.report import Certainty, Evidence, Outcome, Severity
from models.state.changes import Change

_SOON = timedelta(minutes=10)  # client-go renews a watch within this time, and is then refused


class RemovedRights(Rule[Ref]):
    about = ABOUT
    variant = """A deleted Role or RoleBinding shows only in the pod's log, so the finding is inferred: the
    ServiceAccount lost its last role, and within ten minutes one of its pods began to crash."""
    needs = (("Pod",), tuple(sorted(RBAC_KINDS)))
    kinds = RBAC_KINDS | WORKLOAD_KINDS | {"Pod"}
    thresholds = (HARM,)

    def prepare(self) -> None:
        self._lost: dict[Ref, tuple[Ref, Ref, datetime]] = {}  # by workload: its account, what went, and when
        self._crashed: dict[Ref, Evidence] = {}

    def on_change(self, change: Change) -> None:
        if change.ref.kind not in RBAC_KINDS:
            if self._lost and (workload := workload_of(self.store, change.ref)) and workload in self._lost:
                self.enqueue(workload)
            return
        lost = change.deleted and change.witnessed
        for account in accounts_given(self.state, change.ref) if lost or self._lost else ():
            for user in self.graph.after(account, Relation.RUNS_AS):
                if lost and user.kind in WORKLOAD_KINDS and not self._crash(user):
                    self._lost.setdefault(user, (account, change.ref, change.at))
                if user in self._lost:
                    self.enqueue(user)

    def evaluate(self, key: Ref) -> Iterator[Claim]:
        if key not in self._lost:
            return
        account, ref, since = self._lost[key]
        crash = self._crashed.get(key) or self._crash(key)
        needed = account in self.graph.before(key, Relation.RUNS_AS) and self.store.present(account)
        if has_rights(self.state, account) or not needed or (not crash and self.lasted(since, _SOON)):
            del self._lost[key]
            self._crashed.pop(key, None)
            return
        if not (crash and self.lasted(since, HARM)):
            return
        self._crashed[key] = crash
        commands = self.state.commands
        yield Claim(
            subject=ref,
            victim=key,
            shared_cause=ref,
            since=since,
            severity=Severity.ERROR,
            outcome=Outcome.WILL_NOT_HEAL,
            certainty=Certainty.INFERRED,
            summary=lambda duration: (
                f"{ref} was deleted, and {account} {duration.was} without a role for {duration.lasted}; "
                f"the pods of {key} began to crash after that."
            ),
            evidence=[evidence(since, ref, "deleted"), crash],
            also=[account, key],
            check=[commands.rights_of(account), commands.logs(key, "--previous")],
            remedy=f"Restore {ref}.",
            race=race(ref, key, since, None),
            harms=[account, key],
        )

    def _crash(self, workload: Ref) -> Evidence | None:
        found = ((ref, crashes(pod)) for ref, pod in each_pod(self.store, workload, unready=True))
        return next((evidence(it.at, ref, it.words) for ref, it in found if it and it.reason != "OOMKilled"), None)
