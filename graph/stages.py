"""Which operators update side by side, and whose turn it is."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from msgspec.structs import replace

from graph.release_order import ReleaseOrder
from models.machines import Health, Phase
from models.refs import Ref
from models.report import Operator, Stage
from models.words import listing

NOT_STARTED = "not started"
NOT_IN_RELEASE = "not in the release"


def stages(operators: Sequence[Operator], order: ReleaseOrder | None) -> tuple[Stage, ...]:
    """Where there are ClusterOperators, only they have stages: nothing orders the other operators among them."""
    platform = [each for each in operators if each.kind == "ClusterOperator"]
    if order is None or (operators and not platform):
        return _inferred(platform or operators)
    observed = dict.fromkeys(each.object for each in platform)
    by_step: dict[int, list[Ref]] = {}
    for ref in order.operators:
        if (place := order.place(ref)) and (str(ref) in observed or not observed):
            by_step.setdefault(place.step, []).append(ref)
    parts = Counter(order.steps[step].name for step in by_step)
    numbered: Counter[str] = Counter()
    found = []
    for step, refs in sorted(by_step.items()):
        name = order.steps[step].name
        numbered[name] += 1
        title = f"{name} ({numbered[name]} of {parts[name]})" if parts[name] > 1 else name
        found.append(Stage(title, tuple(map(str, refs)), inferred=False))
    if strangers := tuple(each.object for each in platform if _ref(each) not in order.operators):
        found.append(Stage(NOT_IN_RELEASE, strangers, inferred=False))
    return tuple(found)


def with_turns(operators: Sequence[Operator], order: ReleaseOrder | None) -> tuple[Operator, ...]:
    """Say of each operator whose turn has not come which operators hold the update before it."""
    # Only an update leaves operators waiting on an old version. An install ignores run levels.
    if order is None or not any(each.phase is Phase.WAITING for each in operators):
        return tuple(operators)
    by_ref = {_ref(each): each for each in operators if each.kind == "ClusterOperator"}
    placed = [ref for ref in order.operators if ref in by_ref]
    reached = [ref for ref in placed if by_ref[ref].phase in (Phase.DEPLOYING, Phase.CURRENT)]
    holding = [ref for ref in placed if _holds(by_ref[ref]) and not any(order.before(ref, later) for later in reached)]
    notes = {}
    for ref in placed:
        ahead = [each for each in holding if order.before(each, ref)]
        if ahead and by_ref[ref].phase in (Phase.WAITING, Phase.DECLARED):
            names = listing(each.name for each in ahead if order.step(each) is order.step(ahead[0]))
            notes[str(ref)] = f"waiting, not its turn yet: level {order.level(ahead[0])} is held by {names}"
    return tuple(replace(each, note=notes[each.object]) if each.object in notes else each for each in operators)


def _holds(operator: Operator) -> bool:
    """The CVO waits until an operator has the target version, is available and is not degraded."""
    behind = operator.phase not in (Phase.CURRENT, Phase.REMOVED)
    return behind or operator.health in (Health.DEGRADED, Health.UNAVAILABLE)


def _ref(operator: Operator) -> Ref:
    return Ref("ClusterOperator", "", operator.name)


def _inferred(operators: Sequence[Operator]) -> tuple[Stage, ...]:
    """A new stage begins with an operator that started after all those before it had finished."""
    timed = sorted((start, each.object, each) for each in operators if (start := each.started or each.finished))
    groups: list[list[str]] = []
    end: datetime | None = None  # of the last group; None while one of its operators still runs
    for start, _, operator in timed:
        if not groups or (end and start > end):
            groups.append([])
            end = start
        groups[-1].append(operator.object)
        end = max(end, operator.finished) if end and operator.finished else None
    found = [Stage(f"stage {number}", tuple(group), inferred=True) for number, group in enumerate(groups, 1)]
    untimed = [each for each in operators if not (each.started or each.finished)]
    if waiting := tuple(each.object for each in untimed if each.phase in (Phase.WAITING, Phase.DECLARED)):
        found.append(Stage(NOT_STARTED, waiting, inferred=True))
    if rest := tuple(each.object for each in untimed if each.object not in waiting):
        found.append(Stage("no rollout seen", rest, inferred=True))
    return tuple(found)
