"""A node's update waits on pods that cannot be evicted."""

from datetime import timedelta

from graph.engine.rule import Explanation
from models.settings import Threshold

ABOUT = Explanation(
    name="blocked-drain",
    title="A node's update waits on pods that cannot be evicted",
    mechanism="""A node is drained before it is updated. A pod cannot be evicted if its PodDisruptionBudget allows no
    disruption, or if two budgets select it. An unready pod may go if its budget is met and wants a healthy pod, or has
    `unhealthyPodEvictionPolicy: AlwaysAllow`. A pod stuck in Terminating also holds the drain.""",
    evidence="""The machine-config operator's report of a failed drain, or a cordoned node that still runs such a pod.
    With only a cordon, it is inferred once no other evictable pod is left.""",
    remedy="""Add a replica, relax the budget, or get its unready pods ready. The drain then goes on by itself.
    Deleting the pod also works, but causes the outage that the budget is there to prevent.""",
    false_alarms="""A budget holds a drain for minutes in any update, as during a database failover. A node that is
    cordoned without a drain can look blocked.""",
)
WARN = Threshold("warn_after", timedelta(minutes=10), "a budget or a terminating pod may hold a drain for this long")
HOPELESS = Threshold("hopeless_after", timedelta(minutes=1), "or this long, if the eviction can never be allowed")
ERROR = Threshold("error_after", timedelta(hours=1), "a drain held for this long is an error")
