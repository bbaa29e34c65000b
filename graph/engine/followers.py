"""Which objects each key of a rule follows. A change of one of them queues the key again."""

from collections.abc import Hashable, Iterator
from typing import TypeVar

from graph.cluster_state import ClusterState
from graph.queries.needs.rights import accounts_given
from graph.queries.workloads import workload_or_self
from models.kinds import RBAC_KINDS
from models.refs import Ref
from models.state.changes import Change
from models.state.indexes import Subscriptions
from models.state.ownership import owners

T = TypeVar("T", bound=Hashable)


class Followers(Subscriptions[Ref, T]):
    def __init__(self, state: ClusterState) -> None:
        super().__init__()
        self._state = state

    def of(self, change: Change) -> Iterator[T]:
        """A change also counts for the workload or the owner, and that of a role or a binding for its accounts."""
        ref = change.ref
        if ref.kind in ("Pod", "ReplicaSet"):
            related = [workload_or_self(self._state.store, ref)]
            if ref.kind == "Pod" and not change.object.metadata.uid:  # an audit log has only the pod's name
                related.append(Ref("ReplicaSet", ref.namespace, ref.name.rpartition("-")[0]))
        else:
            related = accounts_given(self._state, ref) if ref.kind in RBAC_KINDS else owners(ref, change.object)
        return (follower for each in (ref, *related) for follower in self.members.get(each, ()))
