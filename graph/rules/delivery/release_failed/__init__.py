"""A rollout that Helm, Argo CD or Flux drives has failed, or is stuck."""

from datetime import timedelta

from graph.engine.rule import Explanation
from models.settings import Threshold

ABOUT = Explanation(
    name="release-failed",
    title="A Helm, Argo CD or Flux rollout failed, was rolled back, or is stuck",
    mechanism="""The tool gave up on a revision, or waits for something that will not come. Helm leaves a release in
    `pending-upgrade` when it is killed, and then refuses every later upgrade. Argo CD waits without end for a hook
    that was deleted before it saw the result, as by `ttlSecondsAfterFinished: 0`. Helm will not adopt an object that
    is marked as another release's. The finding lasts until a later revision succeeds, and is caused by the finding
    about the hook or workload that the tool waited for, if there is one.""",
    evidence="""For Helm, the labels of its release Secrets; their data is never read, so Helm's own error is not
    known. For Argo CD and Flux, the status of the Application, HelmRelease or Kustomization.""",
    remedy="""Fix the cause, and roll out again. Roll back a Helm release that was left pending. Terminate a sync that
    waits for a hook that is gone.""",
    false_alarms="""A Helm that was killed looks like one that still waits, so that finding is inferred, and is
    withdrawn if Helm finishes. A hook that is still running is never stuck. Only the last of several failures in a
    row is reported, and none that was put right before the evidence begins.""",
)
PENDING = Threshold(
    "pending_after", timedelta(minutes=5), "a Helm revision that is pending this long after its last object is stuck"
)
WAITING = Threshold("waiting_after", timedelta(minutes=15), "so is any rollout that waits this long for one object")
HOOK_GONE = Threshold("hook_gone_after", timedelta(minutes=1), "and a sync that waits this long for a deleted hook")
RETRY = Threshold("retry_after", timedelta(seconds=30), "a Flux error or a Degraded that passes sooner is not reported")
