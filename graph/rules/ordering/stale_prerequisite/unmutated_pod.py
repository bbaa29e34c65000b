"""A pod was admitted while a webhook that fails open did not answer."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from graph.engine.claims import Claim, Duration, evidence
from graph.engine.commands import POD_LOSS
from graph.engine.rule import Rule
from graph.queries.needs.services import backend_pods
from graph.queries.workloads import pods_of, workload_of
from graph.rules.ordering.stale_prerequisite import ABOUT
from models.objects.cluster import Webhook, WebhookConfiguration
from models.objects.meta import Object
from models.objects.pods import Pod, PodSpec
from models.objects.workloads import Workload
from models.refs import Ref
from models.relations import Relation
from models.report import Certainty, Evidence, Outcome, Severity
from models.state.changes import Change
from models.words import listing

_CONFIGURATION = "MutatingWebhookConfiguration"
_NEAR = timedelta(minutes=1)


def _shape(spec: PodSpec) -> set[str]:
    """What webhooks commonly change, and neither the API server nor a controller does."""
    containers = spec.init_containers + spec.containers
    return {f"container {each.name} ({each.image})" for each in containers}


def _template_of(pod: Pod) -> tuple[object, ...]:
    """Pods that agree in this were made from one template."""
    return pod.metadata.owner_references, pod.metadata.labels.get("controller-revision-hash")


def _fails_open_on_pods(webhook: Webhook) -> bool:
    return webhook.failure_policy == "Ignore" and any(
        {"pods", "*", "*/*"} & {*rule.resources} and {"CREATE", "*"} & {*rule.operations} for rule in webhook.rules
    )


class UnmutatedPod(Rule[Ref]):
    about = ABOUT
    variant = """While a mutating webhook with `failurePolicy: Ignore` is down, pods are created unchanged, for example
    without their sidecar. rolltrace infers this if a pod lacks a container or an image that an older pod of the same
    template was given. One more sign is required: a newer pod has it too, or a pod of the webhook started or stopped at
    that moment."""
    needs = (("Pod",), (_CONFIGURATION,))
    kinds = frozenset({"Pod", _CONFIGURATION})

    def prepare(self) -> None:
        self._webhooks: list[tuple[Ref, Webhook]] = []
        self._missed: dict[Ref, dict[Ref, tuple[Ref, list[Evidence]]]] = {}  # by workload, then by pod
        self._restarts: dict[Ref, list[tuple[datetime, Ref]]] = {}  # by configuration, during one evaluation

    def on_change(self, change: Change) -> None:
        if change.ref.kind == _CONFIGURATION:
            had = bool(self._webhooks)
            configurations = self.store.all(_CONFIGURATION, WebhookConfiguration)
            self._webhooks = [
                (ref, each) for ref, body in configurations for each in body.webhooks if _fails_open_on_pods(each)
            ]
            for entry in self.store.of_kind("Pod") if self._webhooks and not had else ():
                self._enqueue_owner(entry.ref)
        elif self._missed or (self._webhooks and change.before is None):
            self._enqueue_owner(change.ref)

    def _enqueue_owner(self, pod: Ref) -> None:
        if workload := workload_of(self.store, pod):
            self.enqueue(workload)

    def evaluate(self, key: Ref) -> Iterator[Claim]:
        workload, pods = self.store.get(key, Workload), pods_of(self.store, key)
        missed = {ref: why for ref, why in self._missed.pop(key, {}).items() if ref in pods}
        if workload:
            plain = _shape(workload.spec.template.spec)
            unchanged: list[Ref] = []
            mutated: dict[tuple[object, ...], list[Ref]] = {}
            for ref, pod in pods.items():
                (unchanged if _shape(pod.spec) == plain else mutated.setdefault(_template_of(pod), [])).append(ref)
            ends = {
                template: (min(refs, key=self._created), max(refs, key=self._created))
                for template, refs in mutated.items()
            }
            self._restarts.clear()
            for ref in sorted(unchanged) if ends else ():
                siblings = ends.get(_template_of(pods[ref]))
                if siblings and ref not in missed and (why := self._explain(ref, pods[ref], *siblings)):
                    missed[ref] = why
        if missed:
            self._missed[key] = missed
            yield self._claim(key, missed)

    def _created(self, ref: Ref) -> datetime:
        return self.store.entries[ref].created or self.state.now

    def _explain(self, ref: Ref, pod: Pod, older: Ref, newer: Ref) -> tuple[Ref, list[Evidence]] | None:
        """`older` and `newer` are the first and the last pod of its template that were changed."""
        created = self._created(ref)
        sibling = self.store.get(older, Pod)
        if sibling is None or self._created(older) > created:
            return None
        facts = [
            evidence(
                self._created(older), older, f"was given {listing(sorted(_shape(sibling.spec) - _shape(pod.spec)))}"
            ),
            evidence(created, ref, "was admitted as its template has it"),
        ]
        covering = [
            each for each, webhook in self._webhooks if self._covers(webhook, pod) and self._created(each) <= created
        ]
        for configuration in covering:
            if restart := self._restart_near(configuration, created):
                return configuration, [*facts, restart]
        if covering and self._created(newer) >= created:
            return covering[0], [*facts, evidence(self._created(newer), newer, "was changed on admission too")]
        return None

    def _covers(self, webhook: Webhook, pod: Pod) -> bool:
        namespace = self.store.get(Ref("Namespace", "", pod.metadata.namespace), Object)
        pairs = ((webhook.namespace_selector, namespace), (webhook.object_selector, pod))
        return all(selector.matches(of.metadata.labels) for selector, of in pairs if selector and of)

    def _restart_near(self, configuration: Ref, at: datetime) -> Evidence | None:
        """A pod of the webhook that started or stopped about then."""
        if configuration not in self._restarts:
            self._restarts[configuration] = list(self._starts_and_stops(configuration))
        for moment, ref in self._restarts[configuration]:
            if abs(moment - at) <= _NEAR:
                return evidence(moment, ref, "started or stopped serving the webhook")
        return None

    def _starts_and_stops(self, configuration: Ref) -> Iterator[tuple[datetime, Ref]]:
        for service in self.graph.before(configuration, Relation.SERVES):
            for ref, pod in backend_pods(self.store, service).items():
                ready = pod.condition("Ready")
                turned = ready.last_transition_time if ready else None
                moments = self._created(ref), pod.metadata.deletion_timestamp, turned
                yield from ((each, ref) for each in moments if each)

    def _claim(self, workload: Ref, missed: dict[Ref, tuple[Ref, list[Evidence]]]) -> Claim:
        pods = list(missed)
        configuration, facts = missed[pods[0]]

        def summary(duration: Duration) -> str:
            lacks = "lacked" if duration.over else "lacks" if len(pods) == 1 else "lack"
            return (
                f"{listing(pods, 2)} {lacks} a change that other pods of {workload} got on admission; "
                f"{configuration} fails open, and seems not to have answered."
            )

        return Claim(
            subject=workload,
            cause=configuration,
            since=min(map(self._created, pods)),
            severity=Severity.WARNING,
            outcome=Outcome.WILL_NOT_HEAL,
            certainty=Certainty.INFERRED,
            summary=summary,
            evidence=facts,
            also=pods,
            check=[self.state.commands.get(pods[0], "-o", "jsonpath={.spec.containers[*].image}")],
            remedy=f"Delete {listing(pods)}, one at a time.{POD_LOSS} "
            "Give the webhook's pods a readiness probe and a preStop delay.",
            harms=pods,
        )
