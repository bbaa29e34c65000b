"""Which workload runs the controller of a custom kind. No object states this, so it is inferred from OLM and RBAC."""

import re

from graph.dependencies import Dependencies
from models.kinds import LONG_RUNNING_KINDS, RBAC_KINDS
from models.objects.cluster import Role
from models.objects.olm import ClusterServiceVersion
from models.refs import Ref
from models.relations import Relation
from models.state.changes import Change
from models.state.store import ObjectStore
from models.words import letters

KINDS = RBAC_KINDS | {"ClusterServiceVersion", *LONG_RUNNING_KINDS}
_WRITES = frozenset({"update", "patch", "*"})
_OPERATOR_WORDS = re.compile("(?:-(?:operator|controller|manager|system))+$")
_COMMON_PARTS = frozenset(map(letters, ("k8s", "x-k8s", "kube", "openshift", "cluster", "operator")))
_MOST = 3


class Controllers:
    def __init__(self, store: ObjectStore, graph: Dependencies) -> None:
        self._store, self._graph = store, graph
        self._roles: dict[tuple[str, str], list[Ref]] | None = None
        self._known: dict[str, list[Ref]] = {}

    def note(self, change: Change) -> None:
        if change.ref.kind.endswith("Role"):
            self._roles = None
        if change.before is None or change.deleted or change.ref.kind not in LONG_RUNNING_KINDS:
            self._known.clear()

    def of(self, kind: str) -> list[Ref]:
        """The workloads of the OLM package that owns the kind, or else those that may write its status."""
        if kind not in self._known:
            found = self._of_package(kind) or self._users(self.accounts(kind)) or self._by_name(kind)
            vendor = letters(kind.partition(".")[2].partition(".")[0])
            if len(found) > 1:
                found = [each for each in found if vendor in letters(each.namespace + each.name)] or found
            self._known[kind] = found if len(found) <= _MOST else []
        return self._known[kind]

    def accounts(self, kind: str, whole_group: bool = True) -> set[Ref]:
        """The ServiceAccounts that may write the status of this very kind, or else its whole group."""
        profile, graph = self._store.catalog.profile(kind), self._graph
        keys = ((profile.group, profile.plural), (profile.group, "*"))[: 1 + whole_group] if profile else ()
        roles = next(filter(None, map(self._status_writers().get, keys)), [])
        bindings = (binding for role in roles for binding in graph.after(role, Relation.BINDS))
        return {account for binding in bindings for account in graph.after(binding, Relation.GRANTS)}

    def _of_package(self, kind: str) -> list[Ref]:
        definition = self._store.catalog.definitions.get(kind)
        return [
            workload
            for ref in (self._graph.after(definition, Relation.REQUIRES) if definition else ())
            if definition and (csv := self._store.get(ref, ClusterServiceVersion))
            if any(each.name == definition.name for each in csv.spec.customresourcedefinitions.owned)
            for workload in self._store.owned_by(ref)
            if workload.kind in LONG_RUNNING_KINDS
        ]

    def _by_name(self, kind: str) -> list[Ref]:
        """Where the evidence has no roles: the one operator whose name or namespace is a part of the API group."""
        if self._status_writers():
            return []
        parts = {letters(each) for each in kind.split(".")[1:-1]} - _COMMON_PARTS
        found = [
            ref
            for each in ("Deployment", "StatefulSet")
            for ref in (entry.ref for entry in self._store.of_kind(each))
            if ref.name.endswith(("operator", "controller", "controller-manager"))
            and not parts.isdisjoint(letters(_OPERATOR_WORDS.sub("", name)) for name in (ref.name, ref.namespace))
        ]
        return found if len(found) == 1 else []

    def _users(self, accounts: set[Ref]) -> list[Ref]:
        users = (user for account in accounts for user in self._graph.after(account, Relation.RUNS_AS))
        return sorted(each for each in users if each.kind in LONG_RUNNING_KINDS)

    def _status_writers(self) -> dict[tuple[str, str], list[Ref]]:
        if self._roles is None:
            self._roles = {}
            for ref, role in (*self._store.all("Role", Role), *self._store.all("ClusterRole", Role)):
                for grant in role.rules or ():
                    if not grant.verbs or not _WRITES.isdisjoint(grant.verbs):
                        statuses = (each for each in grant.resources if each.endswith("/status") or each == "*")
                        for plural in (each.removesuffix("/status") for each in statuses):
                            for group in grant.api_groups:
                                self._roles.setdefault((group, plural), []).append(ref)
        return self._roles
