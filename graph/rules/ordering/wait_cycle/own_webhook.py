"""A webhook refuses the pods that would serve it."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from graph.complaints import statements
from graph.engine.claims import Claim, evidence, race, seen_if
from graph.engine.rule import Rule
from graph.queries.needs.services import selects
from graph.queries.workloads import pods_of, workload_of
from graph.rules.ordering.wait_cycle import ABOUT, HELD
from models.kinds import WEBHOOK_KINDS, WORKLOAD_KINDS
from models.objects.cluster import SERVICE_NAME, EndpointSlice, WebhookConfiguration
from models.objects.workloads import Workload
from models.refs import Ref
from models.report import Outcome, Severity
from models.state.changes import Change, EventSummary

_CALL_FAILED = re.compile(r'failed calling (?:admission )?webhook "([^"]{1,253})"')


class _Refusal(NamedTuple):
    webhook: str
    message: str
    first: datetime
    last: datetime


class OwnWebhookCycle(Rule[Ref]):
    """The key is the controller that was refused: a ReplicaSet, or the workload itself."""

    about = ABOUT
    variant = """A webhook with `failurePolicy: Fail` has no pod left, so the API server refuses all pods that the
    webhook checks, including the webhook's own."""
    needs = (WEBHOOK_KINDS, ("Service",), tuple(sorted(WORKLOAD_KINDS)))
    kinds = WORKLOAD_KINDS | {*WEBHOOK_KINDS, "ReplicaSet", "Pod", "EndpointSlice", "Service"}
    reasons = frozenset({"FailedCreate"})
    thresholds = (HELD,)

    def prepare(self) -> None:
        self._refusals: dict[Ref, _Refusal] = {}
        self._cycles: dict[Ref, None] = {}

    def on_event(self, event: EventSummary) -> None:
        self._note(event.about, event.message, event.first, event.last)

    def on_change(self, change: Change) -> None:
        if change.ref.kind == "ReplicaSet":
            for message, since in statements(self.store.entries[change.ref]):
                self._note(change.ref, message, since or change.at, change.at)
        for key in self._cycles:
            if change.ref.namespace in ("", key.namespace):
                self.enqueue(key)

    def _note(self, controller: Ref, message: str, first: datetime, last: datetime) -> None:
        if found := _CALL_FAILED.search(message):
            earlier = self._refusals.get(controller)
            self._refusals[controller] = _Refusal(
                found[1], message, min(first, earlier.first if earlier else first), last
            )
            self.enqueue(controller)

    def evaluate(self, key: Ref) -> Iterator[Claim]:
        refusal, workload = self._refusals.get(key), workload_of(self.store, key)
        cycle = self._cycle(workload, refusal) if workload and refusal else None
        if not (refusal and workload and cycle):
            self._refusals.pop(key, None)
            self._cycles.pop(key, None)
            return
        self._cycles[key] = None
        configuration, service = cycle
        if not self.lasted(refusal.first, HELD):
            return
        yield Claim(
            subject=workload,
            cause=configuration,
            since=refusal.first,
            severity=Severity.ERROR,
            outcome=Outcome.WILL_NOT_HEAL,
            certainty=seen_if(self.store.coverage.has("Pod") or self.store.coverage.has("EndpointSlice")),
            summary=lambda duration: (
                f"{workload} {duration.was} deadlocked for {duration.lasted}: its pods must pass the webhook "
                f"{refusal.webhook} of {configuration}, which only its pods can serve."
            ),
            evidence=[
                evidence(refusal.first, key, refusal.message),
                evidence(None, configuration, f"{refusal.webhook} fails closed, and calls {service}"),
                evidence(None, service, f"selects the pods of {workload}, and has no ready endpoint"),
            ],
            also=[service],
            check=[self.state.commands.get(configuration, "-o", "yaml"), self.state.commands.describe(service)],
            remedy=f"Set the webhook's failurePolicy to Ignore until a pod is ready. Then keep {workload.namespace} "
            "out of its reach, with a namespaceSelector.",
            race=race(configuration, workload, None, refusal.first),
            harms=[configuration, service],
        )

    def _cycle(self, workload: Ref, refusal: _Refusal) -> tuple[Ref, Ref] | None:
        """The webhook's configuration and its Service, if they lead back to a workload that has no pod to start."""
        body = self.store.get(workload, Workload)
        if body is None or not body.wanted:
            return None
        if pods_of(self.store, workload) if self.store.coverage.has("Pod") else body.ready:
            return None
        for kind in WEBHOOK_KINDS:
            for ref, configuration in self.store.all(kind, WebhookConfiguration):
                for webhook in configuration.webhooks:
                    called = webhook.client_config.service
                    if called and webhook.name == refusal.webhook and webhook.failure_policy != "Ignore":
                        service = Ref("Service", called.namespace, called.name)
                        if service.namespace == workload.namespace and self._depends_on(service, body):
                            return ref, service
        return None

    def _depends_on(self, ref: Ref, workload: Workload) -> bool:
        served = any(
            endpoint.conditions.ready is not False
            for _, endpoints in self.store.all("EndpointSlice", EndpointSlice, ref.namespace)
            if endpoints.metadata.labels.get(SERVICE_NAME) == ref.name
            for endpoint in endpoints.endpoints or ()
        )
        return selects(self.store, ref, workload.spec.template.metadata.labels) and not served
