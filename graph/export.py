"""The whole graph as plain data: what was seen, what the release intends, and each finding's race."""

from collections.abc import Sequence

from msgspec.structs import replace

from graph.scene import Scene
from models.report import Finding, Graph, GraphEdge, GraphNode, Severity


def whole_graph(scene: Scene, findings: Sequence[Finding]) -> Graph:
    release = scene.release
    edges = {(edge.first, edge.then): edge for edge in (release.edges() if release else ())}
    nodes = {node.id: node for node in (release.nodes() if release else ())}
    nodes |= {str(ref): GraphNode(str(ref), ref.kind) for ref in scene.operators.tracks if ref in scene.world.entries}
    for tie in scene.graph.ties():
        first, then, why, blocking, inferred = tie.edge
        edges[str(first), str(then)] = GraphEdge(
            first=str(first),
            then=str(then),
            why=why,
            blocking=blocking,
            inferred=inferred,
            since=tie.since,
            until=tie.until,
        )
    for finding in findings:
        if finding.race and finding.severity is not Severity.INFO:
            ends = (finding.race.first, finding.race.then)
            edge = edges.get(ends) or GraphEdge(first=ends[0], then=ends[1], why=finding.rule, inferred=True)
            edges[ends] = replace(edge, findings=(*edge.findings, finding.id))
    seen = {str(ref) for ref in scene.world.entries}
    named = [name for ends in edges for name in ends] + [name for finding in findings for name in finding.objects]
    for name in named:
        if name not in nodes:
            nodes[name] = GraphNode(name, name.partition("/")[0], name in seen)
    return Graph(tuple(nodes[name] for name in sorted(nodes)), tuple(edges[ends] for ends in sorted(edges)))
