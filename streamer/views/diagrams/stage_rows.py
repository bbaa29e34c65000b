"""A row for each stage of a rollout, with a card for each operator and for each other leg of the critical path."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta

from msgspec.structs import replace

from graph.rollout.stages import UNORDERED
from models.machines import UNHEALTHY, Phase
from models.refs import CLUSTER_VERSION
from models.report import Leg, Operator, Report, Stage
from models.words import counted, spell_duration
from streamer.views.diagrams.faults import mark, serious
from streamer.views.diagrams.picture import Box, Row, Tone, fold_cards
from streamer.views.shared import nodes
from streamer.views.shared.progress import has_failed, noun
from streamer.views.shared.spelling import percent

_MOST_STAGES = 20
_MOST_NODES = 3  # more become one card
_LETTERS = 36  # in a line of a card
_IDLE = (Phase.WAITING, Phase.DECLARED, Phase.REMOVED)

_Period = tuple[datetime, datetime]


def stage_rows(report: Report) -> list[Row]:
    now, operators = report.span.until, {each.object: each for each in report.operators}
    stages = _merged(report.stages) if _keeps_order(report) else []
    cards = _operator_cards(report, timed=bool(stages) or report.cluster.mode == "install")
    if report.cluster.mode == "install":
        operators = dict(sorted(operators.items(), key=lambda each: -_length(each[1], now)))
    staged = {name for stage in stages for name in stage.operators}
    rest = tuple(name for name in operators if name not in staged)
    others = Stage(f"{'other ' * bool(staged)}{noun([operators[name] for name in rest])}s", rest, inferred=False)
    rows, periods = [], {}
    for stage in (*stages, others):
        if members := [operators[name] for name in stage.operators if name in operators]:
            in_order = stage is not others and stage.name not in UNORDERED
            rows.append(row := Row(stage.name, [], [cards[each.object] for each in members], in_order))
            row.lines += ["assumed"] if stage.assumed else []
            for each in members if stage.assumed else ():
                _set_apart_if_untimed(each, cards[each.object])
            # In a snapshot, a lone timestamp is of a condition's last change, which need not be of the update.
            members = [each for each in members if _length(each, now) or not stage.assumed]
            if in_order and (period := _period(members, now)):
                periods[row] = period if period[0] < period[1] else _period_of_legs(row, report) or period
                running = any(each.started and not each.finished for each in members)
                if length := period[1] - period[0]:
                    row.lines.append("at least " * running + spell_duration(length))
    fold_cards(rows)
    periods |= _add_other_legs(rows, report)
    if len(periods) > 1:
        start, end = min(each[0] for each in periods.values()), max(each[1] for each in periods.values())
        for row, (since, until) in periods.items() if start < end else ():
            row.period = (since - start) / (end - start), (until - start) / (end - start)
    return rows


def _set_apart_if_untimed(operator: Operator, card: Box) -> None:
    """Idle cards come last in their row."""
    if operator.phase is Phase.CURRENT and not operator.finished and card.tone is Tone.PLAIN:
        card.tone, card.lines = Tone.IDLE, ["current · time unknown"]


def _keeps_order(report: Report) -> bool:
    """An install ignores run levels, and the times at which a steady cluster's parts once came up are no order."""
    if report.cluster.is_install_or_update:
        return report.cluster.mode == "update"
    rolled = any(_rolled_in_evidence(each, report) for each in report.operators)
    return len(report.stages) > 1 and (rolled or not report.stages[0].inferred)


def _rolled_in_evidence(operator: Operator, report: Report) -> bool:
    return bool(operator.started and report.span.since and operator.started > report.span.since)


def _length(operator: Operator, now: datetime | None) -> timedelta:
    since, until = _period([operator], now) or (None, None)
    return until - since if since and until else timedelta()


def _operator_cards(report: Report, *, timed: bool) -> dict[str, Box]:
    legs = defaultdict(list)
    for leg in report.critical_path:
        legs[leg.object].append(leg)
    cards = {}
    for each in report.operators:
        long_done = each.finished and not (timed or _rolled_in_evidence(each, report))
        cards[each.object] = _card(
            replace(each, started=None) if long_done else each, legs[each.object], report.span.until
        )
    for finding in serious(report.findings):
        if finding.subject in cards:
            mark(cards[finding.subject], finding)
    return cards


