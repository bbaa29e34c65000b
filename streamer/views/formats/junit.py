"""JUnit XML for CI. A test case is a rule, so that its name is the same in every run and its history can be kept."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from graph.rules import rule_classes
from models.report import Finding, Report, Severity
from models.words import in_full
from streamer.views.result import Result
from streamer.views.shared import trouble
from streamer.views.shared.findings import outlooks, period, trigger
from streamer.views.shared.progress import progress, time_left
from streamer.views.shared.spelling import stamp
from streamer.views.shared.verdict import verdict_sentences
from streamer.views.terminal import without_controls


def render(result: Result) -> str:
    report = result.report
    names = {rule.about.name for rule in rule_classes()}
    names.update(each.rule for each in report.findings)
    names.update(each.rule for each in report.coverage.rules_not_run)
    cases = [_case(name, report) for name in sorted(names)]
    totals = {
        "name": "rolltrace",
        "tests": str(len(cases)),
        "failures": str(sum(case.find("failure") is not None for case in cases)),
        "errors": "0",
    }
    suites = Element("testsuites", totals)
    suite = SubElement(suites, "testsuite", totals, skipped=str(sum(c.find("skipped") is not None for c in cases)))
    suite.extend(cases)
    SubElement(suite, "system-out").text = "\n".join(_overview(report))
    indent(suites)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + without_controls(tostring(suites, "unicode")) + "\n"


def _overview(report: Report) -> Iterator[str]:
    yield from filter(None, [*verdict_sentences(report), *progress(report), time_left(report)])
    for each in report.not_ready:
        yield f"{each.object}, {trouble.how_long(each, report)}: {trouble.why(each, in_full(each.message))}"
    for total in report.downtime:
        yield f"{total.object} was unavailable for {trouble.time_down(total)}: {total.reason}"


def _case(rule: str, report: Report) -> Element:
    case = Element("testcase", classname="rolltrace", name=rule, time="0")
    findings = [each for each in report.findings if each.rule == rule]
    faults = [each for each in findings if each.severity is not Severity.INFO]
    idle = next((each for each in report.coverage.rules_not_run if each.rule == rule), None)
    if faults:
        worst = max(faults, key=lambda each: each.severity.rank)
        more = f" (and {len(faults) - 1} more)" if len(faults) > 1 else ""
        failure = SubElement(case, "failure", message=worst.summary + more, type=worst.severity.value)
        failure.text = _as_text(faults, report)
    elif idle and not findings:
        SubElement(case, "skipped", message=idle.reason)
    if notes := [each for each in findings if each.severity is Severity.INFO]:
        SubElement(case, "system-out").text = _as_text(notes, report)
    return case


def _as_text(findings: list[Finding], report: Report) -> str:
    by_id, outlook = {each.id: each for each in report.findings}, outlooks(report)
    return "\n\n".join("\n".join(_lines(each, outlook[each.id], report, by_id)) for each in findings)


def _lines(finding: Finding, outlook: str, report: Report, by_id: dict[str, Finding]) -> Iterator[str]:
    yield f"{finding.severity}: {finding.summary}"
    facts = (finding.id, outlook, finding.certainty, period(finding, report))
    yield "  " + "; ".join(filter(None, facts))
    if change := finding.trigger:
        yield f"  trigger: {stamp(change.at) + ' ' if change.at else ''}{trigger(finding)}"
    if finding.silenced:
        yield f"  silenced: {finding.silenced}"
    yield from (f"  caused by {by_id[each].rule}: {by_id[each].summary}" for each in finding.caused_by)
    for each in finding.evidence:
        yield f"  {stamp(each.at) + ' ' if each.at else ''}{each.object}: {each.fact}" + (
            f" ({each.count:,} times)" if each.count > 1 else ""
        )
    if finding.remedy:
        yield f"  remedy: {finding.remedy}"
    yield from (f"  check: {command}" for command in finding.check)
