"""Something was deleted while it was still needed."""

from graph.engine.rule import Explanation

ABOUT = Explanation(
    name="removed-prerequisite",
    title="Something was deleted while it was still needed",
    mechanism="""An object is deleted while a workload, an old pod or a custom resource still names it. Running pods
    carry on, but the next one cannot start.""",
    evidence="""The deletion, in a stream or an audit log, and the failures after it. Otherwise it is inferred from
    operators' messages, or from a pod that once had the object.""",
    remedy="""Restore the object, and the custom resources of a CRD from a backup. If a tool pruned it, have the tool
    keep it until nothing needs it.""",
    false_alarms="""An uninstall deletes in any order, and controllers recreate some objects. Neither is reported unless
    pods fail, or the workload outlasts the threshold.""",
)
