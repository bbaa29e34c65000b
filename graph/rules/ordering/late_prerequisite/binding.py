"""A workload's pods crashed while no role was bound to their ServiceAccount."""

from collections.abc import Iterator
from itertools import islice

from graph.engine.claims import Claim, Duration, evidence, race
from graph.engine.rule import Rule
from graph.queries.needs.rights import RightsChange, has_rights, missing_role, rights_given, rights_lost
from graph.queries.workloads import crashes, each_pod, workload_of
from graph.queries.workloads.past_pods import BACK_OFF, CrashLoop, crash_loop
from graph.rules.ordering.late_prerequisite import ABOUT
from graph.rules.ordering.late_prerequisite.reference import ERROR
from models.kinds import BINDING_KINDS, RBAC_KINDS
from models.objects.pods import Pod
from models.refs import Ref, account_user
from models.relations import Relation
from models.report import Certainty, Severity
from models.state.changes import Change
from models.status import NOT_READY

_MOST_LOGS = 20


class LateBinding(Rule[Ref]):
    about = ABOUT
    variant = """A missing RoleBinding shows only in the pod's log, so the finding is inferred: the pods are in
    CrashLoopBackOff while no binding names their ServiceAccount, and recover when one appears. Many ServiceAccounts
    need no binding. So while the pods still crash, one more sign is required: a log that shows the denied request, a
    binding to a role that does not exist, or a new operator in an OpenShift release, which always needs a binding. A
    role that is bound but lacks a verb is not reported here."""
    needs = (("Pod",), tuple(sorted(BINDING_KINDS)))
    kinds = frozenset({"Pod"})
    follows = RBAC_KINDS
    thresholds = (ERROR,)

    def on_change(self, change: Change) -> None:
        pod = change.object
        crash = change.ref in self.store.not_ready and isinstance(pod, Pod) and crashes(pod)
        if crash and crash.reason != "OOMKilled" and (workload := workload_of(self.store, change.ref)):
            self.enqueue(workload)

    def evaluate(self, key: Ref) -> Iterator[Claim]:
        for account in self.graph.before(key, Relation.RUNS_AS):
            given = rights_given(self.state, account)
            crash = self._crash_without_rights(key, account, given)
            if crash is None:
                self.withdraw()
            elif given and any(each_pod(self.store, key)) and not any(each_pod(self.store, key, unready=True)):
                yield self._claim(key, account, crash, given, cured=True)
            else:
                self.follow(key, account)
                if crash.pod.history.periods[-1].status not in NOT_READY:
                    self.lasted(crash.pod.health_since, BACK_OFF)  # by then it has recovered without a binding
                if self._lacks_rights(key, account):
                    yield self._claim(key, account, crash, given, cured=False)

    def _crash_without_rights(self, workload: Ref, account: Ref, given: RightsChange | None) -> CrashLoop | None:
        entry, rolled = self.store.entries.get(account), self.store.entries[workload].rolled
        # Pods of an account that is gone, or was recreated, crash on their token.
        if self.store.absent(account) or (entry and entry.last_deleted):
            return None
        if rights_lost(self.state, account) or (has_rights(self.state, account) and not given):
            return None  # it has or had a role; the loss of one is removed-prerequisite
        if given and (self.lasted(given.at, BACK_OFF) or (rolled and rolled > given.at)):
            return None  # the binding did not help, or a new pod template may be what does
        return crash_loop(self.state, workload, account, given.at if given else self.state.now)

    def _lacks_rights(self, ref: Ref, account: Ref) -> bool:
        """Whether there is a sign that the pods need a binding, besides the fact that they have none."""
        if not self.store.coverage.complete("ClusterRoleBinding", ""):
            return False
        if missing_role(self.state, account):
            return True
        logs = (log for pod, _ in islice(each_pod(self.store, ref), _MOST_LOGS) for log in self.state.logs.get(pod, ()))
        if any(f'{account_user(account)}" cannot' in line.replace("\\", "") for log in logs for line in log.tail):
            return self.store.coverage.complete("RoleBinding", ref.namespace)
        entry, update = self.store.entries[ref], self.state.update
        shipped = any(each.kind == "ClusterVersion" for each in entry.object.metadata.owner_references)
        born = (each.created for each in (entry, self.store.present(account)) if each and each.created)
        new = update.under_way and (update.is_install or any(map(update.during_update, born)))
        return new and (shipped or ref in self.state.operators.workload_index.own.values())

    def _claim(self, workload: Ref, account: Ref, crash: CrashLoop, given: RightsChange | None, cured: bool) -> Claim:
        bound_at, binding = given or (None, None)
        role, since = missing_role(self.state, account), crash.pod.created or crash.pod.seen

        def summary(duration: Duration) -> str:
            if duration.over:
                return f"Pods of {workload} crashed for {duration.lasted}, until {binding} gave {account} its rights."
            lack = f"is bound only to {role}, which does not exist" if role else "has no binding"
            lack = "had no rights until just now" if binding else lack
            return f"Pods of {workload} have crashed for {duration.lasted}, and {account} {lack}."

        commands = self.state.commands
        rights = (
            evidence(bound_at, binding, f"gives {account} its rights")
            if binding
            else evidence(None, role or account, "does not exist" if role else "no binding names it")
        )
        return Claim(
            subject=workload,
            cause=account,
            since=since,
            until=bound_at if cured else None,
            severity=Severity.ERROR if self.lasted(since, ERROR, bound_at) else Severity.WARNING,
            certainty=Certainty.INFERRED,
            summary=summary,
            evidence=[crash.evidence, rights],
            also=list(filter(None, [binding or role])),
            check=[commands.rights_of(account), commands.logs(workload, "--previous")],
            remedy=f"Apply {binding or role or f'the role and the binding of {account}'} before {workload}.",
            race=race(binding, workload, bound_at, since) if binding else None,
            upstream=[account],
        )
