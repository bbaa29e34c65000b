"""What RBAC says about a ServiceAccount. Only bindings that name it count, not those of the groups that it is in."""

from models.objects.cluster import CustomResourceDefinition, Role, RoleBinding
from models.refs import Ref, owner_namespace
from models.state.store import ObjectStore

BINDING_KINDS = frozenset({"RoleBinding", "ClusterRoleBinding"})
_USER_PREFIX = "system:serviceaccount:"


def accounts_bound(ref: Ref, binding: RoleBinding) -> list[Ref]:
    accounts = []
    for subject in binding.subjects:
        if subject.kind == "ServiceAccount":
            accounts.append(Ref("ServiceAccount", subject.namespace or ref.namespace, subject.name))
        elif subject.name.startswith(_USER_PREFIX):
            namespace, _, name = subject.name.removeprefix(_USER_PREFIX).partition(":")
            accounts.append(Ref("ServiceAccount", namespace, name))
    return accounts


def accounts_controlling(store: ObjectStore, definition: CustomResourceDefinition) -> set[Ref]:
    """Those that may write the status of this very kind, as its controller does."""
    status = f"{definition.spec.names.plural}/status"
    return {
        account
        for kind in BINDING_KINDS
        for ref, binding in store.all(kind, RoleBinding)
        if (role := store.get(_role_of(ref, binding), Role))
        if any(definition.spec.group in each.api_groups and status in each.resources for each in role.rules or ())
        for account in accounts_bound(ref, binding)
    }


def _role_of(ref: Ref, binding: RoleBinding) -> Ref:
    kind = binding.role_ref.kind
    return Ref(kind, owner_namespace(kind, ref.namespace), binding.role_ref.name)
