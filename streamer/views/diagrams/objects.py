"""Diagrams of single objects: one cause chain, or one neighbourhood."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import groupby

import networkx as nx

from models.report import Finding, Graph, Report
from models.words import counted, listing
from streamer.views.diagrams.faults import fault_arrow, faulty_edge, mark, object_box, serious, worst_first
from streamer.views.diagrams.picture import Arrow, Box, Picture, Tone
from streamer.views.diagrams.selection import around, chain_of, family_of, find_finding

_MOST_BOXES = 24
_ROOMY = 16  # boxes
_MOST_ARROWS = 60
_LONGEST_SIDEWAYS = 4  # boxes in a line; a longer chain runs down the page


def cause_chain(report: Report, graph: Graph, finding_id: str) -> Picture:
    finding = find_finding(report.findings, finding_id)
    family = family_of(finding, report.findings)
    picture = Picture(f"{finding.rule}: {finding.subject}", summary=finding.summary)
    _draw(picture, chain_of(graph, family), finding.subject, family, report)
    depth: nx.DiGraph[Box] = nx.DiGraph((arrow.first, arrow.then) for arrow in picture.arrows)
    picture.sideways = nx.dag_longest_path_length(nx.condensation(depth)) < _LONGEST_SIDEWAYS
    return picture


def neighbourhood(report: Report, graph: Graph, centre: str) -> Picture:
    picture = Picture(f"Around {centre}", ["An arrow runs from what must come first."])
    boxes = _draw(picture, around(graph, centre), centre, serious(report.findings), report)
    if not boxes[centre].findings:
        boxes[centre].tone = Tone.MARKED
    return picture


def _draw(picture: Picture, part: Graph, centre: str, findings: Sequence[Finding], report: Report) -> dict[str, Box]:
    faults = {ends: each for each in reversed(worst_first(findings)) if (ends := faulty_edge(each))}
    flagged = {each.subject for each in findings} | {name for ends in faults for name in ends}
    groups = _groups(part, centre, flagged)
    unseen = {node.id for node in part.nodes if not node.seen}
    boxes: dict[str, Box] = {}
    for group in groups[:_MOST_BOXES]:
        box = object_box(group[0], group[0] not in unseen) if len(group) == 1 else _folded(group)
        picture.boxes.append(box)
        boxes |= dict.fromkeys(group, box)
    for finding in findings:
        if finding.subject in boxes:
            mark(boxes[finding.subject], finding)
    arrows: dict[tuple[Box, Box], Arrow] = {}
    for edge in sorted(part.edges, key=lambda edge: (edge.first, edge.then) not in faults):
        first, then = boxes.get(edge.first), boxes.get(edge.then)
        if first and then and first is not then and (first, then) not in arrows:
            fault = faults.get((edge.first, edge.then))
            arrows[first, then] = (
                fault_arrow(first, then, fault, report.span.until)
                if fault
                else Arrow(first, then, [edge.why], Tone.PLAIN if edge.blocking else Tone.IDLE, edge.inferred)
            )
    picture.arrows = _reduced(arrows)[:_MOST_ARROWS]
    if left_out := sum(map(len, groups[_MOST_BOXES:])):
        picture.notes.append(f"Not drawn: {counted(left_out, 'more object')}. -o json has them all.")
    return boxes


def _groups(part: Graph, centre: str, flagged: Collection[str]) -> list[list[str]]:
    """Objects of one kind in the same place in the graph fold into one group. The nearest groups come first."""
    digraph: nx.DiGraph[str] = nx.DiGraph()
    digraph.add_nodes_from(node.id for node in part.nodes)
    digraph.add_edges_from((edge.first, edge.then, {"why": edge.why}) for edge in part.edges)
    distance = nx.single_source_shortest_path_length(digraph.to_undirected(as_view=True), centre)
    nodes = sorted(part.nodes, key=lambda node: (distance.get(node.id, len(digraph)), node.id not in flagged))
    groups: list[list[str]] = []
    number_of: dict[str, int] = {}
    for _, ring in groupby(nodes, lambda node: distance.get(node.id)):
        places: dict[tuple[object, ...], list[str]] = defaultdict(list)
        for node in ring:
            nearer = (
                frozenset((number_of[name], tie["why"]) for name, tie in side[node.id].items() if name in number_of)
                for side in (digraph.pred, digraph.succ)
            )
            places[node.kind, node.id in flagged, *nearer].append(node.id)
        room = _ROOMY - len(groups) - len(places)
        for names in places.values():
            # A few stay apart, for as long as the page has room.
            apart = len(names) <= min(room + 1, 6 if names[0] in flagged else 3)
            room -= apart * (len(names) - 1)
            for group in [[name] for name in names] if apart else [names]:
                number_of |= dict.fromkeys(group, len(groups))
                groups.append(group)
    return groups


def _folded(names: Sequence[str]) -> Box:
    kind = names[0].partition("/")[0]
    short = [name.rpartition("/")[2] for name in names]
    return Box(
        f"{len(names):,} × {kind}",
        [listing(short, 1 if len(short) > 2 else 2)],
        objects=tuple(names),
        tooltip=listing(short, 30),
    )


def _reduced(arrows: dict[tuple[Box, Box], Arrow]) -> list[Arrow]:
    """Drop each arrow that two others imply, unless it is at fault."""
    digraph: nx.DiGraph[Box] = nx.DiGraph(list(arrows))
    kept = []
    for (first, then), arrow in arrows.items():
        digraph.remove_edge(first, then)
        if arrow.findings or not nx.has_path(digraph, first, then):
            digraph.add_edge(first, then)
            kept.append(arrow)
    return kept
