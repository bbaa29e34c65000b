"""The default diagram: the operators in their stages, with each root fault beside the operators that it hit."""

from collections import Counter

from models.report import Finding, Graph, Report
from models.words import counted, spell_duration
from streamer.views.diagrams.delivery_rows import delivery_rows
from streamer.views.diagrams.faults import fault_arrow, faulty_edge, mark, object_box, serious, worst_first
from streamer.views.diagrams.picture import Arrow, Box, Picture
from streamer.views.diagrams.selection import symptoms_of
from streamer.views.diagrams.stage_rows import stage_rows
from streamer.views.shared.progress import noun
from streamer.views.shared.rollouts import latest_outcomes
from streamer.views.shared.verdict import is_all_clear

_MOST_FAULTS = 8
_MOST_VICTIMS = 6  # arrows from one fault; the other victims are only marked


def overview(report: Report, graph: Graph) -> Picture:
    releases, rest = delivery_rows(report)
    stages = stage_rows(rest)
    picture = Picture(_title(report), rows=[*releases, *stages])
    if sum(row.in_order for row in stages) > 1 and any(stage.inferred for stage in report.stages):
        assumed = any(stage.assumed for stage in report.stages)
        how = "run levels are assumed from OpenShift's usual order" if assumed else "stages are inferred from the times"
        picture.notes.append(f"The {how}, not read from a release.")
    if report.cluster.mode == "install" and picture.rows:
        picture.notes.append("An install keeps no order. The operators that took longest come first.")
    if report.critical_path:
        picture.notes.append("A share of the critical path counts from the end of the row above.")
    _add_faults(picture, report, graph)
    return picture


def _title(report: Report) -> str:
    cluster = report.cluster
    target = cluster.to_version or "an unknown version"
    source = f" from {cluster.from_version}" if cluster.from_version else ""
    updates = {"rollback": f"Rollback{source} to {target}", "multi-arch": f"Move of {target} to multi-arch"}
    update = updates.get(cluster.update_type or "", f"Update{source} to {target}")
    what = {"update": update, "install": f"Install of {target}"}.get(cluster.mode)
    title = (
        what
        or latest_outcomes(report)
        or (counted(len(report.operators), noun(report.operators)) if report.operators else "No operator seen")
    )
    if what and cluster.state != "unknown":
        title += f": {cluster.state}"
        if cluster.started and (end := cluster.completed or report.span.until):
            title += f" after {spell_duration(end - cluster.started)}"
    severities = Counter(str(each.severity) for each in serious(report.findings))
    tally = ", ".join(counted(number, name) for name, number in sorted(severities.items()))
    return f"{title} · {tally or ('no fault found' if is_all_clear(report) else 'no cause found yet')}"


def _add_faults(picture: Picture, report: Report, graph: Graph) -> None:
    shown = {card.objects[0]: card for row in picture.rows for card in row.cards if len(card.objects) == 1}
    cards = {each.object: shown[each.object] for each in report.operators if each.object in shown}
    cards |= {name: shown[name] for each in report.rollouts for name in (each.object, *each.objects) if name in shown}
    homes = {name: cards[each.object] for each in report.operators if each.object in cards for name in each.workloads}
    unseen = {node.id for node in graph.nodes if not node.seen}
    boxes: dict[str, Box] = {}
    arrows: dict[tuple[Box, Box], Arrow] = {}

    def box(name: str) -> Box:
        return boxes.setdefault(name, object_box(name, name not in unseen))

    faults = [each for each in worst_first(serious(report.findings)) if _needs_own_box(each, cards)]
    for finding in faults[:_MOST_FAULTS]:
        first, then = faulty_edge(finding) or (None, finding.subject)
        end = cards.get(then) or box(then)
        if first:
            arrow = fault_arrow(box(first), end, finding, report.span.until)
            if (drawn := arrows.setdefault((arrow.first, end), arrow)) is not arrow:
                drawn.findings.append(finding.id)
        if finding.subject not in cards:
            mark(boxes.get(finding.subject, end), finding)
        if source := boxes.get(then) or boxes.get(first or ""):
            hit = [then, *finding.objects, *(each.subject for each in symptoms_of(finding, report.findings))]
            victims = dict.fromkeys(card for name in hit if (card := cards.get(name) or homes.get(name)))
            for card in list(victims)[:_MOST_VICTIMS]:
                arrows.setdefault((source, card), Arrow(source, card, findings=[finding.id]))
    picture.boxes, picture.arrows = list(boxes.values()), list(arrows.values())
    if left_out := faults[_MOST_FAULTS:]:
        picture.notes.append(f"Not drawn: {counted(len(left_out), 'more fault')}. --finding ID draws any one.")


def _needs_own_box(finding: Finding, cards: dict[str, Box]) -> bool:
    """A race, or a root cause that a mark on an operator's card cannot show."""
    return bool(finding.race) or not (finding.caused_by or (finding.subject in cards and not finding.cause))
