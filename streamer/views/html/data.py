"""What the page's script is given."""

from datetime import datetime, timedelta

from msgspec import Struct

from graph.rules import explanations
from models.report import Finding, Graph, Report, Severity
from streamer.views.html.history import History, objects_in
from streamer.views.html.lanes.lane import Lane, millis
from streamer.views.html.lanes.thinning import thin
from streamer.views.html.lanes.tree import Tree
from streamer.views.html.lanes.values import share_values
from streamer.views.shared.findings import outlooks, period
from streamer.views.shared.rollouts import notable

_SNAPSHOT_PAST = timedelta(hours=1)


class Entry(Struct):
    """A finding, with the words that the page's cards use for it."""

    finding: Finding
    title: str
    outcome: str
    period: str
    lanes: list[str]


class Gap(Struct):
    since: int
    until: int | None
    kinds: tuple[str, ...]
    reason: str


class PageData(Struct):
    live: bool
    listing: bool  # a watch's first lists are not in yet
    forecast: bool  # it has no timeline
    home: tuple[int, int]  # the period that the timeline opens on
    evidence: tuple[int, int]
    lanes: list[Lane]
    values: list[str]  # that the lanes' fields refer to
    omitted: int  # lanes
    findings: list[Entry]
    gaps: list[Gap]


def page_data(report: Report, graph: Graph, history: History, *, live: bool, listing: bool, forecast: bool) -> PageData:
    tree = Tree(report, graph, history)
    lanes = list(tree.lanes.values()) if report.span.until else []
    thin(lanes, {name for each in report.findings if each.severity is not Severity.INFO for name in objects_in(each)})
    since, until, outlook = report.span.since, report.span.until, outlooks(report)
    return PageData(
        live=live,
        listing=listing,
        forecast=forecast,
        home=_home(report, since, until) if since and until else (0, 0),
        evidence=(millis(since), millis(until)) if since and until else (0, 0),
        lanes=lanes,
        values=share_values(lanes),
        omitted=tree.omitted,
        findings=[_entry(each, outlook[each.id], report) for each in report.findings],
        gaps=[
            Gap(millis(gap.since), millis(gap.until) if gap.until else None, gap.kinds, gap.reason)
            for gap in report.coverage.gaps
        ],
    )


def _entry(finding: Finding, outlook: str, report: Report) -> Entry:
    about = explanations().get(finding.rule)
    title = about.title if about else finding.rule
    return Entry(finding, title, outlook, period(finding, report), objects_in(finding))


def _home(report: Report, since: datetime, until: datetime) -> tuple[int, int]:
    """The evidence and its faults. A snapshot has no length, so there it is the update that its timestamps recall."""
    cluster = report.cluster
    faults = [each.since for each in report.findings if each.since and each.severity is not Severity.INFO]
    if any(each > since for each in faults):  # a much older one would squeeze those that were seen into a corner
        faults = [each for each in faults if since - each <= 3 * (until - since)]
    begins = [since, *faults, *filter(None, [cluster.started, *(each.since for each in notable(report))])]
    if cluster.started and cluster.completed and not faults:
        length = cluster.completed - cluster.started
        if since - cluster.completed > 3 * length > timedelta(0):
            return millis(cluster.started), millis(cluster.completed + length / 4)
    return millis(min(begins) if min(begins) < until else until - _SNAPSHOT_PAST), millis(until)
