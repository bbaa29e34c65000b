"""A rollout that Helm, Argo CD or Flux drives has failed, or is stuck."""

from datetime import timedelta

from graph.engine.rule import Explanation
from models.settings import Threshold

ABOUT = Explanation(
    name="release-failed",
    title="A Helm, Argo CD or Flux rollout failed, was rolled back, or is stuck",
    mechanism="""The tool gave up on a revision, or waits for something that will not come. If Helm is killed, the
    release stays in `pending-upgrade`, and every later upgrade fails with "another operation is in progress". Helm also
    refuses to adopt an object that belongs to another release. Argo CD waits forever for a hook that was deleted before
    Argo CD saw its result, for example by `ttlSecondsAfterFinished: 0`. The finding ends when a later revision or a
    Helm rollback succeeds. A rollback by Flux does not end it, because Git still asks for the bad revision. If a hook
    or a workload caused the failure, the finding is shown under that one.""",
    evidence="""The labels of Helm's release Secrets, or the status of the Application, HelmRelease or
    Kustomization.""",
    remedy="""Fix the cause, and roll out again. If a Helm release was left pending, run `helm rollback`. If an Argo CD
    sync waits for a deleted hook, run `argocd app terminate-op`.""",
    false_alarms="""A killed Helm looks like one that still waits, so that finding is inferred, and withdrawn if Helm
    finishes. Of several failures in a row, only the last is reported. A Flux rollout is not stuck within its own
    `spec.timeout`, unless you set `waiting_after`.""",
)
PENDING = Threshold(
    "pending_after", timedelta(minutes=5), "a pending Helm revision with no progress for this long is stuck"
)
WAITING = Threshold("waiting_after", timedelta(minutes=15), "a rollout that waits this long for one object is stuck")
HOOK_GONE = Threshold(
    "hook_gone_after", timedelta(minutes=1), "an Argo CD sync that waits this long for a deleted hook is stuck"
)
RETRY = Threshold(
    "retry_after", timedelta(seconds=30), "a Flux error or a Degraded Application is reported after this long"
)
