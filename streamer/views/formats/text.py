"""The report as text."""

from streamer.views.result import Result


def render(result: Result) -> str:
    return "".join(f"{each.severity} {each.rule} {each.summary}\n" for each in result.report.findings)
