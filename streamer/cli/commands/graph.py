import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from models.errors import InputError
from streamer.cli import options
from streamer.cli.output import name_skipped, write
from streamer.cli.progress import reading_progress


class Language(StrEnum):
    DOT = "dot"
    MERMAID = "mermaid"
    SVG = "svg"
    PNG = "png"
    JSON = "json"


_BY_SUFFIX = {f".{each}": each for each in Language} | {".gv": Language.DOT, ".mmd": Language.MERMAID}

Output = Annotated[
    Language | None,
    Option("-o", "--output", case_sensitive=False, help="The format. Default: from --out's extension, else dot."),
]
Focus = Annotated[
    str | None, Option("--focus", metavar="OBJECT", help="Draw what this object needs, and what needs it.")
]
FindingId = Annotated[
    str | None, Option("--finding", metavar="ID", help="Draw this finding's causes. The start of its id is enough.")
]
Namespace = Annotated[str, Option("-n", "--namespace", metavar="NAME", help="The namespace of the --focus object.")]


def command(
    inputs: options.OptionalInputs = None,
    output: Output = None,
    out: options.Out = None,
    focus: Focus = None,
    finding: FindingId = None,
    namespace: Namespace = "",
    release: options.Release = None,
    config: options.Config = None,
    until: options.Until = None,
    now: options.Now = None,
    year: options.Year = None,
) -> None:
    """Draw a diagram of the dependencies and the order of an upgrade.

    By default, draws the operators in their stages, with durations and the critical path. Faults are red. With
    --release and no INPUT, draws the order in which that release is applied. -o json gives every node and edge.

    Example: rolltrace graph must-gather.tar.gz --out upgrade.svg
    """
    language = output or _implied_by(out)
    if not inputs and not release:
        raise InputError("give the evidence to draw, or --release to draw a release's order")
    if focus is not None and finding is not None:
        raise InputError("give either --focus or --finding")
    if namespace and focus is None:
        raise InputError("-n only says where --focus's object is; give that too")
    if language is Language.PNG and out is None and sys.stdout.isatty():
        raise InputError("a PNG does not fit a terminal; add --out FILE.png")

    from graph.reporting.lookup import find_object
    from models.refs import parse_ref
    from streamer.replay import Replay, new_engine
    from streamer.views import diagrams
    from streamer.views.diagrams import selection
    from streamer.views.formats.json import as_json

    wanted = None if focus is None else parse_ref(focus, namespace)
    if inputs:
        with reading_progress() as progress:
            replay = Replay(inputs, config=config, release=release, until=until, now=now, year=year, progress=progress)
            engine = replay.engine()
    else:
        engine = new_engine(config, release)
    report, graph = engine.report(), engine.graph()
    name_skipped(report)

    if wanted:
        centre = find_object(wanted, (node.id for node in graph.nodes), engine.store.catalog)
        part, picture = selection.around(graph, centre), diagrams.neighbourhood(report, graph, centre)
    elif finding is not None:
        found = selection.find_finding(report.findings, finding)
        part = selection.chain_of(graph, selection.family_of(found, report.findings))
        picture = diagrams.cause_chain(report, graph, found.id)
    elif engine.state.release and not inputs:
        part, picture = graph, diagrams.release_order(engine.state.release)
    else:
        part, picture = graph, diagrams.overview(report, graph)

    match language:
        case Language.DOT:
            write(diagrams.to_dot(picture), out)
        case Language.MERMAID:
            write(diagrams.to_mermaid(picture), out)
        case Language.SVG:
            write(diagrams.to_svg(picture), out)
        case Language.PNG:
            write(diagrams.to_png(picture), out)
        case Language.JSON:
            write(as_json(part), out)


def _implied_by(out: Path | None) -> Language:
    if out is None or not out.suffix:
        return Language.DOT
    if out.suffix.lower() not in _BY_SUFFIX:
        raise InputError(f"{out} implies no format; end it in .svg, .png, .dot, .mmd or .json, or give -o")
    return _BY_SUFFIX[out.suffix.lower()]
