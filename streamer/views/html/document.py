"""Put the report's page together."""

from collections.abc import Sequence
from typing import NamedTuple

from markupsafe import Markup
from msgspec.structs import replace

from graph.rules import explanations
from models.errors import InputError
from models.report import Graph, Report
from streamer.views.diagrams import cause_chain, overview, to_svg
from streamer.views.html import cards
from streamer.views.html.assets import assets
from streamer.views.html.data import page_data
from streamer.views.html.history import History
from streamer.views.html.lanes.lane import millis
from streamer.views.html.lanes.releases import release_id
from streamer.views.html.rendering import embedded_json, render
from streamer.views.shared import alerts, nodes, rollouts, trouble
from streamer.views.shared.coverage import limits
from streamer.views.shared.findings import chains, outlooks
from streamer.views.shared.verdict import is_forecast

MOST_FINDINGS = 200
_MOST_ROWS = 200  # of a table
_MOST_DIAGRAMS = 12
_STYLES = ("cards", "diagrams", "timeline", "lanes", "panel")


class Alarm(NamedTuple):
    """Why a live page cannot be trusted now."""

    title: str  # short enough for a tab
    why: str


class Live(NamedTuple):
    """The state of the watch behind a live page, which asks its own address for a newer version every few seconds."""

    synced: bool = True  # the first lists are in
    alarm: Alarm | None = None


class _Diagrams(NamedTuple):
    overview: str = ""
    caption: str = ""
    chains: Sequence[tuple[list[str], Markup]] = ()  # each with the findings that it is for


def page(report: Report, graph: Graph, history: History, live: Live | None = None) -> str:
    shown = replace(report, findings=report.findings[:MOST_FINDINGS])
    listing = live is not None and (not live.synced or report.span.until is None)
    forecast = is_forecast(report) and not live
    data = page_data(shown, graph, history, live=bool(live), listing=listing, forecast=forecast)
    return render(
        "report/page.html",
        assets("main.js", *_STYLES, live=bool(live)),
        report=report,
        live=live,
        forecast=forecast,
        verdict=cards.listing_verdict(report) if listing else cards.verdict(report),
        cards=cards.cards(shown, live=bool(live)),
        outlook=outlooks(shown),
        unlisted=len(report.findings) - len(shown.findings),
        limits=limits(replace(report, coverage=replace(report.coverage, rules_not_run=()))),
        diagrams=_Diagrams() if listing else _diagrams(shown, graph, forecast),
        lanes={lane.id for lane in data.lanes},
        data=embedded_json(data),
        explanations=explanations(),
        nodes=nodes,
        rollouts=rollouts,
        trouble=trouble,
        alerts=alerts,
        release_id=release_id,
        millis=millis,
        most_rows=_MOST_ROWS,
    )


def _diagrams(report: Report, graph: Graph, forecast: bool) -> _Diagrams:
    picture = overview(report, graph)
    drawn = picture.rows or (picture.boxes and not forecast)  # a forecast's cards have their own diagrams
    drawings = []
    try:
        for root, symptoms in chains(report)[:_MOST_DIAGRAMS]:
            svg = to_svg(cause_chain(report, graph, root.id), prefix=f"chain-{root.id}", heading=False)
            drawings.append(([root.id, *(each.finding.id for each in symptoms)], Markup(svg)))
        if not drawn:
            return _Diagrams(chains=drawings)
        return _Diagrams(Markup(to_svg(picture, prefix="all", heading=False)), " ".join(picture.footnotes), drawings)
    except InputError as error:  # the rest of the page needs no Graphviz
        return _Diagrams(caption=f"No diagrams: {error}")
