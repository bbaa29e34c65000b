"""Which objects each key of a rule follows. A change of one of them queues the key again."""

from collections.abc import Hashable, Iterable, Iterator
from typing import Generic, TypeVar

from graph.cluster_state import ClusterState
from graph.queries.needs.rights import accounts_given
from graph.queries.workloads import workload_or_self
from models.kinds import RBAC_KINDS
from models.refs import Ref
from models.state.changes import Change
from models.state.ownership import owners

T = TypeVar("T", bound=Hashable)


class Followers(Generic[T]):
    def __init__(self, state: ClusterState) -> None:
        self._state = state
        self.by_object: dict[Ref, dict[T, None]] = {}  # empty while nothing is wrong
        self._followed: dict[T, set[Ref]] = {}

    def add(self, follower: T, refs: Iterable[Ref]) -> None:
        for ref in refs:
            self.by_object.setdefault(ref, {})[follower] = None
            self._followed.setdefault(follower, set()).add(ref)

    def remove(self, follower: T) -> None:
        for ref in self._followed.pop(follower, ()):
            del self.by_object[ref][follower]
            if not self.by_object[ref]:
                del self.by_object[ref]

    def of(self, change: Change) -> Iterator[T]:
        """A change also counts for the workload or the owner, and that of a role or a binding for its accounts."""
        ref = change.ref
        if ref.kind in ("Pod", "ReplicaSet"):
            related = [workload_or_self(self._state.store, ref)]
        else:
            related = accounts_given(self._state, ref) if ref.kind in RBAC_KINDS else owners(ref, change.object)
        return (follower for each in (ref, *related) for follower in self.by_object.get(each, ()))
