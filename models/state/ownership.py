"""Who owns what, by owner references."""

from collections.abc import Iterable

from models.objects.cluster import SERVICE_NAME
from models.objects.meta import Object
from models.refs import Ref, related_ref
from models.state.indexes import discard


def owners(ref: Ref, of: Object) -> list[Ref]:
    found = [related_ref(it.api_version, it.kind, ref.namespace, it.name) for it in of.metadata.owner_references]
    # An EndpointSlice that another controller manages names its Service only in a label.
    if ref.kind == "EndpointSlice" and (service := of.metadata.labels.get(SERVICE_NAME)):
        found.append(Ref("Service", ref.namespace, service))
    return found


class Ownership:
    def __init__(self) -> None:
        self._owned: dict[Ref, dict[Ref, None]] = {}
        self._sets: dict[Ref, dict[Ref, None]] = {}  # the ReplicaSets that own something, by what they are named after

    def owned_by(self, owner: Ref) -> Iterable[Ref]:
        return self._owned.get(owner, ())

    def newest_of(self, owner: Ref) -> Iterable[Ref]:
        """What it owns, the last to be added first."""
        return reversed(self._owned.get(owner, {}))

    def sets_named_after(self, deployment: Ref) -> Iterable[Ref]:
        return self._sets.get(deployment, ())

    def add(self, ref: Ref, body: Object) -> None:
        for owner in owners(ref, body):
            if owner.kind == "ReplicaSet" and owner not in self._owned:
                self._sets.setdefault(_namesake(owner), {})[owner] = None
            self._owned.setdefault(owner, {})[ref] = None

    def remove(self, ref: Ref, body: Object) -> None:
        for owner in owners(ref, body):
            if discard(self._owned, owner, ref) and owner.kind == "ReplicaSet":
                discard(self._sets, _namesake(owner), owner)


def _namesake(replica_set: Ref) -> Ref:
    return Ref("Deployment", replica_set.namespace, replica_set.name.rpartition("-")[0])
