"""Which lane goes under which."""

from datetime import UTC, datetime

from models.kinds import WORKLOAD_KINDS
from models.refs import CLUSTER_VERSION
from models.report import Graph, Report, Resource
from models.status import NOT_READY
from streamer.views.html.history import History, objects_in
from streamer.views.html.history.states import Look
from streamer.views.html.lanes.lane import Lane, add_health, disruption_bar, object_lane, operator_lane, version_lane
from streamer.views.html.lanes.nodes import add_node_update
from streamer.views.html.lanes.releases import Releases
from streamer.views.shared.resources import had_trouble

MOST_LANES = 6_000
_MOST_PROMINENT = 100  # of each sort, such as updating nodes

_NODES = "nodes"
_RESOURCES = "resources"
_PROBES = "probes"
_OTHERS = "others"
_GROUPS = {_NODES: "Nodes", _RESOURCES: "Custom resources", _PROBES: "Probes", _OTHERS: "Other objects"}
_VERSION = str(CLUSTER_VERSION)
_KIND_ORDER = {kind: rank for rank, kinds in enumerate((WORKLOAD_KINDS, ["ReplicaSet"], ["Pod"])) for kind in kinds}

# Objects of other kinds go under what uses them, so that the two ends of a race are side by side.
_OWN_PLACE = {*_KIND_ORDER, "ClusterServiceVersion", "InstallPlan", "Subscription", "ClusterOperator"}


class Tree:
    """`lanes` is in the order of the page, but for nesting: siblings are sorted, and a parent can follow its child."""

    def __init__(self, report: Report, graph: Graph, history: History) -> None:
        self._lives = history.lives
        self._operator_of = {name: each.object for each in report.operators for name in each.workloads}
        self._homes = _homes(report)
        self._needed_by = _needed_by(graph)
        self._subject_of = {name: each.subject for each in reversed(report.findings) for name in objects_in(each)}
        self._resources = {each.object: each for each in report.resources}
        began = report.span.since or datetime.fromtimestamp(0, UTC)
        releases = Releases(report.rollouts, began)
        self._released = releases.parents
        self.lanes = {_VERSION: version_lane(self._lives[_VERSION], report.cluster)} if _VERSION in self._lives else {}
        self.lanes |= releases.lanes
        for operator in report.operators:
            lane = self.lanes[operator.object] = operator_lane(operator, self._lives.get(operator.object))
            lane.parent = self._released.get(operator.object, "")
            if lane.parent:
                lane.prominent, lane.namespace = True, ""
        self.omitted = history.dropped + self._add_members(report)
        self._add_from_report(report, began)
        self._choose_prominent(report)

    def _add_members(self, report: Report) -> int:
        """Gives the number that did not fit."""
        wanted = [name for name in self._by_interest(report) if name not in self.lanes]
        members = [object_lane(name, self._lives.get(name)) for name in wanted[:MOST_LANES]]
        self.lanes |= {lane.id: lane for lane in sorted(members, key=_order)}
        self._groups: dict[str, Lane] = {}
        for lane in members:
            lane.parent = self._parent(lane)
        used = {lane.parent for lane in (*members, *self._groups.values())}
        self.lanes |= {name: Lane(name, "", title) for name, title in _GROUPS.items() if name in used}
        self.lanes |= dict(sorted(self._groups.items()))
        return len(wanted) - len(members)

    def _add_from_report(self, report: Report, began: datetime) -> None:
        lanes = self.lanes
        for resource in (*report.resources, *report.not_ready):
            if resource.object in lanes:
                add_health(lanes[resource.object], resource, began)
        for update in report.node_updates:
            if update.node in lanes:
                add_node_update(lanes[update.node], update)
        shown = {name for name, lane in lanes.items() if any(bar.look is Look.BROKEN for bar in lane.under)}
        for disruption in report.disruptions:
            if disruption.object in lanes and disruption.object not in shown:
                lanes[disruption.object].under.append(disruption_bar(disruption))
        for leg in report.critical_path:
            if leg.object in lanes:
                lanes[leg.object].share += leg.share

    def _choose_prominent(self, report: Report) -> None:
        busy = (Look.WORKING, Look.IMPAIRED, Look.BROKEN)
        nodes = [lane for lane in self.lanes.values() if lane.parent == _NODES]
        sorts = (
            [lane.id for lane in nodes if any(bar.look in busy for bar in lane.bars)],
            [each.node for each in sorted(report.node_updates, key=lambda each: each.until is not None)],
            [each.object for each in report.resources if each.status in NOT_READY],
            [each.object for each in report.resources if self._had_trouble(each, report.span.until)],
            [each.object for each in report.disruptions if each.until is None or not report.stages],
            [name for name, lane in self.lanes.items() if lane.parent == _PROBES],
        )
        for names in sorts:
            for name in self.lanes.keys() & names[:_MOST_PROMINENT]:
                self.lanes[name].prominent = True

    def _had_trouble(self, resource: Resource, end: datetime | None) -> bool:
        """Under an operator it would only repeat what that operator's lane says."""
        lane = self.lanes.get(resource.object)
        return bool(end and lane and lane.parent == _RESOURCES and had_trouble(resource, end))

    def _by_interest(self, report: Report) -> dict[str, None]:
        """An object that was only listed is left out, unless it has a status or a workload or release needs it."""
        active = [name for name, life in self._lives.items() if life.has_activity]
        running = [
            name for name, life in self._lives.items() if life.ref.kind in _KIND_ORDER or life.ref.kind == "Node"
        ]
        workloads = [name for name in (*self._operator_of, *running) if name.partition("/")[0] in WORKLOAD_KINDS]
        needed = [name for name in self._needed_by if name in self._lives]
        nodes = [each.node for each in report.node_updates]
        unwell = [each.object for each in report.not_ready] + [each.object for each in report.disruptions]
        released = [name for name in self._released if name in self._lives]
        first = [*self._subject_of, *nodes, *unwell, *workloads]
        return dict.fromkeys([*first, *active, *self._resources, *running, *needed, *released])

    def _parent(self, lane: Lane) -> str:
        if lane.id == _VERSION:
            return ""
        if lane.kind in ("Node", "MachineConfigPool"):
            return _NODES
        if lane.kind == "Probe":
            return _PROBES
        namespace = _namespace(lane.id)
        home = self._homes.get(lane.name if lane.kind == "Namespace" else namespace)
        users = () if lane.kind in _OWN_PLACE else (self._subject_of.get(lane.id), self._needed_by.get(lane.id))
        candidates = (self._operator_of.get(lane.id), self._released.get(lane.id), *users, self._owner(lane), home)
        for name in candidates:
            if name in self.lanes and name and name != _VERSION and not self._descends(name, lane.id):
                return name
        if lane.id in self._resources:
            return _RESOURCES
        group = f"in {namespace or 'the cluster'}"
        self._groups.setdefault(group, Lane(group, "", namespace or "cluster-scoped", _OTHERS))
        return group

    def _owner(self, lane: Lane) -> str | None:
        """Pods go beside their ReplicaSets, under the Deployment. Static pods stay with their namespace."""
        life = self._lives.get(lane.id)
        if life and life.owner:
            above = self._lives.get(str(life.owner))
            if life.owner.kind == "ReplicaSet":
                return str(above.owner) if above and above.owner else self._named_after(lane)
            return None if life.owner.kind == "Node" else str(life.owner)
        return self._named_after(lane) if lane.kind in ("Pod", "ReplicaSet") else None

    def _named_after(self, lane: Lane) -> str | None:
        stems = (lane.name.rsplit("-", cuts)[0] for cuts in (1, 2))
        names = (f"{kind}/{_namespace(lane.id)}/{stem}" for stem in stems for kind in sorted(WORKLOAD_KINDS))
        return next((name for name in names if name in self.lanes), None)

    def _descends(self, name: str, ancestor: str) -> bool:
        while name != ancestor and name in self.lanes:
            name = self.lanes[name].parent
        return name == ancestor


