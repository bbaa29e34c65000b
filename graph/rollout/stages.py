"""Which operators update side by side, and whose turn it is."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from msgspec.structs import replace

from graph.release.cvo_order import ReleaseOrder
from graph.rollout.run_levels import LEVEL_OF
from models.machines import ACTIVE, UNHEALTHY, Phase
from models.refs import NODE_OPERATOR, Ref
from models.report import Operator, Stage
from models.state.update import Update
from models.words import listing

NOT_STARTED = "not started"
NOT_IN_RELEASE = "not in the release"
NO_ROLLOUT = "no rollout seen"
LEVEL_UNKNOWN = "run level unknown"
UNORDERED = (NOT_STARTED, NOT_IN_RELEASE, NO_ROLLOUT, LEVEL_UNKNOWN)
_SHORTEST_STAGE = timedelta(minutes=3)
_CLOSELY = timedelta(minutes=2)


def stages(operators: Sequence[Operator], order: ReleaseOrder | None, mode: str = "update") -> tuple[Stage, ...]:
    """Where there are ClusterOperators, only they have stages: nothing orders the other operators among them."""
    platform = [each for each in operators if each.kind == "ClusterOperator"]
    if order is None and mode != "install" and _only_timestamps(platform):  # an install ignores run levels
        return _assumed(platform)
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


def _only_timestamps(platform: Sequence[Operator]) -> bool:
    """Whether these are OpenShift's operators, known only from a snapshot.

    Their timestamps do not give the order: a condition keeps only its last change, and node reboots change most.
    """
    known = sum(each.name in LEVEL_OF for each in platform)
    inferred = {step.inferred for each in platform for step in each.transitions if step.machine == "phase"}
    return inferred == {True} and known > len(platform) / 2


def _assumed(platform: Sequence[Operator]) -> tuple[Stage, ...]:
    by_level: dict[int, list[str]] = {}
    for each in platform:
        by_level.setdefault(LEVEL_OF.get(each.name, 0), []).append(each.object)
    strangers = by_level.pop(0, None)
    found = [Stage(f"level {level}", tuple(names), True, assumed=True) for level, names in sorted(by_level.items())]
    return (*found, Stage(LEVEL_UNKNOWN, tuple(strangers), inferred=True)) if strangers else tuple(found)


def without_false_times(operators: Sequence[Operator], update: Update) -> Sequence[Operator]:
    """Put a snapshot's operators in the order of their run levels, and drop the times that cannot be an operator's
    own: the update's start or end, which stand in for a missing time, and any after the node reboots began."""
    platform = [each for each in operators if each.kind == "ClusterOperator"]
    if not (update.is_update and _only_timestamps(platform)):
        return operators
    reboots = next((each.started for each in platform if each.object == str(NODE_OPERATOR)), None)

    def checked(each: Operator) -> Operator:
        late = each.finished and reboots and each.finished > reboots and each.object != str(NODE_OPERATOR)
        borrowed = each.started == each.finished and each.finished in (update.started, update.completed)
        return replace(each, started=None, finished=None) if late or borrowed else each

    platform.sort(key=lambda each: LEVEL_OF.get(each.name, 100))
    return [*map(checked, platform), *(each for each in operators if each.kind != "ClusterOperator")]


def with_turns(operators: Sequence[Operator], order: ReleaseOrder | None) -> tuple[Operator, ...]:
    """Add a note to each waiting operator that names the earlier operators that hold up the update."""
    # Only an update leaves operators waiting on an old version. An install ignores run levels.
    if order is None or not any(each.phase is Phase.WAITING for each in operators):
        return tuple(operators)
    by_ref = {_ref(each): each for each in operators if each.kind == "ClusterOperator"}
    placed = [ref for ref in order.operators if ref in by_ref]
    reached = [ref for ref in placed if by_ref[ref].phase in (Phase.DEPLOYING, Phase.CURRENT)]
    passed = {ref for ref in placed if by_ref[ref].phase not in ACTIVE and any(order.before(ref, it) for it in reached)}
    holding = [ref for ref in placed if _holds(by_ref[ref]) and ref not in passed]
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
    return behind or operator.health in UNHEALTHY


def _ref(operator: Operator) -> Ref:
    return Ref("ClusterOperator", "", operator.name)


@dataclass
class _Group:
    members: list[Operator]
    since: datetime
    until: datetime | None  # None while one of them still runs


def _overlapping(operators: Sequence[Operator]) -> list[_Group]:
    """A new group begins with an operator that started after all those before it had finished."""
    groups: list[_Group] = []
    for start, _, operator in sorted((at, it.object, it) for it in operators if (at := it.started or it.finished)):
        if not groups or (groups[-1].until and start > groups[-1].until):
            groups.append(_Group([], start, start))
        group = groups[-1]
        group.members.append(operator)
        group.until = max(group.until, operator.finished) if group.until and operator.finished else None
    return groups


def _joined(groups: list[_Group]) -> list[_Group]:
    """Merge a group that is too short to be a run level with the next one, if that follows closely.

    Without its Deployment, a ClusterOperator's start is seen late, so quick operators of one level seem not to overlap.
    """
    joined: list[_Group] = []
    for group in groups:
        turn, until = (each.until for each in joined[-2:]) if len(joined) > 1 else (None, None)
        brief = turn and until and until - turn < _SHORTEST_STAGE and group.since - until < _CLOSELY
        if brief and _start_unseen(group.members[0]):
            joined[-1].members += group.members
            joined[-1].until = group.until
        else:
            joined.append(group)
    return joined


def _start_unseen(operator: Operator) -> bool:
    return operator.kind == "ClusterOperator" and all(
        step.after is not Phase.DEPLOYING for step in operator.transitions
    )


def _inferred(operators: Sequence[Operator]) -> tuple[Stage, ...]:
    groups = _joined(_overlapping(operators))
    found = [
        Stage(f"stage {number}", tuple(each.object for each in group.members), inferred=True)
        for number, group in enumerate(groups, 1)
    ]
    untimed = [each for each in operators if not (each.started or each.finished)]
    if waiting := tuple(each.object for each in untimed if each.phase in (Phase.WAITING, Phase.DECLARED)):
        found.append(Stage(NOT_STARTED, waiting, inferred=True))
    if rest := tuple(each.object for each in untimed if each.object not in waiting):
        found.append(Stage(NO_ROLLOUT, rest, inferred=True))
    return tuple(found)
