"""The whole graph as plain data: what was seen, what the release intends, and each finding's race."""

from collections.abc import Sequence

from msgspec.structs import replace

from graph.cluster_state import ClusterState
from graph.derived_edges import derived_edges
from graph.rollout.delivery.edges import order_edges
from graph.rollout.delivery.summary import shown
from models.report import Finding, Graph, GraphEdge, GraphNode, Severity


def whole_graph(state: ClusterState, findings: Sequence[Finding]) -> Graph:
    release = state.release
    edges = {(edge.first, edge.then): edge for edge in (release.edges() if release else ())}
    nodes = {node.id: node for node in (release.nodes() if release else ())}
    nodes |= {str(ref): GraphNode(str(ref), ref.kind) for ref in state.operators.states if ref in state.store.entries}
    derived = (
        edge for ref, entry in state.store.entries.items() if not entry.deleted for edge in derived_edges(state, ref)
    )
    steps = (edge for each in shown(state.rollouts) if each.latest for edge in order_edges(each.latest))
    # The report has one edge for each pair, so the one that matters most comes last.
    for each in sorted([*derived, *steps, *state.graph.edges()], key=lambda each: (each.blocking, each.until is None)):
        first, then = str(each.first), str(each.then)
        edges[first, then] = GraphEdge(
            first=first,
            then=then,
            why=each.relation.value,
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
    seen = {str(ref) for ref in state.store.entries}
    named = [name for ends in edges for name in ends] + [name for finding in findings for name in finding.objects]
    for name in named:
        if name not in nodes:
            nodes[name] = GraphNode(name, name.partition("/")[0], name in seen)
    return Graph(tuple(nodes[name] for name in sorted(nodes)), tuple(edges[ends] for ends in sorted(edges)))
