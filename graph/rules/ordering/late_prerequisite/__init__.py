"""A workload rolled while something that it needs was absent."""

from graph.engine.rule import Explanation

ABOUT = Explanation(
    name="late-prerequisite",
    title="A workload rolled while something that it needs was absent",
    mechanism="""Pods need a ServiceAccount, Secret, ConfigMap, claim, PriorityClass or RuntimeClass that does not exist
    yet. Or a custom resource is not ready, and an object that it names does not exist. The fault heals only when the
    controller tries again, up to 17 minutes after the object appears.""",
    evidence="""An Event, status or audit entry that names the object. Without Events, an object that is absent as its
    workload rolls gives an inferred finding.""",
    remedy="""Create the object. Next time, apply it first: in an earlier file, a lower sync wave, or a hook of lower
    weight.""",
    false_alarms="""Some objects are made on request: serving certificates, CA bundles, credentials, and those of
    OpenShift, cert-manager and External Secrets. A short wait for one is `info`. Other controllers are recognised only
    if they own the Secret. A wrong name that was typed by hand gives only `stalled-rollout`.""",
)