def _homes(report: Report) -> dict[str, str]:
    """The operator that a namespace belongs to: one that it is named after, else the first to run something there."""
    homes = {_namespace(name): each.object for each in reversed(report.operators) for name in each.workloads}
    for each in report.operators:
        if each.kind == "ClusterOperator":
            homes |= dict.fromkeys((f"openshift-{each.name}", f"openshift-{each.name}-operator"), each.object)
        elif each.kind in WORKLOAD_KINDS:
            homes.pop(_namespace(each.object), None)  # on plain Kubernetes, a workload does not own its namespace
        else:
            homes.setdefault(_namespace(each.object), each.object)
    homes.pop("", None)
    return homes


def _needed_by(graph: Graph) -> dict[str, str]:
    return {
        edge.first: edge.then
        for edge in reversed(graph.edges)
        if edge.blocking
        and edge.then.partition("/")[0] in WORKLOAD_KINDS
        and edge.first.partition("/")[0] not in _KIND_ORDER
        and _namespace(edge.first) == _namespace(edge.then)
    }


def _namespace(name: str) -> str:
    parts = name.split("/")
    return parts[1] if len(parts) > 2 else ""


def _order(lane: Lane) -> tuple[int, str, int, str]:
    began = min([bar.since for bar in lane.bars[:1]] + [mark.at for mark in lane.marks[:1]], default=0)
    return _KIND_ORDER.get(lane.kind, len(_KIND_ORDER)), lane.kind, began, lane.id
