"""The dependency graph: an edge says that one object must come before another, why, and during which period."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from datetime import datetime

from msgspec import Struct

from models.objects.meta import Other
from models.references import Reference, references, same_references
from models.refs import Ref
from models.relations import NOT_BLOCKING, Relation
from models.state.changes import Change
from models.state.store import ObjectStore

_MOST_PERIODS = 4  # of one edge that ends and begins again


class Edge(Struct, eq=False, gc=False):
    """`first` must come before `then`. Two objects can share several edges."""

    first: Ref
    then: Ref
    relation: Relation
    inferred: bool = False
    since: datetime | None = None  # None: it was there before we looked
    until: datetime | None = None

    @property
    def blocking(self) -> bool:
        return self.relation not in NOT_BLOCKING

    @property
    def reference(self) -> Reference:
        return Reference(self.first, self.then, self.relation, self.inferred)


class Dependencies:
    """Plain dictionaries, as a networkx graph takes a kilobyte for each pod. Searches copy the part that they need."""

    def __init__(self, store: ObjectStore) -> None:
        self._store = store
        self._into: dict[Ref, list[Edge]] = {}
        self._out_of: dict[Ref, dict[Edge, None]] = {}
        self._declared: dict[Hashable, tuple[Edge, ...]] = {}
        self._custom: dict[Ref, None] = {}  # custom resources; their references depend on which kinds are known
        self._catalog_revision = 0

    def note(self, change: Change) -> None:
        ref, body = change.ref, change.object
        if change.deleted:
            self._custom.pop(ref, None)
            self.declare(ref, (), change.at)
        elif change.before is None or not same_references(change.before, body):
            if isinstance(body, Other) and "." in ref.kind:
                self._custom[ref] = None
            self.declare(ref, references(ref, body, self._store.catalog), change.at, known=not change.witnessed)

    def catch_up(self, now: datetime) -> None:
        """When new kinds are known, read the custom resources' references again.

        A resource can arrive before its CRD.
        """
        catalog = self._store.catalog
        if catalog.revision != self._catalog_revision:
            self._catalog_revision = catalog.revision
            for ref in self._custom:
                before = self._declared.get(ref, ())
                self.declare(ref, references(ref, self._store.entries[ref].object, catalog), now, known=True)
                self._remove([edge for edge in before if edge.until])  # these came from a wrong guess at the kind

    def declare(self, declarer: Hashable, stated: Iterable[Reference], at: datetime, known: bool = False) -> None:
        """Replace all edges that came from one declarer, such as an object.

        With `known`, new edges began before `at`.
        """
        # Plain tuples are equal to References, and quicker to make.
        old = {(each.first, each.then, each.relation, each.inferred): each for each in self._declared.pop(declarer, ())}
        since = None if known else at
        new = [old.pop(each) if each in old else self._add(each, since) for each in dict.fromkeys(stated)]
        for edge in old.values():
            edge.until = at
        if new:
            self._declared[declarer] = tuple(new)

    def edge(self, first: Ref, then: Ref) -> Edge | None:
        """The most relevant edge between two objects: a blocking one first, then a current one, then the newest."""
        found = (each for each in reversed(self.into(then)) if each.first == first)
        return max(found, key=lambda each: (each.blocking, each.until is None), default=None)

    def into(self, ref: Ref) -> Sequence[Edge]:
        """The edges from what must come before this object, past ones too."""
        return self._into.get(ref, ())

    def out_of(self, ref: Ref) -> Iterable[Edge]:
        return self._out_of.get(ref, ())

    def before(self, ref: Ref, relation: Relation) -> list[Ref]:
        """The objects that this one currently depends on through this relation."""
        return [edge.first for edge in self.into(ref) if edge.relation is relation and edge.until is None]

    def after(self, ref: Ref, relation: Relation) -> list[Ref]:
        return [edge.then for edge in self.out_of(ref) if edge.relation is relation and edge.until is None]

    def dependents(self, ref: Ref) -> list[Ref]:
        """The objects that currently need this one."""
        return list({edge.then: None for edge in self.out_of(ref) if edge.until is None and edge.blocking})

    def is_needed(self, ref: Ref) -> bool:
        return any(edge.until is None and edge.blocking for edge in self.out_of(ref))

    def edges(self) -> Iterator[Edge]:
        return (edge for edges in self._into.values() for edge in edges)

    def drop(self, ref: Ref) -> None:
        """Remove the past edges of an object that is gone, unless something still waits for it."""
        if not self.is_needed(ref):
            self._remove([edge for edge in (*self.into(ref), *self.out_of(ref)) if edge.until])

    def forget(self, before: datetime) -> None:
        self._remove([edge for edge in self.edges() if edge.until and edge.until < before])

    def _add(self, stated: Reference, since: datetime | None) -> Edge:
        edge = Edge(*stated, since)
        edges = self._into.setdefault(edge.then, [])
        edges.append(edge)
        if others := self._out_of.setdefault(edge.first, {}):
            edge.first = next(reversed(others)).first  # one Ref for all that need the object
        others[edge] = None
        if edges[0].since != since or edges[0].until:
            ended = [each for each in edges if each.until and each.first == edge.first and each.reference == stated]
            self._remove(ended[: 1 - _MOST_PERIODS])
        return edge

    def _remove(self, edges: Iterable[Edge]) -> None:
        for edge in dict.fromkeys(edges):
            self._into[edge.then].remove(edge)
            del self._out_of[edge.first][edge]
            if not self._into[edge.then]:
                del self._into[edge.then]
            if not self._out_of[edge.first]:
                del self._out_of[edge.first]
