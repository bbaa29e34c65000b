"""Which workloads belong to which ClusterOperator. No object states this, so it is inferred from relatedObjects."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from graph.queries.platform import PLATFORM_OBJECTS, is_shipped
from models.kinds import LONG_RUNNING_KINDS, kind_spelled
from models.objects.meta import Object
from models.objects.openshift import ClusterOperator, Related
from models.objects.workloads import Deployment
from models.references import Reference
from models.refs import CLUSTER_VERSION, Ref
from models.relations import Relation
from models.state.store import ObjectStore

_FILLER = {"openshift", "cluster", "operator"}


class _Claims:
    """What the operators' relatedObjects name."""

    def __init__(self, stated: dict[Ref, tuple[Related, ...]]) -> None:
        self.stated = stated
        self.related = {operator: _refs(related) for operator, related in stated.items()}
        self.workloads: dict[Ref, list[Ref]] = {}  # the operators that name each
        self.namespaces: dict[str, list[Ref]] = {}
        for operator, related in self.related.items():
            for each in related:
                if each.kind == "Namespace":
                    self.namespaces.setdefault(each.name, []).append(operator)
                elif each.kind in LONG_RUNNING_KINDS:
                    self.workloads.setdefault(each, []).append(operator)


class WorkloadIndex:
    def __init__(self, store: ObjectStore, earlier: "WorkloadIndex | None" = None) -> None:
        self.own: dict[Ref, Ref] = {}  # an operator's Deployment
        self.operands: dict[Ref, list[Ref]] = {}
        stated = {
            entry.ref: entry.object.status.related_objects
            for entry in store.of_kind("ClusterOperator")
            if isinstance(entry.object, ClusterOperator)
        }
        # Workloads come and go more often than relatedObjects change.
        self._claims: _Claims = earlier._claims if earlier and earlier._claims.stated == stated else _Claims(stated)
        self._related = self._claims.related
        self._match_deployments(store)
        self._match_operands(store)
        self.operator_of = {each: operator for operator in self._related for each in self.workloads(operator)}

    def could_claim(self, ref: Ref, workload: Object) -> bool:
        """Whether this workload's coming or going can change the index. Most in a large cluster cannot."""
        shipped = isinstance(workload, Deployment) and _shipped_in_release(workload)
        return shipped or bool(self._near(ref))

    def workloads(self, operator: Ref) -> list[Ref]:
        own = self.own.get(operator)
        return [*([own] if own else []), *self.operands.get(operator, ())]

    def differences(self, earlier: "WorkloadIndex") -> list[Ref]:
        """The operators whose edges are not the same in both."""
        operators = earlier._related | self._related
        return [each for each in operators if self._entry(each) != earlier._entry(each)]

    def edges(self, operator: Ref) -> Iterator[Reference]:
        if operator not in self._related:
            return
        yield Reference(operator, CLUSTER_VERSION, Relation.PART_OF_RELEASE)
        if own := self.own.get(operator):
            yield Reference(own, operator, Relation.RUNS_OPERATOR)
        yield from (Reference(each, operator, Relation.OPERAND, inferred=True) for each in self.operands[operator])
        for each in self._related[operator]:
            if each not in (operator, CLUSTER_VERSION) and each.kind != "ClusterOperator":
                yield Reference(each, operator, Relation.RELATED)
        for each, platform in PLATFORM_OBJECTS.items():
            if operator.name in platform.readers:
                yield Reference(each, operator, Relation.READS, inferred=True)

    def _entry(self, operator: Ref) -> object:
        return self._related.get(operator), self.own.get(operator), self.operands.get(operator)

    def _near(self, workload: Ref) -> list[Ref]:
        """The operators that name this workload or its namespace."""
        return self._claims.workloads.get(workload, []) + self._claims.namespaces.get(workload.namespace, [])

    def _match_deployments(self, store: ObjectStore) -> None:
        """Pair operators with Deployments, the likeliest pair first, as several operators can share a namespace."""
        by_name: dict[frozenset[str], list[Ref]] = {}
        for operator in self._related:
            by_name.setdefault(_words(operator.name), []).append(operator)
        pairs = []
        for ref, deployment in store.all("Deployment", Deployment):
            near = self._near(ref)
            namesakes = by_name.get(_words(ref.name), []) if ref.name.endswith("operator") else []
            shipped = bool(near or namesakes) and _shipped_in_release(deployment)
            for operator in {*near, *namesakes} if shipped else set(near).intersection(namesakes):
                likeness = _similarity(ref.name, operator.name)
                pairs.append((-likeness, not shipped, "operator" not in ref.name, operator not in near, operator, ref))
        taken = set()
        for *_, operator, ref in sorted(pairs):
            if operator not in self.own and ref not in taken:
                self.own[operator] = ref
                taken.add(ref)

    def _match_operands(self, store: ObjectStore) -> None:
        """A workload belongs to the operator that names it, or else to the only operator of its namespace."""
        homes = Counter(own.namespace for own in self.own.values())
        taken = set(self.own.values())
        for operator, related in self._related.items():
            self.operands[operator] = [
                e for e in related if e.kind in LONG_RUNNING_KINDS and e not in taken and store.present(e)
            ]
            taken.update(self.operands[operator])
        by_namespace: dict[str, set[Ref]] = {}
        for kind in LONG_RUNNING_KINDS:
            for entry in store.of_kind(kind):
                by_namespace.setdefault(entry.ref.namespace, set()).add(entry.ref)
        for operator, related in self._related.items():
            home = self.own[operator].namespace if operator in self.own else None
            for each in related:
                if each.kind != "Namespace" or not (found := by_namespace.get(each.name)):
                    continue
                sole_claim = len(self._claims.namespaces[each.name]) == 1 and not homes[each.name]
                alone = homes[home] == 1 if each.name == home else sole_claim
                if alone or _words(each.name) == _words(operator.name):
                    self.operands[operator] += sorted(found - taken)
                    taken.update(found)


@lru_cache(maxsize=256)
def _refs(related: tuple[Related, ...]) -> tuple[Ref, ...]:
    return tuple(dict.fromkeys(_ref(each) for each in related if each.name))


def _ref(related: Related) -> Ref:
    spelled = f"{related.resource}.{related.group}"
    known = kind_spelled(spelled)
    return Ref(known.label if known else spelled.rstrip("."), related.namespace, related.name)


def _shipped_in_release(deployment: Deployment) -> bool:
    return is_shipped(deployment.metadata) or bool(deployment.spec.template.spec.release)


@lru_cache(maxsize=4096)
def _similarity(one: str, other: str) -> float:
    return len(_words(one) & _words(other)) / max(1, len(_words(one) | _words(other)))


@lru_cache(maxsize=4096)
def _words(name: str) -> frozenset[str]:
    return frozenset(name.split("-")) - _FILLER
