"""The order in which a tool applies manifests. Steps run one after another. A step's lanes run in parallel."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from models.delivery.marks import is_hook
from models.kinds import kind_label
from models.objects.cluster import CustomResourceDefinition
from models.references import named_by
from models.refs import Ref
from models.relations import Relation
from models.release import Manifest
from models.report import GraphEdge, GraphNode

STAGE = "Stage"  # the kind of the nodes that stand for the start of a step


class Lane(NamedTuple):
    component: str
    manifests: tuple[Manifest, ...]


class Step(NamedTuple):
    name: str  # such as "level 30"; a barrier can split a level into several steps of one name
    lanes: tuple[Lane, ...]


class Place(NamedTuple):
    step: int
    lane: int
    position: int


class ApplyOrder:
    """Of several manifests for one object, the one that counts is the first that is not a tombstone."""

    applier = "kubectl"
    version = ""  # only an OpenShift release states one

    def __init__(self, steps: Iterable[Step]) -> None:
        self.steps = tuple(steps)
        self._manifests: dict[Ref, Manifest] = {}
        self._places: dict[Ref, Place] = {}
        self._recreated: set[Ref] = set()
        for step_number, step in enumerate(self.steps):
            for lane_number, lane in enumerate(step.lanes):
                for position, manifest in enumerate(lane.manifests):
                    self._place(manifest, Place(step_number, lane_number, position))

    def _place(self, manifest: Manifest, place: Place) -> None:
        earlier = self._manifests.get(manifest.ref)
        if earlier and (manifest.tombstone or not earlier.tombstone):
            return
        if earlier:
            self._recreated.add(manifest.ref)
        self._manifests[manifest.ref] = manifest
        self._places[manifest.ref] = place

    @property
    def manifests(self) -> Iterable[Manifest]:
        """One for each object, tombstones included."""
        return self._manifests.values()

    @property
    def manifests_read(self) -> Iterable[Manifest]:
        """What the report counts as read."""
        return self.manifests

    def manifest(self, ref: Ref) -> Manifest | None:
        return self._manifests.get(ref)

    def place(self, ref: Ref) -> Place | None:
        return self._places.get(ref)

    def step(self, ref: Ref) -> Step | None:
        place = self._places.get(ref)
        return self.steps[place.step] if place else None

    def component(self, ref: Ref) -> str:
        place = self._places.get(ref)
        return self.steps[place.step].lanes[place.lane].component if place else ""

    def before(self, first: Ref, then: Ref) -> bool:
        """`first` is done before `then` is begun. False both ways if they are parallel, or if one has no manifest."""
        one, other = self._places.get(first), self._places.get(then)
        if one is None or other is None:
            return False
        return one.step < other.step or (one[:2] == other[:2] and one.position < other.position)

    def in_series(self, one: Ref, other: Ref) -> bool:
        """Whether both manifests are in the same lane."""
        return one in self._places and other in self._places and self._places[one][:2] == self._places[other][:2]

    def containers(self, ref: Ref) -> dict[Ref, str]:
        """The objects that must exist before this one can be created: its Namespace and its CRD."""
        found = {Ref("Namespace", "", ref.namespace): "namespace"} if ref.namespace else {}
        return found | ({self._definitions[ref.kind]: "kind"} if ref.kind in self._definitions else {})

    @cached_property
    def _definitions(self) -> dict[str, Ref]:
        return {
            kind_label(f"{body.spec.group}/", body.spec.names.kind): manifest.ref
            for manifest in self.manifests
            if isinstance(body := manifest.object, CustomResourceDefinition)
        }

    @cached_property
    def providers(self) -> dict[Ref, dict[Ref, Manifest]]:
        """By Secret, the manifests that ask a controller for it. By ServiceAccount, those that bind it."""
        found: dict[Ref, dict[Ref, Manifest]] = {}
        for manifest in self.manifests:
            for relation in () if manifest.tombstone else (Relation.REQUESTS, Relation.GRANTS):
                for ref in named_by(manifest.ref, manifest.object, relation):
                    found.setdefault(ref, {})[manifest.ref] = manifest
        return found

    def recreates(self, ref: Ref) -> bool:
        """The object is deleted and made anew, so its immutable fields may change."""
        return ref in self._recreated

    def gate_between(self, workload: Ref, needed: Ref) -> Ref | None:
        """The object that the tool waits for between `workload` and `needed`.

        If the workload needs `needed`, that is a deadlock.
        """
        return None

    def halts_before(self, refused: Ref, needed: Ref) -> bool:
        """Whether the tool stops at a refused manifest, and so never reaches `needed`. kubectl does not stop."""
        return False

    def cannot_build(self, ref: Ref, definition: Ref) -> bool:
        """Whether the tool applies nothing at all, because it cannot look up the kind that this CRD defines."""
        return False

    def may_wait_between(self, workload: Ref, needed: Ref) -> bool:
        """Whether a long wait can come between the two even where there is no gate, as with `helm --wait`."""
        return False

    def deadlocks_under_wait(self, workload: Ref, needed: Ref) -> bool:
        """Whether `--wait` makes the tool wait for `workload` before it applies `needed`."""
        return False

    def is_deleted_before(self, hook: Manifest, user: Manifest) -> bool:
        """Whether a hook's delete policy removes it while `user` needs it. Argo CD keeps it until the sync ends."""
        return hook.deleted_on_success and not is_hook(user.object.metadata) and user.ref.kind not in ("Job", "Pod")

    def order_within_step(self, ref: Ref) -> str:
        """What decides the object's place in its step, if that would surprise the user."""
        return ""

    def how_to_reorder(self, needed: Ref, user: Manifest) -> str:
        """The advice that gets `needed` applied before `user`."""
        return (
            f"Move the {needed.bare_kind} ahead of the {user.ref.bare_kind} in {user.file}, "
            "or into a file that sorts before it."
        )

    def nodes(self) -> Iterator[GraphNode]:
        yield from (GraphNode(stage, STAGE) for stage in self._stage_ids())
        yield from (GraphNode(str(ref), ref.kind) for ref in self._manifests)

    def edges(self) -> Iterator[GraphEdge]:
        """Each lane is a chain from its step's node to the next step's, so the edges grow as the manifests do."""
        stages = self._stage_ids()
        for number, step in enumerate(self.steps):
            for lane in step.lanes:
                chain = [str(each.ref) for each in lane.manifests if self._manifests[each.ref] is each]
                why = f"release order: {step.name}" + (f", {lane.component}" if lane.component else "")
                for first, then in pairwise([stages[number], *chain, *stages[number + 1 : number + 2]]):
                    yield GraphEdge(first=first, then=then, why=why, release_order=True)

    def _stage_ids(self) -> list[str]:
        parts: Counter[str] = Counter()
        ids = []
        for step in self.steps:
            parts[step.name] += 1
            suffix = f".{parts[step.name]}" if parts[step.name] > 1 else ""
            ids.append(f"{STAGE}/{step.name.replace(' ', '-')}{suffix}")
        return ids
