"""A workload or pod uses an outdated version of something that it needs."""

from graph.engine.rule import Explanation

ABOUT = Explanation(
    name="stale-prerequisite",
    title="A workload or pod uses an outdated version of something that it needs",
    mechanism="""For example, in an operator upgrade, OLM gives the Deployment to the new ClusterServiceVersion (CSV)
    while only the old CSV owns the ServiceAccount. If the new CSV adopts the ServiceAccount before the old CSV is
    deleted, no harm is done, and the finding says "near miss". Otherwise the ServiceAccount is garbage-collected and
    created again with a new UID. The running pod's token is then invalid, and its requests get 401 Unauthorized.""",
    evidence="""The order of the writes, so near misses need a stream. A snapshot shows a pod that is older than its
    ServiceAccount, or that differs from the others. An audit log has no owner references. There, the fault is inferred
    if the garbage collector deletes a ServiceAccount just after a Deployment in its namespace has rolled out, and the
    ServiceAccount is then created again.""",
    remedy="""Delete the pod. That loses its emptyDir data, and stops the service if it is the last ready pod. Left
    alone, only a projected token is renewed, within the hour. After a stale CRD, apply its custom resources again. Red
    Hat bug 1905299 has the fix for OLM.""",
    false_alarms="""Shared ServiceAccounts, and mounted Secrets and ConfigMaps, give no finding. A pod may differ only
    because a webhook's policy has changed.""",
)
