"""A pod is older than its ServiceAccount."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from graph.engine.claims import Claim, Duration, evidence, race, seen_if
from graph.engine.rule import Rule
from graph.queries.pod_trouble import unready_since
from graph.queries.tokens import RENEWAL, Holder, holders
from graph.queries.workloads import crashes, workload_of
from graph.rules.ordering.stale_prerequisite import ABOUT
from models.objects.pods import Pod
from models.refs import Ref
from models.relations import Relation
from models.report import Severity
from models.state.changes import Change, Entry
from models.words import spell_duration

_ROUNDING = timedelta(seconds=1)


class DeadToken(Rule[Ref]):
    about = ABOUT
    variant = """Whoever deleted the ServiceAccount, a pod that is older than it holds the token of its predecessor.
    That is an error once the pod fails, and a warning if its token came from a Secret and it has not failed yet."""
    needs = (("Pod",), ("ServiceAccount",))
    kinds = frozenset({"Pod", "ServiceAccount"})

    def on_change(self, change: Change) -> None:
        pod = change.object
        if not isinstance(pod, Pod):
            self.enqueue(change.ref)
            return
        account = self.store.entries.get(Ref("ServiceAccount", change.ref.namespace, pod.spec.service_account_name))
        born = pod.metadata.creation_timestamp
        if account and account.created and born and born < account.created - _ROUNDING:
            self.enqueue(account.ref)

    def evaluate(self, key: Ref) -> Iterator[Claim]:
        account = self.store.present(key)
        if account is None or account.created is None or (key, account.last_deleted) in self.state.explained:
            return
        made = account.created
        pods = [ref for ref in self.graph.dependents(key) if ref.kind == "Pod" and self._is_older(ref, made)]
        for workload in sorted({workload_of(self.store, ref) or ref for ref in pods}):
            dead = holders(self.store, workload, key, made - _ROUNDING)
            dead = [each for each in dead if each.secret or not self.lasted(made, RENEWAL)]
            failing = [each for each in dead if _fails_since(each.pod, account.last_deleted or made)]
            if victim := next(iter(failing or [each for each in dead if each.secret]), None):
                yield self._claim(workload, account, made, victim, bool(failing))

    def _is_older(self, pod: Ref, than: datetime) -> bool:
        entry = self.store.present(pod)
        return entry is not None and entry.created is not None and entry.created < than - _ROUNDING

    def _claim(self, workload: Ref, account: Entry, made: datetime, victim: Holder, fails: bool) -> Claim:
        born = self.store.entries[victim.ref].created or made

        def summary(duration: Duration) -> str:
            return (
                f"{victim.ref} {'was' if duration.over else 'is'} {spell_duration(made - born)} older than "
                f"{account.ref}, which was made anew, so it {'held' if duration.over else 'holds'} a dead token."
            )

        by = f" by {account.deleted_by}" if account.deleted_by else ""
        facts = [evidence(account.last_deleted, account.ref, f"deleted{by}")] if account.last_deleted else []
        stamp = ("-o", "jsonpath={.metadata.creationTimestamp}")
        return Claim(
            subject=workload,
            cause=account.ref,
            since=account.last_deleted or made,
            severity=Severity.ERROR if fails else Severity.WARNING,
            outcome=victim.outcome,
            certainty=seen_if(account.witnessed),
            summary=summary,
            evidence=[*facts, evidence(made, account.ref, "created, after the pod"), *victim.evidence(self.store)],
            also=[victim.ref],
            check=[self.state.commands.get(ref, *stamp) for ref in (account.ref, victim.ref)],
            remedy=victim.remedy,
            race=race(account.ref, workload, made, born),
            harms=self.graph.before(workload, Relation.OWNS),
        )


def _fails_since(pod: Pod, since: datetime) -> bool:
    crash = crashes(pod)
    latest = (crash.at if crash else None) or (None if pod.ready else unready_since(pod))
    return latest is not None and latest >= since - _ROUNDING
