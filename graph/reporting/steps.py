"""What an object says of itself, as one step of an answer."""

from graph.cluster_state import ClusterState
from graph.queries.failures import repeated_failure
from graph.queries.needs.services import backend_pods, is_serving
from graph.queries.pod_trouble.diagnosis import cause_of
from graph.queries.pod_trouble.symptom import trouble_of
from models.answer import Step
from models.objects.pods import Pod
from models.objects.workloads import Job, Workload
from models.refs import CLUSTER_VERSION, Ref
from models.report import Operator
from models.state.changes import Entry
from models.status import FAILED, NO_STATUS, READY, UNKNOWN
from models.words import gist


def status_step(state: ClusterState, ref: Ref, operator: Operator | None) -> Step:
    store = state.store
    name, entry = str(ref), store.present(ref)
    if entry is None:
        known = store.entries.get(ref)
        absent = "was deleted" if known else "does not exist" if store.absent(ref) else "was not seen"
        return Step(name, known.deleted if known else None, absent)
    phases = [each for each in operator.transitions if each.machine == "phase"] if operator else []
    if operator and phases and entry.health.status is not FAILED and not isinstance(entry.object, Workload):
        words = operator.note or f"{operator.phase}: {phases[-1].reason}"
        return Step(name, phases[-1].at, f"is {words}", inferred=phases[-1].inferred)
    dated = entry.health.since or entry.health_changed
    return Step(name, entry.health_since if dated else entry.rolled or entry.created, _status(state, entry))


def _status(state: ClusterState, entry: Entry) -> str:
    body, health = entry.object, entry.health
    if not entry.has_body and health.status is UNKNOWN:
        return "was written, but the evidence does not hold its state"
    if health.status is UNKNOWN:
        return "has no status yet" if health.reason == NO_STATUS else "has a status that says nothing of its health"
    words = ": ".join(filter(None, (health.label, gist(health.message))))
    if isinstance(body, Pod) and (trouble := trouble_of(body, state.now)):
        cause = cause_of(state, entry.ref, body, trouble).words
        if cause:
            words = f"{health.reason}: {cause}" if health.reason and not cause.startswith(health.reason) else cause
        if health.status is READY:
            return f"is up for now, but keeps crashing: {words}"
    if event := repeated_failure(state.store, entry, state.now):
        return f"is failing: {words}, and its Events say {event.reason}: {gist(event.message)}"
    if entry.ref.kind == "Service" and (serving := is_serving(state.store, entry.ref)) is not None:
        return "has a ready endpoint" if serving else "has no ready endpoint"
    if entry.ref.kind == "Service" and backend_pods(state.store, entry.ref):
        return "selects no ready pod in the evidence"
    if entry.ref == CLUSTER_VERSION and words:
        return words
    if words or health.status is not READY or isinstance(body, Pod | Job) or body.status.conditions:
        status = "is failing" if health.status is FAILED else f"is {health.status}"
        return f"{status}: {words}" if words else status
    if isinstance(body, Workload):
        return f"is ready: {body.ready} of {body.wanted} pods are ready"
    return "is there, and has no status of its own that could fail"
