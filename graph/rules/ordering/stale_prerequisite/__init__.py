"""A workload rolled on the previous version of something that it needs, or a pod holds a stale copy."""

from graph.engine.rule import Explanation

ABOUT = Explanation(
    name="stale-prerequisite",
    title="A workload rolled on the previous version of something that it needs, or a pod holds a stale copy",
    mechanism="""OLM rolls an operator's Deployment while only the old ClusterServiceVersion (CSV) owns its
    ServiceAccount. If the old CSV goes first, the account is recreated and the pod's token stops working. Otherwise it
    was a near miss.""",
    evidence="""The order of the writes, so near misses need a stream. A snapshot shows a pod that is older than its
    ServiceAccount, or that differs from the others.""",
    remedy="""Delete the pod. That loses its emptyDir data, and stops the service if it is the last ready pod. Left
    alone, only a projected token is renewed, within the hour. After a stale CRD, apply its custom resources again. Red
    Hat bug 1905299 has the fix for OLM.""",
    false_alarms="""Shared ServiceAccounts, and mounted Secrets and ConfigMaps, give no finding. A pod may differ only
    because a webhook's policy has changed.""",
)
