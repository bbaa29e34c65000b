"""What a mutating webhook adds to a pod. If the webhook fails open and does not answer, the pod goes without it."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import cache, partial

from graph.cluster_state import ClusterState
from graph.engine.claims import evidence
from graph.queries.needs.services import backend_pods
from graph.rules.ordering.stale_prerequisite.pod_inputs import PodGroup, StaleInput
from models.objects.cluster import Webhook, WebhookConfiguration
from models.objects.meta import Object
from models.objects.pods import Pod, PodSpec
from models.objects.workloads import Workload
from models.refs import Ref
from models.relations import Relation
from models.report import Evidence, Severity
from models.state.store import ObjectStore
from models.words import listing

CONFIGURATION = "MutatingWebhookConfiguration"
_NEAR = timedelta(minutes=1)


def open_webhooks(store: ObjectStore) -> list[tuple[Ref, Webhook]]:
    """The webhooks that change new pods and fail open, each with its configuration."""
    configurations = store.all(CONFIGURATION, WebhookConfiguration)
    return [(ref, each) for ref, body in configurations for each in body.webhooks if _fails_open_on_pods(each)]


def from_admission(state: ClusterState, group: PodGroup) -> Iterator[StaleInput]:
    # The pods that showed the fault can go before the pod that has it.
    known = {pod: (claim.cause, claim.evidence) for claim in group.reported for pod in claim.harms if claim.cause}
    for ref, (configuration, facts) in (dict(_missed(state, group)) | known).items():
        if ref in group.pods:
            yield StaleInput(
                ref,
                configuration,
                "injected settings",
                f"seems to have been admitted without an answer from {configuration}, which fails open",
                f"lacks a change that other pods of {group.workload} got",
                Severity.WARNING,
                facts,
                since=_created(state, ref),
                fields=("webhooks[*].failurePolicy", "spec.containers[*].image"),
                advice="Give the webhook's pods a readiness probe and a preStop delay.",
            )


def _missed(state: ClusterState, group: PodGroup) -> Iterator[tuple[Ref, tuple[Ref, Sequence[Evidence]]]]:
    """Each pod that is as its template has it, though an older pod of that template was changed."""
    if (workload := state.store.get(group.workload, Workload)) is None:
        return
    plain, created, pods = _shape(workload.spec.template.spec), partial(_created, state), group.pods
    unchanged: list[Ref] = []
    mutated: dict[tuple[object, ...], list[Ref]] = {}
    for ref in sorted(pods, key=created):
        (unchanged if _shape(pods[ref].spec) == plain else mutated.setdefault(_template_of(pods[ref]), [])).append(ref)
    webhooks, restarts = open_webhooks(state.store) if mutated else [], cache(partial(_starts_and_stops, state))
    for ref in unchanged:
        siblings, at = mutated.get(_template_of(pods[ref])), created(ref)
        if not siblings or created(older := siblings[0]) > at:
            continue
        covering = [each for each, hook in webhooks if _covers(state.store, hook, pods[ref]) and created(each) <= at]
        signs = [(each, sign) for each in covering for sign in restarts(each) if sign.at and abs(sign.at - at) <= _NEAR]
        if covering and created(newer := siblings[-1]) >= at:
            signs.append((covering[0], evidence(created(newer), newer, "was changed on admission too")))
        for configuration, sign in signs[:1]:
            given = evidence(created(older), older, f"was given {listing(sorted(_shape(pods[older].spec) - plain))}")
            yield ref, (configuration, [given, evidence(at, ref, "was admitted as its template has it"), sign])


def _starts_and_stops(state: ClusterState, configuration: Ref) -> list[Evidence]:
    """Of the pods that serve the webhook."""
    found = []
    for service in state.graph.before(configuration, Relation.SERVES):
        for ref, pod in backend_pods(state.store, service).items():
            turned = ready.last_transition_time if (ready := pod.condition("Ready")) else None
            moments = _created(state, ref), pod.metadata.deletion_timestamp, turned
            found += [evidence(each, ref, "started or stopped serving the webhook") for each in moments if each]
    return found


def _created(state: ClusterState, ref: Ref) -> datetime:
    return state.store.entries[ref].created or state.now


def _covers(store: ObjectStore, webhook: Webhook, pod: Pod) -> bool:
    namespace = store.get(Ref("Namespace", "", pod.metadata.namespace), Object)
    pairs = ((webhook.namespace_selector, namespace), (webhook.object_selector, pod))
    return all(selector.matches(of.metadata.labels) for selector, of in pairs if selector and of)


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
