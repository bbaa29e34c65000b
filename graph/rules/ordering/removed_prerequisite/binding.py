"""A ServiceAccount lost its last role, and then its pods began to crash."""

from collections.abc import Iterator
from datetime import timedelta

from graph.engine.claims import Claim, evidence, race
from graph.engine.rule import Rule
from graph.queries.needs.rights import RightsChange, accounts_given, has_rights, rights_lost
from graph.queries.workloads import each_pod
from graph.queries.workloads.past_pods import crash_loop
from graph.rules.ordering.removed_prerequisite import ABOUT
from graph.rules.ordering.removed_prerequisite.reference import HARM
from models.kinds import RBAC_KINDS, WORKLOAD_KINDS
from models.objects.times import ROUNDING
from models.refs import Ref
from models.relations import Relation
from models.report import Certainty, Evidence, Outcome, Severity
from models.state.changes import Change

_SOON = timedelta(minutes=10)  # client-go renews a watch within this time, and is then refused


class RemovedRights(Rule[Ref]):
    about = ABOUT
    variant = """A deleted Role or RoleBinding shows only in the pod's log, so the finding is inferred: the
    ServiceAccount lost its last role, and within ten minutes one of its pods began to crash. The same holds if the
    ServiceAccount is taken out of a binding's subjects."""
    needs = (("Pod",), tuple(sorted(RBAC_KINDS)))
    kinds = RBAC_KINDS
    follows = WORKLOAD_KINDS | {"Pod"}
    thresholds = (HARM,)

    def on_change(self, change: Change) -> None:
        for account in accounts_given(self.state, change.ref) if change.before and change.witnessed else ():
            if not has_rights(self.state, account):
                for user in self.graph.after(account, Relation.RUNS_AS):
                    if user.kind in WORKLOAD_KINDS:
                        self.enqueue(user)

    def evaluate(self, key: Ref) -> Iterator[Claim]:
        for account in self.graph.before(key, Relation.RUNS_AS):
            if has_rights(self.state, account) or not self.store.present(account):
                continue
            # A pod that crashes is ready in between, so a claim stays open until the account has a role again.
            claims = [each for each in self.open_claims() if account in each.also]
            lost = None if claims else rights_lost(self.state, account)
            if lost and (crash := self._crash_after(key, account, lost)) and self.lasted(lost.at, HARM):
                claims = [self._claim(key, account, lost, crash)]
            if claims or (lost and not self.lasted(lost.at, _SOON)):
                self.follow(key, account)
            yield from claims

    def _crash_after(self, workload: Ref, account: Ref, lost: RightsChange) -> Evidence | None:
        if not any(each_pod(self.store, workload, unready=True)) or crash_loop(self.state, workload, account, lost.at):
            return None
        crash = crash_loop(self.state, workload, account, min(self.state.now, lost.at + _SOON))
        return crash.evidence if crash and (crash.evidence.at or lost.at) >= lost.at - ROUNDING else None

    def _claim(self, workload: Ref, account: Ref, lost: RightsChange, crash: Evidence) -> Claim:
        (since, ref), commands = lost, self.state.commands
        deleted = self.store.entries[ref].last_deleted == since
        went = "was deleted" if deleted else f"stopped naming {account.name}"
        return Claim(
            subject=ref,
            victim=workload,
            shared_cause=ref,
            since=since,
            severity=Severity.ERROR,
            outcome=Outcome.WILL_NOT_HEAL,
            certainty=Certainty.INFERRED,
            summary=lambda duration: (
                f"{ref} {went}, and {account} {duration.was} without a role for {duration.lasted}; "
                f"the pods of {workload} began to crash after that."
            ),
            evidence=[evidence(since, ref, went.removeprefix("was ")), crash],
            also=[account, workload],
            check=[commands.rights_of(account), commands.logs(workload, "--previous")],
            remedy=f"Restore {ref}." if deleted else f"Add {account} to the subjects of {ref} again.",
            race=race(ref, workload, since, None),
            harms=[account, workload],
        )
