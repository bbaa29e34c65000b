"""A manifest changes a field that cannot be changed. Only preflight applies this rule."""

from graph.engine.rule import Explanation

ABOUT = Explanation(
    name="immutable-change",
    title="A manifest changes an immutable field, so the API server will refuse it",
    mechanism="""For example, a new chart changes a Deployment's `spec.selector`, and the upgrade fails with "field is
    immutable". Other immutable fields are a RoleBinding's `roleRef`, a StatefulSet's `volumeClaimTemplates` and a CRD's
    `scope`. The API server refuses the manifest on every retry. On OpenShift, the update stops at that manifest. A
    fresh install works, so only a test of the upgrade shows the fault.""",
    evidence="""`preflight` compares each manifest with the cluster or `--from-release`, after filling in defaults.
    Afterwards, `replay` reports the refusal as `unattributed-failure`.""",
    remedy="""Keep the old value, or rename the object. On a stuck cluster, delete the object so that it is created
    again. Check first what is lost with it: a PersistentVolumeClaim's data, a CRD's objects, or all of a workload's
    pods.""",
    false_alarms="""A recreated object may change. rolltrace recognises hooks, Argo CD's `Force=true` and role bindings,
    Flux's `force` annotation, a Job's TTL and a tombstone. It cannot see options on an Application or Kustomization,
    `helm upgrade --force`, or scripts. A recreated claim or CRD is a warning, because its data is lost.""",
)
