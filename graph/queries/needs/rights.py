"""Whether RBAC gives a ServiceAccount any rights: a binding that names it, of a role that exists."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from graph.cluster_state import ClusterState
from graph.dependencies import Edge
from models.kinds import BINDING_KINDS
from models.refs import Ref
from models.relations import Relation

# The API server creates these roles itself, so they exist even if the evidence lacks them.
_BUILT_IN = ("admin", "cluster-admin", "edit", "view", "extension-apiserver-authentication-reader")


class RightsChange(NamedTuple):
    at: datetime
    ref: Ref  # the role or the binding


def accounts_given(state: ClusterState, ref: Ref) -> list[Ref]:
    """The accounts that a role or a binding gives rights to, or did until its latest change."""
    graph, entry = state.graph, state.store.entries[ref]
    bindings = [ref] if ref.kind in BINDING_KINDS else graph.after(ref, Relation.BINDS)
    edges = (edge for each in bindings for edge in graph.out_of(each) if edge.relation is Relation.GRANTS)
    return list({edge.then: None for edge in edges if edge.until in (None, entry.deleted or entry.seen)})


def missing_role(state: ClusterState, account: Ref) -> Ref | None:
    """A role that is bound to it, and that does not exist."""
    return next((role for role in _roles(state, account) if _is_absent(state, role)), None)


def has_rights(state: ClusterState, account: Ref) -> bool:
    return not all(_is_absent(state, role) for role in _roles(state, account))


def rights_given(state: ClusterState, account: Ref) -> RightsChange | None:
    """When it got the first of the roles that it has. None if it has none, or had one before the evidence begins."""
    firsts = []
    for edge, role in _grants(state, account):
        if edge.until is None and not _is_absent(state, role):
            steps = [RightsChange(edge.since, edge.first)] if edge.since else []
            if (entry := state.store.present(role)) and entry.witnessed and entry.created and not entry.last_deleted:
                steps.append(RightsChange(entry.created, role))
            if not steps:
                return None
            firsts.append(max(steps))
    return min(firsts, default=None)


def rights_lost(state: ClusterState, account: Ref) -> RightsChange | None:
    """When it last lost a role: the role or the binding was deleted, or the binding stopped naming the account."""
    ends = []
    for edge, role in _grants(state, account):
        entry = state.store.entries.get(role)
        steps = ((edge.until, edge.first), (entry.deleted if entry else None, role))
        ends += sorted(RightsChange(at, ref) for at, ref in steps if at)[:1]
    return max(ends, default=None)


def _grants(state: ClusterState, account: Ref) -> Iterator[tuple[Edge, Ref]]:
    """The edge from each binding that names it or once did, with the binding's role."""
    for edge in state.graph.into(account):
        if edge.relation is Relation.GRANTS:
            roles = [each.first for each in state.graph.into(edge.first) if each.relation is Relation.BINDS]
            yield from ((edge, role) for role in roles[-1:])


def _roles(state: ClusterState, account: Ref) -> Iterator[Ref]:
    return (role for edge, role in _grants(state, account) if edge.until is None)


def _is_absent(state: ClusterState, role: Ref) -> bool:
    return state.store.absent(role) and role.name not in _BUILT_IN and not role.name.startswith("system:")
