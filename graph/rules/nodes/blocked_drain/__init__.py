"""A node cannot be drained, because its pods cannot be evicted."""

from datetime import timedelta

from graph.engine.rule import Explanation
from models.settings import Threshold

ABOUT = Explanation(
    name="blocked-drain",
    title="A node cannot be drained, because its pods cannot be evicted",
    mechanism="""For example, a Deployment has one replica and its PodDisruptionBudget says `minAvailable: 1`. The API
    server then never allows the eviction, and the node's update waits. It refuses whenever a pod's budget allows no
    disruption, or two budgets select the same pod. An unready pod may still be evicted if its budget has
    `unhealthyPodEvictionPolicy: AlwaysAllow`, or needs at least one healthy pod and has enough of them. A drain also
    waits for a pod that is stuck in Terminating.""",
    evidence="""The machine-config operator's report of a failed drain, or a cordoned node that still runs such a pod.
    With only a cordon, it is inferred once no other evictable pod is left.""",
    remedy="""Add a replica, relax the PodDisruptionBudget, or get its unready pods ready. The drain then continues by
    itself. Deleting the pod also works, but causes the outage that the budget is there to prevent.""",
    false_alarms="""A budget holds a drain for minutes in any update, as during a database failover. A node that is
    cordoned without a drain can look blocked.""",
)
WARN = Threshold("warn_after", timedelta(minutes=10), "a budget or a terminating pod may hold a drain for this long")
HOPELESS = Threshold("hopeless_after", timedelta(minutes=1), "replaces warn_after if the eviction can never be allowed")
ERROR = Threshold("error_after", timedelta(hours=1), "a drain held for this long is an error")
