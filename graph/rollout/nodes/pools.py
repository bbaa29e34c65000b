"""Which pool a node is in, and how far each pool is."""

from models.objects.cluster import Node
from models.objects.openshift import ClusterOperator, MachineConfigPool
from models.refs import NODE_OPERATOR, Ref
from models.report import Pool
from models.state.store import ObjectStore
from models.state.update import Update

_POOL_LABELS = (
    "cloud.google.com/gke-nodepool",
    "eks.amazonaws.com/nodegroup",
    "kubernetes.azure.com/agentpool",
    "karpenter.sh/nodepool",
    "kops.k8s.io/instancegroup",
    "hypershift.openshift.io/nodePool",
)


def pool_of(store: ObjectStore, node: Node) -> Ref | None:
    """A node that is in `worker` and another pool belongs to the other."""
    found = store.all("MachineConfigPool", MachineConfigPool)
    labels = node.metadata.labels
    matching = [ref for ref, pool in found if pool.spec.node_selector and pool.spec.node_selector.matches(labels)]
    return min(matching, key=lambda ref: (ref.name != "master", ref.name == "worker", ref), default=None)


def pool_name(store: ObjectStore, node: Node) -> str | None:
    """Its MachineConfigPool, or the node group of a managed cluster."""
    pool = pool_of(store, node)
    return pool.name if pool else next(filter(None, map(node.metadata.labels.get, _POOL_LABELS)), None)


def pools(store: ObjectStore, update: Update) -> tuple[Pool, ...]:
    found = []
    for ref, pool in sorted(store.all("MachineConfigPool", MachineConfigPool), key=lambda pair: pair[0]):
        updated = 0 if _awaits_its_turn(store, update, pool) else pool.status.updated_machine_count
        found.append(Pool(ref.name, pool.status.machine_count, updated, pool.spec.paused, pool.max_unavailable))
    return tuple(found)


def _awaits_its_turn(store: ObjectStore, update: Update, pool: MachineConfigPool) -> bool:
    """Until machine-config renders the new release's configuration, a pool counts all its nodes as updated."""
    operator, settled = store.get(NODE_OPERATOR, ClusterOperator), pool.condition("Updated", "True")
    since = settled.last_transition_time if settled else None
    if not (update.under_way and update.is_update and update.started and operator and since):
        return False
    return operator.version != update.target and since <= update.started and not pool.behind
