"""Something was deleted while it was still needed."""

from graph.engine.rule import Explanation

ABOUT = Explanation(
    name="removed-prerequisite",
    title="Something was deleted while it was still needed",
    mechanism="""An object, such as a ServiceAccount, Secret or ConfigMap, is deleted while a workload, or a pod of
    its previous template, still names it. Running pods carry on, and the next one cannot start. It is an error once
    pods fail for a while, and a warning if they fail briefly or the object only stays away. The same goes for a custom
    resource that stops being ready when what it refers to is deleted. All that need one object make one finding.""",
    evidence="""The deletion, in a watch stream or an audit log, and the refusals that follow it. An audit log adds who
    deleted it. Where the deletion was not seen, it is inferred from a pod that started with the object and now lacks
    it.""",
    remedy="""Restore the object, and the custom resources of a CRD from a backup. If a tool pruned it, have the tool
    keep it until nothing needs it.""",
    false_alarms="""An uninstall deletes objects in any order, and controllers delete some in order to make them anew.
    Neither is reported unless the workload outlasts the threshold, or its pods fail. A running pod whose volume
    cannot be refreshed has not failed.""",
)
