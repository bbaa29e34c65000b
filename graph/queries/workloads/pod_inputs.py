"""Whether a pod once had the Secret or ConfigMap that it now cannot find.

That proves a deletion that we did not see.
"""

from datetime import datetime

from graph.dependencies import Dependencies
from models.objects.pods import Pod
from models.objects.times import ROUNDING
from models.refs import Ref
from models.relations import Relation


def had_input(graph: Dependencies, ref: Ref, pod: Pod, need: Ref, lacked_since: datetime) -> bool:
    lacking = [each for each in pod.containers if each.state.waiting and f'"{need.name}"' in each.state.waiting.message]
    if lacking or (need in graph.before(ref, Relation.ENVIRONMENT) and need not in graph.before(ref, Relation.VOLUME)):
        # Each container has its own environment, so the one that lacks it must be one that has run.
        return any(each.last_state.terminated for each in lacking)
    # The kubelet mounts every volume before it starts any container.
    states = (state for each in pod.containers for state in (each.state, each.last_state))
    runs = [run for state in states if (run := state.running or state.terminated)]
    ready = pod.condition("Ready", "True")
    times = [*(run.started_at or run.finished_at for run in runs), ready.last_transition_time if ready else None]
    return any(at < lacked_since - ROUNDING for at in times if at)
