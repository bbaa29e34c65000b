"""Put the page together."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape
from msgspec.structs import replace

from graph.rules import explanations
from models import words
from models.errors import InputError
from models.report import Graph, Report, Severity
from streamer.views import digest
from streamer.views.diagrams import cause_chain, overview, to_svg
from streamer.views.html import assets
from streamer.views.html.data import page_data
from streamer.views.html.history import History

MOST_FINDINGS = 200
_MOST_DIAGRAMS = 12
_OBJECT = re.compile(r"(?<![\w/.:-])([A-Z][\w.]*/[\w.:/-]*\w)")


def page(report: Report, graph: Graph, history: History, *, live: bool = False) -> str:
    """A live page asks its own address for a newer version every few seconds."""
    shown = replace(report, findings=report.findings[:MOST_FINDINGS])
    chains, picture = digest.chains(shown), overview(report, graph)
    forecast = digest.is_forecast(report) and not live
    drawn = picture.rows or (picture.boxes and not forecast)  # a forecast's cards have their own diagrams
    try:
        svg = to_svg(picture, prefix="all", heading=False) if drawn else ""
        caption = " ".join(picture.footnotes) if drawn else ""
        chain_diagrams = list(_chain_diagrams(report, graph, chains))
    except InputError as error:  # the rest of the page needs no Graphviz
        svg, caption, chain_diagrams = "", f"No diagrams: {error}", []
    faults = [each.severity for each in report.findings if each.severity is not Severity.INFO]
    return (
        _environment()
        .get_template("page.html")
        .render(
            report=report,
            live=live,
            forecast=forecast,
            worst=max(faults, key=lambda each: each.rank, default="none"),
            chains=chains,
            outlook=digest.outlooks(shown),
            notes=digest.notes(shown),
            limits=digest.limits(replace(report, coverage=replace(report.coverage, rules_not_run=()))),
            unlisted=len(report.findings) - len(shown.findings),
            overview=Markup(svg),
            caption=caption,
            chain_diagrams=chain_diagrams,
            data=Markup(page_data(shown, graph, history, live=live).embedded()),
            policy=assets.policy(live=live),
            styles=Markup(assets.styles()),
            script=Markup(assets.script()),
        )
    )


def _chain_diagrams(report: Report, graph: Graph, chains: list[digest.Chain]) -> Iterator[tuple[list[str], Markup]]:
    """Each with the findings that it is for."""
    for number, (root, symptoms) in enumerate(chains[:_MOST_DIAGRAMS]):
        svg = to_svg(cause_chain(report, graph, root.id), prefix=f"chain{number}", heading=False)
        yield [root.id, *(each.finding.id for each in symptoms)], Markup(svg)


def _with_names(sentence: str) -> Markup:
    """Set the objects in a sentence apart from its words."""
    parts = enumerate(_OBJECT.split(sentence))
    return Markup().join(_name(part) if at % 2 else escape(part) for at, part in parts)


def _name(name: str) -> Markup:
    kind, _, rest = name.partition("/")
    namespace, _, last = rest.rpartition("/")
    return Markup('<span class="object">{}<span class="quiet">/{}</span><b>{}</b></span>').format(
        kind, namespace and f"{namespace}/", last
    )


def _clock(at: datetime, end: datetime | None) -> str:
    """The time of day, and the date too unless the evidence ends on it."""
    at = at.astimezone(UTC)
    return f"{at:%H:%M:%S}" if end and end.astimezone(UTC).date() == at.date() else f"{at:%Y-%m-%d %H:%M:%S}"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals.update(digest=digest, words=words, explanations=explanations())
    environment.filters.update(with_names=_with_names, clock=_clock)
    return environment
