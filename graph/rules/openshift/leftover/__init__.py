"""A label or object from an earlier release outlived its manifest, and does harm."""

from graph.engine.rule import Explanation

ABOUT = Explanation(
    name="leftover",
    title="A label or object from an earlier release outlived its manifest, and does harm",
    mechanism="""The cluster-version operator never removes a label or an object that a manifest drops. A namespace
    that keeps `openshift.io/run-level` skips the admission step that gives pods a UID. Once a later release adds
    `runAsNonRoot` to a pod there, the kubelet refuses to start it, and the update hangs.""",
    evidence="""The pod's error, and the Namespace's label or the workload's template. Only the target release's
    manifest shows that either is a leftover, so without `--release` a label is only inferred to be one. `preflight`
    finds the label beforehand, and lists other dropped labels and objects as `info`.""",
    remedy="""Set the label to the empty string, and delete the pod so that it is admitted again. Remove a leftover
    volume or variable from the workload.""",
    false_alarms="""Some namespaces need the label, and many carry it without harm; the label alone gives no finding.
    If the release does set it, the fault is the pod's spec, and only the stalled rollout is reported.""",
)
