"""A label or volume that is left from an earlier OpenShift release does harm."""

from graph.engine.rule import Explanation

ABOUT = Explanation(
    name="leftover",
    title="A label or volume that is left from an earlier OpenShift release does harm",
    mechanism="""For example, an old release labelled a Namespace with `openshift.io/run-level`. Newer releases dropped
    the label, but the cluster-version operator never removes a label or an object. With that label, pods get no UID on
    admission. When a later release adds `runAsNonRoot` to a pod there, the pod fails with CreateContainerConfigError,
    and the update hangs.""",
    evidence="""The pod's error, and the label or the template. Without `--release`, a leftover label is inferred.
    `preflight` finds it beforehand.""",
    remedy="""Set the label to the empty string, and delete the pod so that it is admitted again. Remove a leftover
    volume or variable from the workload.""",
    false_alarms="""The label alone gives no finding, because some namespaces need it. If the release sets it, only
    `stalled-rollout` is reported.""",
)
