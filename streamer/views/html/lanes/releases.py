"""A lane for each Helm, Argo CD or Flux release, with a bar for each revision, and under it its hooks and waves."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime

from models.delivery.names import TOOL_NAMES
from models.kinds import WORKLOAD_KINDS
from models.report import Rollout, RolloutStep
from models.words import listing
from streamer.views.html.history.states import Look
from streamer.views.html.lanes.lane import Bar, Lane, millis
from streamer.views.shared.rollouts import release_of, revision_title

_LOOKS = {
    "pending": Look.WAITING,
    "running": Look.WORKING,
    "succeeded": Look.WORKING,
    "failed": Look.BROKEN,
    "stuck": Look.BROKEN,
    "rolled-back": Look.IMPAIRED,
}


class Releases:
    def __init__(self, rollouts: Sequence[Rollout], began: datetime) -> None:
        self.lanes: dict[str, Lane] = {}
        self.parents: dict[str, str] = {}  # by object: a workload goes under its release, and the rest under their step
        self._began = began
        revisions = defaultdict(list)
        for rollout in rollouts:
            revisions[release_id(rollout)].append(rollout)
        for name, each in revisions.items():
            self.lanes[name] = Lane(name, TOOL_NAMES[each[0].tool], each[0].name, namespace=each[0].namespace)
            # A revision that stopped early, or is known only by its end, does not tell the order of all steps.
            for rollout in sorted(each, key=lambda rollout: (-len(rollout.steps), -self._start(rollout))):
                for step in rollout.steps:
                    self.lanes.setdefault(f"{name} {step.name}", Lane(f"{name} {step.name}", "step", step.name, name))
            for rollout, replaced in zip(each, [*map(self._start, each[1:]), None], strict=True):
                self._add(self.lanes[name], rollout, replaced)

    def _start(self, rollout: Rollout) -> int:
        return millis(rollout.since or rollout.until or self._began)

    def _add(self, release: Lane, rollout: Rollout, replaced: int | None) -> None:
        release.bars += _revision_bars(rollout, self._start(rollout), replaced)
        self.parents |= dict.fromkeys((rollout.object, *rollout.objects, *rollout.workloads), release.id)
        for step in rollout.steps:
            lane = self.lanes[f"{release.id} {step.name}"]
            lane.prominent |= len(rollout.steps) > 1
            lane.bars.append(_step_bar(step, rollout, self._start(rollout), replaced))
            for each in step.objects:
                serves = each.partition("/")[0] in WORKLOAD_KINDS - {"Job"}
                self.parents[each] = release.id if serves else lane.id


def release_id(rollout: Rollout) -> str:
    return f"release {'/'.join(release_of(rollout))}"


def _revision_bars(rollout: Rollout, since: int, replaced: int | None) -> Iterator[Bar]:
    revision = revision_title(rollout)
    if rollout.state != "succeeded":
        yield Bar(
            since, replaced, _LOOKS[rollout.state], f"{revision} {rollout.state.replace('-', ' ')}", rollout.message
        )
        return
    done = millis(rollout.until) if rollout.until else since
    if done > since:
        yield Bar(since, done, Look.WORKING, revision)
    yield Bar(done, replaced, Look.READY, f"{revision} succeeded")


def _step_bar(step: RolloutStep, rollout: Rollout, began: int, replaced: int | None) -> Bar:
    since = millis(step.since) if step.since else began
    ended = step.until or (None if step.state == "running" else rollout.until)
    until = millis(ended) if ended else since if step.state == "succeeded" else replaced
    look = Look.ROLLING if step.state == "succeeded" else _LOOKS[step.state]
    label = "never began" if step.state == "pending" and until is not None else step.state
    return Bar(since, until, look, label, f"{listing(step.objects, 20)} in {revision_title(rollout)}".lstrip())
