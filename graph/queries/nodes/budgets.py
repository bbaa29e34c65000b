"""An index that finds the PodDisruptionBudgets that select a pod, without trying every budget in its namespace."""

from models.objects.cluster import PodDisruptionBudget
from models.refs import Ref
from models.state.changes import Change
from models.state.indexes import discard
from models.state.store import ObjectStore

Labels = dict[str, str]
_Keys = tuple[str, ...]


class Budgets:
    def __init__(self, store: ObjectStore) -> None:
        self._store = store
        # By namespace, then by the label keys that a selector fixes, then by their values.
        self._index: dict[str, dict[_Keys, dict[_Keys, dict[Ref, None]]]] = {}
        for ref, budget in store.all("PodDisruptionBudget", PodDisruptionBudget):
            self._add(ref, budget)

    def note(self, change: Change) -> None:
        if isinstance(change.before, PodDisruptionBudget):
            self._remove(change.ref, change.before)
        if isinstance(change.object, PodDisruptionBudget) and not change.deleted:
            self._add(change.ref, change.object)

    def selecting(self, namespace: str, labels: Labels) -> dict[Ref, PodDisruptionBudget]:
        return {
            ref: budget
            for keys, by_values in self._index.get(namespace, {}).items()
            for ref in by_values.get(tuple(labels.get(key, "") for key in keys), ())
            if (budget := self._store.get(ref, PodDisruptionBudget)) and budget.spec.selector
            if budget.spec.selector.matches(labels)
        }

    def _add(self, ref: Ref, budget: PodDisruptionBudget) -> None:
        for labels in required_labels(budget):
            by_values = self._index.setdefault(ref.namespace, {}).setdefault(tuple(labels), {})
            by_values.setdefault(tuple(labels.values()), {})[ref] = None

    def _remove(self, ref: Ref, budget: PodDisruptionBudget) -> None:
        for labels in required_labels(budget):
            by_values = self._index.get(ref.namespace, {}).get(tuple(labels), {})
            if discard(by_values, tuple(labels.values()), ref) and not by_values:
                discard(self._index, ref.namespace, tuple(labels))


def required_labels(budget: PodDisruptionBudget) -> list[Labels]:
    """Sets of labels for the index. Every pod that the budget selects has all labels of at least one set."""
    selector = budget.spec.selector
    if selector is None:
        return []
    if not (selector.match_labels or selector.match_expressions):
        return [] if budget.api_version == "policy/v1beta1" else [{}]  # an empty selector changed its meaning in v1
    fixed = dict(sorted(selector.match_labels.items()))
    choice = next((each for each in selector.match_expressions if each.operator == "In"), None)
    return [fixed | {choice.key: value} for value in choice.values] if choice else [fixed]
