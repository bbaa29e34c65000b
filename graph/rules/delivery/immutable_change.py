"""A manifest changes a field that cannot be changed. Only preflight applies this rule."""

from graph.engine.rule import Explanation

ABOUT = Explanation(
    name="immutable-change",
    title="A release changes a field that the API server will not let it change",
    mechanism="""Some fields are fixed once an object exists: a binding's `roleRef`, a workload's selector, a
    StatefulSet's claim templates, a CustomResourceDefinition's scope. The API server refuses a manifest that changes
    one, on every retry, and the cluster-version operator gets no further than that manifest. A fresh install is not
    affected, so only a test of the update shows it.""",
    evidence="""`rolltrace preflight` compares each manifest with the cluster's object, or with its manifest in
    `--from-release`, after filling in the server's defaults. Once it has happened, `replay` reports the refusal as
    `unattributed-failure`.""",
    remedy="""Keep the old value, or give the object a new name and delete the old one. On a cluster that is stuck
    already, deleting the object lets it be created anew. Check first what is lost with it: a PersistentVolumeClaim's
    data, a CRD's objects, or all of a workload's pods.""",
    false_alarms="""An object that is deleted and made again may change. These are recognised: hooks, Argo CD's
    `Force=true` and its handling of role bindings, Flux's `force` annotation, a Job's TTL, and a tombstone ahead of the
    manifest. An option that is set on the Application or the Kustomization, `helm upgrade --force` or a script is
    not. A PersistentVolumeClaim or CRD that will be made again is a warning, because its data is lost.""",
)
