"""The nodes that a pod may run on, by its nodeSelector, its node affinity and its volumes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from graph.queries.nodes.groups import HOSTNAME, Groups, NodeGroups, Traits
from graph.queries.pod_trouble.cause import Cause, Wait
from graph.queries.pod_trouble.selectors import spell_requirements
from graph.queries.pod_trouble.storage import bound_volumes
from models.objects.meta import Requirement, Selector
from models.objects.placement import NodeTerm
from models.objects.pods import Pod
from models.refs import Ref
from models.state.store import ObjectStore
from models.words import listing


class Demand(NamedTuple):
    """A node must meet one of the terms."""

    name: str
    terms: Sequence[NodeTerm]
    volume: Ref | None = None

    def __str__(self) -> str:
        terms = (spell_requirements((*each.match_expressions, *each.match_fields)) for each in self.terms)
        return f"{self.name} {' or '.join(terms)}"


def demands_of(store: ObjectStore, ref: Ref, pod: Pod) -> Iterator[Demand]:
    for key, value in (pod.spec.node_selector or {}).items():
        yield Demand("the nodeSelector", [NodeTerm((Requirement(key, "In", (value,)),))])
    if required := pod.spec.affinity.node_affinity.required:
        yield Demand("the node affinity", required.node_selector_terms)
    for volume_ref, volume in bound_volumes(store, ref, pod):
        if required := volume.spec.node_affinity.required:
            yield Demand(f"{volume_ref}'s node affinity", required.node_selector_terms, volume_ref)


def selected(nodes: NodeGroups, demands: Sequence[Demand]) -> Groups:
    names = next(filter(None, map(_pinned_to, demands)), None)
    groups = nodes.named(names) if names else nodes.by_labels(_keys(demands))
    if not names and any(term.match_fields for each in demands for term in each.terms):
        return groups  # a NotIn on node names excludes too few nodes to matter
    return {
        traits: members
        for traits, members in groups.items()
        if all(_meets(traits, next(iter(members)).name, each) for each in demands)
    }


def selection_cause(nodes: NodeGroups, demands: Sequence[Demand]) -> Cause:
    """No node meets all the demands. If one demand alone matches no node, the cause names only that one."""
    alone = next((each for each in demands if not selected(nodes, [each])), None)
    blamed = [alone] if alone else demands
    words = f"no node matches {' together with '.join(map(str, blamed))}"
    if alone and len(keys := _keys(blamed)) == 1 and HOSTNAME not in keys:
        found = sorted({f"{key}={value}" for each in nodes.by_labels(keys) for key, value in each.labels})
        words += f" (the nodes have {listing(found)})" if found else " (none has that label)"
    remedy = "Correct that constraint in the pod template, or label a node to match it."
    if volume := next((each.volume for each in blamed if each.volume), None):
        remedy = (
            f"Provide a node that can reach {volume} and that the pod accepts, or restore its data to a new volume."
        )
    return Cause("selector", words, remedy, Wait.PROVEN, needs_action=True, shared=words, object=volume)


def _keys(demands: Sequence[Demand]) -> frozenset[str]:
    return frozenset(each.key for demand in demands for term in demand.terms for each in term.match_expressions)


def _pinned_to(demand: Demand) -> list[str]:
    """The nodes that it names, if each of its terms names some. A DaemonSet's pods and local volumes do."""
    names = [
        [name for each in named if each.operator == "In" for name in each.values]
        for term in demand.terms
        for named in [(*term.match_fields, *(each for each in term.match_expressions if each.key == HOSTNAME))]
    ]
    return [name for each in names for name in each] if all(names) else []


def _meets(traits: Traits, name: str, demand: Demand) -> bool:
    labels = dict(traits.labels) | {"metadata.name": name}
    terms = ((*each.match_expressions, *each.match_fields) for each in demand.terms)
    return any(term and all(_holds(each, labels) for each in term) for term in terms)


def _holds(requirement: Requirement, labels: dict[str, str]) -> bool:
    if requirement.operator not in ("Gt", "Lt"):
        return Selector(match_expressions=(requirement,)).matches(labels)
    has, bound = labels.get(requirement.key, ""), "".join(requirement.values)
    if not all(each.isdecimal() and len(each) < 20 for each in (has, bound)):
        return False
    return int(has) > int(bound) if requirement.operator == "Gt" else int(has) < int(bound)
