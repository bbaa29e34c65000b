"""Workloads by the labels of their pod templates, so that a selector need not be tried on every one."""

from collections.abc import Iterable

from models.objects.meta import Object
from models.objects.workloads import Workload
from models.refs import Ref
from models.state.indexes import discard


class TemplateLabels:
    def __init__(self) -> None:
        self._labelled: dict[tuple[str, str, str], dict[Ref, None]] = {}

    def matching(self, namespace: str, selector: dict[str, str]) -> list[Ref]:
        """An empty selector matches nothing, as a Service's does."""
        groups = sorted((self._labelled.get((namespace, *label), {}) for label in selector.items()), key=len)
        return sorted(ref for ref in groups[0] if all(ref in each for each in groups)) if groups else []

    def add(self, ref: Ref, body: Object) -> None:
        for label in _labels(body):
            self._labelled.setdefault((ref.namespace, *label), {})[ref] = None

    def remove(self, ref: Ref, body: Object) -> None:
        for label in _labels(body):
            discard(self._labelled, (ref.namespace, *label), ref)


def _labels(body: Object) -> Iterable[tuple[str, str]]:
    return body.spec.template.metadata.labels.items() if isinstance(body, Workload) else ()
