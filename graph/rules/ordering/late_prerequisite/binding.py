"""A workload's pods crashed while no role was bound to their ServiceAccount."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import islice

from graph.engine.claims import Claim, Duration, evidence, race
from graph.engine.rule import Rule
from graph.queries.needs.rights import accounts_given, has_rights, missing_role
from graph.queries.workloads import crashes, each_pod, pods_of, workload_of
from graph.rules.ordering.late_prerequisite import ABOUT
from graph.rules.ordering.late_prerequisite.reference import ERROR
from models.kinds import BINDING_KINDS, RBAC_KINDS
from models.objects.pods import Pod
from models.objects.workloads import Template, Workload
from models.refs import Ref, account_user
from models.relations import Relation
from models.report import Certainty, Evidence, Severity
from models.state.changes import Change

_MOST_LOGS = 20
_BACK_OFF = timedelta(minutes=6)  # the kubelet starts a crashed container again within five


@dataclass(slots=True)
class Unbound:
    account: Ref
    template: Template
    since: datetime
    crash: Evidence
    bound: tuple[Ref, datetime] | None = None


class LateBinding(Rule[Ref]):
    about = ABOUT
    variant = """A missing RoleBinding shows only in the pod's log, so the finding is inferred: the pods are in
    CrashLoopBackOff while no binding names their ServiceAccount, and recover when one appears. Many ServiceAccounts
    need no binding. So while the pods still crash, one more sign is required: a log that shows the denied request, a
    binding to a role that does not exist, or a new operator in an OpenShift release, which always needs a binding. A
    role that is bound but lacks a verb is not reported here."""
    needs = (("Pod",), tuple(sorted(BINDING_KINDS)))
    kinds = RBAC_KINDS | {"Pod"}
    thresholds = (ERROR,)

    def prepare(self) -> None:
        self._unbound: dict[Ref, Unbound] = {}

    def on_change(self, change: Change) -> None:
        body = change.object
        if change.ref.kind in RBAC_KINDS:
            if not self._unbound or change.deleted or not change.witnessed:
                return
            accounts = [each for each in accounts_given(self.state, change.ref) if has_rights(self.state, each)]
            for workload in (user for account in accounts for user in self.graph.after(account, Relation.RUNS_AS)):
                if unbound := self._unbound.get(workload):
                    unbound.bound = unbound.bound or (change.ref, change.at)
                    self.enqueue(workload)
        elif isinstance(body, Pod) and (self._unbound or (not body.ready and crashes(body))):
            owner = workload_of(self.store, change.ref)
            if owner and (owner in self._unbound or not body.ready):
                self.enqueue(owner)

    def evaluate(self, key: Ref) -> Iterator[Claim]:
        workload = self.store.get(key, Workload)
        unbound = self._unbound.pop(key, None) or (self._find(key, workload) if workload else None)
        if workload is None or unbound is None:
            return
        if workload.spec.template != unbound.template:
            self.withdraw()
            self.enqueue(key)
            return
        recovered = not any(each_pod(self.store, key, unready=True)) and any(each_pod(self.store, key))
        if unbound.bound and recovered:
            yield self._claim(key, unbound, unbound.bound[1])
        elif unbound.bound and self.lasted(unbound.bound[1], _BACK_OFF):
            self.withdraw()  # the binding did not help
        elif recovered and self.lasted(self._last_start(key), _BACK_OFF):
            self.withdraw()  # the pods recovered without a binding
        else:
            self._unbound[key] = unbound
            if self._lacks_rights(key, unbound):
                yield self._claim(key, unbound, None)

    def _find(self, ref: Ref, workload: Workload) -> Unbound | None:
        account = Ref("ServiceAccount", ref.namespace, workload.spec.template.spec.account)
        entry = self.store.entries.get(account)
        # Pods of an account that is gone, or was made anew, crash on their token.
        if self._had_rights(account) or self.store.absent(account) or (entry and entry.last_deleted):
            return None
        for pod_ref, pod in each_pod(self.store, ref, unready=True):
            crash = None if pod.ready or pod.spec.account != account.name else crashes(pod)
            if crash and crash.reason != "OOMKilled":
                since = self.store.entries[pod_ref].created or self.state.now
                return Unbound(account, workload.spec.template, since, evidence(crash.at, pod_ref, crash.words))
        return None

    def _had_rights(self, account: Ref) -> bool:
        """Whether the account has or had a role. If it lost one, removed-prerequisite reports that."""
        ended = any(edge.relation is Relation.GRANTS and edge.until for edge in self.graph.into(account))
        return ended or has_rights(self.state, account) or missing_role(self.state, account) in self.store.entries

    def _last_start(self, workload: Ref) -> datetime:
        """A pod without a readiness probe is ready for a moment between two crashes."""
        ready = (pod.condition("Ready", "True") for pod in pods_of(self.store, workload).values())
        return max(filter(None, (each.last_transition_time for each in ready if each)), default=self.state.now)

    def _lacks_rights(self, ref: Ref, unbound: Unbound) -> bool:
        """Whether there is a sign that the pods need a binding, besides the fact that they have none."""
        if not self.store.coverage.complete("ClusterRoleBinding", ""):
            return False
        if missing_role(self.state, unbound.account):
            return True
        logs = (log for pod, _ in islice(each_pod(self.store, ref), _MOST_LOGS) for log in self.state.logs.get(pod, ()))
        if any(
            f'{account_user(unbound.account)}" cannot' in line.replace("\\", "") for log in logs for line in log.tail
        ):
            return self.store.coverage.complete("RoleBinding", ref.namespace)
        entry, update = self.store.entries[ref], self.state.update
        shipped = any(each.kind == "ClusterVersion" for each in entry.object.metadata.owner_references)
        born = (each.created for each in (entry, self.store.present(unbound.account)) if each and each.created)
        new = update.under_way and (update.is_install or any(map(update.during_update, born)))
        return new and (shipped or ref in self.state.operators.workload_index.own.values())

    def _claim(self, workload: Ref, unbound: Unbound, until: datetime | None) -> Claim:
        account, (binding, bound_at) = unbound.account, unbound.bound or (None, None)
        role = missing_role(self.state, account)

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
            since=unbound.since,
            until=until,
            severity=Severity.ERROR if self.lasted(unbound.since, ERROR, bound_at) else Severity.WARNING,
            certainty=Certainty.INFERRED,
            summary=summary,
            evidence=[unbound.crash, rights],
            also=list(filter(None, [binding or role])),
            check=[commands.rights_of(account), commands.logs(workload, "--previous")],
            remedy=f"Apply {binding or role or f'the role and the binding of {account}'} before {workload}.",
            race=race(binding, workload, bound_at, unbound.since) if binding else None,
            upstream=[account],
        )
