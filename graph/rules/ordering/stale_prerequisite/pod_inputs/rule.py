"""One rule for every input that a pod takes only once. A new input is one function in `_INPUTS`."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from graph.engine.claims import Claim, Duration, race, seen_if
from graph.engine.commands import POD_LOSS
from graph.engine.rule import Rule
from graph.queries.workloads import pods_of, workload_or_self
from graph.rules.ordering.stale_prerequisite import ABOUT
from graph.rules.ordering.stale_prerequisite.pod_inputs import StaleInput
from graph.rules.ordering.stale_prerequisite.pod_inputs.account import account_of, from_account, has_role
from graph.rules.ordering.stale_prerequisite.pod_inputs.environment import from_environment
from models.objects.pods import Pod
from models.refs import Ref
from models.relations import Relation
from models.report import Outcome
from models.state.changes import Change
from models.words import listing, spell_duration

_INPUTS = (from_account, from_environment)
_MOST_NAMED = 20


class PodPredatesInput(Rule[Ref]):
    """The key is a workload, or a pod that has none."""

    about = ABOUT
    variant = """A pod gets some things only when it is created or started. If it is older than its ServiceAccount, its
    token is invalid. That is an error when the pod fails, and a warning before that if the token came from a Secret. If
    the ServiceAccount got an image pull secret later, the pod lacks it; this is reported while the pod is in
    ImagePullBackOff. If the ServiceAccount got an IAM role later, the pod lacks that too; running pods have ten minutes
    to be replaced. Old environment variables from a Secret or a ConfigMap are reported only if the pod becomes unready
    just after the change, and stays unready."""
    needs = (("Pod",), ("ServiceAccount", "Secret", "ConfigMap"))
    kinds = frozenset({"Pod", "ServiceAccount"})

    def prepare(self) -> None:
        self._suspects: set[Ref] = set()
        self._unproven: dict[Ref, tuple[Ref, StaleInput]] = {}  # by workload: a pod that may have missed its role

    def on_change(self, change: Change) -> None:
        ref, pod = change.ref, change.object
        if not isinstance(pod, Pod):
            users = self.graph.after(ref, Relation.RUNS_AS)
            suspects = (
                each for each in users if (body := self.store.get(each, Pod)) and account_of(self.state, each, body)
            )
            for each in suspects:
                self.enqueue(workload_or_self(self.store, each))
        elif account_of(self.state, ref, pod) or (change.turned and self._has_stale_variables(ref, pod)):
            self.enqueue(workload_or_self(self.store, ref))
        elif self._suspects and (workload := workload_or_self(self.store, ref)) in self._suspects:
            self.enqueue(workload)

    def _has_stale_variables(self, ref: Ref, pod: Pod) -> bool:
        return ref in self.store.not_ready and any(from_environment(self.state, ref, ref, pod))

    def evaluate(self, key: Ref) -> Iterator[Claim]:
        pods = pods_of(self.store, key)
        found = [
            (ref, each) for ref in sorted(pods) for read in _INPUTS for each in read(self.state, key, ref, pods[ref])
        ]
        (self._suspects.add if found else self._suspects.discard)(key)
        by_input: dict[tuple[Ref, str], list[tuple[Ref, StaleInput]]] = {}
        # Any pod of the namespace that has a role shows that the webhook works.
        works = any(not stale.proven for _, stale in found) and any(
            has_role(pod) for _, pod in self.store.all("Pod", Pod, key.namespace)
        )
        for ref, stale in found:
            if not (stale.proven or works):
                self._unproven[key] = ref, stale
            elif self._counts(stale):
                by_input.setdefault((stale.source, stale.name), []).append((ref, stale))
        for victims in by_input.values():
            worst, stale = max(victims, key=lambda each: each[1].severity.rank)
            yield self._claim(key, list(dict.fromkeys([worst, *(ref for ref, _ in victims)])), stale)
        if key in self._unproven and any(map(has_role, pods.values())):
            ref, stale = self._unproven.pop(key)
            if (entry := self.store.entries.get(ref)) and not by_input:
                yield self._claim(key, [ref], stale, until=entry.deleted or self.state.now)

    def forget(self, before: datetime) -> None:
        self._unproven = {owner: pair for owner, pair in self._unproven.items() if pair[0] in self.store.entries}

    def _counts(self, stale: StaleInput) -> bool:
        begun = stale.counts_from is None or self.lasted(stale.counts_from, timedelta())
        return begun and not (stale.counts_until and self.lasted(stale.counts_until, timedelta()))

    def _claim(self, workload: Ref, pods: list[Ref], stale: StaleInput, until: datetime | None = None) -> Claim:
        pod, created, changed = pods[0], self.store.entries[pods[0]].created, stale.changed
        if created and changed and changed > created:
            order = f"was created {spell_duration(changed - created)} before {stale.source} {stale.happened}"
        else:
            when = f"got {spell_duration(created - changed)} earlier" if created and changed else "has now"
            order = f"was admitted without the {stale.name} that {stale.source} {when}"

        def summary(duration: Duration) -> str:
            if duration.over:
                return f"{pod} {order}, and went without the new {stale.name} for {duration.lasted}."
            return f"{pod} {order}, and {stale.harm}; a pod takes its {stale.name} only once."

        renewal = " Left alone, the kubelet renews it within the hour." * (stale.outcome is Outcome.WAITING)
        return Claim(
            subject=workload,
            cause=stale.source,
            rollout=stale.name,
            since=stale.since,
            until=until,
            severity=stale.severity,
            outcome=stale.outcome,
            certainty=seen_if(stale.witnessed),
            summary=summary,
            evidence=stale.evidence,
            also=pods[:_MOST_NAMED],
            check=[self.state.commands.fields(each, "metadata.creationTimestamp") for each in (stale.source, pod)],
            remedy=f"Delete {listing(pods)}, one at a time; a new pod gets the new {stale.name}.{POD_LOSS}{renewal}",
            race=race(stale.source, workload, changed, created),
            harms=[*pods, *self.graph.before(workload, Relation.OWNS)],
        )
