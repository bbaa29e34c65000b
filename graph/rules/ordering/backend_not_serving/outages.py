"""When a Service that the API server calls had no backend. A Service has no health, so its history does not say."""

from datetime import datetime, timedelta
from typing import NamedTuple

from graph.cluster_state import ClusterState
from graph.complaints import Complaint
from graph.engine.claims import evidence
from graph.queries.needs.services import backend_workloads, is_serving
from models.objects.cluster import APIService
from models.refs import Ref
from models.relations import Relation
from models.report import Evidence
from models.state.changes import Change

LAG = timedelta(seconds=5)  # a failure is reported a little after the call
_NO_BACKEND_REASONS = ("ServiceNotFound", "EndpointsNotFound", "MissingEndpoints")


class Outage(NamedTuple):
    """The latest time that a Service was registered and had no backend."""

    since: datetime | None  # None: since before we looked
    backends: list[Ref]
    until: datetime | None = None

    def covers(self, failure: Complaint) -> bool:
        begun = self.since is None or bool(failure.in_status) or failure.last >= self.since - LAG
        return begun and (self.until is None or failure.first <= self.until + LAG)


def updated(state: ClusterState, service: Ref, outage: Outage | None, change: Change | None) -> Outage | None:
    """The Service's latest outage, if that has just begun, ended or got other backends. Otherwise None."""
    store = state.store
    called = registered(state, service) or not registered(state, service, ever=True)
    down = bool(unavailable_apis(state, service) or (called and is_serving(store, service) is False))
    if outage is None or outage.until:
        since = change.at if change and change.witnessed else None
        return Outage(since, list(backend_workloads(store, service))) if down else None
    if not down:
        return Outage(outage.since, outage.backends, change.at if change else state.now)
    if change and change.ref == service:
        return Outage(outage.since, list(backend_workloads(store, service)) or outage.backends)
    return None


def registered(state: ClusterState, service: Ref, ever: bool = False) -> list[Ref]:
    """The webhook configurations, CRDs and APIServices that name the Service."""
    edges = (each for each in state.graph.out_of(service) if each.relation is Relation.SERVES)
    return sorted({each.then for each in edges if ever or each.until is None})


def unavailable_apis(state: ClusterState, service: Ref) -> list[Evidence]:
    """The APIService conditions that say that the aggregated API has no backend."""
    apis = ((ref, state.store.get(ref, APIService)) for ref in registered(state, service))
    return [
        evidence(said.last_transition_time, ref, f"Available=False, {said.reason}: {said.message}")
        for ref, api in apis
        if api and (said := api.condition("Available", "False")) and said.reason in _NO_BACKEND_REASONS
    ]
