"""A workload rolled on the previous version of something that it needs, or a pod holds a stale copy."""

from graph.engine.rule import Explanation

ABOUT = Explanation(
    name="stale-prerequisite",
    title="A workload rolled on the previous version of something that it needs, or a pod holds a stale copy",
    mechanism="""OLM hands an operator's Deployment to the new ClusterServiceVersion (CSV) while its ServiceAccount is
    still owned only by the old one. If the ServiceAccount is handed over before the old CSV is deleted, that was a
    near miss. If not, it is garbage-collected and made again with a new UID, and the running pod's token is dead.""",
    evidence="""The order of the writes: of the owner references, or of the CSV, its InstallPlan and the CRD. So near
    misses show only in a watch stream or a recording. What a pod holds also shows in a snapshot: it is older than its
    ServiceAccount, or lacks what that account, or the other pods of its template, have.""",
    remedy="""Delete the pod: its replacement is admitted afresh. That loses its emptyDir data, and stops the
    service if it is the last ready pod. Left alone, only a projected token is renewed, within
    the hour. After a stale CRD, apply again the custom resources that were written meanwhile. An OLM with the fix for
    Red Hat bug 1905299 waits for the ServiceAccount.""",
    false_alarms="""A ServiceAccount that is owned by another operator's CSV is shared, not stale, and gives no
    finding. Mounted Secrets and ConfigMaps are refreshed, so their changes give none either. A pod that lacks a
    webhook's change may have been admitted under a policy that has since changed.""",
)
