"""A workload's pods do not come up, or an operator holds the update far too long."""

from graph.engine.rule import Explanation

ABOUT = Explanation(
    name="stalled-rollout",
    title="A workload's pods do not come up, or an operator holds the update far too long",
    mechanism="""Pods cannot be scheduled, wait for a volume or an image, keep crashing, or stay unready. The finding
    names the deciding selector, taint, request, claim, image, limit or probe. Workloads with one cause share a finding.
    A CronJob has one until a run succeeds.""",
    evidence="""The pods and their Events, and the Nodes, claims, volumes and quotas that they need. With --logs, their
    logs. Without pods, the workload's own status.""",
    remedy="""Correct the cause, if one is named. Otherwise read the pod's Events, and the log of the container's
    previous run.""",
    false_alarms="""A pod that takes over five minutes to start, or a standby that is unready by design. A container
    that crashes several times while it waits for its database. An autoscaler that takes over 20 s to say that it is
    adding a node. Pods that wait for a node that is being updated, added or drained have the longest threshold. A
    Job's running pod need not be ready, and a pod behind a scheduling gate is not late.""",
)
