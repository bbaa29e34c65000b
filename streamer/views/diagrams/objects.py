"""Diagrams of single objects: one cause chain, or one neighbourhood."""

from collections.abc import Collection, Sequence

import networkx as nx

from models.report import Finding, Graph, Report
from models.words import counted, listing
from streamer.views.diagrams.faults import fault_arrow, faulty_edge, mark, object_box, serious
from streamer.views.diagrams.picture import Arrow, Box, Picture, Tone
from streamer.views.diagrams.selection import around, chain_of, family_of, find_finding

_MOST_BOXES = 24
_MOST_ARROWS = 60
_LONGEST_SIDEWAYS = 4  # boxes in a line; a longer chain runs down the page


def cause_chain(report: Report, graph: Graph, finding_id: str) -> Picture:
    finding = find_finding(report.findings, finding_id)
    family = family_of(finding, report.findings)
    picture = Picture(f"{finding.rule}: {finding.subject}", [finding.summary])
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
    faults = {ends: each for each in reversed(findings) if (ends := faulty_edge(each))}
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
    ties: nx.DiGraph[str] = nx.DiGraph()
    ties.add_nodes_from(node.id for node in part.nodes)
    ties.add_edges_from((edge.first, edge.then) for edge in part.edges)
    distance = nx.single_source_shortest_path_length(ties.to_undirected(as_view=True), centre)
    nodes = sorted(part.nodes, key=lambda node: (distance.get(node.id, len(ties)), node.id not in flagged))
    group_of: dict[str, int] = {}
    groups: dict[tuple[object, ...], list[str]] = {}
    numbers: dict[tuple[object, ...], int] = {}
    for node in nodes:
        nearer = [
            frozenset(group_of[name] for name in side[node.id] if name in group_of) for side in (ties.pred, ties.succ)
        ]
        place: tuple[object, ...] = (node.kind, node.id in flagged, distance.get(node.id), *nearer)
        groups.setdefault(place, []).append(node.id)
        group_of[node.id] = numbers.setdefault(place, len(numbers))
    # Unfold the small groups, for as long as the page has room.
    room = _MOST_BOXES * 2 // 3 - len(groups)
    unfolded = set()
    for place, names in sorted(groups.items(), key=lambda item: (item[1][0] not in flagged, len(item[1]))):
        if len(names) <= min(room + 1, 6 if names[0] in flagged else 3):
            unfolded.add(place)
            room -= len(names) - 1
    return [
        each for place, names in groups.items() for each in ([[n] for n in names] if place in unfolded else [names])
    ]


def _folded(names: Sequence[str]) -> Box:
    kind = names[0].partition("/")[0]
    short = [name.rpartition("/")[2] for name in names]
    return Box(f"{len(names):,} × {kind}", [listing(short, 2)], objects=tuple(names), tooltip=listing(short, 30))


def _reduced(arrows: dict[tuple[Box, Box], Arrow]) -> list[Arrow]:
    """Drop each arrow that two others imply, unless it is at fault."""
    ties: nx.DiGraph[Box] = nx.DiGraph(list(arrows))
    kept = []
    for (first, then), arrow in arrows.items():
        ties.remove_edge(first, then)
        if arrow.findings or not nx.has_path(ties, first, then):
            ties.add_edge(first, then)
            kept.append(arrow)
    return kept
