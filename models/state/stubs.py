"""Placeholder objects, for sources such as audit logs that show changes without the object's body."""

from datetime import datetime

from msgspec.structs import replace

from models.kinds import KINDS
from models.objects.meta import Condition, Metadata, Object, Other
from models.objects.openshift import ClusterOperator, Version
from models.refs import Ref


def stub(ref: Ref) -> Object:
    metadata = Metadata(name=ref.name, namespace=ref.namespace)
    known = KINDS.get(ref.kind)
    struct = (known.struct if known else None) or Other
    return struct(metadata=metadata, kind=ref.kind) if issubclass(struct, Other) else struct(metadata=metadata)


def with_condition(before: Object, condition: Condition, at: datetime) -> Object:
    # A source may repeat a status to give a new message; that is not a transition.
    same = before.condition(condition.type, condition.status)
    since = same.last_transition_time if same else condition.last_transition_time or at
    others = (each for each in before.status.conditions if each.type != condition.type)
    conditions = (*others, replace(condition, last_transition_time=since))
    return replace(before, status=replace(before.status, conditions=conditions))


def with_version(before: Object, name: str, version: str) -> Object:
    if not isinstance(before, ClusterOperator):
        return before
    versions = (*(each for each in before.status.versions if each.name != name), Version(name, version))
    return replace(before, status=replace(before.status, versions=versions))
