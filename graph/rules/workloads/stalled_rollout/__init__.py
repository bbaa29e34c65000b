"""A workload's pods do not come up, or an operator holds the update far too long."""

from graph.engine.rule import Explanation

ABOUT = Explanation(
    name="stalled-rollout",
    title="A workload's pods do not come up, or an operator holds the update far too long",
    mechanism="""A workload's pods keep crashing, stay unready, or hit an error that waiting cannot cure, such as
    CreateContainerConfigError. However many pods fail, the workload gets one finding. It makes no claim about order:
    where another rule knows the cause, this one is shown under it.""",
    evidence="""The status of the pods, and their Events. Without pods, the workload's own conditions: a lapsed
    progress deadline, a ReplicaFailure, or a failed hook Job that has not been run again. For an operator, the time
    since it began to update.""",
    remedy="""Mend the cause, if one is named. Otherwise read the pod's Events, and the log of the container's previous
    run.""",
    false_alarms="""A pod that takes over five minutes to start by design, or a standby that is unready by design. Pods
    on a node that is being updated, added or removed, and pods that wait for such a node, have the longer threshold.
    A Job's running pod need not be ready, and a pod behind a scheduling gate is not late.""",
)
