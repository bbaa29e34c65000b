"""A workload rolled while something that it needs was absent."""

from graph.engine.rule import Explanation

ABOUT = Explanation(
    name="late-prerequisite",
    title="A workload rolled while something that it needs was absent",
    mechanism="""A Deployment, DaemonSet, StatefulSet or Job names a ServiceAccount, Secret, ConfigMap,
    PersistentVolumeClaim, PriorityClass or RuntimeClass that does not exist yet, or a webhook adds such a name to its
    pods. The API server refuses the pods, or they cannot start. The same goes for a custom resource of any kind that
    is not ready while the object that its `secretRef`, `dependsOn` or other reference names does not exist. Until the
    object appears it is called absent, not late. The finding has healed once the controller has tried again, which
    can take 17 minutes more. All that wait for one object make one finding.""",
    evidence="""A refusal that names the object: a FailedCreate or FailedMount Event, a ReplicaFailure condition, the
    status of a pod or of the tool that applies, or an audit entry. Where Events are not among the evidence, an object
    that is seen to be absent as its workload rolls is enough for an inferred finding. The age of a Secret alone is
    never evidence.""",
    remedy="""Create the object. To stop it from happening again, apply it before the workload: an earlier file of
    the same release component, a lower Argo CD sync wave, or a Helm hook of lower weight.""",
    false_alarms="""Serving certificates, CA bundles and minted credentials are made on request, as are the Secrets
    and ConfigMaps of OpenShift's own namespaces. A wait for one is `info` unless it stays missing. Elsewhere, a
    controller that makes a Secret without owning it is recognised only if it is cert-manager or External Secrets. A
    name that was added by hand, and never existed, is a mistake and not a race: it gives only `stalled-rollout`.""",
)
