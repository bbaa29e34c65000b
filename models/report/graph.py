"""The graph, as `rolltrace graph -o json` gives it."""

from datetime import datetime

from msgspec import Struct, field


class GraphNode(Struct, frozen=True):
    id: str
    kind: str
    seen: bool = True  # False: only a reference or a message names it


class GraphEdge(Struct, frozen=True, kw_only=True):
    """`first` must come before `then`."""

    first: str = field(name="from")
    then: str = field(name="to")
    why: str
    also: tuple[str, ...] = ()  # the reasons of the other edges between the same two objects
    blocking: bool = True  # ownership does not block
    inferred: bool = False
    release_order: bool = False  # only the order of a release's manifests joins them
    since: datetime | None = None
    until: datetime | None = None
    findings: tuple[str, ...] = ()  # the ids of the findings whose race this is


class Graph(Struct, frozen=True):
    nodes: tuple[GraphNode, ...]
    edges: tuple[GraphEdge, ...]