def _card(operator: Operator, legs: Sequence[Leg], now: datetime | None) -> Box:
    if has_failed(operator):
        return Box(operator.name, ["failed"], Tone.WARNING, objects=(operator.object,))
    if (
        operator.phase is Phase.CURRENT
        and operator.started
        and operator.finished
        and operator.started < operator.finished
    ):
        words = [spell_duration(operator.finished - operator.started)]
    elif operator.started and not operator.finished and now and operator.started < now:
        words = [f"{operator.phase} for at least {spell_duration(now - operator.started)}"]
    else:
        words = [str(operator.phase)]
    unwell = operator.health in UNHEALTHY
    words += [str(operator.health)] if unwell else []
    words += [_share(legs)] if legs else []
    tone = Tone.WARNING if unwell else Tone.MARKED if legs else Tone.IDLE if operator.phase in _IDLE else Tone.PLAIN
    lines = words[:1]
    for word in words[1:]:
        lines[-1:] = [joined] if len(joined := f"{lines[-1]} · {word}") <= _LETTERS else [lines[-1], word]
    return Box(operator.name, lines, tone, objects=(operator.object,), tooltip=operator.note)


def _share(legs: Sequence[Leg]) -> str:
    return f"critical path {percent(sum(leg.share for leg in legs))}"


def _merged(stages: Sequence[Stage]) -> list[Stage]:
    """The earliest stages are merged, as the latest rollouts matter most."""
    if len(stages) <= _MOST_STAGES:
        return list(stages)
    early, late = stages[: 1 - _MOST_STAGES], stages[1 - _MOST_STAGES :]
    members = tuple(name for stage in early for name in stage.operators)
    return [Stage(f"first {len(early)} stages", members, early[0].inferred), *late]


def _period(members: Sequence[Operator], now: datetime | None) -> _Period | None:
    moments = [at for each in members for at in (each.started, each.finished or (each.started and now)) if at]
    return (min(moments), max(moments)) if moments else None


def _period_of_legs(row: Row, report: Report) -> _Period | None:
    """Where the evidence shows only when a stage ended, the critical path says since when it was waited for."""
    legs = [leg for leg in report.critical_path if any(leg.object in card.objects for card in row.cards)]
    return (legs[0].since, legs[0].until) if legs else None


def _add_other_legs(rows: list[Row], report: Report) -> dict[Row, _Period]:
    """The legs that belong to no operator, so that the shares add up. Gives the periods of the rows that it adds."""
    row_of = {name: row for row in rows for card in row.cards for name in card.objects}
    completed = report.cluster.completed
    legs_in: dict[Row, list[Leg]] = defaultdict(list)
    start, finish, trailing = Row("start", [], []), Row("finish", [], []), Row("other nodes", [], [])
    trailing.title = trailing.title if report.cluster.mode == "update" else "nodes"
    latest = start
    for leg in report.critical_path:
        if leg.object in row_of:
            latest = row_of[leg.object]
        elif leg.object == str(CLUSTER_VERSION):
            legs_in[start if latest is start else finish].append(leg)
        else:
            # Until the update completes, it is an operator that waits for the node.
            after_it = report.cluster.mode != "update" or (completed and leg.since >= completed)
            legs_in[trailing if after_it else latest].append(leg)
    for row, legs in legs_in.items():
        if len(legs) > _MOST_NODES:
            row.cards.append(_leg_card(f"{counted(len(legs), 'node')} in turn", legs))
        else:
            row.cards += [_single_leg_card(leg, report) for leg in legs]
    after = sum(row.in_order for row in rows)
    rows[after:after] = [row for row in (finish, trailing) if row.cards]
    rows[:0] = [start] if start.cards else []
    return {row: (legs_in[row][0].since, legs_in[row][-1].until) for row in (start, finish, trailing) if row.cards}


def _single_leg_card(leg: Leg, report: Report) -> Box:
    """A node's card also says which step took longest, or where it is now."""
    card = _leg_card(leg.object.replace("Node/", "node ").removesuffix("/version"), [leg])
    updates = (each for each in reversed(report.node_updates) if each.node == leg.object and each.since < leg.until)
    if update := next(updates, None):
        words = nodes.chief_step if update.until else nodes.state_words
        card.lines += filter(None, [words(update, report.span.until)])
    return card


def _leg_card(title: str, legs: Sequence[Leg]) -> Box:
    length = spell_duration(sum((leg.until - leg.since for leg in legs), timedelta()))
    return Box(title, [f"{length} · {_share(legs)}"], Tone.MARKED, objects=tuple(leg.object for leg in legs))
