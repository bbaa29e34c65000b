"""Something was deleted while it was still needed."""

from graph.engine.rule import Explanation

ABOUT = Explanation(
    name="removed-prerequisite",
    title="Something was deleted while it was still needed",
    mechanism="""For example, an upgrade prunes a Secret that a Deployment, or one of its old pods, still mounts.
    Running pods keep running, but the next pod cannot start. The same holds for a ServiceAccount, a ConfigMap or any
    other object that pods need, and for a custom resource that stops being ready when an object that it refers to is
    deleted. It is an error if pods keep failing. It is a warning if they fail briefly, or if the object stays missing
    and no pod has failed yet. Everything that needs the same object makes one finding.""",
    evidence="""The deletion, in a stream or an audit log, and the failures after it. Otherwise it is inferred from
    operators' messages, or from a pod that once had the object.""",
    remedy="""Restore the object. For a CRD, also restore its custom resources from a backup. If a tool pruned the
    object, make the tool keep it until nothing needs it.""",
    false_alarms="""An uninstall deletes in any order, and controllers recreate some objects. Neither is reported unless
    pods fail, or the workload outlasts the threshold.""",
)
