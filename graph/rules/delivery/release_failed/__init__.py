"""A rollout that Helm, Argo CD or Flux drives has failed, or is stuck."""

from datetime import timedelta

from graph.engine.rule import Explanation
from models.settings import Threshold

ABOUT = Explanation(
    name="release-failed",
    title="A Helm, Argo CD or Flux rollout failed, was rolled back, or is stuck",
    mechanism="""The tool gave up on a revision, or waits for something that will not come. A killed Helm leaves
    `pending-upgrade`, and refuses later upgrades. Helm also refuses an object of another release. Argo CD waits forever
    for a hook that was deleted too early. The finding ends when a later revision or a Helm rollback succeeds. Flux's
    own rollback does not end it, because Git still asks for the bad revision.""",
    evidence="""The labels of Helm's release Secrets, or the status of the Application, HelmRelease or
    Kustomization.""",
    remedy="""Fix the cause, and roll out again. Roll back a Helm release that was left pending. Terminate a sync that
    waits for a hook that is gone.""",
    false_alarms="""A killed Helm looks like one that still waits, so that finding is inferred, and withdrawn if Helm
    finishes. Of several failures in a row, only the last is reported.""",
)
PENDING = Threshold(
    "pending_after", timedelta(minutes=5), "a Helm revision that is pending this long after its last object is stuck"
)
WAITING = Threshold("waiting_after", timedelta(minutes=15), "so is any rollout that waits this long for one object")
HOOK_GONE = Threshold("hook_gone_after", timedelta(minutes=1), "and a sync that waits this long for a deleted hook")
RETRY = Threshold("retry_after", timedelta(seconds=30), "a Flux error or a Degraded that passes sooner is not reported")
