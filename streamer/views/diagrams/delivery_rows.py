"""A row for each hook and wave of a Helm, Argo CD or Flux rollout, with a card for each workload."""

from datetime import datetime

from msgspec.structs import replace

from models.delivery.names import TOOL_NAMES
from models.kinds import WORKLOAD_KINDS
from models.report import Report, Rollout, RolloutStep
from models.words import counted, listing
from streamer.views.diagrams.faults import mark, serious
from streamer.views.diagrams.picture import Box, Row, Tone, fold_cards
from streamer.views.shared import rollouts
from streamer.views.shared.rollout_table import by_release
from streamer.views.shared.spelling import percent

_MOST_RELEASES, _MOST_REVISIONS = 6, 4
_FEW = 3  # objects in a step, which then each get a card
_TONES = {"failed": Tone.ERROR, "stuck": Tone.ERROR, "rolled-back": Tone.WARNING, "pending": Tone.IDLE}


def delivery_rows(report: Report) -> tuple[list[Row], Report]:
    """For each release, a row of its revisions and then the steps of the latest.

    Also returns a copy of the report without what these rows show.
    """
    rows, now = [], report.span.until
    if now is None or report.cluster.is_install_or_update:
        return [], report
    for release in by_release(rollouts.notable(report))[:_MOST_RELEASES]:
        latest = release[-1]
        revisions = [_revision_card(each, now, each is latest) for each in release[-_MOST_REVISIONS:]]
        steps = [_step_row(step, latest, report, now) for step in latest.steps]
        fold_cards(steps)
        rows += [Row(latest.name, [TOOL_NAMES[latest.tool], latest.namespace], revisions, in_order=False), *steps]
    cards = {card.objects[0]: card for row in rows for card in row.cards if len(card.objects) == 1}
    for finding in serious(report.findings):
        if finding.subject in cards:
            mark(cards[finding.subject], finding)
    if not rows:
        return [], report
    others = tuple(each for each in report.operators if each.object not in cards)
    return rows, replace(report, operators=others, stages=(), critical_path=())


def _revision_card(rollout: Rollout, now: datetime, is_latest: bool) -> Box:
    words = " · ".join([rollout.state.replace("-", " "), *_length(rollout, now)])
    # Every sync has the same Application, and its findings go on the latest.
    objects = (rollout.object,) if is_latest or rollout.tool == "helm" else ()
    return Box(rollouts.revision_title(rollout), [words], _TONES.get(rollout.state, Tone.PLAIN), objects=objects)


def _step_row(step: RolloutStep, rollout: Rollout, report: Report, now: datetime) -> Row:
    shares = {leg.object: leg.share for leg in report.critical_path}
    involved = {name for each in serious(report.findings) for name in each.objects}
    cards, rest = [], []
    for name in step.objects:
        kind, short = name.partition("/")[0], name.rpartition("/")[2]
        if kind in WORKLOAD_KINDS or "." in kind or name in involved or len(step.objects) <= _FEW:
            tone = Tone.MARKED if name in shares else Tone.IDLE if step.state == "pending" else Tone.PLAIN
            lines = [f"critical path {percent(shares[name])}"] if name in shares else []
            cards.append(Box(short, lines, tone, above=kind.partition(".")[0], objects=(name,)))
        else:
            rest.append(name)
    if rest:
        kinds = listing(sorted({name.partition("/")[0] for name in rest}), 2)
        cards.append(
            Box(counted(len(rest), "other object" if cards else "object"), [kinds], Tone.IDLE, objects=tuple(rest))
        )
    row = Row(step.name, [step.state] * (step.state != "succeeded") + _length(step, now), cards)
    if step.since and rollout.since and (whole := rollouts.end_of(rollout, now) - rollout.since):
        start, end = (min(1.0, max(0.0, (at - rollout.since) / whole)) for at in (step.since, step.until or now))
        row.period = start, end
    return row


def _length(part: Rollout | RolloutStep, now: datetime) -> list[str]:
    length = rollouts.length_of(part, now)
    return ["at least " * (part.until is None) + length] if length else []
