"""The parts of a pod's spec that say on which nodes it may run."""

from msgspec import field

from models.objects.meta import Part, Requirement, Selector

_REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"  # a preference never keeps a pod off a node


class Toleration(Part, frozen=True):
    key: str = ""
    operator: str = ""
    value: str = ""
    effect: str = ""


class NodeTerm(Part, frozen=True):
    """A node must meet all of its requirements."""

    match_expressions: tuple[Requirement, ...] = ()
    match_fields: tuple[Requirement, ...] = ()


class NodeSelector(Part, frozen=True):
    """A node must meet one of its terms."""

    node_selector_terms: tuple[NodeTerm, ...] = ()


class NodeAffinity(Part, frozen=True):
    required: NodeSelector | None = field(default=None, name=_REQUIRED)


class PodTerm(Part, frozen=True):
    label_selector: Selector | None = None
    topology_key: str = ""


class PodAffinity(Part, frozen=True):
    required: tuple[PodTerm, ...] = field(default=(), name=_REQUIRED)


class Affinity(Part, frozen=True):
    node_affinity: NodeAffinity = NodeAffinity()
    pod_affinity: PodAffinity = PodAffinity()
    pod_anti_affinity: PodAffinity = PodAffinity()


class Spread(Part, frozen=True):
    topology_key: str = ""
    max_skew: int = 0
    when_unsatisfiable: str = ""
