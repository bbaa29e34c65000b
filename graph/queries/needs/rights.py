"""Whether RBAC gives a ServiceAccount any rights: a binding that names it, of a role that exists."""

from graph.cluster_state import ClusterState
from models.kinds import BINDING_KINDS
from models.refs import Ref
from models.relations import Relation

# The API server creates these roles itself, so they exist even if the evidence lacks them.
_BUILT_IN = ("admin", "cluster-admin", "edit", "view", "extension-apiserver-authentication-reader")


def accounts_given(state: ClusterState, ref: Ref) -> list[Ref]:
    """The accounts that a role or a binding gives rights to, or did until it was deleted."""
    graph, deleted = state.graph, state.store.entries[ref].deleted
    bindings = [ref] if ref.kind in BINDING_KINDS else graph.after(ref, Relation.BINDS)
    edges = (edge for each in bindings for edge in graph.out_of(each) if edge.relation is Relation.GRANTS)
    return list({edge.then: None for edge in edges if edge.until in (None, deleted)})


def missing_role(state: ClusterState, account: Ref) -> Ref | None:
    """A role that is bound to it, and that does not exist."""
    return next((role for role in _roles(state, account) if _is_absent(state, role)), None)


def has_rights(state: ClusterState, account: Ref) -> bool:
    return not all(_is_absent(state, role) for role in _roles(state, account))


def _roles(state: ClusterState, account: Ref) -> list[Ref]:
    before = state.graph.before
    return [role for binding in before(account, Relation.GRANTS) for role in before(binding, Relation.BINDS)]


def _is_absent(state: ClusterState, role: Ref) -> bool:
    return state.store.absent(role) and role.name not in _BUILT_IN and not role.name.startswith("system:")
