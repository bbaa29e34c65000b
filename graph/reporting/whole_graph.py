"""The whole graph as plain data: what was seen, what the release intends, and each finding's race."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from graph.cluster_state import ClusterState
from graph.derived_edges import derived_edges
from graph.rollout.delivery.edges import order_edges
from graph.rollout.delivery.summary import shown
from models.refs import Ref, ref_named
from models.report import Finding, Graph, GraphEdge, GraphNode, Severity


def whole_graph(state: ClusterState, findings: Sequence[Finding], only: Iterable[Ref] | None = None) -> Graph:
    """With `only`, the edges seen are just those into these objects and into the findings' objects."""
    release, entries = state.release, state.store.entries
    refs = entries if only is None else dict.fromkeys([*only, *_named_in(findings)])
    stated = state.graph.edges() if only is None else (edge for ref in refs for edge in state.graph.into(ref))
    edges = {(edge.first, edge.then): edge for edge in (release.edges() if release else ())}
    nodes = {node.id: node for node in (release.nodes() if release else ())}
    nodes |= {
        str(ref): GraphNode(str(ref), ref.kind) for ref in state.operators.states if ref in entries and ref in refs
    }
    derived = (edge for ref in refs if state.store.present(ref) for edge in derived_edges(state, ref))
    steps = (edge for each in shown(state.rollouts) if each.latest for edge in order_edges(each.latest))
    # The report has one edge for each pair, so the one that matters most comes last.
    for each in sorted([*derived, *steps, *stated], key=lambda each: (each.blocking, each.until is None)):
        first, then, why = str(each.first), str(each.then), each.relation.value
        reasons = (*lesser.also, lesser.why) if (lesser := edges.get((first, then))) else ()
        edges[first, then] = GraphEdge(
            first=first,
            then=then,
            why=why,
            also=tuple(reason for reason in reasons if reason != why),
            blocking=each.blocking,
            inferred=each.inferred,
            since=each.since,
            until=each.until,
        )
    for finding in findings:
        if finding.race and finding.severity is not Severity.INFO:
            ends = (finding.race.first, finding.race.then)
            edge = edges.get(ends) or GraphEdge(first=ends[0], then=ends[1], why=finding.rule, inferred=True)
            edges[ends] = replace(edge, findings=(*edge.findings, finding.id))
    named = [name for ends in edges for name in ends] + [name for finding in findings for name in finding.objects]
    for name in named:
        if name not in nodes:
            nodes[name] = GraphNode(name, name.partition("/")[0], ref_named(name) in entries)
    return Graph(tuple(nodes[name] for name in sorted(nodes)), tuple(edges[ends] for ends in sorted(edges)))


def _named_in(findings: Sequence[Finding]) -> Iterable[Ref]:
    paths = (name for each in findings for link in each.links for name in link.path)
    return map(ref_named, [*(name for each in findings for name in each.objects), *paths])
