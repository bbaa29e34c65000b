"""A workload's pods do not come up, or an operator holds the update far too long."""

from graph.engine.rule import Explanation

ABOUT = Explanation(
    name="stalled-rollout",
    title="A workload's pods do not come up, or an operator holds the update far too long",
    mechanism="""A workload's pods cannot be scheduled, wait for a volume or an image, keep crashing, or stay unready.
    The finding names the deciding value: the selector, taint, request, claim, image, limit or probe. A cause that the
    objects prove is reported within seconds. However many pods fail, the workload gets one finding, and workloads that
    have one cause share it. A CronJob has one finding until a run succeeds. Where another rule knows the cause, this
    one is shown under it.""",
    evidence="""The spec, status and Events of the pods, and the Nodes, claims, volumes and quotas that they need. With
    --logs, the line of a container's log that says why it died. Without pods, the workload's own status. For an
    operator, the time since it began to update.""",
    remedy="""Correct the cause, if one is named. Otherwise read the pod's Events, and the log of the container's
    previous run.""",
    false_alarms="""A pod that takes over five minutes to start, or a standby that is unready by design. A container
    that crashes several times while it waits for its database. An autoscaler that takes over 20 s to say that it is
    adding a node. Pods that wait for a node that is being updated, added or drained have the longest threshold. A
    Job's running pod need not be ready, and a pod behind a scheduling gate is not late.""",
)
