"""A Deployment that OLM gave to a new ClusterServiceVersion (CSV) while the old CSV still owned its ServiceAccount."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from graph.cluster_state import ClusterState
from graph.dependencies import Edge
from graph.queries.workloads import workload_or_self
from models.objects.olm import ClusterServiceVersion
from models.refs import Ref
from models.relations import Relation

_SAME_UPGRADE = timedelta(minutes=2)


class Handover(NamedTuple):
    workload: Ref
    account: Ref
    at: datetime
    version: Ref  # the new CSV; in an audit log, which has no owner references, the new ReplicaSet
    previous: tuple[Ref, ...] = ()  # the CSVs that owned the account then


def handovers(state: ClusterState, workload: Ref) -> Iterator[Handover]:
    runs_as = [edge for edge in state.graph.into(workload) if edge.relation is Relation.RUNS_AS]
    for new, at in ((edge.first, edge.since) for edge in _csv_edges(state, workload) if edge.since):
        had = {edge.first for edge in _csv_edges(state, workload) if _holds(edge, at)} - {new}
        body = entry.object if (entry := state.store.entries.get(new)) else None
        replaces = body.spec.replaces if isinstance(body, ClusterServiceVersion) else ""
        for account in (edge.first for edge in runs_as if _holds(edge, at) and edge.until != at):
            owners = tuple(edge.first for edge in _csv_edges(state, account) if _holds(edge, at))
            if owners and all(each in had or each.name == replaces for each in owners):
                yield Handover(workload, account, at, new, owners)


def inferred_handover(state: ClusterState, account: Ref) -> Handover | None:
    """The garbage collector deleted the account just after a Deployment of its namespace rolled, and it is back."""
    entry = state.store.entries[account]
    lost = entry.last_deleted
    if not (lost and "garbage-collector" in entry.deleted_by and entry.seen - lost <= _SAME_UPGRADE):
        return None
    recent = [
        (each.ref.name.startswith(account.name), each.created, each.ref)
        for each in state.store.of_kind("ReplicaSet", account.namespace)
        if each.created and lost - _SAME_UPGRADE <= each.created <= lost
    ]
    if not recent:
        return None
    _, at, replica_set = max(recent)
    return Handover(workload_or_self(state.store, replica_set), account, at, replica_set)


def lost_and_ready(state: ClusterState, handover: Handover) -> tuple[datetime | None, datetime | None]:
    """When the account was deleted with the old CSV, if it was; and when the new CSV adopted or recreated it."""
    entry = state.store.entries.get(handover.account)
    periods = entry.history.periods if entry else ()
    turns = [at for edge in _csv_edges(state, handover.account) for at in (edge.since, edge.until) if at]
    turns += [each.since for each in periods if each.status is None]
    turned = min((at for at in turns if at >= handover.at), default=None)
    for index, period in enumerate(periods):
        if period.status is None and period.since == turned:
            return turned, next((each.since for each in periods[index + 1 :]), None)
    return None, turned


def lost_in_handover(state: ClusterState, workload: Ref, account: Ref) -> bool:
    """Whether the account's latest deletion was the end of such a race, which is a finding of its own."""
    entry = state.store.entries.get(account)
    races = (each for each in handovers(state, workload) if each.account == account)
    return bool(
        entry and entry.last_deleted and any(lost_and_ready(state, it)[0] == entry.last_deleted for it in races)
    )


def _csv_edges(state: ClusterState, ref: Ref) -> Iterator[Edge]:
    owning = (edge for edge in state.graph.into(ref) if edge.relation is Relation.OWNS)
    return (edge for edge in owning if edge.first.kind == "ClusterServiceVersion")


def _holds(edge: Edge, at: datetime) -> bool:
    return (edge.since is None or edge.since <= at) and (edge.until is None or at <= edge.until)
