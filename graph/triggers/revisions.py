"""A workload's last change, if we did not see it: the difference between its two newest revisions."""

from datetime import datetime
from typing import Any, NamedTuple

import msgspec

from graph.queries.workloads import pods_of, spec_writers
from graph.queries.writes import UNSEEN_FIELD, changed
from models.objects.workloads import ReplicaSet
from models.refs import Ref
from models.report import FieldChange, Trigger
from models.state.differences import differences, fields_of
from models.state.store import ObjectStore

_HASH_LABELS = ("pod-template-hash", "controller-revision-hash")
_WRITTEN_THEN = 5  # seconds between a write to the workload and the revision that it made


class Revision(NamedTuple):
    number: int
    at: datetime | None
    template: dict[str, Any]


def last_revision(store: ObjectStore, workload: Ref) -> Trigger | None:
    entry = store.present(workload)
    revisions = _of_replica_sets(store, workload) if workload.kind == "Deployment" else _of_pods(store, workload)
    if entry is None or len(revisions) < 2:
        return None
    old, new = sorted(revisions, key=lambda each: each.number)[-2:]
    writes = spec_writers(entry.object)
    # A rollback reuses an old ReplicaSet, so only the write to the workload dates it.
    at = new.at if new.at and old.at and new.at >= old.at else max(writes)[0] if writes else None
    actor = next((name for time, name in writes if at and abs((time - at).total_seconds()) <= _WRITTEN_THEN), None)
    sides = (fields_of({"spec": {"template": each.template}}) for each in (old, new))
    fields = tuple(FieldChange(*each) for each in differences(*sides) if not each.path.endswith(_HASH_LABELS))
    what = changed(fields) or UNSEEN_FIELD
    return Trigger(
        at=at, object=str(workload), actor=actor, fields=fields, summary=f"{actor or 'the last rollout'} changed {what}"
    )


def _of_replica_sets(store: ObjectStore, deployment: Ref) -> list[Revision]:
    return [
        Revision(int(number), each.metadata.creation_timestamp, msgspec.to_builtins(each.spec.template))
        for ref in store.owned_by(deployment)
        if (each := store.get(ref, ReplicaSet)) and each.spec.template.spec.containers
        if (number := each.metadata.annotations.revision).isdecimal() and len(number) < 10
    ]


def _of_pods(store: ObjectStore, workload: Ref) -> list[Revision]:
    """One revision for each controller-revision-hash, from its oldest pod.

    Volume mounts differ per pod, so are left out.
    """
    firsts: dict[str, Revision] = {}
    for pod in pods_of(store, workload).values() if workload.kind in ("StatefulSet", "DaemonSet") else ():
        name, at = pod.metadata.labels.get("controller-revision-hash"), pod.metadata.creation_timestamp
        if name and at and (name not in firsts or at.timestamp() < firsts[name].number):
            containers = [each | {"volumeMounts": None} for each in msgspec.to_builtins(pod.spec.containers)]
            firsts[name] = Revision(int(at.timestamp()), at, {"spec": {"containers": containers}})
    return list(firsts.values())
