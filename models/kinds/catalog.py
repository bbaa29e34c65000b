"""The kinds of one cluster: those with a profile, and those that its CRDs and objects show."""

from models.kinds import KINDS, Kind, kind_label, kind_spelled
from models.objects.cluster import CustomResourceDefinition
from models.refs import Ref


class Catalog:
    def __init__(self) -> None:
        self.revision = 0  # rises with each kind that is learned
        self.definitions: dict[str, Ref] = {}  # each kind's CRD
        self._kinds = dict(KINDS)
        self._spellings: dict[str, dict[str, None]] = {}

    def define(self, ref: Ref, definition: CustomResourceDefinition) -> None:
        spec, names = definition.spec, definition.spec.names
        label = kind_label(f"{spec.group}/", names.kind)
        if names.kind and label not in self.definitions:
            self.definitions[label] = ref
            namespaced = spec.scope != "Cluster"
            self._learn(Kind(names.kind, spec.group, names.plural, namespaced, None, names.short_names), label)

    def see(self, ref: Ref) -> None:
        """Learn a kind from one of its objects, when its CRD is not in the evidence. The plural is a guess."""
        if ref.kind not in self._kinds:
            name, _, group = ref.kind.partition(".")
            self._learn(Kind(name, group, _plural(name.lower()), bool(ref.namespace)), ref.kind)

    def profile(self, label: str) -> Kind | None:
        return self._kinds.get(label)

    def labels_spelled(self, spelling: str) -> list[str]:
        """Every kind that kubectl could take this for: `kafka`, `kafkas.kafka.strimzi.io`, `k`. Built-in ones first."""
        known = kind_spelled(spelling)
        return list(dict.fromkeys([*([known.label] if known else []), *self._spellings.get(spelling.lower(), ())]))

    def label_near(self, spelling: str, near: str) -> str | None:
        """Resolve a kind that is named without its API group.

        If several match, take the group that is most like `near`'s.
        """
        if spelling.lower() not in self._spellings:  # most are words of a message that name no kind at all
            known = kind_spelled(spelling)
            return known.label if known else None
        vendor = set(near.split(".")[1:])
        return max(self.labels_spelled(spelling), key=lambda each: len(vendor & set(each.split(".")[1:])), default=None)

    def ref(self, label: str, namespace: str, name: str) -> Ref:
        kind = self._kinds.get(label)
        return Ref(label, namespace if kind is None or kind.namespaced else "", name)

    def _learn(self, kind: Kind, label: str) -> None:
        self.revision += 1
        if label not in KINDS:
            self._kinds[label] = kind._replace(qualified=bool(kind.group))
            for spelling in (kind.name.lower(), kind.plural, *kind.short):
                for each in (spelling, f"{spelling}.{kind.group}"):
                    self._spellings.setdefault(each, {})[label] = None


def _plural(name: str) -> str:
    if name.endswith("y") and name[-2:-1] not in "aeiou":
        return f"{name[:-1]}ies"
    return f"{name}es" if name.endswith(("s", "x", "ch", "sh")) else f"{name}s"
