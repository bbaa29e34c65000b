"""Which pool a node is in, and how far each pool is."""

from collections.abc import Sequence

from msgspec.structs import replace

from models.objects.cluster import Node
from models.objects.meta import Object
from models.objects.openshift import ClusterOperator, MachineConfigPool
from models.refs import NODE_OPERATOR, Ref
from models.report import NodeUpdate, Pool
from models.state.store import ObjectStore
from models.state.update import Update

_MACHINE_CONFIG = "MachineConfig.machineconfiguration.openshift.io"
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


def with_idle_nodes(store: ObjectStore, pools: Sequence[Pool], updates: Sequence[NodeUpdate]) -> tuple[Pool, ...]:
    """Name the nodes that nothing is working on, in each pool that is behind."""
    behind = {each.name: each for each in pools if each.updated < each.nodes}
    busy = {each.node for each in updates if each.until is None}
    pending: dict[str, list[str]] = {name: [] for name in behind}
    cordoned: dict[str, list[str]] = {name: [] for name in behind}
    for ref, node in store.all("Node", Node) if behind else ():
        owner = None if str(ref) in busy else pool_of(store, node)
        if owner and owner.name in behind and (pool := store.get(owner, MachineConfigPool)):
            # A pool that is not behind by its own count has yet to get the new configuration.
            if not pool.behind or node.metadata.annotations.current_config != pool.spec.configuration.name:
                pending[owner.name].append(str(ref))
            elif node.spec.unschedulable:
                cordoned[owner.name].append(str(ref))
    return tuple(
        replace(each, pending=tuple(sorted(pending[each.name])), cordoned=tuple(sorted(cordoned[each.name])))
        if each.name in behind
        else each
        for each in pools
    )


def _awaits_its_turn(store: ObjectStore, update: Update, pool: MachineConfigPool) -> bool:
    """Until machine-config renders the new release's configuration, a pool counts all its nodes as updated."""
    operator, settled = store.get(NODE_OPERATOR, ClusterOperator), pool.condition("Updated", "True")
    since = settled.last_transition_time if settled else None
    if not (update.under_way and update.is_update and update.started and operator and since):
        return False
    config = store.get(Ref(_MACHINE_CONFIG, "", pool.spec.configuration.name), Object)
    is_old = config is not None and config.metadata.annotations.rendered_for not in ("", update.target)
    return operator.version != update.target and (is_old or since <= update.started) and not pool.behind
