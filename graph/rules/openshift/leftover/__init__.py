"""A label or object from an earlier release outlived its manifest, and does harm."""

from graph.engine.rule import Explanation

ABOUT = Explanation(
    name="leftover",
    title="A label or object from an earlier release outlived its manifest, and does harm",
    mechanism="""The cluster-version operator never removes a label or object that a release drops. In a namespace that
    keeps `openshift.io/run-level`, pods get no UID. When a later release adds `runAsNonRoot`, they cannot start.""",
    evidence="""The pod's error, and the label or the template. Without `--release`, a leftover label is inferred.
    `preflight` finds it beforehand.""",
    remedy="""Set the label to the empty string, and delete the pod so that it is admitted again. Remove a leftover
    volume or variable from the workload.""",
    false_alarms="""The label alone gives no finding, because some namespaces need it. If the release sets it, only
    `stalled-rollout` is reported.""",
)
