"""Why the nodes that a pod may use have no place for it: their size, or the pods that are already there."""

import re
from collections.abc import Iterator
from decimal import Decimal

from graph.queries.nodes.groups import HOSTNAME, Groups, size
from graph.queries.pod_trouble.cause import Cause, Wait
from graph.queries.pod_trouble.requests import requests_of
from graph.queries.pod_trouble.selectors import spell_selector
from models.objects.placement import PodTerm
from models.objects.pods import Pod
from models.objects.quantities import amount, spell_amount
from models.words import counted, listing

_INSUFFICIENT = re.compile(r"Insufficient ([\w./-]{0,316}\w)")


def oversize_cause(pod: Pod, nodes: Groups) -> Cause | None:
    """The pod requests more than any of these nodes has, even when empty."""
    if not nodes or not all(each.allocatable for each in nodes):
        return None
    for resource, asked in requests_of(pod.spec).items():
        if asked > (largest := _largest(nodes, resource)):
            has = f"the largest node that it may use has {spell_amount(resource, largest)}"
            return Cause(
                "too large",
                f"the pod requests {spell_amount(resource, asked)} {resource}, and "
                + (has if largest else "no node that it may use has any"),
                f"Lower its {resource} request, or add a node that has that much.",
                # A device plugin offers nothing while it restarts.
                Wait.UNPROVEN if "/" in resource and not largest else Wait.PROVEN,
                needs_action=True,
            )
    return None


def contention_cause(pod: Pod, message: str, nodes: Groups) -> Cause | None:
    """Other pods leave no room. They are often not in the evidence, so this reads the scheduler's message."""
    causes = list(_causes(pod, message, nodes))
    if len(causes) < 2:
        return causes[0] if causes else None
    words = "; ".join(each.words for each in causes[:3])
    return Cause(causes[0].topic, f"each node fails one of these: {words}", causes[0].remedy, Wait.ROOM)


def _causes(pod: Pod, message: str, nodes: Groups) -> Iterator[Cause]:
    spec, requests = pod.spec, requests_of(pod.spec)
    among = f"the {counted(size(nodes), 'node')} that it may use" if nodes else "the nodes that it may use"
    for resource in dict.fromkeys(_INSUFFICIENT.findall(message)):
        if resource != "pods":
            asked = f"{spell_amount(resource, requests[resource])} {resource}" if resource in requests else resource
            largest = _largest(nodes, resource)
            words = f"the pod requests {asked}, which is more than is free on {among}"
            words += f" (the largest has {spell_amount(resource, largest)} in all)" if largest else ""
            remedy = f"Lower its {resource} request or those of other pods, or add a node."
            yield Cause("no room", words, remedy, Wait.ROOM, shared=("no room", resource))
    if re.search("Too many pods|Insufficient pods", message):
        yield Cause("no room", f"the limit on pods is reached on {among}", "Add a node.", Wait.ROOM, shared="pod limit")
    apart, together = spec.affinity.pod_anti_affinity.required, spec.affinity.pod_affinity.required
    if "existing pods anti-affinity" in message and not apart:
        words = f"the anti-affinity of pods that already run keeps it off {among}"
        yield Cause("anti-affinity", words, "Add a node, or change the labels that those pods avoid.", Wait.ROOM)
    elif "anti-affinity" in message and (apart or not together):
        rule = (
            f"forbids sharing a {_domain(apart[0])} with {_pods(apart)}, and that rules out" if apart else "rules out"
        )
        remedy = "Make the anti-affinity preferred instead of required, run fewer replicas, or add a node."
        yield Cause("anti-affinity", f"the pod's anti-affinity {rule} {among}", remedy, Wait.ROOM)
    if together and "pod affinity" in message:
        words = f"the pod affinity requires a {_domain(together[0])} that runs {_pods(together)}"
        words += f", and none of {among} is one"
        yield Cause("affinity", words, "Start those pods, or correct the affinity's selector.")
    if "topology spread" in message:
        rules = [each for each in spec.topology_spread_constraints if each.when_unsatisfiable != "ScheduleAnyway"]
        spread = listing(f"{each.topology_key} (maxSkew {each.max_skew})" for each in rules) or "the cluster"
        why = "needs a label that is missing on" if "missing required label" in message else "rules out"
        remedy = "Provide a node in the domain that has the fewest pods, or set whenUnsatisfiable: ScheduleAnyway."
        yield Cause("spread", f"the topology spread constraint over {spread} {why} {among}", remedy, Wait.ROOM)
    if "free ports" in message:
        ports = listing(port.host_port for each in spec.containers for port in each.ports if port.host_port)
        words = f"its host port{f' ({ports})' if ports else ''} is taken on {among}"
        yield Cause("host port", words, "Use another host port, run fewer replicas, or add a node.", Wait.ROOM)
    if "max volume count" in message:
        words = f"no more volumes can be attached to {among}"
        yield Cause("volume count", words, "Add a node.", Wait.ROOM, shared="volume count")


def _largest(nodes: Groups, resource: str) -> Decimal:
    return max((amount(dict(each.allocatable).get(resource, 0)) for each in nodes), default=Decimal())


def _domain(term: PodTerm) -> str:
    return "node" if term.topology_key == HOSTNAME else term.topology_key


def _pods(terms: tuple[PodTerm, ...]) -> str:
    return "a pod labelled " + " or ".join(spell_selector(each.label_selector) for each in terms if each.label_selector)
