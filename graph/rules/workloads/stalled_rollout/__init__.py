"""A workload's pods do not become ready, or an operator holds up the update far too long."""

from graph.engine.rule import Explanation

ABOUT = Explanation(
    name="stalled-rollout",
    title="A workload's pods do not become ready, or an operator holds up the update far too long",
    mechanism="""A workload's pods stay in Pending, ContainerCreating, ImagePullBackOff or CrashLoopBackOff, are
    OOMKilled, or run without becoming ready. The finding names the cause: the node selector, taint, resource request,
    PersistentVolumeClaim, image, memory limit or probe. If the objects prove the cause, it is reported within seconds.
    A workload gets one finding, however many pods fail, and workloads with the same cause share one. A failed Job is
    reported too, and a CronJob has one finding until a run succeeds. If another rule knows the cause, this finding is
    shown under that one.""",
    evidence="""The pods and their Events, and the Nodes, claims, volumes and quotas that they need. With --logs, their
    logs. Without pods, the workload's own status.""",
    remedy="""Fix the cause, if the finding names one. Otherwise read the pod's Events, and `kubectl logs
    --previous`.""",
    false_alarms="""These are reported although they may be fine: a pod that takes over five minutes to start, a standby
    that is unready by design, a container that crashes several times while it waits for its database, and a Pending pod
    whose autoscaler takes over 20 s to say that it is adding a node. Pods that wait for a node that is being updated,
    added or drained get the longer `maintenance_after`. A Job's running pod need not be ready, and a pod with a
    scheduling gate is not reported.""",
)
