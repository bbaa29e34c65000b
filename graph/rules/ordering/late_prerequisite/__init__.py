"""A workload or resource was applied before something that it needs existed."""

from graph.engine.rule import Explanation

ABOUT = Explanation(
    name="late-prerequisite",
    title="A workload or resource was applied before something that it needs existed",
    mechanism="""For example, a Deployment rolls out 40 s before its ServiceAccount is created. Until then its pods are
    refused (FailedCreate). With a missing Secret or ConfigMap, they stay in ContainerCreating or
    CreateContainerConfigError. The rule covers Deployments, DaemonSets, StatefulSets and Jobs, and also a missing
    PersistentVolumeClaim, PriorityClass or RuntimeClass, even if a webhook added the name to the pods. It covers any
    custom resource that is not ready while the target of its `secretRef`, `dependsOn` or other reference is missing.
    The finding says "absent" until the object appears. It heals when the controller retries, which can take 17 minutes
    more. Everything that waits for the same object makes one finding.""",
    evidence="""An Event, status or audit entry that names the object. Without Events, an object that is absent as its
    workload rolls gives an inferred finding.""",
    remedy="""Create the object. Next time, apply it first: in an earlier file, a lower sync wave, or a hook of lower
    weight.""",
    false_alarms="""Some objects are made on request: serving certificates, CA bundles, credentials, and those of
    OpenShift, cert-manager and External Secrets. A short wait for one is `info`. Other controllers are recognised if
    they own the Secret. While it is absent, an operator gets two minutes if its custom resource is progressing, and
    owns the workload or gives the Secret its name. A wrong name that was typed by hand gives only
    `stalled-rollout`.""",
)
