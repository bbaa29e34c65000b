"""A pod is older than its ServiceAccount."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from graph.claims import Claim, Course, evidence, race, seen_if
from graph.pod_trouble import unready_since
from graph.rule import Depth, Rule
from graph.rules import stale_prerequisite
from graph.tokens import RENEWAL, Holder, holders
from graph.workloads import crashes, workload_of
from models.changes import Change, Entry
from models.objects.pods import Pod
from models.refs import Ref
from models.report import Severity
from models.words import spell_duration

_ROUNDING = timedelta(seconds=1)


class DeadToken(Rule[Ref]):
    about = stale_prerequisite.ABOUT
    variant = """Whoever deleted the ServiceAccount, a pod that is older than it holds the token of its predecessor.
    That is an error once the pod fails, and a warning if its token came from a Secret and it has not failed yet."""
    depth = Depth.ORDER
    needs = (("Pod",), ("ServiceAccount",))
    kinds = frozenset({"Pod", "ServiceAccount"})

    def on_change(self, change: Change) -> None:
        pod = change.object
        if not isinstance(pod, Pod):
            self.touch(change.ref)
            return
        account = self.world.entries.get(Ref("ServiceAccount", change.ref.namespace, pod.spec.service_account_name))
        born = pod.metadata.creation_timestamp
        if account and account.created and born and born < account.created - _ROUNDING:
            self.touch(account.ref)

    def judge(self, key: Ref) -> Iterator[Claim]:
        account = self.world.present(key)
        if account is None or account.created is None or (key, account.last_deleted) in self.scene.explained:
            return
        made = account.created
        pods = [ref for ref in self.graph.dependents(key) if ref.kind == "Pod" and self._is_older(ref, made)]
        for workload in sorted({workload_of(self.world, ref) or ref for ref in pods}):
            dead = holders(self.world, workload, key, made - _ROUNDING)
            dead = [each for each in dead if each.secret or not self.lasted(made, RENEWAL)]
            failing = [each for each in dead if _fails_since(each.pod, account.last_deleted or made)]
            if victim := next(iter(failing or [each for each in dead if each.secret]), None):
                yield self._claim(workload, account, made, victim, bool(failing))

    def _is_older(self, pod: Ref, than: datetime) -> bool:
        entry = self.world.present(pod)
        return entry is not None and entry.created is not None and entry.created < than - _ROUNDING

    def _claim(self, workload: Ref, account: Entry, made: datetime, victim: Holder, fails: bool) -> Claim:
        born = self.world.entries[victim.ref].created or made

        def tell(course: Course) -> str:
            return (
                f"{victim.ref} {'was' if course.over else 'is'} {spell_duration(made - born)} older than "
                f"{account.ref}, which was made anew, so it {'held' if course.over else 'holds'} a dead token."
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
            tell=tell,
            evidence=[*facts, evidence(made, account.ref, "created, after the pod"), *victim.evidence(self.world)],
            also=[victim.ref],
            check=[self.scene.commands.get(ref, *stamp) for ref in (account.ref, victim.ref)],
            remedy=victim.remedy,
            race=race(account.ref, workload, made, born),
            harms=[tie.edge.first for tie in self.graph.into(workload) if tie.edge.why == "owns" and not tie.until],
        )


def _fails_since(pod: Pod, since: datetime) -> bool:
    crash = crashes(pod)
    latest = (crash.at if crash else None) or (None if pod.ready else unready_since(pod))
    return latest is not None and latest >= since - _ROUNDING
