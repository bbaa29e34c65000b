"""One rule for every input that a pod takes only once. A new input is one function, and the change that queues it."""

from collections.abc import Callable, Iterator
from datetime import timedelta

from graph.cluster_state import ClusterState
from graph.engine.claims import Claim, Duration, race, seen_if
from graph.engine.commands import POD_LOSS
from graph.engine.rule import Rule
from graph.queries.workloads import pods_of, workload_or_self
from graph.rules.ordering.stale_prerequisite import ABOUT
from graph.rules.ordering.stale_prerequisite.pod_inputs import PodGroup, StaleInput
from graph.rules.ordering.stale_prerequisite.pod_inputs.account import account_of, from_account
from graph.rules.ordering.stale_prerequisite.pod_inputs.admission import CONFIGURATION, from_admission, open_webhooks
from graph.rules.ordering.stale_prerequisite.pod_inputs.environment import from_environment
from models.objects.pods import Pod
from models.refs import Ref
from models.relations import Relation
from models.state.changes import Change
from models.status import FAILED
from models.words import listing

Input = Callable[[ClusterState, PodGroup], Iterator[StaleInput]]
_MOST_NAMED = 20


class PodPredatesInput(Rule[tuple[Ref, Input]]):
    """The key is a workload, or a pod that has none, with one input."""

    about = ABOUT
    variant = """A pod gets some things only when it is created or started. If it is older than its ServiceAccount, its
    token is invalid. That is an error when the pod fails, and a warning before that if the token came from a Secret. If
    the ServiceAccount got an image pull secret later, the pod lacks it; this is reported while the pod is in
    ImagePullBackOff. If the ServiceAccount got an IAM role later, the pod lacks that too; running pods have ten minutes
    to be replaced. Old environment variables from a Secret or a ConfigMap are reported only if the pod becomes unready
    just after the change, and stays unready. While a mutating webhook with `failurePolicy: Ignore` is down, pods are
    created unchanged, for example without their sidecar. rolltrace infers this if a pod lacks a container or an image
    that an older pod of the same template was given. One more sign is required: a newer pod has it too, or a pod of the
    webhook started or stopped at that moment."""
    needs = (("Pod",), ("ServiceAccount", "Secret", "ConfigMap", CONFIGURATION))
    wants = ((CONFIGURATION,),)
    kinds = frozenset({"Pod", "ServiceAccount", CONFIGURATION})

    def prepare(self) -> None:
        self.watched -= {CONFIGURATION}  # most inputs do not depend on it
        self._fails_open = False  # a webhook for pods does; it is kept here because every new pod asks

    def on_change(self, change: Change) -> None:
        ref, pod = change.ref, change.object
        if isinstance(pod, Pod):
            if change.turned or self.store.entries[ref].health.status is FAILED:
                self._note_pod(change, pod)
        elif ref.kind == CONFIGURATION:
            did, self._fails_open = self._fails_open, bool(open_webhooks(self.store))
            for entry in self.store.of_kind("Pod") if self._fails_open and not did else ():
                self._enqueue_pod(entry.ref, from_admission)
        else:
            for user in self.graph.after(ref, Relation.RUNS_AS):
                if (body := self.store.get(user, Pod)) and account_of(self.state, user, body):
                    self._enqueue_pod(user, from_account)

    def _note_pod(self, change: Change, pod: Pod) -> None:
        ref = change.ref
        if account_of(self.state, ref, pod):
            self._enqueue_pod(ref, from_account)
        if change.before is None:
            if self._fails_open:
                self._enqueue_pod(ref, from_admission)
        elif ref in self.store.not_ready and any(from_environment(self.state, PodGroup(ref, {ref: pod}))):
            self._enqueue_pod(ref, from_environment)

    def _enqueue_pod(self, pod: Ref, read: Input) -> None:
        self.enqueue((workload_or_self(self.store, pod), read))

    def evaluate(self, key: tuple[Ref, Input]) -> Iterator[Claim]:
        workload, read = key
        by_source: dict[tuple[Ref, str], list[StaleInput]] = {}
        for stale in read(self.state, PodGroup(workload, pods_of(self.store, workload), self.open_claims())):
            self.follow(workload, stale.source)
            if not stale.is_harmless and self._counts(stale):
                by_source.setdefault((stale.source, stale.name), []).append(stale)
        for victims in by_source.values():
            victims.sort(key=lambda each: (-each.severity.rank, each.pod))
            yield self._claim(workload, victims)

    def _counts(self, stale: StaleInput) -> bool:
        deleted = self.store.entries[stale.pod].deleted
        begun = stale.counts_from is None or self.lasted(stale.counts_from, timedelta(), deleted)
        return begun and not (stale.counts_until and self.lasted(stale.counts_until, timedelta()))

    def _claim(self, workload: Ref, victims: list[StaleInput]) -> Claim:
        stale, pods, entries = victims[0], [each.pod for each in victims], self.store.entries

        def summary(duration: Duration) -> str:
            if duration.over:
                return f"{stale.pod} {stale.order}, and went without the right {stale.name} for {duration.lasted}."
            return f"{stale.pod} {stale.order}, and {stale.harm}; a pod takes its {stale.name} only once."

        remedy = f"Delete {listing(pods)}, one at a time; a new pod gets the right {stale.name}."
        return Claim(
            subject=workload,
            cause=stale.source,
            rollout=stale.name,
            since=min((each.since for each in victims if each.since), default=None),
            until=max(filter(None, (entries[each].deleted for each in pods)), default=None),
            severity=stale.severity,
            outcome=stale.outcome,
            certainty=seen_if(stale.witnessed),
            summary=summary,
            evidence=stale.evidence,
            also=pods[:_MOST_NAMED],
            check=list(map(self.state.commands.fields, (stale.source, stale.pod), stale.fields)),
            remedy=f"{remedy}{POD_LOSS} {stale.advice}".rstrip(),
            race=race(stale.source, workload, stale.changed, entries[stale.pod].created),
            harms=[*pods, *self.graph.before(workload, Relation.OWNS)],
        )
