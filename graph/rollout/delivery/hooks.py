"""Whether a hook's failure still matters. That depends on its release, and not on whether the hook still exists."""

from datetime import datetime

from graph.rollout.delivery.tracker import Rollouts
from models.delivery.marks import runs_once
from models.state.changes import Entry


def superseded_at(rollouts: Rollouts, hook: Entry) -> datetime | None:
    """When a revision succeeded that this run of a hook did not hold up. Since then, the hook blocks nothing."""
    if not (hook.created and runs_once(hook.ref, hook.object.metadata)):
        return None
    for release in rollouts.releases_of(hook.ref):
        for revision in release.revisions if release.runs_hooks else ():
            ended = (
                revision.until if revision.has_succeeded else revision.removed if revision is release.latest else None
            )
            if ended and ended > hook.created:
                return ended
    return None


def still_fails(rollouts: Rollouts, hook: Entry) -> bool:
    """Its last run failed, and nothing has succeeded since. The tool may have deleted it, or be running it again."""
    if not runs_once(hook.ref, hook.object.metadata) or superseded_at(rollouts, hook):
        return False
    for release in rollouts.releases_of(hook.ref):
        runs = [each.members[hook.ref] for each in release.revisions if hook.ref in each.members]
        ended = [each for each in runs if each.has_failed or each.state == "succeeded"]
        if ended and ended[-1].has_failed:
            return True
    return False
