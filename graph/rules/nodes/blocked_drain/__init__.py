"""A node's update waits on pods that cannot be evicted."""

from datetime import timedelta

from graph.engine.rule import Explanation
from models.settings import Threshold

ABOUT = Explanation(
    name="blocked-drain",
    title="A node's update waits on pods that cannot be evicted",
    mechanism="""A node is drained before it is updated. The API server refuses to evict a pod whose
    PodDisruptionBudget allows no disruption, and any pod that two budgets select. A budget that needs every one of its
    pods never allows one. A pod that is not ready may go if its budget is met and wants at least one healthy pod, or
    has `unhealthyPodEvictionPolicy: AlwaysAllow`. The drain also waits for a pod that does not finish terminating.""",
    evidence="""The machine-config operator's report of a failed drain, on the Node or its pool. Before that, and on
    plain Kubernetes: a cordoned node that still runs such a pod. Without a request for a drain on the Node, the
    finding is inferred, and only made once no other evictable pod is left.""",
    remedy="""Add a replica, relax the budget, or get its unready pods ready. The drain then goes on by itself.
    Deleting the pod also works, but causes the outage that the budget is there to prevent.""",
    false_alarms="""A budget holds a drain for a few minutes in any update, while the previous pod starts elsewhere,
    or while the operator that owns the budget fails a database over or migrates a virtual machine.
    A node that was cordoned without a drain, and runs only such pods, looks the same as one that is blocked.""",
)
WARN = Threshold("warn_after", timedelta(minutes=10), "a budget or a terminating pod may hold a drain for this long")
HOPELESS = Threshold("hopeless_after", timedelta(minutes=1), "or this long, if the eviction can never be allowed")
ERROR = Threshold("error_after", timedelta(hours=1), "a drain held for this long is an error")
