"""The live view: one screenful, laid out afresh for the terminal's size at each moment."""

from collections import Counter, deque
from collections.abc import Sequence
from contextlib import suppress
from typing import Self

from rich.console import Console
from rich.live import Live
from rich.text import Text

from models.report import Finding, FindingStep, News, Outcome, Report, Severity
from models.status import FAILED
from models.words import counted, gist
from streamer.views.live import wording
from streamer.views.live.display import Display, Status
from streamer.views.live.nodes import node_rows
from streamer.views.live.operators import age, main_transition, operator_table
from streamer.views.live.rollouts import rollout_lines
from streamer.views.shared import trouble
from streamer.views.shared.findings import trigger
from streamer.views.shared.progress import done_of, how_many_done
from streamer.views.shared.resources import how_many_ready
from streamer.views.shared.spelling import short_name
from streamer.views.terminal import plain

_SEVERITIES = {Severity.ERROR: "bold red", Severity.WARNING: "yellow", Severity.INFO: "dim"}
_STATES = {"progressing": "cyan", "stalled": "bold red", "complete": "green", "unknown": "dim"}
_MOST_CHANGES = 100


class Screen(Display):
    def __init__(self, console: Console) -> None:
        self._live = Live(
            console=console, screen=True, auto_refresh=False, redirect_stdout=False, redirect_stderr=False
        )
        self._waiting: list[News] = []
        self._changes: deque[News] = deque(maxlen=_MOST_CHANGES)
        self._drawn: object = None

    def __enter__(self) -> Self:
        self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):
            self._live.stop()

    def announce(self, news: Sequence[News]) -> None:
        self._waiting += news

    def show(self, report: Report, status: Status) -> None:
        news, self._waiting = self._waiting, []
        self._changes.extend(step for step in news if wording.is_worth_printing(step, report.span.since))
        size = self._live.console.size
        lines = frame(report, list(self._changes), status, *size)
        if (size, lines) != self._drawn:
            self._drawn = size, lines
            with suppress(OSError):  # the terminal is gone, and under nohup the recording goes on
                self._live.update(Text("\n", no_wrap=True).join(lines), refresh=True)


def frame(report: Report, changes: Sequence[News], status: Status, width: int, height: int) -> list[Text]:
    """Exactly `height` lines, none wider than `width`."""
    body = _body(report, changes, width, height - 1) if status.synced else [Text("Reading the cluster…", "bold")]
    lines = [*[*body, *[Text()] * height][: height - 1], _footer(report, status, width)]
    for line in lines:
        line.truncate(width, overflow="ellipsis")
    return lines


