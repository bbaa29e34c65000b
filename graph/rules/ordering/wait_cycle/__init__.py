"""A waits for B, which waits for A. `rings` searches for that, and the other modules say what waits for what."""

from datetime import timedelta

from graph.engine.rule import Explanation
from models.settings import Threshold

ABOUT = Explanation(
    name="wait-cycle",
    title="A deadlock: A waits for B, which waits for A",
    mechanism="""Each object in the cycle waits for the next one. Waiting and retrying do not help: someone has to break
    the cycle. One cycle can mix any of the waits below.

    An object of any kind that is missing or not ready waits for another: through `dependsOn`, a reference, or the order
    of hooks or sync waves. For example, a pre-install hook needs a Secret that Helm creates only after the hook. A
    custom resource also waits for its controller, if that has no pod.

    A workload without a pod waits for the webhook that refuses its pods, and that webhook waits for its own pods. For
    example, a webhook with `failurePolicy: Fail` refuses its own pods, or two webhooks refuse each other's.

    A Deployment may not remove an old pod until a new pod is ready, but the new pod needs something that an old pod
    holds: its place on a node (anti-affinity, a host port), a volume (Multi-Attach error), or a leader election lock.

    In an OpenShift release, a later manifest waits until the cluster-version operator has finished the earlier ones.
    For example, an operator needs an object or a role binding from a later manifest. Or a manifest is refused because
    its Namespace or its CRD comes later.""",
    evidence="""Every step of the cycle, each held up now. A cycle through a release needs `--release`; without it, you
    get `late-prerequisite`.""",
    remedy="""Break the cycle by hand, as the finding says. Then remove one of its edges, or the next rollout will stop
    too. Deleting the last ready pod stops the service until the new one is ready.""",
    false_alarms="""What an old pod holds is inferred: the new pod may be stuck for another reason. A pod that waits for
    an autoscaler's node is not deadlocked.""",
)
HELD = Threshold("held_after", timedelta(seconds=30), "a cycle that has been blocked for this long is reported")
KEPT_OUT = Threshold(
    "old_pod_after", timedelta(minutes=5), "a new pod that an old pod blocks for this long is a deadlock"
)
