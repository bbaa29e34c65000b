"""One HTML file: the verdict, the timeline and the graph."""

from streamer.sources.decode import fact_of
from streamer.sources.observation import Observation
from streamer.views.html import History, page
from streamer.views.result import Result


def render(result: Result) -> str:
    history = History()
    for finding in result.report.findings:
        history.detail(finding)
    for record in result.records():
        history.add(fact_of(record), record.body if isinstance(record, Observation) else None)
    return page(result.report, result.graph(), history)