def _body(report: Report, changes: Sequence[News], width: int, height: int) -> list[Text]:
    """The answer comes first: where the update stands and what is wrong. Operators and changes share the rest."""
    lines = [
        _header(report, width),
        *_waiting(report),
        *_pools(report),
        *node_rows(report, max(1, height // 5)),
        *_outlook(report),
        *([Text(ready, "dim")] if (ready := how_many_ready(report)) else []),
    ]
    lines += _findings(report, width, max(2, height // 4))
    lines += _trouble(report, height // 8)
    releases, rest = rollout_lines(report, width, (height - len(lines)) * 2 // 3)
    lines += releases
    operators = operator_table(rest, width, height - len(lines) - min(len(changes) + 1, height // 5))
    lines += operators
    if (room := height - len(lines) - 1) > 0:
        lines.append(_rule("Latest changes" if changes else "No changes yet", width))
        lines += map(_change, changes[-room:])
    return lines


def _header(report: Report, width: int) -> Text:
    cluster, style = report.cluster, _STATES[report.cluster.state]
    state = Text.assemble("  ", (wording.state(report), style))
    if cluster.started and report.span.until:
        ended = cluster.completed if cluster.state == "complete" else None
        state.append(f"  {age((ended or report.span.until) - cluster.started)}")
    title, figures = wording.title(report), how_many_done(report)
    longest = max(20, width - state.cell_len - len(figures) - 2)
    if len(title) > longest and cluster.mode == "update":  # a nightly's version is long
        title = f"{wording.change(report)} to {cluster.to_version}"
    line = Text(plain(title), "bold")
    line.truncate(longest, overflow="ellipsis")
    line = Text.assemble(line, state)
    done, total = done_of(report)
    if total:
        room = min(40, width - line.cell_len - len(figures) - 3)
        line.append_text(Text.assemble("  ", _meter(done, total, room, style), figures))
    return line


def _meter(done: int, total: int, width: int, style: str) -> Text:
    filled = width * done // total
    return Text.assemble(("━" * filled, style), ("─" * (width - filled), "dim"), " ") if width >= 5 else Text()


def _outlook(report: Report) -> list[Text]:
    remaining, words = report.cluster.remaining, wording.outlook(report)
    return (
        [Text.assemble(words, (plain(f", judging by {remaining.basis}") if remaining else "", "dim"))] if words else []
    )


def _trouble(report: Report, height: int) -> list[Text]:
    """What is not ready and has no finding, and in one line what has been unavailable."""
    totals = ", ".join(f"{short_name(each.object)} {trouble.time_down(each)}" for each in report.downtime[:20])
    last = [Text.assemble(("Disruptions ", "dim"), plain(totals))] if totals and height > 1 else []
    shown = report.not_ready[: height - len(last)]
    lines = []
    for each in shown:
        rest = len(report.not_ready) - len(shown) if each is shown[-1] else 0
        state = trouble.how_long(each, report) + (f" (and {rest:,} more)" if rest else "")
        why = plain(trouble.why(each, gist(each.message, 80)))
        style = "yellow" if each.status is FAILED else ""
        lines.append(Text.assemble((plain(each.object), style), f" {state}", (why and f": {why}", "dim")))
    return lines + last


def _waiting(report: Report) -> list[Text]:
    cluster = report.cluster
    if cluster.waiting_on:
        names = ", ".join(map(short_name, cluster.waiting_on))
        many = f" {len(cluster.waiting_on)}:" if len(cluster.waiting_on) > 3 else ""
        sole = [main_transition(each) for each in report.operators if (each.object,) == cluster.waiting_on]
        why = next((f": {step.reason}" for step in sole if step and step.reason), "")
        return [Text.assemble((f"Waiting on{many} ", "dim"), (plain(names), "bold"), (plain(why), "dim"))]
    return [Text(plain(cluster.message))] if cluster.message and cluster.state != "complete" else []


def _pools(report: Report) -> list[Text]:
    pools = [pool for pool in report.pools if pool.nodes]
    line = Text.assemble(("Nodes ", "dim"))
    for pool in pools:
        style = "yellow" if pool.paused else "green" if pool.updated >= pool.nodes else "cyan"
        line.append(f"{plain(wording.pool_progress(pool))} ")
        line.append_text(_meter(min(pool.updated, pool.nodes), pool.nodes, 8 if len(pools) < 4 else 0, style))
        line.append(" ")
    return [line] if pools else []


def _findings(report: Report, width: int, height: int) -> list[Text]:
    notable = [each for each in report.findings if each.severity is not Severity.INFO]
    lasting = [each for each in notable if each.outcome is not Outcome.HEALED]
    counts = Counter(each.severity for each in lasting)
    tally = [counted(counts[severity], severity) for severity in _SEVERITIES if counts[severity]]
    heading = f"Open findings: {', '.join(tally)}" if tally else "No open findings"
    over = Counter(each.ended or "healed" for each in notable if each.outcome is Outcome.HEALED)
    lines = [_rule(heading + "".join(f"; {number:,} {how}" for how, number in sorted(over.items())), width)]
    # Where not all fit, each root cause comes before any symptom.
    open_ids = {each.id for each in lasting}
    symptoms = {each.id for each in lasting if open_ids.intersection(each.caused_by)}
    chosen = {each.id for each in sorted(lasting, key=lambda each: each.id in symptoms)[: height - 1]}
    spare = height - 1 - len(chosen)
    for finding in lasting:
        if finding.id in chosen:
            wrapped = _finding(finding, finding.id in symptoms, width, 1 + spare)
            spare -= len(wrapped) - 1
            lines += wrapped
    return lines


def _finding(finding: Finding, symptom: bool, width: int, most: int) -> list[Text]:
    words = plain(finding.summary + (f" Trigger: {trigger(finding)}" if finding.trigger else "")).split()
    lines = [
        Text.assemble("  └ " if symptom else "", (f"{finding.severity} {finding.rule}:", _SEVERITIES[finding.severity]))
    ]
    for word in words:
        if lines[-1].cell_len + len(word) >= width and len(lines) < min(most, 5):
            lines.append(Text("   " if symptom else " "))
        lines[-1].append(f" {word}")
    return lines


def _change(step: News) -> Text:
    if isinstance(step, FindingStep):
        style = "green" if step.step in ("closed", "withdrawn") else _SEVERITIES[step.finding.severity]
    else:
        style = {"degraded": "yellow", "unavailable": "red"}.get(step.transition.after, "")
    return Text.assemble((f"{wording.time_of(step):%H:%M:%S} ", "dim"), (plain(wording.sentence(step)), style))


def _rule(heading: str, width: int) -> Text:
    return Text.assemble(("── ", "dim"), heading, (" ".ljust(width - len(heading) - 3, "─"), "dim"))


def _footer(report: Report, status: Status, width: int) -> Text:
    clock = f" {report.span.until:%H:%M:%S} UTC " if report.span.until else ""
    line = Text(f" {plain(status.text)}", "reverse red" if status.troubled else "reverse")
    line.truncate(max(1, width - len(clock)), overflow="ellipsis", pad=True)
    return line.append(clock)
