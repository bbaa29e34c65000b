"""The part of the graph that `--focus` or `--finding` asks for, still unfolded."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise

import networkx as nx

from graph.release.apply_order import STAGE
from models.errors import InputError
from models.refs import CLUSTER_VERSION
from models.report import Certainty, Finding, Graph, GraphEdge, GraphNode
from models.words import listing
from streamer.views.diagrams.faults import faulty_edge


def find_finding(findings: Sequence[Finding], start_of_id: str) -> Finding:
    found = [each for each in findings if each.id.startswith(start_of_id.strip().lower())]
    if len(found) == 1:
        return found[0]
    known = listing((f"{each.id} ({each.rule})" for each in found or findings), 5)
    problem = "several findings have" if found else "no finding has"
    raise InputError(f"{problem} an id that starts with {start_of_id!r}; the report has {known or 'no findings'}")


def around(graph: Graph, centre: str) -> Graph:
    """What the object needs, and what needs it, two steps each way. Its neighbours' other neighbours are left out."""
    own = [edge for edge in graph.edges if centre in (edge.first, edge.then)]
    # ClusterVersion owns the whole release and needs every operator, so all is two steps from it.
    own = [edge for edge in own if edge.blocking or edge.first != str(CLUSTER_VERSION)]
    if centre == str(CLUSTER_VERSION):
        return _graph_of(own, [centre], graph)
    ends = {centre, str(CLUSTER_VERSION)}
    before, after = {edge.first for edge in own} - ends, {edge.then for edge in own} - ends
    # Two steps back, only what blocks: a ClusterOperator lists dozens of objects that are merely related.
    further = [edge for edge in graph.edges if (edge.then in before and edge.blocking) or edge.first in after]
    further = [edge for edge in further if not _is_next_file(edge)]
    return _graph_of(list(dict.fromkeys(own + further)), [centre], graph)


def _is_next_file(edge: GraphEdge) -> bool:
    """A neighbour's run level says something, but not the manifest that happens to stand beside its own."""
    return edge.release_order and not edge.first.startswith(f"{STAGE}/")


def symptoms_of(finding: Finding, findings: Sequence[Finding]) -> list[Finding]:
    return _reached(finding, findings, nx.descendants)


def family_of(finding: Finding, findings: Sequence[Finding]) -> list[Finding]:
    """Its causes, itself and its symptoms."""
    return [*_reached(finding, findings, nx.ancestors), finding, *symptoms_of(finding, findings)]


def _reached(
    finding: Finding, findings: Sequence[Finding], walk: Callable[["nx.DiGraph[str]", str], set[str]]
) -> list[Finding]:
    causes: nx.DiGraph[str] = nx.DiGraph()
    causes.add_node(finding.id)
    causes.add_edges_from((cause, each.id) for each in findings for cause in each.caused_by)
    reached = walk(causes, finding.id)
    return [each for each in findings if each.id in reached]


def chain_of(graph: Graph, family: Sequence[Finding]) -> Graph:
    """Each finding's faulty edge, and the paths by which one finding leads to the next."""
    known = {(edge.first, edge.then): edge for edge in graph.edges}
    ids = {each.id for each in family}
    edges: dict[tuple[str, str], GraphEdge] = {}

    def join(first: str, then: str, why: str, guessed: bool) -> None:
        edge = known.get((first, then)) or GraphEdge(first=first, then=then, why=why, inferred=guessed)
        edges.setdefault((first, then), edge)

    for finding in family:
        if ends := faulty_edge(finding):
            join(*ends, finding.rule, finding.certainty is not Certainty.OBSERVED)
        for first, then, why in _rest_of_cycle(graph, finding):
            join(first, then, why, guessed=False)
        for link in finding.links:
            for first, then in pairwise(link.path if link.finding in ids else ()):
                # A path can return to the cause's own prerequisite, which is drawn already.
                if (then, first) not in edges:
                    join(first, then, "leads to", link.certainty is not Certainty.OBSERVED)
    for finding in family:
        # An object that a finding only involves is drawn with its edges to the others, or else linked to the subject.
        drawn = {name for ends in edges for name in ends} | {finding.subject, str(CLUSTER_VERSION)}
        for other in (name for name in finding.objects if name not in drawn):
            pairs = [ends for name in finding.objects for ends in ((name, other), (other, name)) if ends in known]
            for ends in pairs or [(finding.subject, other)]:
                join(*ends, "involves", guessed=False)
    return _graph_of(list(edges.values()), (each.subject for each in family), graph)


def _rest_of_cycle(graph: Graph, finding: Finding) -> Iterator[tuple[str, str, str]]:
    """The rest of a deadlock's cycle. It runs through a release's manifests, so only the finding's objects stay."""
    if finding.rule != "wait-cycle" or not finding.race:
        return
    first, then = finding.race.first, finding.race.then
    digraph: nx.DiGraph[str] = nx.DiGraph((it.first, it.then, {"why": it.why}) for it in graph.edges if it.blocking)
    if first in digraph and then in digraph and nx.has_path(digraph, then, first):
        path = nx.shortest_path(digraph, then, first)
        stops = [at for at, name in enumerate(path) if name in (first, then, *finding.objects)]
        for start, end in pairwise(stops):
            yield path[start], path[end], digraph[path[end - 1]][path[end]]["why"]


def _graph_of(edges: Sequence[GraphEdge], also: Iterable[str], whole: Graph) -> Graph:
    nodes = {node.id: node for node in whole.nodes}
    names = dict.fromkeys([*(name for edge in edges for name in (edge.first, edge.then)), *also])
    return Graph(tuple(nodes.get(name) or GraphNode(name, name.partition("/")[0]) for name in names), tuple(edges))
