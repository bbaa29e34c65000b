"""A workload waits for the Service of the webhook that refuses its pods, and that Service waits for its backends."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from graph.cluster_state import ClusterState
from graph.complaints import Complaint
from graph.engine.claims import Claim, evidence, race
from graph.queries.messages.called_apis import webhook_in
from graph.queries.messages.mentions import Problem
from graph.queries.needs.services import backend_workloads, is_serving
from graph.queries.workloads import each_pod
from graph.rules.ordering.wait_cycle import declared
from graph.rules.ordering.wait_cycle.rings import Ring, Wait, by_way_of
from models.objects.cluster import WebhookConfiguration
from models.objects.times import ROUNDING
from models.refs import Ref
from models.relations import Relation
from models.status import NOT_READY, PAUSED

_STOPPED = (*NOT_READY, PAUSED)  # a paused Deployment still replaces its pods


def waits(state: ClusterState, ref: Ref) -> Iterator[Wait]:
    store = state.store
    if ref.kind == "Service" and not is_serving(store, ref):
        backends = [each for each, body in backend_workloads(store, ref).items() if body.wanted]
        # One pod that is only slow to start would end the wait.
        if all(declared.has_no_pod(store, each) or _cannot_start(state, each) for each in backends):
            seen = store.coverage.has("Pod") or store.coverage.has("EndpointSlice")
            for each in backends:
                fact = evidence(None, ref, f"selects the pods of {each}, and has no ready endpoint")
                yield Wait(each, ref, None, [fact], inferred=not seen)
    elif (entry := store.present(ref)) and (began := entry.history.unbroken_since(_STOPPED)):
        for said in state.complaints.by(ref, Problem.CALL_FAILED):
            # A refusal from before the workload was last ready is over.
            if (said.in_status or said.last + ROUNDING >= began) and declared.has_no_pod(store, ref):
                yield from _refusals(state, said, max(said.first, began))


def _cannot_start(state: ClusterState, ref: Ref) -> bool:
    pending = all(pod.status.phase == "Pending" for _, pod in each_pod(state.store, ref))
    return pending and any(declared.waits(state, ref))


def _refusals(state: ClusterState, said: Complaint, since: datetime) -> Iterator[Wait]:
    name = webhook_in(said.message)
    for ref in sorted(state.graph.after(said.about, Relation.SERVES), reverse=True):
        body = state.store.get(ref, WebhookConfiguration)
        if body and any(each.name == name and each.failure_policy != "Ignore" for each in body.webhooks):
            yield _refusal(state, said, since, name, ref)


def _refusal(state: ClusterState, said: Complaint, since: datetime, webhook: str, configuration: Ref) -> Wait:
    workload, service = said.victim, said.about

    def reword(claim: Claim, ring: Ring) -> Claim:
        served, pod = "its pods can serve", "a pod"
        if (backend := ring[1].first) != workload:
            served, pod = f"{backend} can serve, and that waits for it{by_way_of(ring[3:])}", f"a pod of {backend}"
        return replace(
            claim,
            cause=configuration,
            summary=lambda duration: (
                f"{workload} {duration.was} deadlocked for {duration.lasted}: its pods must pass the webhook "
                f"{webhook} of {configuration}, which only {served}."
            ),
            check=[state.commands.get(configuration, "-o", "yaml"), state.commands.describe(service)],
            remedy=f"Set the webhook's failurePolicy to Ignore until {pod} is ready. Then keep {workload.namespace} "
            "out of its reach, with a namespaceSelector.",
            race=race(configuration, workload, None, claim.since),
        )

    facts = [
        evidence(since, said.witness, said.message),
        evidence(None, configuration, f"{webhook} fails closed, and calls {service}"),
    ]
    return Wait(service, workload, since, facts, via=[configuration], reword=reword)
